"""A list of any length, with a cursor on one row."""

from allure_tui.text import Line
from allure_tui.text.wrap import wrap
from allure_tui.ui.base.pane import Pane


class RowList(Pane):
    _cursor = 0
    _followed: object = None
    _placeholder: tuple[Line, ...] = ()

    def count(self) -> int:
        raise NotImplementedError

    def entry(self, index: int) -> Line:
        raise NotImplementedError

    def when_empty(self) -> list[Line]:
        return []

    @property
    def cursor(self) -> int:
        return max(0, min(self._cursor, self.count() - 1))

    def put_cursor(self, index: int) -> None:
        self._cursor = index

    @property
    def cursor_row(self) -> int | None:
        return self.cursor if self.count() else None

    def prepare(self) -> int:
        if count := self.count():
            self._placeholder = ()
            return count
        self._placeholder = tuple(row for line in self.when_empty() for row in wrap(line, self.row_width))
        return len(self._placeholder)

    def row(self, index: int) -> Line:
        return self._placeholder[index] if self._placeholder else self.entry(index)

    def action_move(self, by: int) -> None:
        self.put_cursor(max(0, min(self.cursor + by, self.count() - 1)))
        self._followed = None

    def point_at(self, row: int) -> None:
        if row < self.count():
            self.put_cursor(row)

    def follow_cursor(self, rows: int) -> None:
        """Scroll to the cursor, but only once it has moved, so that the scroll bar can take the view elsewhere."""
        height = self.size.height
        top = self.scroll_offset.y
        if (self.cursor, height) != self._followed and not top <= self.cursor < top + height:
            top = self.cursor - height // 2  # scrolling by one row would send every row down a slow line at each key
        self._followed = (self.cursor, height)
        top = max(0, min(top, rows - height))
        if top != self.scroll_offset.y:
            self.scroll_to_row(top)
