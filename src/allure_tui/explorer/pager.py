"""Page through a text of any size. Nothing is indexed: the place is a byte offset.

The text is read in *pieces*, and each piece is wrapped into *rows* when it is needed. A piece is a line, or part of a
long one. A long line is cut at multiples of `_GRID` bytes, though never at the first after its start, so the piece
around any offset is found by looking back at most two such lengths.
"""

import io
import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from typing import BinaryIO, NamedTuple

from rich.cells import chop_cells

from allure_tui.model.secrets import masked
from allure_tui.model.text import sanitise
from allure_tui.model.text.masking import SECRETS

_GRID = 4096
_SEARCH_BLOCK = 2**19
_ROWS_ABOVE_A_MATCH = 2
_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
"""In UTF-8, these never start a character."""
_MOST_CONTINUATION_BYTES = 3


class Place(NamedTuple):
    """Where a row is."""

    piece: int
    """The offset at which its piece starts."""
    row: int


class Pager:
    """A window of `width` cells by `height` rows on a file in UTF-8."""

    def __init__(self, file: BinaryIO, secrets: Sequence[str] = ()) -> None:
        self._secrets = secrets
        self.file = file
        self.size = file.seek(0, io.SEEK_END)
        self.width = 80
        self.height = 24
        self.top = Place(0, 0)
        self.match: int | None = None
        """The offset of what was last found, until the user moves on."""

    def rows(self) -> list[str]:
        """Return the rows in view, sanitised."""
        return [text for _, text in islice(self._rows_from(self.top), self.height)]

    def pieces(self) -> list[list[str]]:
        """Return the rows in view, in one list for each line of the text."""
        rows = islice(self._rows_from(self.top), self.height)
        pieces = []
        for _, rows_of_a_piece in groupby(rows, key=lambda row: row[0].piece):
            pieces.append([text for _, text in rows_of_a_piece])
        return pieces

    @property
    def percent(self) -> int:
        """How much of the text lies in view or above it."""
        places = (place for place, _ in self._rows_from(self.top))
        first_below = next(islice(places, self.height, None), None)
        if first_below is None:
            return 100
        return 100 * first_below.piece // self.size

    @property
    def offset(self) -> int:
        """The byte offset at which the top row starts."""
        piece, row = self.top
        if row == 0:
            return piece
        offsets = range(piece, min(self._end_of_piece(piece), self.size))
        return piece + bisect_left(offsets, row, key=lambda offset: self._row_within(piece, offset))

    def resize(self, width: int, height: int) -> None:
        """Change the window's size. The top row's first character stays on top, as far as the last page allows."""
        if width == self.width and height == self.height:
            return
        offset = self.offset
        self.width = width
        self.height = height
        self._put_on_top(offset)

    def jump_to(self, offset: int) -> None:
        """Put the row that holds this byte on top, but go no further than the last page."""
        self.match = None
        self._put_on_top(offset)

    def scroll(self, by: int) -> None:
        """Move down by so many rows, or up if negative, but no further than the first or the last page."""
        self.match = None
        if by < 0:
            self._move_up(-by)
        elif by > 0:
            self._move_down(by)

    def to_start(self) -> None:
        """Show the first page."""
        self.jump_to(0)

    def to_end(self) -> None:
        """Show the last page."""
        self.jump_to(self.size)

    def search(self, text: str, backwards: bool = False) -> Iterator[bool]:
        """Look for the next match, whatever its case, and wrap round at the end.

        Yields False after each block, so that keys can be served, and True once a match is in view.
        """
        # Bytes fold case in ASCII only, so other scripts are tried in their usual spellings.
        spellings = (text, text.lower(), text.upper(), text.capitalize())
        needles = {spelling.encode().lower() for spelling in spellings}
        overlap = max(len(needle) for needle in needles) - 1
        for start, length in self._blocks_to_search(backwards):
            block = self._read(start, length + overlap).lower()
            found = _nearest_match(block, needles, backwards)
            if found is not None:
                self._show_match(start + found)
                yield True
                return
            yield False

    def _blocks_to_search(self, backwards: bool) -> Iterator[tuple[int, int]]:
        """Yield the start and length of each block, going once round the file from the last match or the top."""
        if self.match is None:
            origin = self.top.piece
        elif backwards:
            origin = self.match
        else:
            origin = self.match + 1
        above = _blocks(0, origin)
        below = _blocks(origin, self.size)
        if backwards:
            return chain(reversed(above), reversed(below))
        return chain(below, above)

    def _show_match(self, offset: int) -> None:
        self.top = self._place_of(offset)
        self._move_up(min(_ROWS_ABOVE_A_MATCH, self.height - 1))
        self.match = offset

    def _put_on_top(self, offset: int) -> None:
        if offset >= self.size:
            self._show_last_page()
        else:
            self.top = self._place_of(max(0, offset))
            self._stay_within_last_page()

    def _move_up(self, rows: int) -> None:
        for place in islice(self._places_above(self.top), max(0, rows)):
            self.top = place

    def _move_down(self, rows: int) -> None:
        for place, _ in islice(self._rows_from(self.top), rows + 1):
            self.top = place
        self._stay_within_last_page()

    def _stay_within_last_page(self) -> None:
        if len(self.rows()) < self.height:
            self._show_last_page()

    def _show_last_page(self) -> None:
        self.top = Place(self.size, 0)
        self._move_up(self.height)

    def _rows_from(self, place: Place) -> Iterator[tuple[Place, str]]:
        """Yield each row from this one to the end, with its text."""
        piece, first = place
        while piece < self.size:
            end = self._end_of_piece(piece)
            rows = self._wrap(piece, end)
            for row in range(min(first, len(rows) - 1), len(rows)):
                yield Place(piece, row), rows[row]
            piece = end
            first = 0

    def _places_above(self, place: Place) -> Iterator[Place]:
        """Yield each row above this one, nearest first."""
        piece, row_count = place
        while True:
            for row in reversed(range(row_count)):
                yield Place(piece, row)
            if piece == 0:
                return
            piece = self._start_of_piece(piece - 1)
            row_count = len(self._wrap(piece, self._end_of_piece(piece)))

    def _place_of(self, offset: int) -> Place:
        """Return the row that holds this byte."""
        piece = self._start_of_piece(offset)
        return Place(piece, self._row_within(piece, offset))

    def _row_within(self, piece: int, offset: int) -> int:
        return len(self._wrap(piece, offset + 1)) - 1

    def _start_of_piece(self, offset: int) -> int:
        """Return where the piece that holds this byte starts."""
        grid_line = offset - offset % _GRID
        earliest = max(0, grid_line - _GRID)
        newline = self._read(earliest, offset - earliest).rfind(b"\n")
        return grid_line if newline < 0 else earliest + newline + 1

    def _end_of_piece(self, start: int) -> int:
        """Return where the next piece starts. After the last one, that may be beyond the file's end."""
        latest = (math.ceil(start / _GRID) + 1) * _GRID
        newline = self._read(start, latest - start).find(b"\n")
        return latest if newline < 0 else start + newline + 1

    def _wrap(self, start: int, end: int) -> list[str]:
        """Return the rows that these bytes fill. There is always at least one."""
        text = self._masked(start, end).rstrip("\r\n").expandtabs(4)
        return chop_cells(sanitise(text), max(2, self.width)) or [""]

    def _masked(self, start: int, end: int) -> str:
        """Where a long line is cut into pieces, a secret may be cut too. The dots have its parts masked."""
        text = self._decode(start, end)
        if not (self._secrets or SECRETS):
            return text
        before = "…" if start and self._read(start - 1, 1) != b"\n" else ""
        after = "…" if end < self.size and not text.endswith("\n") else ""
        return SECRETS(masked(before + text + after, self._secrets)).removeprefix(before).removesuffix(after)

    def _decode(self, start: int, end: int) -> str:
        """Return the characters that start between these offsets. One that `end` would split is taken whole."""
        data = self._read(start, end - start + _MOST_CONTINUATION_BYTES)
        length = end - start
        while length < len(data) and data[length] in _CONTINUATION_BYTES:
            length += 1
        return data[:length].lstrip(_CONTINUATION_BYTES).decode("utf-8-sig", "replace")

    def _read(self, offset: int, length: int) -> bytes:
        self.file.seek(offset)
        return self.file.read(length)


def _blocks(start: int, end: int) -> list[tuple[int, int]]:
    """Return the start and length of each block between these offsets."""
    return [(offset, min(_SEARCH_BLOCK, end - offset)) for offset in range(start, end, _SEARCH_BLOCK)]


def _nearest_match(block: bytes, needles: set[bytes], backwards: bool) -> int | None:
    """Return the index of the first of any needle, or of the last if `backwards`."""
    find = block.rfind if backwards else block.find
    hits = [index for index in map(find, needles) if index >= 0]
    if not hits:
        return None
    return max(hits) if backwards else min(hits)
