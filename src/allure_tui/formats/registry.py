"""The formats that are read, and which of them a file is in."""

import os
from importlib import import_module

from allure_tui.formats.format import Contents, Format, KeyOf

_MODULES = [
    "allure_json",
    "allure1",
    "junit",
    "dump",
    "cucumber",
]
"""Of those that claim its name, a file belongs to the first that can make something of it."""

FORMATS: list[Format] = [import_module(f"allure_tui.formats.{module}").FORMAT for module in _MODULES]

METADATA_PREFIX = "._"
"""macOS puts such a twin, which holds only metadata, beside each file that it archives or copies."""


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
            return candidate, contents
    return None
