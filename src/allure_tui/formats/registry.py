"""List the formats, find the one that a file is in, and read an attempt's detail from its file."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from importlib import import_module

from allure_tui.formats.format import METADATA_PREFIX, Contents, Format, KeyOf
from allure_tui.model.attempt import BORROWED_MESSAGE, IN_A_REPORT, MESSAGE_KEPT, Attempt
from allure_tui.model.detail import Detail
from allure_tui.model.errors import Unreadable
from allure_tui.model.losses import Loss, misread
from allure_tui.model.secrets import masked
from allure_tui.model.text.masking import STARS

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
    "generated",
    "foreign",
]
"""A file belongs to the first of these formats that claims its name and can make something of it."""

FORMATS: list[Format] = [import_module(f"allure_tui.formats.{module}").FORMAT for module in _MODULES]


def format_of(name: str) -> Format | None:
    """Return the first format that claims a file with this name, if any does."""
    for candidate in FORMATS:
        if candidate.claims(name):
            return None if name.startswith(METADATA_PREFIX) else candidate
    return None


def is_a_result(name: str) -> bool:
    """Whether this is the name of a file that holds one result, such as `*-result.json`."""
    its_format = format_of(name)
    return its_format is not None and its_format.is_written_once


def holds_results(path: str) -> bool:
    """Whether reading the file would give attempts, or a problem to report. If not, `probe` says what the file is."""
    name = os.path.basename(path)
    if name.startswith(METADATA_PREFIX):
        return False
    return any(each.claims(name) and each.holds_tests(path) for each in FORMATS)


def has_a_hallmark(name: str, head: bytes) -> bool:
    """Whether a file with this name and these first bytes looks like a report. The file need not be on disk."""
    return any(each.hallmark is not None and each.claims(name) and re.search(each.hallmark, head) for each in FORMATS)


def is_a_report(path: str) -> bool:
    """Whether the file holds tests, and can be read without its folder."""
    return not is_a_result(os.path.basename(path)) and os.path.isfile(path) and holds_results(path)


def read_file(path: str, name: str, key_of: KeyOf) -> tuple[Format, Contents] | None:
    """Return the file's format and contents, or None if it is in no format after all. Raises Unreadable."""
    for candidate in FORMATS:
        if candidate.claims(name) and (contents := candidate.read(path, key_of)) is not None:
            allure3_claims = candidate.allure3_claims
            if allure3_claims is None or not allure3_claims(name):
                for attempt in contents.attempts:
                    misread(attempt, None, Loss.FILE_NAME if allure3_claims else Loss.FORMAT)
            return candidate, contents
    return None


def read_in_any_format(path: str, key_of: KeyOf) -> Contents | None:
    """Read the file as a report, in the first format that can make something of it, whatever its name."""
    for candidate in FORMATS:
        with suppress(Unreadable):
            if not candidate.is_written_once and (contents := candidate.read(path, key_of)):
                return contents
    return None


def format_of_attempt(attempt: Attempt) -> Format | None:
    """Return the attempt's format. A result is known by its file's name, and a report by its content."""
    if not attempt.marks & IN_A_REPORT:
        return next((each for each in FORMATS if each.claims(attempt.file_name)), None)
    try:
        return _format_of_report(attempt.path, attempt.file_name, os.stat(attempt.path).st_mtime_ns)
    except OSError:
        return None


@lru_cache(1024)
def _format_of_report(path: str, name: str, changed: int) -> Format | None:
    """Find a report's format. That costs far more than reading one test, so it is cached until the file has changed."""
    claiming = (each for each in FORMATS if each.claims(name) and not each.is_written_once)
    return next((each for each in claiming if each.holds_tests(path)), None)


def read_detail(attempt: Attempt) -> Detail:
    """Return all that the file says about the attempt, with stars for masked values. Raises Unreadable."""
    detail = read_written_detail(attempt)
    secrets = attempt.secrets + detail.body.secrets
    detail.body = detail.body.without(secrets)
    detail.description = masked(detail.description, secrets)
    detail.links = [link.without(secrets) for link in detail.links]
    detail.title_path = [masked(title, secrets) for title in detail.title_path]
    if fixtures := detail.fixtures:
        fixtures.befores = [step.without(secrets + step.secrets) for step in fixtures.befores]
        fixtures.afters = [step.without(secrets + step.secrets) for step in fixtures.afters]
    return detail


def read_written_detail(attempt: Attempt) -> Detail:
    """Return the detail with its secrets, for a config to judge and never to be shown. Raises Unreadable."""
    found = format_of_attempt(attempt)
    if found is None:
        raise Unreadable("it has changed")
    return found.read_detail(attempt.path, attempt.place)


def full_message(attempt: Attempt) -> str:
    """Return the whole message. Memory holds only its start, so the rest is read from the file if that is possible."""
    return attempt.message if len(attempt.message) < MESSAGE_KEPT else _message_from(read_detail, attempt)


def written_message(attempt: Attempt) -> str:
    """Return the whole message with its secrets, for a config to judge."""
    is_whole = len(attempt.message) < MESSAGE_KEPT and STARS not in attempt.message
    return attempt.message if is_whole else _message_from(read_written_detail, attempt)


def own_message(attempt: Attempt) -> str:
    """Return the message that Allure has for the attempt. Unlike us, Allure never borrows one from a step."""
    return "" if attempt.marks & BORROWED_MESSAGE else written_message(attempt)


def _message_from(read: Callable[[Attempt], Detail], attempt: Attempt) -> str:
    try:
        return read(attempt).body.error_message
    except Unreadable:
        return attempt.message
