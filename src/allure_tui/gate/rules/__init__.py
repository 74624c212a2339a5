"""The rules of the gate. All that differs between them is here, so no other code asks which rule it has.

    base.py       `Rule`: what the rest of the program may ask of any rule
    counting.py   the two families of rules on tests, `Ceiling` and `Floor`
    metrics.py    the family of rules on performance metrics, with its four rules
    limits.py     how a limit is read from a flag, a config or a prompt
    example.py    the parts from which a rule builds a small run that is falsely red

Each other file is one rule. A new rule is a new file, and an entry in `_KINDS`.
"""

from allure_tui.gate.rules.all_tests_contain_env import AllTestsContainEnv
from allure_tui.gate.rules.base import RESOLVED, Flag, Peak, Predicate, Rule, Safety, Samples, Totals, peers_of
from allure_tui.gate.rules.custom import CustomRule
from allure_tui.gate.rules.environments_tested import EnvironmentsTested
from allure_tui.gate.rules.max_duration import MaxDuration
from allure_tui.gate.rules.max_failures import MaxFailures
from allure_tui.gate.rules.max_flaky import MaxFlaky
from allure_tui.gate.rules.max_new_failures import MaxNewFailures
from allure_tui.gate.rules.metrics import MetricMax, MetricMaxDelta, MetricMaxDeltaPercent, MetricMin, MetricRule
from allure_tui.gate.rules.min_tests_count import MinTestsCount
from allure_tui.gate.rules.success_rate import SuccessRate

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
    """The rules that an allurerc may name. Allure reads that file too, so they are only its own."""
    return [key for key, kind in RULES.items() if kind.in_allure]
