"""What tells why a test failed: the failing line, how expected and actual differ, and the end of its logs."""

import os
import re
from difflib import unified_diff
from functools import cache
from itertools import dropwhile, islice, takewhile
from typing import NamedTuple

from allure_tui.analysis.excerpts import Excerpt, code_frame_in, excerpts_of, rows_of
from allure_tui.formats.attachments import AttachedFile, inspect
from allure_tui.formats.registry import read_written_detail
from allure_tui.model.attempt import Attempt
from allure_tui.model.detail import Step
from allure_tui.model.errors import Unreadable
from allure_tui.model.secrets import masked
from allure_tui.model.telling import says_nothing
from allure_tui.model.text import COLOUR_CODE, shorten
from allure_tui.model.text.masking import SECRETS
from allure_tui.model.text.wording import message_rows
from allure_tui.model.trace import frame_in

_NAMED_AS_A_LOG = re.compile(r"(?<![a-z])(?:std(?:out|err)|logs?|output|console)(?![a-z])", re.IGNORECASE)
_NAMES_THE_EXPECTED = re.compile(r"\s*(?:[-+] )?expected(?::|$| +- \d)", re.IGNORECASE)
_MOST_LOGS = 3
_MOST_BYTES_OF_A_LOG = 2**14
_MOST_ROWS = 300
_LONGEST_ROW = 1000


class Log(NamedTuple):
    file: AttachedFile
    rows: list[str]
    """Its last rows that have any text."""


class Evidence(NamedTuple):
    excerpts: list[Excerpt]
    """The code that failed, and then the code that led there."""
    error: list[str]
    """The rows of the message, with all that is known of how the values differ."""
    logs: list[Log]


def evidence_of(attempt: Attempt, body: Step) -> Evidence:
    """This reads files. An attempt that did not go wrong has only its message."""
    if not attempt.went_wrong:
        return Evidence([], error_rows(body.error_message), [])
    return Evidence(failing_code(attempt, body), _whole_error(body), _logs(attempt, body))


def failing_code(attempt: Attempt, body: Step) -> list[Excerpt]:
    @cache
    def secrets() -> list[str]:
        """Those of the steps are already stars in `body`."""
        return attempt.secrets + read_written_detail(attempt).body.secrets

    def mask(text: str) -> str:
        return SECRETS(masked(text, secrets()))

    name = attempt.identity.full_name
    try:
        return excerpts_of(body.error_trace, name, mask) or excerpts_of(body.error_message, name, mask)
    except Unreadable:
        return []


def error_rows(message: str) -> list[str]:
    rows = message_rows(message)[:_MOST_ROWS]
    return list(dropwhile(says_nothing, rows)) or rows


def _whole_error(body: Step) -> list[str]:
    rows = error_rows(body.error_message)
    in_the_trace = _error_in(body.error_trace)
    if in_the_trace and body.error_message == body.error_trace and "\nE   " in body.error_trace:
        rows = in_the_trace
    elif rows and len(in_the_trace) > len(rows) and rows[0].strip() in in_the_trace[0]:
        rows = [rows[0], *in_the_trace[1:]]
    rows = _without_code_frames(rows)
    return rows if any(map(_NAMES_THE_EXPECTED.match, rows)) else rows + _difference(body)


def _error_in(trace: str) -> list[str]:
    """Return pytest's last stretch of `E` rows, or else what stands above the first frame."""
    rows = rows_of(trace)
    from_the_last = dropwhile(lambda row: not row.startswith("E   "), reversed(rows))
    last_first = list(takewhile(lambda row: row.startswith("E "), from_the_last))
    of_pytest = [row.removeprefix("E") for row in reversed(last_first)]
    if of_pytest:
        indent = len(of_pytest[0]) - len(of_pytest[0].lstrip())
        return error_rows("\n".join(row.removeprefix(" " * indent) for row in of_pytest))
    return error_rows("\n".join(takewhile(lambda row: not frame_in(row), rows)))


def _without_code_frames(rows: list[str]) -> list[str]:
    """The code is shown by itself. A table in a message has such rows too, but none that points at a column."""
    matches = [code_frame_in(row) for row in rows]
    if not any(match and (match["code"] or "").strip() == "^" for match in matches):
        return rows
    return [row for row, match in zip(rows, matches, strict=True) if not match]


def _difference(body: Step) -> list[str]:
    """Return the values that the result keeps beside its message: side by side, or as a diff if they are long."""
    step = next((step for step in [body, *body.failed_steps[::-1]] if step.expected != step.actual), None)
    if step is None:
        return []
    expected = [shorten(row, _LONGEST_ROW) for row in rows_of(step.expected)]
    actual = [shorten(row, _LONGEST_ROW) for row in rows_of(step.actual)]
    if len(expected) <= 1 and len(actual) <= 1:
        return [f"Expected: {''.join(expected)}", f"Actual:   {''.join(actual)}"]
    changes = list(islice(unified_diff(expected, actual, lineterm=""), 3, _MOST_ROWS))  # without its headers
    rows = ["  …" if row.startswith("@@") else f"{row[0]} {row[1:]}" for row in changes]
    return ["- Expected", "+ Actual", *rows] if rows else []


def _logs(attempt: Attempt, body: Step) -> list[Log]:
    named = [each for each in body.all_attachments if _NAMED_AS_A_LOG.search(each.name)]
    files = (inspect(attempt.folder, each, attempt.file) for each in named[-_MOST_LOGS:])
    logs = (Log(file, _last_rows(file)) for file in files if file.is_text and not (file.is_image or file.problem))
    return [log for log in logs if log.rows]


def _last_rows(file: AttachedFile) -> list[str]:
    try:
        left_out, text = end_of(file, _MOST_BYTES_OF_A_LOG)
    except Unreadable:
        return []  # its own line says why, when it is opened
    text = SECRETS(masked(("…" if left_out else "") + COLOUR_CODE.sub("", text), file.secrets))
    rows = (row.rstrip().expandtabs(4) for row in text.splitlines())
    return [row for row in rows if row.strip("-= ") and not re.fullmatch(r"-+ Captured \w+ -+", row)]


def end_of(file: AttachedFile, most_bytes: int) -> tuple[int, str]:
    """Return how many bytes of a text are left out, and its end, which is not masked yet. Raises Unreadable."""
    with file.open_text() as stream:
        left_out = stream.seek(max(0, stream.seek(0, os.SEEK_END) - most_bytes))
        return left_out, stream.read().decode("utf-8-sig", "replace")
