"""The telling part of an error message."""

import re

from allure_tui.text.safety import COLOUR_CODE
from allure_tui.text.wording import shorten_in_the_middle

_LONGEST_LINE = 400
_READ_AT_EACH_END = 50_000
_FRAME = re.compile(r"at (?:new |async )?\S+ ?\(|at \S+:\d+|File \".*\", line \d|\.\.\. \d+ more|Traceback \(most")
_NAMES_THE_CAUSE = re.compile(r"Caused by\b|-+> |(?:[\w.$]+(?:Error|Exception)): ")


def message_rows(message: str) -> list[str]:
    """The lines that have any text, without colour codes and stack frames."""
    if len(message) > 2 * _READ_AT_EACH_END:
        message = f"{message[:_READ_AT_EACH_END]}…{message[-_READ_AT_EACH_END:]}"
    rows = (line.rstrip().expandtabs(4) for line in COLOUR_CODE.sub("", message).splitlines())
    return [row for row in rows if row and not _FRAME.match(row.lstrip())]


def message_lines(message: str) -> list[str]:
    """Return the message's lines that have text, without colour codes, stack frames and indents."""
    return [row.lstrip() for row in message_rows(message)]


def gist(message: str, most_lines: int = 3) -> list[str]:
    """The first lines of a message and, if a later one names what caused it, the last such line."""
    lines = message_lines(message)
    causes = [line for line in lines[most_lines:] if _NAMES_THE_CAUSE.match(line)]
    return [shorten_in_the_middle(line, _LONGEST_LINE) for line in lines[:most_lines] + causes[-1:]]


def brief(message: str) -> str:
    """The message in one line. A first line that only leads up to the next is followed by it."""
    first, *others = gist(message, most_lines=2) or [""]
    leads_on = first.endswith((":", "Error", "Exception"))
    return " ".join([first, *others]) if leads_on else first
