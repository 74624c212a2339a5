"""The content of one box on the screen."""

from allure_tui.report.wrap import fit, wrap
from allure_tui.text import Line

FAR = 2**40
"""A move that reaches either end."""


class Panel:
    hints = "escape"
    """The keys that the footer offers while this panel is active. `key=word` gives one another meaning."""
    height = 1
    highlighted: int | None = None
    """The drawn row that the cursor is on."""
    extent: tuple[int, int, int] = (0, 1, 1)
    """For the scroll bar: the first row in view, how many are, and how many there are."""

    def title(self) -> Line:
        raise NotImplementedError

    def note(self) -> Line:
        return []

    def draw(self, width: int, height: int) -> list[Line]:
        """Lines that are too long, or too many, are cut by the frame."""
        raise NotImplementedError

    def move(self, by: int) -> None:
        raise NotImplementedError

    def click(self, x: int, y: int) -> None:
        pass

    @property
    def target(self) -> object:
        """What Enter opens."""
        return None

    def work(self) -> bool:
        """Go on with anything slow. Whether there is something new to draw."""
        return False

    def close(self) -> None:
        pass


class ListPanel(Panel):
    """Rows with a cursor. Only those in view are ever made."""

    _top = _first_y = _shown = 0
    _cursor = 0

    def count(self) -> int:
        raise NotImplementedError

    def row(self, index: int, width: int) -> Line:
        raise NotImplementedError

    def when_empty(self) -> list[Line]:
        return []

    @property
    def cursor(self) -> int:
        return max(0, min(self._cursor, self.count() - 1))

    def put_cursor(self, index: int) -> None:
        self._cursor = index

    def move(self, by: int) -> None:
        self.put_cursor(max(0, min(self.cursor + by, self.count() - 1)))

    def click(self, x: int, y: int) -> None:
        if 0 <= y - self._first_y < self._shown:
            self.put_cursor(self._top + y - self._first_y)

    def note(self) -> Line:
        return [(f"{self.cursor + 1:,} of {self.count():,}", "dim")] if self.count() else []

    def draw(self, width: int, height: int) -> list[Line]:
        return self.rows(width, height) or wrapped(self.when_empty(), width)

    def rows(self, width: int, height: int, first_y: int = 0) -> list[Line]:
        count, cursor = self.count(), self.cursor
        # Half a page at a time: scrolling by a row would send every row down a slow line at each key.
        if not self._top <= cursor < self._top + height:
            self._top = cursor - height // 2
        self._top = max(0, min(self._top, count - height))
        self._first_y, self._shown = first_y, min(height, count)
        self.highlighted = first_y + cursor - self._top if count else None
        self.extent = self._top, height, count
        return [self.row(index, width) for index in range(self._top, self._top + self._shown)]


def wrapped(lines: list[Line], width: int) -> list[Line]:
    return [row for line in lines for row in wrap(line, width)]


def clipped(lines: list[Line], width: int, height: int) -> list[Line]:
    """Wrapped, with an ellipsis if that takes too many rows."""
    rows = wrapped(lines, width)
    if 0 < height < len(rows):
        rows[height - 1] = fit([*rows[height - 1], (" …", "dim")], width)
    return rows[: max(0, height)]
