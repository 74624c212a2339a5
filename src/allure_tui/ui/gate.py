"""The gate's pane, the line that stands in for it, and the list of the attempts that a rule counts."""

from functools import partial
from typing import ClassVar

import numpy as np
from textual.geometry import Size

from allure_tui.explorer.view import ViewOptions, judged_by
from allure_tui.model.attempt import Attempt
from allure_tui.model.text import Line
from allure_tui.replay.columns import Numbers
from allure_tui.ui import gate_text
from allure_tui.ui.base.line_view import Bar
from allure_tui.ui.base.palette import Entry, Palette
from allure_tui.ui.base.pane import FAR, Pane, RowList
from allure_tui.ui.messages import Ask, Changed, ShowPane
from allure_tui.verdict.rules import Rule, addable_rules, limit_text, with_fast_toggled, with_limit


class VerdictBar(Bar):
    """Stands in for the gate's pane while that is hidden."""

    def rows(self) -> list[Line]:
        return gate_text.verdict_rows(self.session, self.row_width)


class GatePane(Pane):
    """The rules and their values. The user can try out other rules here, and no file is changed."""

    HINTS: ClassVar[tuple[str, ...]] = ("enter", "e", "x", "o", "B", "colon", "escape")
    PALETTE: ClassVar[dict[str, str]] = {
        "edit_limit": "Edit the selected rule's limit",
        "toggle_fast": "Turn the rule's fast-fail on or off",
        "add_rule": "Add a rule",
        "remove_rule": "Remove the rule",
        "restore_rules": "Undo all changes to the gate",
    }
    _table = gate_text.GateText([], first_rule=0)
    _rows = 0

    def title(self) -> Line:
        return gate_text.gate_title(self.session)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return self._rows_needed() - self.styles.scrollbar_size_horizontal  # Textual adds that to a stable gutter

    def _rows_needed(self) -> int:
        return gate_text.rows_needed(self.session, max(20, self.row_width), self.screen.has_class("-wide", "-tall"))

    def prepare(self) -> int:
        if self._rows_needed() != self._rows:
            self._rows = self._rows_needed()
            self.refresh(layout=True)
        self._table = gate_text.gate_text(self.session, self.row_width, self.size.height)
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

    def action_edit_limit(self) -> None:
        self._edit_limit(before=self.session.options)

    def _edit_limit(self, before: ViewOptions) -> None:
        session = self.session
        rules = session.rules
        index = session.rule_index
        if not rules[index].evaluated:
            self.tell("A custom rule is not evaluated, so it has no limit to change.")
            return

        def apply(typed: str) -> None:
            session.judge_by(with_limit(rules, index, typed))

        def undo() -> None:
            session.options = before

        self.post_message(ShowPane(self))
        ask = Ask(
            label=f"Limit of {rules[index].name}",
            text=limit_text(rules[index]),
            placeholder="Enter keeps it, Esc undoes it",
            replace_on_typing=True,
            on_change=apply,
            on_submit=apply,
            on_cancel=undo,
        )
        self.post_message(ask)

    def action_toggle_fast(self) -> None:
        session = self.session
        session.judge_by(with_fast_toggled(session.rules, session.rule_index))
        rule = session.rules[session.rule_index]
        self.tell(
            f"{rule.name} {'now stops the run as soon as it fails' if rule.fast else 'is now judged only at the end'}."
        )

    async def action_add_rule(self) -> None:
        session = self.session
        kept = () if session.view.run.rules_assumed else tuple(session.rules)  # the assumed rule is not the user's
        addable = addable_rules(judged_by(session.options._replace(rules=kept), session.view.run))
        entries = [Entry(rule.label, "", partial(self._add, [*kept, rule])) for rule in addable]
        await self.app.push_screen(Palette("Add a rule", entries))

    def _add(self, rules: list[Rule]) -> None:
        before = self.session.options
        self.session.judge_by(rules)
        self.session.select_rule(FAR)
        self._edit_limit(before)
        self.post_message(Changed())

    def action_remove_rule(self) -> None:
        rules = self.session.rules
        if len(rules) == 1:
            self.tell("A gate needs a rule. Add another first.")
            return
        removed = rules.pop(self.session.rule_index)
        self.session.judge_by(rules)
        self.tell(f"Removed {removed.name}.")

    def action_restore_rules(self) -> None:
        self.session.judge_by(None)
        self.tell("Your changes to the gate are undone.")


class BehindPage(RowList):
    """The attempts that the selected rule counts at the playhead, even if a retry has replaced them."""

    HINTS: ClassVar[tuple[str, ...]] = ("enter", "escape")
    _made_for: object = None
    _found: Numbers = np.zeros(0, int)

    def title(self) -> Line:
        return [(f"Counted by {self.session.rule.name}", "strong")]

    def count(self) -> int:
        return len(self._arrivals)

    def entry(self, index: int) -> Line:
        return gate_text.behind_row(self.session, int(self._arrivals[index]), self.row_width)

    def when_empty(self) -> list[Line]:
        return gate_text.nothing_behind(self.session)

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
