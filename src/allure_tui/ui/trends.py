"""What has changed over the earlier runs."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from textual.message import Message

from allure_tui.history.past import Past
from allure_tui.history.trends import Trends, trends_of
from allure_tui.report.trends import NO_PAST, trend_lines
from allure_tui.run.run import Run
from allure_tui.text import Line
from allure_tui.ui.base.app import State, differ
from allure_tui.ui.base.document import Document
from allure_tui.ui.base.workers import in_thread

_MOST_LISTED = 200


@dataclass
class TrendsFound(Message):
    trends: Trends


class TrendsPage(Document):
    HINTS: ClassVar[tuple[str, ...]] = ("down", "enter", "y", "escape")
    FOLLOWS: ClassVar[tuple[str, ...]] = ("history",)
    _trends: Trends | None = None

    def title(self) -> Line:
        return [("Trends", "strong"), (" ─ ", "border"), ("Enter opens a run or a test; y copies a mute rule", "dim")]

    def lines(self, width: int) -> Iterable[Line]:
        analyses = self.session.analyses
        if self._trends:
            return trend_lines(self._trends, _MOST_LISTED)
        return [[(NO_PAST, "text") if analyses.history and not analyses.past else ("Reading the past…", "dim")]]

    def on_mount(self) -> None:
        self.follow(None, self.explorer.state)

    def follow(self, old: State | None, new: State | None) -> None:
        if differ(old, new, "history", "view") and (past := self.session.analyses.past):
            self._find(past, self.session.view.run)
        super().follow(old, new)

    @in_thread("open")
    def _find(self, past: Past, run: Run) -> None:
        self.post_message(TrendsFound(trends_of(past, run.store, run.folders)))

    def on_trends_found(self, message: TrendsFound) -> None:
        self._trends = message.trends
        self.renew()
        self.redraw()
