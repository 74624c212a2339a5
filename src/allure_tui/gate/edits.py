"""Changes to the gate that are tried out on the screen. No file is touched."""

from collections.abc import Sequence

from msgspec import structs

from allure_tui.gate.evidence import Evidence
from allure_tui.gate.limits import typed_limit
from allure_tui.gate.rules import (
    RULES,
    AllTestsContainEnv,
    EnvironmentsTested,
    MaxDuration,
    MetricMaxDelta,
    MetricRule,
    Rule,
    SuccessRate,
)

_FIRST_LIMITS = {SuccessRate: 1, MaxDuration: 60_000, AllTestsContainEnv: "default", EnvironmentsTested: ("default",)}


def limit_text(rule: Rule) -> str:
    """As the user would type it."""
    return ", ".join(rule.limit) if isinstance(rule.limit, tuple) else str(rule.limit)


def with_limit(rules: Sequence[Rule], index: int, typed: str) -> list[Rule]:
    """Raises InputError."""
    return _replaced(rules, index, limit=typed_limit(type(rules[index]), typed))


def with_fast_toggled(rules: Sequence[Rule], index: int) -> list[Rule]:
    return _replaced(rules, index, fast=not rules[index].fast)


def _replaced(rules: Sequence[Rule], index: int, **fields: object) -> list[Rule]:
    return [structs.replace(rule, **fields) if number == index else rule for number, rule in enumerate(rules)]


def addable_rules(run: Evidence) -> list[Rule]:
    """One of each kind. A rule on change needs a history, which only a config can name."""
    group = max((rule.group for rule in run.rules), default=0) + 1
    metrics = dict.fromkeys(key for file in run.metrics for key in file.values)
    found: list[Rule] = []
    for kind in RULES.values():
        # A name that is taken would share its running total.
        group_id = f"added-{group}" if any(rule.name == kind.key for rule in run.rules) else ""
        if not issubclass(kind, MetricRule):
            found.append(kind(_FIRST_LIMITS.get(kind, 0), group, group_id))
        elif not issubclass(kind, MetricMaxDelta):
            found += [kind(0, group, group_id, metric=metric) for metric in metrics]
    return found
