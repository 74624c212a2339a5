"""Fit styled lines into a number of terminal cells."""

import re

from rich.cells import cell_len, chop_cells, set_cell_size

from allure_tui.text import Line, plain, sanitise

_WORDS = re.compile(r" +|[^ ]+")


def printable(line: Line) -> Line:
    return [(sanitise(text), role) for text, role in line if text]


def width_of(line: Line) -> int:
    return sum(cell_len(text) for text, _ in line)


def fit(line: Line, width: int) -> Line:
    """Exactly `width` cells: padded, or cut with an ellipsis."""
    line = printable([(text[: 4 * width + 200], role) for text, role in line])
    if (room := width - width_of(line)) >= 0:
        return [*line, (" " * room, "text")]
    fitted: Line = []
    room = width - 1
    for text, role in line if width > 0 else ():
        if (size := cell_len(text)) > room:
            return [*fitted, (set_cell_size(text, room) + "…", role)]
        fitted.append((text, role))
        room -= size
    return fitted


def spread(left: Line, right: Line, width: int, kept: Line | None = None) -> Line:
    """One part at each end. The left one gives way, but not what is `kept` right after it."""
    right = printable(right)
    room = max(0, width - width_of(right))
    if kept:
        left = fit(left, min(width_of(printable(left)), max(room // 2, room - width_of(kept)))) + kept
    return fit(left, room) + right


def wrap(line: Line, width: int) -> list[Line]:
    """Break at spaces, and keep the indent."""
    line = printable(line)
    if width_of(line) <= width or width < 4:
        return [line]
    text = plain(line)
    indent = min(len(text) - len(text.lstrip(" -")), width // 2)
    rows: list[Line] = [[]]
    used = 0
    for text, role in line:
        for word in _WORDS.findall(text):
            for piece in chop_cells(word, width - indent) if cell_len(word) > width - indent else [word]:
                if used + (size := cell_len(piece)) > width:
                    if piece.isspace():
                        used = width
                        continue
                    rows.append([(" " * indent, "text")])
                    used = indent
                rows[-1].append((piece, role))
                used += size
    return rows
