"""Find what went wrong, where a runner's message is missing or says only that a test failed."""

import re
from collections.abc import Iterable

from allure_tui.model.text import COLOUR_CODE
from allure_tui.model.text.wording import message_rows

_MOST_ROWS = 20
_USELESS = re.compile(
    r"(?:(?:test |collection )?(?:failed|failure|error)|null|none|\d+|exit code:? \d+)?\W*", re.IGNORECASE
)
_SAYS_NOTHING = re.compile(
    r"""
      \s* (?: === | --- ) \ [A-Z]+ \b .*                               # go test's progress
    | (?: PASS | FAIL | ok ) (?: \s .* )? | FAILED: | exit\ status\ \d+
    | \W* Test\ suite\ failed\ to\ run | unknown\ file (?: :\ Failure )?
    | \s* (?: at\ )? \S+ \. \w+ [:(] \d+ (?: :\d+ )? \)? (?: :\ Failure | :in\ .* | \ \+0x\w+ )?  # a place
    | \s* (?: \#\d+ \s+ | \d+: \s+ ) (?: 0x\w+ | \S+::\S+ | \w+ $ ) .*     # a native frame
    | \s* \S+ \( .* \) \s* \[0x\w+\] | \s* (?i: stack\ (?: back )? trace: )
    | \W* (?: \d{4}-\d\d-\d\d | \d\d:\d\d:\d\d | (?: TRACE | DEBUG | INFO ) \b )     # a line of a log
      (?! .* \b (?: ERROR | FATAL ) \b ) .*
    """,
    re.VERBOSE,
)
_PYTEST_ERROR = re.compile(r"^E {3}([A-Za-z_][\w.]*(?:: .*)?|assert .*)$", re.MULTILINE)
_GO_LINE = re.compile(r"^\s*\w+\.go:\d+: ?", re.MULTILINE)
_GO_PANIC = re.compile(r"^panic: .*?(?= \[recovered|$)", re.MULTILINE)
_TESTIFY_ERROR = re.compile(r"^\s*Error:\s+(.*?)(?=^\s*Test:|\Z)", re.MULTILINE | re.DOTALL)
_SOUNDS_WRONG = re.compile(r"error|fail|assert|exception|fatal|abort|panic|segmentation|expected", re.IGNORECASE)
_ERROR_AS_AN_OBJECT = re.compile(r"\s*\{\s+stack: ['\"`]")
"""Vitest prints the error's fields in place of a message, if that is empty."""
_LONGEST_ROW = 500


def is_useless(message: str) -> bool:
    return len(message) < 100 and bool(_USELESS.fullmatch(COLOUR_CODE.sub("", message)))


def says_nothing(line: str) -> bool:
    """Whether the line is only a place, a frame, a line of a log or a runner's own remark."""
    return len(line) < _LONGEST_ROW and bool(_SAYS_NOTHING.fullmatch(line))


def message_in(trace: str, outputs: Iterable[str], test_name: str) -> str:
    """Return the lines of the trace that say what went wrong. If it has none, return such a line from an output."""
    trace = COLOUR_CODE.sub("", trace)
    if _ERROR_AS_AN_OBJECT.match(trace):
        return ""
    if errors := _PYTEST_ERROR.findall(trace):
        return str(errors[-1])
    rows = _telling_rows(_go_error(trace) or trace, test_name)
    if rows:
        return "\n".join(rows[:_MOST_ROWS]).strip()
    for output in outputs:
        if rows := _telling_rows(output, test_name):
            return next(filter(_SOUNDS_WRONG.search, rows), rows[-1]).strip()
    return ""


def _go_error(trace: str) -> str:
    """Go prints what a test logs and what fails it in the same way, so the last of those is taken."""
    if panic := _GO_PANIC.search(trace):
        return panic[0]
    *_, last = parts = _GO_LINE.split(trace)
    if len(parts) == 1:
        return ""
    testify = _TESTIFY_ERROR.search(last)
    return testify[1] if testify else last


def _telling_rows(text: str, test_name: str) -> list[str]:
    """Return the rows that say something. PHPUnit and Playwright begin with the test's name, which is left out."""
    rows = [row for row in message_rows(text) if not says_nothing(row)]
    first = rows[0].rstrip(" ─") if rows else ""
    names_the_test = first == test_name or first.endswith((f"::{test_name}", f"› {test_name}"))
    return rows[1:] if names_the_test else rows
