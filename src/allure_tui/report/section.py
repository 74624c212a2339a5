"""A section of a report as data, and the renderer that draws any section as text.

The screen draws the same lines, and `markup` draws the same data as Markdown. A section never lays itself out.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from allure_tui.model.text import Line, Linked, Span, plural, table

Row: TypeAlias = "Line | Item | Listing | Table | Verbatim"

_STEP = "  "
_FEWEST_OF_A_TABLE = 10


class Quoted(str):
    """A name or a message from the results. Markdown sets it as one piece of code, and other text word by word."""


@dataclass
class Item:
    """A line, and the rows that are indented under it."""

    line: Line
    rows: Sequence[Row] = ()


@dataclass
class Listing:
    """The first items of a list that has `total` items. A renderer says how many it leaves out."""

    items: Sequence[Line | Item]
    total: int
    noun: str = ""
    bullet: str = ""


@dataclass
class Table:
    """The first rows of a table that has `total` rows. `align` has a `<` or a `>` for each column."""

    header: Sequence[str]
    align: str
    cells: Sequence[Sequence[Span]]
    total: int
    noun: str
    needs_header: bool = False
    """Whether text shows the header. A table in Markdown always has one."""


@dataclass
class Verbatim:
    """Lines that keep their own layout, such as a chart or a piece of a config."""

    lines: Sequence[Line]


@dataclass
class Section:
    title: str
    rows: Sequence[Row]
    note: str = ""


def section_lines(*sections: Section | None) -> Iterator[Line]:
    """Draw sections as text. A section with no title has no heading, and its rows are not indented."""
    for section in filter(None, sections):
        if section.title:
            yield from heading(section.title, section.note)
        yield from row_lines(section.rows, _STEP if section.title else "")


def row_lines(rows: Iterable[Row], indent: str = "") -> Iterator[Line]:
    """Draw rows as text."""
    for row in rows:
        match row:
            case Item():
                yield _behind(indent, row.line)
                yield from row_lines(row.rows, indent + _STEP)
            case Listing():
                yield from _listing_lines(row, indent)
            case Table():
                header = [[(name, "dim") for name in row.header]] if row.needs_header else []
                yield from table([*header, *row.cells], row.align, indent)
                yield from _more(row.total - len(row.cells), row.noun, indent)
            case Verbatim():
                yield from row.lines
            case _:
                yield _behind(indent, row)


class Room(NamedTuple):
    """How much of a section is shown."""

    items: int
    """The items of a list."""
    inner_items: int
    """The items of a list inside an item."""
    inner_lines: int
    """The lines under one of those."""


def shortened(section: Section | None, room: Room) -> Section | None:
    """Return the section with its lists cut. Each still says how much it leaves out."""
    return section and replace(section, rows=[_shortened(row, room, depth=0) for row in section.rows])


def _shortened(row: Row, room: Room, depth: int) -> Row:
    match row:
        case Listing():
            items = row.items[: room.inner_items if depth else room.items]
            return replace(row, items=[_shortened_item(as_item(item), room, depth) for item in items])
        case Table():
            return replace(row, cells=row.cells[: max(room.items, _FEWEST_OF_A_TABLE)])
    return row


def _shortened_item(item: Item, room: Room, depth: int) -> Item:
    rows = item.rows[: room.inner_lines] if depth else item.rows
    return Item(item.line, [_shortened(row, room, depth + 1) for row in rows])


def heading(title: str, note: str = "") -> list[Line]:
    """Return a blank line and a section's title."""
    line = [(title, "strong")]
    if note:
        line.append((f"  {note}", "dim"))
    return [[], line]


def as_item(row: Line | Item) -> Item:
    return row if isinstance(row, Item) else Item(row)


def _listing_lines(listing: Listing, indent: str) -> Iterator[Line]:
    for item in map(as_item, listing.items):
        yield _behind(indent + listing.bullet, item.line)
        yield from row_lines(item.rows, indent + _STEP)
    yield from _more(listing.total - len(listing.items), listing.noun, indent)


def _more(count: int, noun: str, indent: str) -> Iterator[Line]:
    if count > 0:
        words = plural(count, f"more {noun}") if noun else f"{count:,} more"
        yield [(f"{indent}and {words}", "dim")]


def _behind(margin: str, line: Line) -> Line:
    """Put a margin before a line. A lone path stays one span, because a terminal is left to break such a line."""
    if not margin or not line:
        return line
    text, role = line[0]
    is_lone_text = len(line) == 1 and role in ("text", "dim")
    spans = [(margin + text, role)] if is_lone_text else [(margin, "text"), *line]
    return Linked(spans, line.target) if isinstance(line, Linked) else spans
