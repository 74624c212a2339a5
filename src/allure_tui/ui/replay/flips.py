"""The tab of flips: the arrivals that changed a test's status."""

from typing import ClassVar

from allure_tui.explorer.view import View
from allure_tui.model.attempt import Attempt
from allure_tui.report.parts import title_spans
from allure_tui.retries.store import Flip, Test
from allure_tui.text import GLYPHS, Line
from allure_tui.text.wrap import spread
from allure_tui.ui.base.row_list import RowList
from allure_tui.ui.base.tab import Tab


class FlipsTab(Tab, RowList):
    """Newest first. The cursor stays on its flip, or on the newest if it was there."""

    NAME = "Flips"
    HINTS: ClassVar[tuple[str, ...]] = ("enter", "a", "n", "c", "space", "right")
    _chosen: int | None = None

    @property
    def is_offered(self) -> bool:
        return self.session.shows_flips

    def badge(self) -> Line:
        return [(f" ⇄ {self.count():,}", "flip")] if self.count() else []

    def count(self) -> int:
        return self.session.view.run.store.flips_before(self.session.position)

    def entry(self, index: int) -> Line:
        return _flip_row(self.session.view, self._flip(index), self.row_width)

    def when_empty(self) -> list[Line]:
        return [[("No arrival has changed a test's status so far.", "dim")]]

    @property
    def cursor(self) -> int:
        return 0 if self._chosen is None else max(0, self.count() - 1 - self._chosen)

    def put_cursor(self, index: int) -> None:
        self._chosen = self.count() - 1 - index if index else None

    @property
    def subject(self) -> Test | None:
        if not self.count():
            return None
        return self.session.view.run.store.test(self._flip(self.cursor).arrival, self.session.position)

    @property
    def target(self) -> Attempt | None:
        if not self.count():
            return None
        return self.session.view.run.store.attempts[self._flip(self.cursor).retracted]

    def _flip(self, index: int) -> Flip:
        return self.session.view.run.store.flips[self.count() - 1 - index]


def _flip_row(view: View, flip: Flip, width: int) -> Line:
    digits = len(f"{view.size:,}")
    left = [
        (f"{flip.arrival + 1:>{digits},}  ", "dim"),
        (GLYPHS[flip.before], flip.before),
        (" → ", "dim"),
        (f"{GLYPHS[flip.after]} ", flip.after),
        *title_spans(view.run.store.attempts[flip.arrival]),
    ]
    return spread(left, [(f" retracts {flip.retracted + 1:,}", "dim")], width)
