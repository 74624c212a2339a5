"""Wrapped text to scroll through, with a cursor that stops at the lines which lead somewhere."""

from bisect import bisect_left
from collections.abc import Callable, Iterable

from allure_tui.panels.panel import Panel
from allure_tui.report.wrap import wrap
from allure_tui.text import Line, Linked


class Page(Panel):
    hints = "down enter escape"

    def __init__(
        self, title: str, lines: Callable[[int], Iterable[Line]], edition: Callable[[], object] = lambda: None
    ) -> None:
        """`lines` takes the width. It is asked again when that changes, or `edition` gives another object."""
        self._title, self._lines, self._edition = title, lines, edition
        self._rows: list[Line] = []
        self._targets: dict[int, object] = {}
        self._width, self._made_for = 0, edition()
        self._top = 0
        self._link: int | None = None
        self._wanted: object = None

    def title(self) -> Line:
        return [(self._title, "strong")]

    @property
    def target(self) -> object:
        return None if self._link is None else self._targets[self._link]

    def renew(self, at: object = None) -> None:
        """Make the lines again, and bring the one that leads to `at` into view."""
        self._width, self._wanted = 0, at

    def draw(self, width: int, height: int) -> list[Line]:
        self.height = height
        if width != self._width or self._edition() is not self._made_for:
            self._make(width)
        self._scroll_to(self._top)
        self.highlighted = None if self._link is None else self._link - self._top
        self.extent = self._top, height, len(self._rows)
        return self._rows[self._top : self._top + height]

    def _make(self, width: int) -> None:
        kept = self.target if self._wanted is None else self._wanted
        self._width, self._made_for, self._rows, self._targets = width, self._edition(), [], {}
        for line in self._lines(width):
            if isinstance(line, Linked):
                self._targets[len(self._rows)] = line.target
            self._rows += wrap(line, width)
        self._link = next((row for row, target in self._targets.items() if target == kept), None)
        if self._link is not None and not self._top <= self._link < self._top + self.height:
            self._top = self._link - self.height // 2
        self._wanted = None

    def move(self, by: int) -> None:
        links = self._links_in_view()
        if abs(by) == 1 and self._link in links and 0 <= (place := links.index(self._link) + by) < len(links):
            self._link = links[place]
        elif self._scroll_to(self._top + by) == 0 and links:
            self._link = links[-1 if by > 0 else 0]

    def click(self, x: int, y: int) -> None:
        if self._top + y in self._targets:
            self._link = self._top + y

    def _scroll_to(self, top: int) -> int:
        """Returns how far it moved."""
        before, self._top = self._top, max(0, min(top, len(self._rows) - self.height))
        if self._link not in (links := self._links_in_view()):
            self._link = links[-1 if self._top < before else 0] if links else None
        return self._top - before

    def _links_in_view(self) -> list[int]:
        rows = list(self._targets)
        return rows[bisect_left(rows, self._top) : bisect_left(rows, self._top + self.height)]
