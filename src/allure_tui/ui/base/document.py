"""Wrapped text to scroll through, with a cursor that stops at the lines which lead somewhere."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import ClassVar

from allure_tui.explorer.session import Session
from allure_tui.model.text import Line, Linked
from allure_tui.model.text.wrap import wrap
from allure_tui.ui.base.pane import SelectablePane
from allure_tui.ui.base.state import Followed, State


class Document(SelectablePane):
    """A document makes its lines again only when its width or a followed reactive has changed."""

    HINTS: ClassVar[tuple[str, ...]] = ("down", "enter", "escape")
    FOLLOWS: ClassVar[Followed] = ()

    def __init__(self, session: Session, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(session, id, classes)
        self._rows: list[Line] = []
        self._targets: dict[int, object] = {}
        self._link_rows: list[int] = []
        self._link: int | None = None
        self._wanted: object = None
        self._made_for_width = 0

    def lines(self, width: int) -> Iterable[Line]:
        raise NotImplementedError

    def mark_out_of_date(self) -> None:
        super().mark_out_of_date()
        self._made_for_width = 0

    def renew(self, at: object = None) -> None:
        """Have the lines made again, with the cursor on the one that leads to `at`."""
        self._made_for_width = 0
        self._wanted = at

    @property
    def cursor_row(self) -> int | None:
        return self._link

    @property
    def target(self) -> object:
        return None if self._link is None else self._targets[self._link]

    def prepare(self) -> int:
        if self.row_width != self._made_for_width:
            self._made_for_width = self.row_width
            self._make_rows()
        return len(self._rows)

    def row(self, index: int) -> Line:
        return self._rows[index]

    def selectable_rows(self) -> list[Line]:
        return self._rows

    def _make_rows(self) -> None:
        kept = self.target if self._wanted is None else self._wanted
        self._rows = []
        self._targets = {}
        for line in self.lines(self.row_width):
            if isinstance(line, Linked):
                self._targets[len(self._rows)] = line.target
            self._rows += wrap(line, self.row_width)
        self._link_rows = list(self._targets)
        self._link = next((row for row, target in self._targets.items() if target == kept), None)

    def follow_cursor(self, rows: int) -> None:
        """The view leads and the cursor stays inside it, except just after `renew`."""
        if self._wanted is not None and self._link is not None and self._link not in self._links_in_view():
            self.scroll_to_row(self._link - self.size.height // 2)
        self._wanted = None
        self._keep_cursor_in_view(from_below=False)

    def action_move(self, by: int) -> None:
        links = self._links_in_view()
        if abs(by) == 1 and self._link in links:
            place = links.index(self._link) + by
            if 0 <= place < len(links):
                self._link = links[place]
                return
        top = self.scroll_offset.y
        super().action_move(by)
        if self.scroll_offset.y == top and links:
            self._link = links[-1 if by > 0 else 0]
        self._keep_cursor_in_view(from_below=by < 0)

    def point_at(self, row: int) -> None:
        if row in self._targets:
            self._link = row

    def _keep_cursor_in_view(self, from_below: bool) -> None:
        links = self._links_in_view()
        if not links:
            self._link = None
        elif self._link not in links:
            self._link = links[-1 if from_below else 0]

    def _links_in_view(self) -> list[int]:
        top = self.scroll_offset.y
        first = bisect_left(self._link_rows, top)
        beyond = bisect_left(self._link_rows, top + self.size.height)
        return self._link_rows[first:beyond]


class Page(Document):
    """A document that needs no class of its own. It follows the analyses."""

    FOLLOWS: ClassVar[Followed] = (State.gate, State.findings)

    def __init__(self, session: Session, title: str, lines: Callable[[int], Iterable[Line]]) -> None:
        super().__init__(session)
        self._title = title
        self._lines = lines

    def title(self) -> Line:
        return [(self._title, "strong")]

    def lines(self, width: int) -> Iterable[Line]:
        return self._lines(width)
