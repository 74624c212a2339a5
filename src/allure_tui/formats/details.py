"""Read an attempt's detail from its file, whatever the format."""

from allure_tui.errors import Unreadable
from allure_tui.formats.registry import format_of
from allure_tui.model.attempt import BORROWED_MESSAGE, MESSAGE_KEPT, Attempt
from allure_tui.model.detail import Detail


def read_detail(attempt: Attempt) -> Detail:
    """All that the file says of the attempt. Raises Unreadable if the file has gone or changed."""
    found = format_of(attempt.file_name)
    if found is None:
        raise Unreadable("it is in no format that allure-tui reads")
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
