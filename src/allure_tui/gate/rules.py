"""Allure's ten rules. Each says what it counts and when the totals pass, and knows nothing of order.

`holds` is written so that it takes plain numbers or whole arrays of them. That one definition serves the
final verdict, the replay and the analysis of all orders.
"""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

from msgspec import Struct, structs

from allure_tui.model.attempt import FAILING, Attempt
from allure_tui.model.metrics import MetricsFile
from allure_tui.text import duration, some

Totals = Sequence[Any]
Predicate = Callable[[Attempt], bool]
RESOLVED = 1
"""The bit of `Attempt.hidden_from` that hides a muted or accepted failure from every rule."""


class Counter(NamedTuple):
    counts: Predicate
    harmful: bool
    """Whether one more moves the rule towards a breach. If not, it moves it away."""


_FAILURES = Counter(lambda attempt: attempt.status in FAILING, harmful=True)
_PASSES = Counter(lambda attempt: attempt.status == "passed", harmful=False)
_TESTS = Counter(lambda attempt: True, harmful=False)


@cache
def _slower_than(limit: float) -> Counter:
    return Counter(lambda attempt: attempt.duration > limit, harmful=True)


@cache
def _in_environment(name: str) -> Counter:
    return Counter(lambda attempt: attempt.environment.name == name, harmful=False)


@cache
def _outside_environment(name: str) -> Counter:
    return Counter(lambda attempt: attempt.environment.name != name, harmful=True)


class Rule(Struct, frozen=True):
    key: ClassVar[str]
    measure: ClassVar[str] = ""
    """What `level` is a number of."""
    risk: ClassVar[str] = ""
    """How a fast-fail on this rule can stop a run that would pass."""

    limit: Any
    group: int = 0
    group_id: str = ""
    fast: bool = False
    mask: int = RESOLVED
    """An attempt with any of these bits in `hidden_from` is not seen."""

    @property
    def name(self) -> str:
        return f"{self.group_id}/{self.key}" if self.group_id else self.key

    @property
    def filtered(self) -> bool:
        return self.mask != RESOLVED

    @property
    def counters(self) -> tuple[Counter, ...]:
        return ()

    def counters_fed_by(self, peer: "Rule") -> tuple[Counter, ...]:
        """What a rule of the same name adds to this one's running total."""
        return self.counters

    @property
    def tolerance(self) -> float | None:
        """For a rule that only counts harm: how much of it passes."""
        return None

    def holds(self, totals: Totals) -> Any:
        return totals[0] <= self.tolerance

    def actual(self, totals: Totals) -> Any:
        """The value that Allure reports."""
        return totals[0]

    def level(self, totals: Totals) -> Any:
        """The one number to chart."""
        return totals[0]

    @property
    def limit_level(self) -> float:
        return float(self.limit if self.tolerance is None else self.tolerance)

    def show(self, actual: Any) -> str:
        return f"{actual:,}"

    def show_level(self, level: float) -> str:
        return f"{round(level):,}"

    def show_limit(self) -> str:
        return f"≤ {self._spell_limit(self.show)}"

    def _spell_limit(self, show: Callable[[Any], str]) -> str:
        if math.isinf(self.limit):
            return "Infinity" if self.limit > 0 else "-Infinity"
        return show(self.limit)

    def given(self, metrics: Sequence[MetricsFile]) -> Self:
        return self


class MaxFailures(Rule, frozen=True):
    key = "maxFailures"
    measure = "failures"
    risk = "a failure stays in the total after its retry passes"

    @property
    def counters(self) -> tuple[Counter, ...]:
        return (_FAILURES,)

    @property
    def tolerance(self) -> float:
        return float(self.limit)


class MinTestsCount(Rule, frozen=True):
    key = "minTestsCount"
    measure = "tests"
    risk = "the first batch is judged before the other tests are read"

    @property
    def counters(self) -> tuple[Counter, ...]:
        return (_TESTS,)

    def holds(self, totals: Totals) -> Any:
        return totals[0] >= self.limit

    def show_limit(self) -> str:
        return f"≥ {self._spell_limit(self.show)}"


class SuccessRate(Rule, frozen=True):
    key = "successRate"
    measure = "share passed"
    risk = "a bad start, even one skipped test, is judged before the passes are read"

    @property
    def counters(self) -> tuple[Counter, ...]:
        return _PASSES, _FAILURES

    def level(self, totals: Totals) -> Any:
        judged = totals[0] + totals[1]
        return totals[0] / (judged + (judged == 0))  # with nothing judged, the rate is 0

    def actual(self, totals: Totals) -> Any:
        return self.level(totals)

    def holds(self, totals: Totals) -> Any:
        return self.level(totals) >= self.limit

    def show(self, actual: Any) -> str:
        # Rounded down, so that a rate under its limit never looks equal to it.
        return f"{math.floor(actual * 10_000 + 1e-9) / 100:g}%"

    def show_level(self, level: float) -> str:
        return f"{level:.0%}"

    def show_limit(self) -> str:
        return f"≥ {self.limit * 100:g}%"


class MaxDuration(Rule, frozen=True):
    """Whoever reports its `actual` appends the longest duration to the totals."""

    key = "maxDuration"
    measure = "tests over the limit"
    risk = "a slow attempt still counts after a quick retry"

    @property
    def counters(self) -> tuple[Counter, ...]:
        return (_slower_than(self.limit),)

    @property
    def tolerance(self) -> float:
        return 0

    def actual(self, totals: Totals) -> Any:
        return totals[1]

    def show(self, actual: Any) -> str:
        rounds_to_limit = actual != self.limit and duration(actual) == duration(self.limit)
        return f"{actual:,} ms" if rounds_to_limit else duration(actual)


