"""Colour JSON, XML, diffs and traces by our roles, a line at a time."""

import re
from collections.abc import Callable
from functools import cache
from itertools import groupby, islice
from typing import TYPE_CHECKING

from allure_tui.model.trace import frame_in
from allure_tui.report.trace import trace_line
from allure_tui.text import Line, plain

if TYPE_CHECKING:
    from pygments.lexer import Lexer

Highlighter = Callable[[str], Line]
_LEXERS = {"json": "json", "xml": "xml", "html": "html", "diff": "diff", "patch": "diff", "yaml": "yaml"}
"""By a word in a media type, or a file's suffix."""
_ROLES = {
    "Token.Name.Tag": "accent",
    "Token.Name.Attribute": "warning",
    "Token.Literal.String": "passed",
    "Token.Literal.Number": "warning",
    "Token.Keyword": "flip",
    "Token.Comment": "dim",
    "Token.Generic.Inserted": "passed",
    "Token.Generic.Deleted": "failed",
    "Token.Generic.Subheading": "accent",
    "Token.Generic.Heading": "strong",
}


def highlighter_for(media_type: str, file_name: str = "") -> Highlighter:
    """Any other text may be a log, in which traces are coloured."""
    suffix = file_name.rpartition(".")[2].lower()
    for word, lexer in _LEXERS.items():
        if word in media_type.lower() or word == suffix:
            return lambda text: _lexed(text, lexer)
    return lambda text: trace_line(text, frame_in(text))


@cache
def _lexer(name: str) -> "Lexer":
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(name)


def _lexed(text: str, lexer: str) -> Line:
    tokens = _lexer(lexer).get_tokens_unprocessed(text + "\n")
    return [(value.replace("\n", ""), _role_of(str(kind))) for _, kind, value in tokens]


@cache
def _role_of(kind: str) -> str:
    return next((role for start, role in _ROLES.items() if kind.startswith(start)), "text")


def cut_like(line: Line, rows: list[str]) -> list[Line]:
    """The line, whose text is that of the rows together, as those rows."""
    letters = iter([(letter, role) for text, role in line for letter in text])
    return [_joined(list(islice(letters, len(row)))) for row in rows]


def with_matches(line: Line, needle: str) -> Line:
    """The line with each match in reverse, whatever its case."""
    letters = [(letter, role) for text, role in line for letter in text]
    for match in re.finditer(re.escape(needle), plain(line), re.IGNORECASE):
        letters[match.start() : match.end()] = [(letter, "warning reverse") for letter in match[0]]
    return _joined(letters)


def _joined(letters: Line) -> Line:
    return [(plain(list(alike)), role) for role, alike in groupby(letters, key=lambda letter: letter[1])]
