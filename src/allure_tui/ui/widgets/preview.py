"""A look at whatever is selected in another pane."""

from collections.abc import Iterable
from typing import ClassVar

from allure_tui.explorer.evidence import Evidence, telling_attempt
from allure_tui.retries.store import Test
from allure_tui.text import Line
from allure_tui.ui.lines.preview import preview_lines
from allure_tui.ui.widgets.document import Document


class Preview(Document):
    DEFAULT_CLASSES = "stacked"
    HINTS: ClassVar[tuple[str, ...]] = ("down", "enter", "I", "y", "p", "Y", "c", "w")
    _subject: object = None
    evidence: Evidence | None = None

    def show(self, subject: object) -> None:
        if _identity(subject) != _identity(self._subject):
            self.scroll_to_row(0)
        self._subject = subject
        attempt = telling_attempt(self.session, subject)
        if self.evidence and self.evidence.attempt is not attempt:
            self.evidence.close()
            self.evidence = None
        if attempt and not self.evidence:
            self.evidence = Evidence(self.session, attempt)

    def title(self) -> Line:
        return [("Preview", "strong")]  # a title that followed the cursor would repaint the whole pane

    def edition(self) -> object:
        session = self.session
        evidence = self.evidence and (self.evidence, bool(self.evidence.fixtures))
        state = (session.view, session.position, session.marked, session.shows_the_replay, session.analyses.history)
        return _identity(self._subject), evidence, state, self.size.height

    def lines(self, width: int) -> Iterable[Line]:
        return preview_lines(self.session, self._subject, self.evidence, width, self.size.height)

    def rows_to_scroll_through(self, rows: int) -> int:
        """It scrolls only with the focus, or each move in the list would cost a new layout."""
        return super().rows_to_scroll_through(rows if self.screen.focused is self else 0)

    @property
    def cursor_row(self) -> int | None:
        return super().cursor_row if self.screen.focused is self else None


def _identity(subject: object) -> object:
    return subject.survivor if isinstance(subject, Test) else subject
