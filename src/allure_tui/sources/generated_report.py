"""A generated Allure report, which is easily taken for results."""

import os

from allure_tui.formats.registry import holds_results

_REPORT_SIGNS = ("data", "widgets", "summary.json", "app.js")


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
        "it is usually called allure-results."
    )
