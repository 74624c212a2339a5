"""The rules of the gate. All that differs between them is here, so no other code asks which rule it has.

`Rule`, in base.py, says what the rest of the program may ask of any rule. The rules themselves are in counts.py,
environments.py and metrics.py. A new rule is a class in one of those, and an entry in `_KINDS`.
"""

from collections.abc import Sequence

from msgspec import structs

from allure_tui.verdict.rules.base import (
    RESOLVED,
    CustomRule,
    Flag,
    JudgedRun,
    Peak,
    Predicate,
    Rule,
    Safety,
    Samples,
    Totals,
    peers_of,
)
from allure_tui.verdict.rules.counts import (
    MaxDuration,
    MaxFailures,
    MaxFlaky,
    MaxNewFailures,
    MinTestsCount,
    SuccessRate,
)
from allure_tui.verdict.rules.environments import AllTestsContainEnv, EnvironmentsTested
from allure_tui.verdict.rules.metrics import MetricMax, MetricMaxDelta, MetricMaxDeltaPercent, MetricMin, MetricRule

__all__ = [
    "FLAGS",
    "RESOLVED",
    "RULES",
    "CustomRule",
    "Flag",
    "MaxFailures",
    "MetricRule",
    "Peak",
    "Predicate",
    "Rule",
    "Safety",
    "Samples",
    "Totals",
    "config_keys",
    "peers_of",
]

_KINDS: list[type[Rule]] = [
    MaxFailures,
    MinTestsCount,
    SuccessRate,
    MaxDuration,
    MaxFlaky,
    MaxNewFailures,
    AllTestsContainEnv,
    EnvironmentsTested,
    MetricMax,
    MetricMin,
    MetricMaxDelta,
    MetricMaxDeltaPercent,
]

RULES = {kind.key: kind for kind in _KINDS}
"""Every kind of rule by its key, in the order in which help and menus list them."""
FLAGS = {kind.key: kind.flag for kind in _KINDS if kind.flag}
"""The command line's flag for each rule that has one, by the rule's key."""


def config_keys() -> list[str]:
    """Return the rules that an allurerc may name. Allure reads that file too, so only Allure's rules may be in it."""
    return [key for key, kind in RULES.items() if kind.in_allure]


def limit_text(rule: Rule) -> str:
    """Return the rule's limit as the user would type it."""
    return rule.limit_kind.to_text(rule.limit)


def with_limit(rules: Sequence[Rule], index: int, typed: str) -> list[Rule]:
    """Return the rules, with the typed limit given to the rule at `index`. Raises InputError."""
    limit = rules[index].limit_kind.from_text(typed)
    return _replaced(rules, index, limit=limit)


def with_fast_toggled(rules: Sequence[Rule], index: int) -> list[Rule]:
    return _replaced(rules, index, fast=not rules[index].fast)


def _replaced(rules: Sequence[Rule], index: int, **fields: object) -> list[Rule]:
    changed = list(rules)
    changed[index] = structs.replace(rules[index], **fields)
    return changed


def addable_rules(run: JudgedRun) -> list[Rule]:
    """Return the rules that the user may add, each in a new group and with a limit to start from."""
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
