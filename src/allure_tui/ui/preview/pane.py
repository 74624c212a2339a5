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
from allure_tui.ui.base.workers import QUICK_SECONDS, in_thread
from allure_tui.ui.detail.page import DetailDocument
from allure_tui.ui.preview.text import Shown, preview_lines


@dataclass
class DetailRead(Message, bubble=False):
    shown: Shown


class Preview(DetailDocument):
    HINTS: ClassVar[tuple[str, ...]] = ("down", "enter", "I", "y", "p", "c", "escape")
    FOLLOWS: ClassVar[tuple[str, ...]] = (
        "view",
        "position",
        "marked",
        "is_replay",
        "history",
        "lanes",
        "causes",
        "reruns",
    )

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
        is_another_subject = _identity(self._subject) != _identity(before)
        if is_another_subject:
            self.scroll_to_row(0)
        if attempt and attempt is not (self._shown and self._shown.attempt):
            self._shown = Shown(attempt)
            self._read(attempt)
            self.set_timer(QUICK_SECONDS, self._show_if_unread)  # to draw it twice would cost a slow line twice
        elif is_another_subject:
            self._shown = self._shown if attempt else None
            self._show()
        else:
            super().follow(old, new)

    def _show_if_unread(self) -> None:
        if self._shown and self._shown.detail is None:
            self._show()

    def _show(self) -> None:
        self.renew()
        self.redraw()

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
                self.read_fixtures(detail, only_if_any=True)
            self._show()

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
