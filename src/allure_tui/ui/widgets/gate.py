"""The gate's pane, and the list of the attempts behind a rule."""

from typing import ClassVar

import numpy as np
from textual.geometry import Size

from allure_tui.gate.rules import Rule
from allure_tui.model.attempt import Attempt
from allure_tui.replay.columns import Numbers
from allure_tui.text import Line
from allure_tui.ui.lines import gate
from allure_tui.ui.widgets.pane import Pane
from allure_tui.ui.widgets.row_list import RowList


class GatePane(Pane):
    HINTS: ClassVar[tuple[str, ...]] = ("enter", "e", "E", "A", "D", "x", "o", "B")
    _table = gate.GateText([], first_rule=0)
    _rows = 0

    def title(self) -> Line:
        return gate.gate_title(self.session)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._rows_needed() - self.styles.scrollbar_size_horizontal  # Textual adds that to a stable gutter

    def _rows_needed(self) -> int:
        return gate.rows_needed(self.session, max(20, self.row_width), self.screen.has_class("-wide", "-tall"))

    def prepare(self) -> int:
        if self._rows_needed() != self._rows:
            self._rows = self._rows_needed()
            self.refresh(layout=True)
        self._table = gate.gate_text(self.session, self.row_width, self.size.height)
        return len(self._table.rows)

    def row(self, index: int) -> Line:
        return self._table.rows[index]

    @property
    def cursor_row(self) -> int:
        return self._table.first_rule + self.session.rule_index

    @property
    def target(self) -> Rule:
        return self.session.rule

    def action_move(self, by: int) -> None:
        self.session.select_rule(self.session.rule_index + by)

    def point_at(self, row: int) -> None:
        if 0 <= row - self._table.first_rule < len(self.session.view.run.rules):
            self.session.select_rule(row - self._table.first_rule)

    def follow_cursor(self, rows: int) -> None:
        self.scroll_to_row(self.cursor_row + 1 - self.size.height)


class BehindPage(RowList):
    """The attempts that the selected rule counts at the playhead, retracted ones included."""

    HINTS: ClassVar[tuple[str, ...]] = ("enter", "a", "w", "escape")
    _made_for: object = None
    _found: Numbers = np.zeros(0, int)

    def title(self) -> Line:
        return [(f"Behind {self.session.rule.name}", "strong")]

    def count(self) -> int:
        return len(self._arrivals)

    def entry(self, index: int) -> Line:
        return gate.behind_row(self.session, int(self._arrivals[index]), self.row_width)

    def when_empty(self) -> list[Line]:
        return gate.nothing_behind(self.session)

    @property
    def target(self) -> Attempt | None:
        if not self.count():
            return None
        return self.session.view.run.store.attempts[int(self._arrivals[self.cursor])]

    @property
    def _arrivals(self) -> Numbers:
        session = self.session
        made_for = (session.view, session.position, session.rule)
        if made_for != self._made_for:
            self._made_for = made_for
            self._found = session.view.behind(session.rule, session.position)
        return self._found
