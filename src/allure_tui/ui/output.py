"""What the test command prints."""

from functools import lru_cache
from typing import ClassVar

from allure_tui.execute.command import MOST_LINES
from allure_tui.explorer.session import Session
from allure_tui.model.text import Line
from allure_tui.model.text.wrap import wrap
from allure_tui.report.detail import LongText
from allure_tui.ui.base.pane import SelectablePane
from allure_tui.ui.base.state import Followed, State


class OutputPane(SelectablePane):
    """The pane follows the last line. While the user has scrolled back, new lines wait and the text keeps still."""

    HINTS: ClassVar[tuple[str, ...]] = ("down", "enter", "S", "z", "escape")
    FOLLOWS: ClassVar[Followed] = (State.output,)

    def __init__(self, session: Session, id: str) -> None:
        super().__init__(session, id)
        self._rows: list[Line] = []
        self._made_for: object = None
        self._following = True
        self._wrapped = lru_cache(MOST_LINES + 1)(_wrapped)

    def title(self) -> Line:
        tests = self.session.last_command
        if tests is None:
            return []
        code = tests.command.process.returncode
        role = {None: "accent", 0: "passed"}.get(code, "failed")
        title = [("Output", "strong"), (" ─ ", "border"), (f"the command {tests.command.outcome}", role)]
        return title if self._following else [*title, (" · G to follow", "warning")]

    @property
    def target(self) -> LongText:
        return LongText("Output", "\n".join(self._lines()))

    def _lines(self) -> list[str]:
        tests = self.session.last_command
        lines = list(tests.output.lines) if tests else [""]
        return lines if lines[-1] else lines[:-1]

    def prepare(self) -> int:
        tests = self.session.last_command
        made_for = (tests, tests and tests.output.version, self.row_width)
        if self._following and made_for != self._made_for:
            self._made_for = made_for
            self._rows = [row for line in self._lines() for row in self._wrapped(line, self.row_width)]
        return len(self._rows)

    def row(self, index: int) -> Line:
        return self._rows[index]

    def selectable_rows(self) -> list[Line]:
        return self._rows

    def follow_cursor(self, rows: int) -> None:
        if self._following:
            self.scroll_to_row(rows)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        self._following = new_value >= self.max_scroll_y
        super().watch_scroll_y(old_value, new_value)


def _wrapped(line: str, width: int) -> list[Line]:
    return wrap([(line.expandtabs(4), "text")], width)
