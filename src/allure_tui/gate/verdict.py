"""The final pass: every rule over the survivors. It cannot depend on order, unless starts are tied."""

from typing import Any, Literal

from msgspec import Struct

from allure_tui.gate.evidence import Evidence
from allure_tui.gate.rules import CustomRule, MaxDuration, MetricRule, Rule
from allure_tui.model.attempt import Attempt

Word = Literal["passed", "failed", "incomplete"]
EXIT_CODES: dict[Word, int] = {"passed": 0, "failed": 1, "incomplete": 3}


class Judgement(Struct):
    rule: Rule
    passed: bool | None
    """None for a rule that is not evaluated."""
    actual: Any = None
    totals: list[Any] = []
    offenders: list[Attempt] = []
    unseen: list[Attempt] = []
    """Survivors that are muted, accepted or filtered out."""


class Verdict(Struct):
    judgements: list[Judgement]
    gaps: list[str]
    """Why a gate that would pass is incomplete."""
    stopped_by: Rule | None = None
    """The rule whose certain breach ended the run early."""

    @property
    def breaches(self) -> list[Judgement]:
        return [judgement for judgement in self.judgements if judgement.passed is False]

    @property
    def word(self) -> Word:
        return "failed" if self.breaches else "incomplete" if self.gaps else "passed"


def judge(run: Evidence) -> Verdict:
    survivors = run.store.survivors()
    return Verdict([_judge(rule, run, survivors) for rule in run.rules], run.gaps)


def _judge(rule: Rule, run: Evidence, survivors: list[Attempt]) -> Judgement:
    if isinstance(rule, CustomRule):
        return Judgement(rule, None)
    mask = rule.mask
    unseen = [attempt for attempt in survivors if attempt.hidden_from & mask]
    seen = [attempt for attempt in survivors if not attempt.hidden_from & mask] if unseen else survivors
    totals: list[Any] = []
    offenders: list[Attempt] = []
    for counter in rule.counters:
        counted = list(filter(counter.counts, seen))
        totals.append(len(counted))
        offenders += counted if counter.harmful else []
    if isinstance(rule, MaxDuration):
        totals.append(max((attempt.duration for attempt in seen), default=0))
        offenders.sort(key=lambda attempt: -attempt.duration)
    elif isinstance(rule, MetricRule):
        values = [value for file in run.metrics for value in file.values.get(rule.metric, ())]
        totals = [sum(values), len(values)]
    return Judgement(rule, bool(rule.holds(totals)), rule.actual(totals), totals, offenders, unseen)
