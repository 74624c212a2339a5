"""Read an attempt's detail from its file, whatever the format."""

from allure_tui.errors import Unreadable
from allure_tui.formats import registry
from allure_tui.formats.format import Format
from allure_tui.model.attempt import BORROWED_MESSAGE, IN_A_REPORT, MESSAGE_KEPT, Attempt
from allure_tui.model.detail import Detail


def format_of_attempt(attempt: Attempt) -> Format | None:
    """A result's name tells its format. A report's content does."""
    claiming = [each for each in registry.FORMATS if each.claims(attempt.file_name)]
    if attempt.marks & IN_A_REPORT:
        return next((each for each in claiming if not each.is_written_once and each.holds_tests(attempt.path)), None)
    return next(iter(claiming), None)


def read_detail(attempt: Attempt) -> Detail:
    """All that the file says of the attempt. Raises Unreadable if the file has gone or changed."""
    found = format_of_attempt(attempt)
    if found is None:
        raise Unreadable("it has changed")
    return found.read_detail(attempt.path, attempt.place)


def full_message(attempt: Attempt) -> str:
    """The message with the part that is not kept in memory, if that can still be read."""
    if len(attempt.message) < MESSAGE_KEPT:
        return attempt.message
    try:
        return read_detail(attempt).body.error_message
    except Unreadable:
        return attempt.message


def own_message(attempt: Attempt) -> str:
    """The whole message as Allure has it, which takes none from a step."""
    return "" if attempt.marks & BORROWED_MESSAGE else full_message(attempt)
