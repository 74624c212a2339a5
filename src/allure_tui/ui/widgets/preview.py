"""A look at whatever is selected in another pane."""

from collections.abc import Iterable
from typing import ClassVar

from allure_tui.retries.store import Test
from allure_tui.text import Line
from allure_tui.ui.lines.preview import preview_lines
from allure_tui.ui.widgets.document import Document


class Preview(Document):
    DEFAULT_CLASSES = "stacked"
    HINTS: ClassVar[tuple[str, ...]] = ("enter", "c", "w", "a", "y", "p", "Y")
    _subject: object = None

    def show(self, subject: object) -> None:
        if _identity(subject) != _identity(self._subject):
            self.scroll_to_row(0)
        self._subject = subject

    def title(self) -> Line:
        return [("Preview", "strong")]  # a title that followed the cursor would repaint the whole pane

    def edition(self) -> object:
        session = self.session
        return _identity(self._subject), session.view, session.position, session.marked, self.size.height

    def lines(self, width: int) -> Iterable[Line]:
        return preview_lines(self.session, self._subject, width, self.size.height)

    def rows_to_scroll_through(self, rows: int) -> int:
        """It scrolls only with the focus, or each move in the list would cost a new layout."""
        return super().rows_to_scroll_through(rows if self.screen.focused is self else 0)

    @property
    def cursor_row(self) -> int | None:
        return super().cursor_row if self.screen.focused is self else None


def _identity(subject: object) -> object:
    return subject.survivor if isinstance(subject, Test) else subject
