"""Allure's own products that are easily taken for results: a generated report, and a dump."""

import os

from allure_tui.errors import InputError
from allure_tui.formats.registry import holds_results, result_patterns
from allure_tui.model.attempt import Folder

_REPORT_SIGNS = ("data", "widgets", "summary.json", "app.js")
_DUMP_FILES = ("test-results.json", "test-cases.json", "fixtures.json")


def is_report(path: str) -> bool:
    """Whether the path is a folder with a generated report, and no results beside that."""

    def has(name: str) -> bool:
        return os.path.exists(os.path.join(path, name))

    looks_like_one = has("index.html") and any(map(has, _REPORT_SIGNS))
    if not looks_like_one or not os.access(path, os.R_OK):
        return False
    return not any(holds_results(os.path.join(path, name)) for name in os.listdir(path))


def report_refusal(shown: str) -> str:
    """What to tell a user who passed a report."""
    return (
        f"{shown} is a generated Allure report, not results. Pass the directory that it was made from: "
        f"it holds {result_patterns()} files, and is usually called allure-results."
    )


def refuse_dump(folder: Folder) -> None:
    """Raises InputError for a dump. One of its indexes is named like a result, and would pass for a test."""
    if all(os.path.exists(folder.locate(name)) for name in _DUMP_FILES):
        raise InputError(
            f"{folder.shown.rstrip('/')} is a dump from allure run --dump, which allure-tui does not read. "
            f"Pass the directory that it was made from: it holds {result_patterns()} files."
        )
