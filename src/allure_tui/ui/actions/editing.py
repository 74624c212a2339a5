"""Keys that try out another gate. No file is touched."""

from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType

from allure_tui.config.file import trust_question
from allure_tui.errors import InputError
from allure_tui.explorer.settings import remember_trust, remembered_trust
from allure_tui.gate.edits import addable_rules, limit_text, with_fast_toggled, with_limit
from allure_tui.gate.rules import Rule
from allure_tui.ui.screens.palette import Choice, Palette
from allure_tui.ui.screens.panes import PanesScreen
from allure_tui.ui.screens.question import Question
from allure_tui.ui.widgets.prompt import Request


class EditingKeys(PanesScreen):
    SECTION = "Try another gate"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "edit_limit", "edit limit", tooltip="Edit the selected rule's limit"),
        Binding("E", "toggle_fast", "fast-fail", tooltip="Turn the rule's fast-fail on or off"),
        Binding("A", "add_rule", "add", tooltip="Add a rule"),
        Binding("D", "remove_rule", "remove", tooltip="Remove the rule"),
        Binding("U", "restore_rules", tooltip="Undo all changes to the gate"),
        Binding("C", "run_config", tooltip="Run the JavaScript or TypeScript config that was found"),
    ]

    def action_edit_limit(self) -> None:
        session = self.session
        rules = session.run.rules
        index = session.rule_index
        self.go_to_pane(self.gate)
        if not session.rule.evaluated:
            self.tell("A custom rule is not evaluated, so it has no limit to change.")
            return

        def apply(typed: str) -> None:
            session.judge_by(with_limit(rules, index, typed))

        request = Request(
            label=f"Limit of {session.rule.name}",
            text=limit_text(session.rule),
            placeholder="Enter keeps it, Esc undoes it",
            replace_on_typing=True,
            on_change=apply,
            on_submit=apply,
            on_cancel=lambda: session.judge_by(rules),
        )
        self.ask_for(request)

    def action_toggle_fast(self) -> None:
        session = self.session
        session.judge_by(with_fast_toggled(session.run.rules, session.rule_index))
        self.tell(f"{session.rule.name} {'fast-fails' if session.rule.fast else 'is judged at the end'} now.")

    async def action_add_rule(self) -> None:
        choices = [Choice(rule.label, "", partial(self._add, rule)) for rule in addable_rules(self.session.run)]
        await self.app.push_screen(Palette("Add a rule", choices))

    def _add(self, rule: Rule) -> None:
        rules = [*self.session.run.rules, rule]
        self.session.judge_by(rules)
        self.session.select_rule(len(rules) - 1)
        self.action_edit_limit()
        self.redraw()

    def action_remove_rule(self) -> None:
        rules = list(self.session.run.rules)
        if len(rules) == 1:
            self.tell("A gate needs a rule. Add another with A first.")
            return
        removed = rules.pop(self.session.rule_index)
        self.session.judge_by(rules)
        self.tell(f"Removed {removed.name}. U restores the gate.")

    def action_restore_rules(self) -> None:
        self.session.judge_by(self.session.run.setup.rules)
        self.tell("The gate is as it was given.")

    def on_mount(self) -> None:
        path = self.session.pipeline.setup.untrusted_path
        if path and remembered_trust(path) is None:
            self.call_after_refresh(self.action_run_config)

    async def action_run_config(self) -> None:
        path = self.session.pipeline.setup.untrusted_path
        if not path:
            self.tell("No config is waiting to be run.")
            return

        def run_if(agreed: bool | None) -> None:
            if agreed is False:
                remember_trust(path, may_run=False)
            if not agreed:
                return
            try:
                self.session.trust_config()
            except InputError as error:
                self.tell(str(error), "warning")
            else:
                remember_trust(path, may_run=True)
                self.tell(f"{path} applies now.")
            self.redraw()

        await self.app.push_screen(Question(trust_question(path)), run_if)
