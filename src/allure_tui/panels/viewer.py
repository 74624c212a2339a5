"""A long text, with search."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from allure_tui.explorer.pager import Pager
from allure_tui.panels.panel import FAR, Panel
from allure_tui.text import Line, file_size


class Viewer(Panel):
    hints = "down pagedown /=search n=next escape"

    def __init__(self, title: str, file: BinaryIO) -> None:
        self._title, self._pager = title, Pager(file)
        self.needle = ""
        self._search: Iterator[bool] | None = None
        self._missing = False

    def title(self) -> Line:
        return [(self._title, "strong")]

    def note(self) -> Line:
        state = "searching… · " if self._search else "no match · " * self._missing
        return [(state, "warning"), (f"{self._pager.percent}% of {file_size(self._pager.size)}", "dim")]

    def draw(self, width: int, height: int) -> list[Line]:
        self._pager.width, self._pager.height = width, height
        pattern = re.compile(f"({re.escape(self.needle) or '(?!)'})", re.IGNORECASE)
        parts = map(pattern.split, self._pager.rows())
        return [[(text, "warning reverse" if n % 2 else "text") for n, text in enumerate(row)] for row in parts]

    def move(self, by: int) -> None:
        self._search = None
        if abs(by) < FAR:
            self._pager.scroll(by)
        elif by > 0:
            self._pager.to_end()
        else:
            self._pager.to_start()

    def search(self, needle: str, backwards: bool = False) -> None:
        self.needle, self._missing = needle, False
        self._search = self._pager.search(needle, backwards) if needle else None

    def work(self) -> bool:
        if not self._search:
            return False
        if (found := next(self._search, None)) is not False:
            self._search, self._missing = None, found is None
        return True

    def close(self) -> None:
        self._pager.file.close()
