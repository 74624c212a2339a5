"""The formats that are read, and which of them a file is in."""

import os
from importlib import import_module

from allure_tui.formats.format import Format

_MODULES = [
    "allure_json",
]
"""A file belongs to the first that claims its name."""

FORMATS: list[Format] = [import_module(f"allure_tui.formats.{module}").FORMAT for module in _MODULES]

METADATA_PREFIX = "._"
"""macOS puts such a twin, which holds only metadata, beside each file that it archives or copies."""


def format_of(name: str) -> Format | None:
    """The format that reads a file with this name, if any does."""
    for candidate in FORMATS:
        if candidate.claims(name):
            return None if name.startswith(METADATA_PREFIX) else candidate
    return None


def holds_results(path: str) -> bool:
    """Whether reading the file would give attempts, or a problem to report."""
    found = format_of(os.path.basename(path))
    return found is not None and found.holds_tests(path)


def result_patterns() -> str:
    """What a message calls the files that are read."""
    return " or ".join(each.pattern for each in FORMATS)
