"""The page of one attempt, read from disk when it is opened."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType

from allure_tui.explorer.attempt_detail import AttemptDetail
from allure_tui.explorer.session import Session
from allure_tui.model.detail import Step
from allure_tui.text import Line
from allure_tui.ui.lines.detail import detail_lines
from allure_tui.ui.widgets.document import Document


class DetailPage(Document):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "screen.other_attempt(1)", "attempts", key_display="←→"),
        Binding("left,h", "screen.other_attempt(-1)"),
    ]
    HINTS: ClassVar[tuple[str, ...]] = ("down", "enter", "right", "I", "y", "p", "Y", "c", "w", "escape")

    def __init__(self, session: Session, detail: AttemptDetail) -> None:
        super().__init__(session)
        self.detail = detail
        self.renew(at=detail.failed_step)

    def title(self) -> Line:
        siblings = self.detail.siblings
        number = siblings.index(self.detail.attempt) + 1
        return [("Detail", "strong"), (" ─ ", "border"), (f"attempt {number:,} of {len(siblings):,}", "dim")]

    def edition(self) -> object:
        return self.detail.fixtures() is None

    def lines(self, width: int) -> Iterable[Line]:
        detail = self.detail
        return detail_lines(detail.attempt, detail.content, detail.fixtures(), detail.opened)

    def action_open(self) -> None:
        step = self.target
        if isinstance(step, Step):
            self.detail.toggle(step)
            self.renew(at=step)
        else:
            super().action_open()

    def on_unmount(self) -> None:
        self.detail.close()
