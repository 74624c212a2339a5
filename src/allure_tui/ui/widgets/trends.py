"""What has changed over the earlier runs."""

from collections.abc import Iterable
from typing import ClassVar

from allure_tui.report.trends import NO_PAST, trend_lines
from allure_tui.text import Line
from allure_tui.ui.widgets.document import Document

_MOST_LISTED = 200


class TrendsPage(Document):
    HINTS: ClassVar[tuple[str, ...]] = ("down", "enter", "u", "escape")

    def title(self) -> Line:
        return [("Trends", "strong")]

    def edition(self) -> object:
        return id(self.session.analyses.trends), self.session.analyses.history

    def lines(self, width: int) -> Iterable[Line]:
        analyses = self.session.analyses
        if analyses.trends:
            return trend_lines(analyses.trends, _MOST_LISTED)
        return [[(NO_PAST, "text") if analyses.history and not analyses.past else ("Reading the past…", "dim")]]
