"""The preview's pane. It reads the attempt that it shows in a worker."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar

from textual.message import Message

from allure_tui.errors import Unreadable
from allure_tui.explorer.attempt_detail import AttemptDetail
from allure_tui.explorer.session import Session
from allure_tui.model.attempt import Attempt
from allure_tui.retries.store import Test
from allure_tui.text import Line
from allure_tui.ui.base.app import State
from allure_tui.ui.base.workers import in_thread
from allure_tui.ui.detail.page import DetailDocument
from allure_tui.ui.preview.text import Shown, preview_lines


@dataclass
class DetailRead(Message, bubble=False):
    shown: Shown


class Preview(DetailDocument):
    HINTS: ClassVar[tuple[str, ...]] = ("down", "enter", "I", "y", "p", "c", "escape")
    FOLLOWS: ClassVar[tuple[str, ...]] = ("view", "position", "marked", "is_replay", "history")

    def __init__(self, session: Session, subject: Callable[[], object]) -> None:
        """`subject` gives what is selected in another pane."""
        super().__init__(session, id="preview")
        self._selected = subject
        self._subject: object = None
        self._shown: Shown | None = None

    def follow(self, old: State | None, new: State | None) -> None:
        before = self._subject
        self._subject = self._selected()
        attempt = self.session.telling_attempt(self._subject)
        if attempt is not (self._shown and self._shown.attempt):
            self._shown = Shown(attempt) if attempt else None
            if attempt:
                self._read(attempt)
        if _identity(self._subject) != _identity(before):
            self.scroll_to_row(0)
            self.renew()
            self.redraw()
        else:
            super().follow(old, new)

    @in_thread("preview")
    def _read(self, attempt: Attempt) -> None:
        try:
            self.post_message(DetailRead(Shown(attempt, AttemptDetail(attempt))))
        except Unreadable:
            self.post_message(DetailRead(Shown(attempt, is_unreadable=True)))

    def on_detail_read(self, message: DetailRead) -> None:
        attempt, detail, _ = message.shown
        if self._shown and self._shown.attempt is attempt:
            self._shown = message.shown
            if detail and detail.fixtures is None and attempt.went_wrong:  # only those are worth every container
                self.read_fixtures(detail)
            self.renew()
            self.redraw()

    def on_resize(self) -> None:
        self.renew()  # what it leaves out depends on its height

    def title(self) -> Line:
        return [("Preview", "strong")]  # a title that followed the cursor would repaint the whole pane

    def lines(self, width: int) -> Iterable[Line]:
        return preview_lines(self.session, self._subject, self._shown, width, self.size.height)

    def rows_to_scroll_through(self, rows: int) -> int:
        """It scrolls only with the focus, or each move in the list would cost a new layout."""
        return super().rows_to_scroll_through(rows if self.screen.focused is self else 0)

    @property
    def cursor_row(self) -> int | None:
        return super().cursor_row if self.screen.focused is self else None


def _identity(subject: object) -> object:
    return subject.survivor if isinstance(subject, Test) else subject
