"""Fit styled lines into a number of terminal cells."""

import re
from collections.abc import Iterator

from rich.cells import cell_len, chop_cells, set_cell_size

from allure_tui.model.text import Line, Span, plain, sanitise_line

_WORD_OR_SPACES = re.compile(r" +|[^ ]+")
_NARROWEST_WRAP = 4


class Continued(list[Span]):
    """A row that continues the line in the row above."""

    def __init__(self, spans: Line, indent: int = 0, dropped: str = "") -> None:
        super().__init__(spans)
        self.indent = indent
        """How many characters of indent were added to the row."""
        self.dropped = dropped
        """The spaces of the line that the break has replaced."""


def printable(line: Line) -> Line:
    """Return the line sanitised, and without its empty spans."""
    return [span for span in sanitise_line(line) if span[0]]


def width_of(line: Line) -> int:
    """Return the number of cells that a printable line takes."""
    return sum(cell_len(text) for text, _ in line)


def fit(line: Line, width: int) -> Line:
    """Return the line in exactly `width` cells: padded, or cut with an ellipsis."""
    enough = 4 * width + 200  # characters, some of no width; to measure all of a huge text would be slow
    line = printable([(text[:enough], role) for text, role in line])
    spare = width - width_of(line)
    if spare >= 0:
        return [*line, (" " * spare, "text")]
    return _cut(line, width)


def _cut(line: Line, width: int) -> Line:
    """Return the start of a line that is too wide, with an ellipsis in the last cell."""
    if width <= 0:
        return []
    kept: Line = []
    room = width - 1
    for text, role in line:
        size = cell_len(text)
        if size > room:
            kept.append((set_cell_size(text, room) + "…", role))
            break
        kept.append((text, role))
        room -= size
    return kept


def spread(left: Line, right: Line, width: int, kept: Line | None = None) -> Line:
    """Put one part at each end of `width` cells.

    The left part is cut if need be, but `kept`, which follows it, is not.
    """
    right = printable(right)
    room = max(0, width - width_of(right))
    if kept:
        allowed = max(room // 2, room - width_of(kept))
        needed = width_of(printable(left))
        left = fit(left, min(needed, allowed)) + kept
    return fit(left, room) + right


def wrap(line: Line, width: int) -> list[Line]:
    """Break the line at spaces into rows of at most `width` cells, which keep its indent."""
    line = printable(line)
    if width_of(line) <= width or width < _NARROWEST_WRAP:
        return [line]
    indent = min(_indent_of(plain(line)), width // 2)
    rows: list[Line] = [[]]
    used = 0
    dropped = ""
    for piece, role in _pieces(line, width - indent):
        size = cell_len(piece)
        if used + size > width:
            if piece.isspace():  # the break takes its place
                used = width
                dropped += piece
                continue
            rows.append(Continued([(" " * indent, "text")], indent, dropped))
            used = indent
            dropped = ""
        rows[-1].append((piece, role))
        used += size
    return rows


def unwrapped(rows: list[Line], first: int, last: int | None) -> str:
    """Return the rows' text as it was before wrapping, from a character in the first row to one in the last."""
    text = ""
    for number, row in enumerate(rows):
        start = 0 if number else first
        if number and isinstance(row, Continued):
            text += row.dropped
            start = row.indent
        elif number:
            text = text.rstrip(" ") + "\n"
        text += plain(printable(row))[start : last if number == len(rows) - 1 else None]
    return text.rstrip(" ")


def _indent_of(text: str) -> int:
    """Return the number of cells before the first word. The dash of a list's item is among them."""
    return len(text) - len(text.lstrip(" -"))


def _pieces(line: Line, widest: int) -> Iterator[Span]:
    """Yield the line's words and the spaces between them. Any that is wider than `widest` comes in several parts."""
    for text, role in line:
        for word in _WORD_OR_SPACES.findall(text):
            parts = chop_cells(word, widest) if cell_len(word) > widest else [word]
            for part in parts:
                yield part, role


def clipped(lines: list[Line], width: int, height: int) -> list[Line]:
    """Wrap the lines, and end with an ellipsis if that takes too many rows."""
    rows = [row for line in lines for row in wrap(line, width)]
    if 0 < height < len(rows):
        rows[height - 1] = fit([*rows[height - 1], (" …", "dim")], width)
    return rows[: max(0, height)]
