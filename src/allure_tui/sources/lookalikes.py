"""Allure's own products that are easily taken for results: a generated report, and a dump."""

import os

from allure_tui.errors import InputError
from allure_tui.model.attempt import Folder
from allure_tui.sources.listing import RESULT_SUFFIX

_REPORT_SIGNS = ("data", "widgets", "summary.json", "app.js")
_DUMP_FILES = ("test-results.json", "test-cases.json", "fixtures.json")


def is_report(path: str) -> bool:
    def has(name: str) -> bool:
        return os.path.exists(os.path.join(path, name))

    if not (has("index.html") and any(map(has, _REPORT_SIGNS)) and os.access(path, os.R_OK)):
        return False
    return not any(name.endswith(RESULT_SUFFIX) for name in os.listdir(path))


def report_refusal(shown: str) -> str:
    return (
        f"{shown} is a generated Allure report, not results. Pass the directory that it was made from: "
        f"it holds *{RESULT_SUFFIX} files, and is usually called allure-results."
    )


def refuse_dump(folder: Folder) -> None:
    """Raises InputError for a dump. One of its indexes is named like a result, and would pass for a test."""
    if all(os.path.exists(folder.locate(name)) for name in _DUMP_FILES):
        raise InputError(
            f"{folder.shown.rstrip('/')} is a dump from allure run --dump, which allure-tui does not read. "
            f"Pass the directory that it was made from: it holds *{RESULT_SUFFIX} files."
        )
