"""Page through a text of any size. Nothing is indexed: the place is a byte offset."""

import io
from collections.abc import Iterator
from itertools import islice
from typing import BinaryIO

from rich.cells import chop_cells

from allure_tui.text import sanitise

_PIECE = 4096
"""A longer line is cut at multiples of this, so that any piece can be found from either side."""
_SEARCH_BLOCK = 2**19
Place = tuple[int, int]
"""The offset of a piece, and a row of it."""


class Pager:
    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.size = file.seek(0, io.SEEK_END)
        self.width, self.height = 80, 24
        self.top: Place = (0, 0)
        self.match: int | None = None

    def rows(self) -> list[str]:
        return [row for _, row in islice(self._from(self.top), self.height)]

    @property
    def percent(self) -> int:
        after = next(islice(self._from(self.top), self.height, None), None)
        return 100 * after[0][0] // self.size if after else 100

    def scroll(self, by: int) -> None:
        self.match = None
        for place in islice(self._before(self.top), max(0, -by)):
            self.top = place
        for place, _ in islice(self._from(self.top), max(0, by) + 1):
            self.top = place
        if by > 0 and len(self.rows()) < self.height:
            self.to_end()

    def to_start(self) -> None:
        self.top, self.match = (0, 0), None

    def to_end(self) -> None:
        self.top = (self.size, 0)
        self.scroll(-self.height)

    def search(self, text: str, backwards: bool = False) -> Iterator[bool]:
        """Yields False after each block, so that keys can be served, and True once a match is in view."""
        # Bytes fold case in ASCII only, so other scripts are tried in their usual spellings.
        needles = {form.encode().lower() for form in (text, text.lower(), text.upper(), text.capitalize())}
        overlap = max(map(len, needles)) - 1
        start = self.top[0] if self.match is None else self.match + (not backwards)
        spans = [(0, start), (start, self.size)]
        for low, high in spans if backwards else spans[::-1]:  # it wraps round
            offsets = range(low, high, _SEARCH_BLOCK)
            for offset in reversed(offsets) if backwards else offsets:
                block = self._read(offset, min(_SEARCH_BLOCK, high - offset) + overlap).lower()
                if hits := [at for n in needles if (at := block.rfind(n) if backwards else block.find(n)) >= 0]:
                    self._show(offset + (max if backwards else min)(hits))
                    yield True
                    return
                yield False

    def _show(self, match: int) -> None:
        start = self._start_of(match)
        self.top = (start, len(self._wrap(self._read(start, match - start) + b".")) - 1)
        self.scroll(-min(2, self.height - 1))
        self.match = match

    def _read(self, offset: int, size: int) -> bytes:
        self.file.seek(offset)
        return self.file.read(size)

    def _start_of(self, offset: int) -> int:
        grid = offset // _PIECE * _PIECE
        low = max(0, grid - _PIECE)
        newline = self._read(low, offset - low).rfind(b"\n")
        return low + newline + 1 if newline >= 0 else grid

    def _piece(self, start: int) -> tuple[list[str], int]:
        """Its rows, and the start of the next."""
        limit = -(-start // _PIECE) * _PIECE + _PIECE - start
        data = self._read(start, limit + 3)
        end = cut = data.find(b"\n", 0, limit) + 1 or limit
        # A character that the cut would split goes with the earlier piece.
        while cut < len(data) and data[cut] & 0xC0 == 0x80:
            cut += 1
        return self._wrap(data[:cut].lstrip(bytes(range(0x80, 0xC0)))), start + end

    def _wrap(self, data: bytes) -> list[str]:
        text = sanitise(data.decode("utf-8-sig", "replace").rstrip("\r\n").expandtabs(4))
        return chop_cells(text, max(2, self.width)) or [""]

    def _from(self, place: Place) -> Iterator[tuple[Place, str]]:
        start, first = place
        while start < self.size:
            rows, following = self._piece(start)
            yield from (((start, number), rows[number]) for number in range(min(first, len(rows) - 1), len(rows)))
            start, first = following, 0

    def _before(self, place: Place) -> Iterator[Place]:
        start, rows = place
        while True:
            yield from ((start, number) for number in reversed(range(rows)))
            if not start:
                return
            start = self._start_of(start - 1)
            rows = len(self._piece(start)[0])
