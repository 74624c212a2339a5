"""Actions that try out another gate, or change the theme."""

from functools import partial

from allure_tui.desk.desk import Desk
from allure_tui.desk.prompt import Prompt
from allure_tui.errors import InputError
from allure_tui.explorer.settings import remember_theme
from allure_tui.explorer.themes import load_theme, theme_files
from allure_tui.gate.edits import addable_rules, limit_text, with_fast_toggled, with_limit
from allure_tui.gate.rules import CustomRule, MetricRule, Rule
from allure_tui.panels.chooser import Choice


def edit_limit(desk: Desk) -> None:
    desk.activate("gate")
    session, rules, index = desk.session, desk.session.run.rules, desk.gate.cursor
    if isinstance(rule := rules[index], CustomRule):
        desk.tell("A custom rule is not evaluated, so it has no limit to change.")
        return

    def apply(typed: str) -> None:
        session.judge_by(with_limit(rules, index, typed))

    label, hint = f"Limit of {rule.name}", "Enter keeps it, Esc undoes it"
    desk.prompt = Prompt(label, limit_text(rule), apply, apply, lambda: session.judge_by(rules), hint, selected=True)


def toggle_fast(desk: Desk) -> None:
    desk.session.judge_by(with_fast_toggled(desk.session.run.rules, desk.gate.cursor))
    rule = desk.gate.target
    desk.tell(f"{rule.name} {'fast-fails' if rule.fast else 'is judged at the end'} now.")


def add_rule(desk: Desk) -> None:
    def add(rule: Rule) -> None:
        desk.session.judge_by([*desk.session.run.rules, rule])
        desk.gate.put_cursor(desk.gate.count() - 1)
        edit_limit(desk)

    choices = [
        Choice(f"{rule.key} {rule.metric}" if isinstance(rule, MetricRule) else rule.key, "", partial(add, rule))
        for rule in addable_rules(desk.session.run)
    ]
    desk.choose("Add a rule", choices)


def remove_rule(desk: Desk) -> None:
    rules = list(desk.session.run.rules)
    if len(rules) == 1:
        desk.tell("A gate needs a rule. Add another with A first.")
    else:
        desk.tell(f"Removed {rules.pop(desk.gate.cursor).name}. U restores the gate.")
        desk.session.judge_by(rules)


def restore_rules(desk: Desk) -> None:
    desk.session.judge_by(desk.session.run.setup.rules)
    desk.tell("The gate is as it was given.")


def run_config(desk: Desk) -> None:
    pipeline = desk.session.pipeline
    if not (path := pipeline.setup.unrun_config):
        desk.tell("No config is waiting to be run.")
        return

    def answer(typed: str) -> None:
        desk.prompt = None
        if typed.lower() == "y":
            try:
                pipeline.trust_config()
            except InputError as error:
                desk.tell(str(error), "warning")
            else:
                desk.session.reload()
                desk.tell(f"{path} applies now.")

    desk.prompt = Prompt(f"{path} is code, and can do all that you can. Run it with Node? [y/N]", on_change=answer)


def theme_choices(desk: Desk, prefix: str = "") -> list[Choice]:
    return [
        Choice(prefix + name, "in use" * (name == desk.theme.name), partial(_use_theme, desk, name))
        for name in theme_files()
    ]


def choose_theme(desk: Desk) -> None:
    desk.choose("Theme", theme_choices(desk))


def _use_theme(desk: Desk, name: str) -> None:
    try:
        desk.theme = load_theme(name)
    except InputError as error:
        desk.tell(str(error), "warning")
    else:
        desk.tell(f"Theme {name}" + ("." if remember_theme(name) else ", for now: the settings cannot be saved."))
