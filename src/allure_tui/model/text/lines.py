"""Styled lines, and the symbols in them. A line is never markup, so no text can pass for formatting."""

from collections.abc import Iterable, Sequence
from unicodedata import combining, east_asian_width

Span = tuple[str, str]
"""Text, and the role that colours it: a status, or one of text, strong, dim, accent, warning and flip."""
Line = list[Span]


class Linked(list[Span]):
    """A line that leads somewhere when it is chosen on the screen."""

    def __init__(self, spans: Iterable[Span], target: object) -> None:
        super().__init__(spans)
        self.target = target


GLYPHS = {"passed": "✓", "failed": "✗", "broken": "!", "skipped": "○", "unknown": "?"}
FLAKY = "≈"

_ASCII_FOR = {
    "+": "✓╭╮╰╯├┤",
    "x": "✗×",
    "o": "○",
    "@": "↻",
    "~": "⇄…±≈",
    ">": "▸›→≥▶",
    "<": "←≤",
    "v": "▾↓",
    "^": "↑▲",
    "-": "·−–─",
    "=": "━‖",
    ".": "╌┄",
    "|": "│┊",
    "#": "┃█■▣▆",
    ":": "░",
    "_": "□▄",
    "*": "◆●⚑",
}
_TO_ASCII = {ord(symbol): plain for plain, symbols in _ASCII_FOR.items() for symbol in symbols}


def to_ascii(text: str) -> str:
    """Replace the symbols that we draw, keeping the width. Letters of other scripts are left to the caller."""
    return text.replace("≤ ", "<=").replace("≥ ", ">=").translate(_TO_ASCII)


def plain(line: Line) -> str:
    """Return the line's text, without its roles."""
    return "".join(text for text, _ in line)


def status_span(status: str) -> Span:
    """Return a status as its glyph and its word."""
    return f"{GLYPHS[status]} {status}", status


def strip(statuses: Iterable[str]) -> Line:
    """Return one glyph for each status, side by side."""
    return [(GLYPHS[status], status) for status in statuses]


def cells_of(text: str) -> int:
    """Return the text's width on a terminal. Rich can tell that too, but `gate` starts without Rich."""
    if text.isascii():
        return len(text)
    wide = sum(east_asian_width(letter) in "WF" for letter in text)
    accents = sum(combining(letter) > 0 for letter in text)
    return len(text) + wide - accents


def table(rows: Sequence[Sequence[Span]], align: str, indent: str = "", gap: int = 2) -> list[Line]:
    """Pad cells into columns; `align` has a `<` or `>` for each."""
    lines: list[Line] = [[] for _ in rows]
    for column, side in enumerate(align):
        cells = [row[column] for row in rows]
        width = max((cells_of(text) for text, _ in cells), default=0)
        margin = indent if column == 0 else " " * gap
        for line, (text, role) in zip(lines, cells, strict=True):
            line.append((f"{margin}{text:{side}{width - cells_of(text) + len(text)}}", role))
    return lines
