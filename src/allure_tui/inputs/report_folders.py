"""Recognise the folders of a generated Allure report, and a site that publishes one report for each run."""

import os
from collections.abc import Collection

from allure_tui.formats.generated_files import PAGE, is_a_page

_OWN_SUBFOLDERS = frozenset(("data", "widgets", "history", "export", "plugin", "plugins", "assets"))
_FOLDERS_OF_TESTS = ("test-cases", "test-results")
_SIGNS_OF_A_SITE = (PAGE, "last-history")


def is_a_report_folder(path: str) -> bool:
    """Whether the folder is that of a generated report, even one that has lost its page."""
    page = os.path.join(path, PAGE)
    if os.path.lexists(page) and is_a_page(page):
        return True
    has_tests = any(os.path.isdir(os.path.join(path, "data", name)) for name in _FOLDERS_OF_TESTS)
    return has_tests and os.path.isdir(os.path.join(path, "widgets"))


def is_superseded(path: str) -> bool:
    """Whether a newer report lies inside this one. Allure 3 writes it there, and leaves the old one as it was."""
    return is_a_report_folder(os.path.join(path, "awesome")) and is_a_report_folder(path)


def own_subfolders(path: str, names: Collection[str]) -> Collection[str]:
    """Return the subfolders that belong to a report in this folder. Its attachments may look like results."""
    own = _OWN_SUBFOLDERS.intersection(names)
    return own if own and is_a_report_folder(path) else ()


def is_part_of_a_report(path: str) -> bool:
    parent, name = os.path.split(os.path.normpath(path))
    return bool(own_subfolders(parent or ".", [name]))


def published_runs(path: str, subfolders: Collection[str]) -> list[str]:
    """If the folder is a site, return the names of its numbered reports, oldest first.

    Numbers alone are no sign of a site, since shards have them too.
    """
    numbered = sorted(filter(str.isdecimal, subfolders), key=int)
    if not numbered or not any(os.path.exists(os.path.join(path, name)) for name in _SIGNS_OF_A_SITE):
        return []
    has_a_report = any(is_a_report_folder(os.path.join(path, name)) for name in numbered)
    return numbered if has_a_report else []
