"""The rules on the mean of a performance metric, and on its change since the run before."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, Self

from msgspec import structs

from allure_tui.model.attempt import Attempt
from allure_tui.model.chunk import MetricsFile
from allure_tui.model.errors import InputError
from allure_tui.model.text import plural
from allure_tui.verdict.rules.base import (
    JudgedRun,
    MetricHistory,
    Rule,
    Samples,
    Scale,
    Totals,
    ratio_or_zero,
    spell_limit,
)
from allure_tui.verdict.rules.limits import BEGAN, Example, FalseRedCause, Fields, Number, fast_group, is_name, result


class _MetricLimit(Number):
    """A limit that a config gives together with the name of its metric."""

    def fields(self, value: object, where: str) -> Fields:
        if not isinstance(value, dict) or not is_name(value.get("key")):
            raise InputError(f'{where} needs a key and a value, such as {{"key": "p95", "value": 250}}.')
        return {"metric": value["key"], "limit": self.read(value.get("value"), f"{where}.value")}

    def offers(self, metrics: Iterable[str]) -> list[Fields]:
        return [{"metric": metric, "limit": self.first} for metric in metrics]


class _ChangeLimit(_MetricLimit):
    def offers(self, metrics: Iterable[str]) -> list[Fields]:
        """Offer no such rule: it needs a history, which only a config can name."""
        return []


class MetricRule(Rule, frozen=True):
    """Judges the samples of one metric, and fails if there are none."""

    limit_kind = _MetricLimit()
    scale = Scale("metric")
    risk = "the metric is missing, or only partly read, when the first batch is judged"

    metric: str = ""

    @property
    def samples(self) -> Samples:
        return Samples(self.metric)

    def within(self, level: Any) -> Any:
        """Whether a level keeps to the limit."""
        raise NotImplementedError

    @property
    def sign(self) -> str:
        """What stands between the metric's name and the limit."""
        return "≤ "

    def holds(self, totals: Totals) -> Any:
        _sum, count = totals
        return (count > 0) & self.within(self.level(totals))

    def level(self, totals: Totals) -> Any:
        return ratio_or_zero(*totals)

    def show_level(self, level: float) -> str:
        return f"{level:,.6g}"

    def actual(self, totals: Totals) -> Any:
        _sum, count = totals
        level = self.level(totals)
        is_known = count and math.isfinite(level)
        return {"key": self.metric, "value": level if is_known else None}

    def show(self, actual: Any) -> str:
        return "no value" if actual["value"] is None else self.show_level(actual["value"])

    def expected(self, limit: Any) -> Any:
        return {"key": self.metric, "value": limit}

    def show_limit(self) -> str:
        return f"{self.metric} {self.sign}{spell_limit(self.limit, self.show_level)}"

    def note(self, totals: Totals, unseen: Sequence[Attempt], run: JudgedRun) -> str:
        _sum, count = totals
        return f"mean of {plural(count, 'sample')}" if count else "no sample has this key"

    def why_too_early(self, read: str, actual: Any, has_offender: bool) -> str:
        return f"the samples of {self.metric} are not all read after {read}"

    def false_red(self, cause: FalseRedCause) -> Example:
        sample = {"id": "sample", "key": "metric", "value": 1, "start": BEGAN, "stop": BEGAN + 1}
        groups = [fast_group(self.key, {"key": "metric", "value": 1})]
        return Example(groups, first=[result(0, "passed")], last=[], metrics=[sample])


class MetricMax(MetricRule, frozen=True):
    key = "metricMax"

    def within(self, level: Any) -> Any:
        return level <= self.limit


class MetricMin(MetricRule, frozen=True):
    key = "metricMin"

    def within(self, level: Any) -> Any:
        return level >= self.limit

    @property
    def sign(self) -> str:
        return "≥ "


class MetricMaxDelta(MetricRule, frozen=True):
    """Limits how much the mean has changed since the run before. With no earlier value, any mean passes."""

    key = "metricMaxDelta"
    limit_kind = _ChangeLimit()
    scale = Scale("change")

    previous: float | None = None
    better: str | None = None
    """`lower` or `higher`. With neither, a change in either direction is for the worse."""

    def with_history(self, history: MetricHistory) -> Self:
        return structs.replace(self, previous=history.previous(self.metric), better=history.better(self.metric))

    def given(self, metrics: Sequence[MetricsFile]) -> Self:
        """Return this rule with the direction that the first sample calls better, unless the config names one."""
        if self.better:
            return self
        stated = (file.better[self.metric] for file in metrics if self.metric in file.better)
        return structs.replace(self, better=next(stated, None))

    def level(self, totals: Totals) -> Any:
        mean = super().level(totals)
        if self.previous is None:
            return mean * 0  # no change, as a number or as an array like the totals
        return mean - self.previous

    def within(self, level: Any) -> Any:
        return (self._worse_by(level) <= self.limit) | (self.previous is None)

    def _worse_by(self, change: Any) -> Any:
        if self.better == "lower":
            return change
        if self.better == "higher":
            return -change
        return abs(change)

    @property
    def sign(self) -> str:
        return {"lower": "≤ +", "higher": "≥ −"}.get(self.better or "", "±")

    def note(self, totals: Totals, unseen: Sequence[Attempt], run: JudgedRun) -> str:
        mean = super().note(totals, unseen, run)
        return (
            f"{mean}; no baseline yet (allure generate or allure history makes one)" if self.previous is None else mean
        )


class MetricMaxDeltaPercent(MetricMaxDelta, frozen=True):
    key = "metricMaxDeltaPercent"

    def level(self, totals: Totals) -> Any:
        change = super().level(totals)
        if self.previous is None:
            return change
        base = abs(self.previous) or math.nan  # a change from 0 is no percentage, and keeps to no limit
        return change / base * 100

    def show_level(self, level: float) -> str:
        return f"{level:,.4g}%"