class AllTestsContainEnv(Rule, frozen=True):
    key = "allTestsContainEnv"
    measure = "tests elsewhere"
    risk = "an attempt still counts after its retry is muted or filtered out"

    @property
    def counters(self) -> tuple[Counter, ...]:
        return (_outside_environment(self.limit),)

    def counters_fed_by(self, peer: Rule) -> tuple[Counter, ...]:
        return peer.counters

    @property
    def tolerance(self) -> float:
        return 0

    def show(self, actual: Any) -> str:
        return f"{actual:,} other"

    def show_limit(self) -> str:
        return str(self.limit)


class EnvironmentsTested(Rule, frozen=True):
    key = "environmentsTested"
    measure = "environments missing"
    risk = "the first batch is judged before every environment is read"

    @property
    def counters(self) -> tuple[Counter, ...]:
        return tuple(map(_in_environment, self.limit))

    def level(self, totals: Totals) -> Any:
        return sum(total == 0 for total in totals)

    def holds(self, totals: Totals) -> Any:
        return self.level(totals) == 0

    def actual(self, totals: Totals) -> Any:
        return [name for name, total in zip(self.limit, totals, strict=True) if total == 0]

    @property
    def limit_level(self) -> float:
        return 0

    def show(self, actual: Any) -> str:
        return f"{len(actual)} missing" if actual else "all"

    def show_limit(self) -> str:
        return some(self.limit, 2) or "none"


class MetricRule(Rule, frozen=True):
    """Its totals are the sum and the number of the samples read so far."""

    measure = "metric"
    risk = "the metric is missing, or only partly read, when the first batch is judged"

    metric: str = ""
    previous: float | None = None
    better: str | None = None

    def weigh(self, file: MetricsFile) -> tuple[float, int]:
        values = file.values.get(self.metric, [])
        return sum(values), len(values)

    def level(self, totals: Totals) -> Any:
        return totals[0] / (totals[1] + (totals[1] == 0))

    def within(self, level: Any) -> Any:
        raise NotImplementedError

    def holds(self, totals: Totals) -> Any:
        return (totals[1] > 0) & self.within(self.level(totals))

    def actual(self, totals: Totals) -> Any:
        level = self.level(totals)
        return {"key": self.metric, "value": level if totals[1] and math.isfinite(level) else None}

    def show(self, actual: Any) -> str:
        return "no value" if actual["value"] is None else self.show_level(actual["value"])

    def show_level(self, level: float) -> str:
        return f"{level:,.6g}"

    def show_limit(self) -> str:
        return f"{self.metric} ≤ {self._spell_limit(self.show_level)}"


class MetricMax(MetricRule, frozen=True):
    key = "metricMax"

    def within(self, level: Any) -> Any:
        return level <= self.limit


class MetricMin(MetricRule, frozen=True):
    key = "metricMin"

    def within(self, level: Any) -> Any:
        return level >= self.limit

    def show_limit(self) -> str:
        return f"{self.metric} ≥ {self._spell_limit(self.show_level)}"


class MetricMaxDelta(MetricRule, frozen=True):
    key = "metricMaxDelta"
    measure = "change"

    def level(self, totals: Totals) -> Any:
        mean = super().level(totals)
        return mean * 0 if self.previous is None else mean - self.previous

    def within(self, level: Any) -> Any:
        worse_by = level if self.better == "lower" else -level if self.better == "higher" else abs(level)
        return (worse_by <= self.limit) | (self.previous is None)

    def given(self, metrics: Sequence[MetricsFile]) -> Self:
        """Where the config names no direction, the first sample does."""
        stated = (file.better[self.metric] for file in metrics if self.metric in file.better)
        return self if self.better else structs.replace(self, better=next(stated, None))

    def show_limit(self) -> str:
        sign = {"lower": "≤ +", "higher": "≥ −"}.get(self.better or "", "±")
        return f"{self.metric} {sign}{self._spell_limit(self.show_level)}"


class MetricMaxDeltaPercent(MetricMaxDelta, frozen=True):
    key = "metricMaxDeltaPercent"

    def level(self, totals: Totals) -> Any:
        change = super().level(totals)
        return change if self.previous is None else change / (abs(self.previous) or math.nan) * 100

    def show_level(self, level: float) -> str:
        return f"{level:,.4g}%"


class CustomRule(Rule, frozen=True):
    """A rule from the config's `use`. It is listed, and never evaluated."""

    custom_key: str = ""

    @property
    def name(self) -> str:
        return f"{self.group_id}/{self.custom_key}" if self.group_id else self.custom_key

    def show_limit(self) -> str:
        return "custom"


TEST_RULES = (MaxFailures, MinTestsCount, SuccessRate, MaxDuration, AllTestsContainEnv, EnvironmentsTested)
RULES: dict[str, type[Rule]] = {
    rule.key: rule for rule in (*TEST_RULES, MetricMax, MetricMin, MetricMaxDelta, MetricMaxDeltaPercent)
}


def peers_of(rule: Rule, rules: Sequence[Rule]) -> list[Rule]:
    """The rules that feed this one's running total, itself included: Allure keeps one total for each name."""
    shares = bool(rule.counters)
    return [peer for peer in rules if peer.name == rule.name] if shares else [rule]
