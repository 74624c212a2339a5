"""The formats that are read, and which of them a file is in."""

import os
from contextlib import suppress
from importlib import import_module

from allure_tui.errors import Unreadable
from allure_tui.formats.foreign import foreign_format
from allure_tui.formats.format import Contents, Format, KeyOf
from allure_tui.formats.json_pieces import head_of
from allure_tui.formats.names import METADATA_PREFIX, is_named_like_a_report
from allure_tui.model.attempt import Identity
from allure_tui.model.losses import Loss, misread

_MODULES = [
    "allure_json",
    "allure1",
    "junit",
    "trx",
    "nunit",
    "xunit",
    "dump",
    "ctrf",
    "cucumber",
    "foreign",
]
"""Of those that claim its name, a file belongs to the first that can make something of it."""

NO_TESTS = "it is a report of no tests"
_OF_ONE_CLASS = ("TEST-", "TESTS-")

FORMATS: list[Format] = [import_module(f"allure_tui.formats.{module}").FORMAT for module in _MODULES]


def format_of(name: str) -> Format | None:
    """The first format that claims a file with this name, if any does."""
    for candidate in FORMATS:
        if candidate.claims(name):
            return None if name.startswith(METADATA_PREFIX) else candidate
    return None


def format_holding(path: str) -> Format | None:
    """The format in which reading the file would give attempts, or a problem to report."""
    name = os.path.basename(path)
    if name.startswith(METADATA_PREFIX):
        return None
    return next((each for each in FORMATS if each.claims(name) and each.holds_tests(path)), None)


def holds_results(path: str) -> bool:
    return format_holding(path) is not None


def is_a_report(path: str) -> bool:
    """Whether the file holds tests, and can be read by itself."""
    first = format_of(os.path.basename(path))
    return first is not None and not first.is_written_once and os.path.isfile(path) and holds_results(path)


def read_file(path: str, name: str, key_of: KeyOf) -> tuple[Format, Contents] | None:
    """What the file holds, or None if it is in no format after all. Raises Unreadable."""
    for candidate in FORMATS:
        if candidate.claims(name) and (contents := candidate.read(path, key_of)) is not None:
            if not candidate.allure3_claims(name):
                for attempt in contents.attempts:
                    misread(attempt, None, Loss.FILE_NAME)
            return candidate, contents
    return None


def format_by_content(path: str) -> Format | None:
    """The format of reports in which the file gives attempts, whatever its name."""
    for candidate in FORMATS:
        with suppress(Unreadable):
            contents = None if candidate.is_written_once else candidate.read(path, _no_key)
            if contents and contents.attempts:
                return candidate
    return None


def is_a_report_of_no_tests(path: str) -> bool:
    """Whether a runner wrote it whole, and ran nothing. Cucumber writes an empty list then.

    Surefire and Gradle write a file for each class, also for one whose tests all lie in nested classes. That is none.
    """
    name = os.path.basename(path)
    try:
        found = read_file(path, name, _no_key)
        if found is None:
            return is_named_like_a_report(name) and head_of(path).split() in (["[]"], ["[", "]"])
        if name.startswith(_OF_ONE_CLASS) and f' name="{name[:-4].partition("-")[2]}' in head_of(path).replace(
            "'", '"'
        ):
            return False
    except Unreadable:
        return False
    return not foreign_format(path) and found[1] == Contents([])


def _no_key(identity: Identity, raw_labels: bytes, raw_parameters: bytes) -> None:
    return None
