"""Changes to the gate that are tried out on the screen. No file is touched."""

from collections.abc import Sequence

from msgspec import structs

from allure_tui.gate.rules import RULES, Rule
from allure_tui.gate.rules.base import JudgedRun


def limit_text(rule: Rule) -> str:
    """The limit as the user would type it."""
    return rule.limit_kind.to_text(rule.limit)


def with_limit(rules: Sequence[Rule], index: int, typed: str) -> list[Rule]:
    """The rules, with the typed limit for one of them. Raises InputError."""
    limit = rules[index].limit_kind.from_text(typed)
    return _replaced(rules, index, limit=limit)


def with_fast_toggled(rules: Sequence[Rule], index: int) -> list[Rule]:
    return _replaced(rules, index, fast=not rules[index].fast)


def _replaced(rules: Sequence[Rule], index: int, **fields: object) -> list[Rule]:
    changed = list(rules)
    changed[index] = structs.replace(rules[index], **fields)
    return changed


def addable_rules(run: JudgedRun) -> list[Rule]:
    """The rules that the user may add, each in a new group and with a limit to start from."""
    group = max((rule.group for rule in run.rules), default=0) + 1
    names_taken = {rule.name for rule in run.rules}
    metrics = dict.fromkeys(key for file in run.metrics for key in file.values)
    found = []
    for key, kind in RULES.items():
        # A name that is taken would share its running total.
        group_id = f"added-{group}" if key in names_taken else ""
        for fields in kind.limit_kind.offers(metrics):
            found.append(kind(**fields, group=group, group_id=group_id))
    if run.past:
        return [rule.with_past(run.past.is_new_failure) for rule in found]
    return [rule for rule in found if not rule.needs_the_past]
