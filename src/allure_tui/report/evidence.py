"""The evidence of a failure, in as many rows as there is room for."""

import re
from textwrap import dedent

from allure_tui.analysis.excerpts import Excerpt
from allure_tui.model.text import Line, plain, shorten
from allure_tui.report.trace import holds_a_diff, message_line

_LONGEST = 1000
_EXPECTED_IS_GREEN = {"- ": "passed", "+ ": "failed"}
_HINT = re.compile(r"\s*(?:\? |Use -v to get)")
"""A row that only points at the letters that differ, or tells how to see more."""
_LEGEND = re.compile(r"[-+] (?:Expected|Received|Actual)(?: +[-+] \d+)?$")
_EXPECTED = re.compile(r"\s*Expected\b[\w ]{0,20}:")
_ACTUAL = re.compile(r"\s*(?:Received|Actual|But was)\b[\w ]{0,20}:")


def place_line(excerpt: Excerpt) -> Line:
    """Return where the code is, and say so if it is not quoted by the trace."""
    place = (excerpt.place or f"line {excerpt.line}", "accent")
    return [place, (" as the file is now", "dim")] if excerpt.is_from_the_file else [place]


def code_lines(excerpt: Excerpt, around: int) -> list[Line]:
    """Return the failing line with at most so many others, of which most come before it."""
    after = excerpt.after[: around // 3]
    before = excerpt.before[::-1][: around - len(after)][::-1]
    while before and not before[0].strip():
        del before[0]
    while after and not after[-1].strip():
        del after[-1]
    rows = [shorten(row.expandtabs(4), _LONGEST) for row in (*before, excerpt.failing, *after)]
    digits = len(str(excerpt.line + len(after)))
    lines = []
    for number, row in enumerate(dedent("\n".join(rows)).split("\n"), excerpt.line - len(before)):
        if number == excerpt.line:
            lines.append([(f"> {number:>{digits}}  ", "failed"), (row, "strong")])
        else:
            lines.append([(f"  {number:>{digits}}  ", "dim"), (row, "text")])
    return lines


def error_lines(rows: list[str]) -> list[Line]:
    """Return the rows of an error, with colours for its first row and for the values that differ."""
    is_diff = holds_a_diff("\n".join(rows))
    lines = [message_line(row, _role_of(row) if number else "failed", is_diff) for number, row in enumerate(rows)]
    if is_diff and any(row.startswith("- Expected") for row in rows):
        return [[(text, _EXPECTED_IS_GREEN.get(text[:2], role))] for ((text, role),) in lines]
    return lines


def essence_of(lines: list[Line], most: int) -> list[Line]:
    """Return an error's lines without those that say least, as far as that is needed to have only so many.

    Hints go first. Then all goes that is neither the first line nor a value that differs.
    """
    if len(lines) > most:
        lines = [line for line in lines if not _HINT.match(plain(line))]
    differing = [line for line in lines[1:] if line[0][1] in ("passed", "failed") and not _LEGEND.match(plain(line))]
    if len(lines) > most and differing:
        return [[*lines[0], (" …", "dim")], *differing]
    return lines


def _role_of(row: str) -> str:
    if _HINT.match(row):
        return "dim"
    if _EXPECTED.match(row):
        return "passed"
    return "failed" if _ACTUAL.match(row) else "text"
