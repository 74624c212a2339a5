"""Read an attempt's detail from its file, whatever the format."""

import os
from collections.abc import Callable
from functools import lru_cache

from allure_tui.errors import Unreadable
from allure_tui.formats import registry
from allure_tui.formats.format import Format
from allure_tui.model.attempt import BORROWED_MESSAGE, IN_A_REPORT, MESSAGE_KEPT, Attempt
from allure_tui.model.detail import Detail
from allure_tui.model.secrets import masked
from allure_tui.text.masking import STARS


def format_of_attempt(attempt: Attempt) -> Format | None:
    """A result's name tells its format. A report's content does."""
    if not attempt.marks & IN_A_REPORT:
        return next((each for each in registry.FORMATS if each.claims(attempt.file_name)), None)
    try:
        return _format_of_report(attempt.path, attempt.file_name, os.stat(attempt.path).st_mtime_ns)
    except OSError:
        return None


@lru_cache(1024)
def _format_of_report(path: str, name: str, changed: int) -> Format | None:
    """To look costs far more than to read one test, so the answer is kept until the file has `changed`."""
    claiming = (each for each in registry.FORMATS if each.claims(name) and not each.is_written_once)
    return next((each for each in claiming if each.holds_tests(path)), None)


def read_detail(attempt: Attempt) -> Detail:
    """All that the file says of the attempt, with stars for masked values. Raises Unreadable."""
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
    """For a config to judge, and never to be shown. Raises Unreadable if the file has gone or changed."""
    found = format_of_attempt(attempt)
    if found is None:
        raise Unreadable("it has changed")
    return found.read_detail(attempt.path, attempt.place)


def full_message(attempt: Attempt) -> str:
    """The message with the part that is not kept in memory, if that can still be read."""
    return attempt.message if len(attempt.message) < MESSAGE_KEPT else _message_from(read_detail, attempt)


def written_message(attempt: Attempt) -> str:
    """The whole message with its masked values, for a config to judge."""
    is_whole = len(attempt.message) < MESSAGE_KEPT and STARS not in attempt.message
    return attempt.message if is_whole else _message_from(read_written_detail, attempt)


def own_message(attempt: Attempt) -> str:
    """That message as Allure has it, which takes none from a step."""
    return "" if attempt.marks & BORROWED_MESSAGE else written_message(attempt)


def _message_from(read: Callable[[Attempt], Detail], attempt: Attempt) -> str:
    try:
        return read(attempt).body.error_message
    except Unreadable:
        return attempt.message
