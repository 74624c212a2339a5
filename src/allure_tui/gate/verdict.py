"""The final pass: every rule over the survivors. It cannot depend on order, unless starts are tied."""

from typing import Any, Literal

from msgspec import Struct

from allure_tui.gate.rules import CustomRule, MaxDuration, MetricRule, Rule
from allure_tui.gate.run import Run
from allure_tui.results.attempt import Attempt
from allure_tui.text import plural, some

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


def judge(run: Run) -> Verdict:
    survivors = run.store.survivors()
    return Verdict([_judge(rule, run, survivors) for rule in run.rules], gaps_of(run))


def gaps_of(run: Run) -> list[str]:
    gaps = []
    if not run.setup.options.allow_unreadable:
        if unreadable := run.problems_of("unreadable"):
            gaps.append(f"{plural(len(unreadable), 'file')} could not be read")
        if foreign := run.problems_of("foreign"):
            gaps.append(f"{plural(len(foreign), 'file')} of tests in another format went unread")
    empty = run.problems_of("empty")
    if empty and not run.setup.options.allow_empty:
        gaps.append(f"{some([problem.file for problem in empty])} gave no results")
    if custom := sum(isinstance(rule, CustomRule) for rule in run.rules):
        gaps.append(f"{plural(custom, 'custom rule')} could not be evaluated")
    script = run.setup.unrun_script
    if script and (doubt := script.doubt(run.store, run.rules)):
        path = run.setup.unrun_config
        keys = " or ".join(doubt.keys)
        gaps.append(f"{path} was not run, and its {keys} could change that (if you trust it, add --config {path})")
    return gaps + run.gaps


def _judge(rule: Rule, run: Run, survivors: list[Attempt]) -> Judgement:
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
