"""Reach the verdict on a run.

Every rule is checked against the last attempt of each test. If all hold, they are checked again as if the failures in
doubt had counted. A rule that fails only then makes the verdict incomplete.
"""

from typing import Any, Literal

from msgspec import Struct

from allure_tui.model.attempt import Attempt
from allure_tui.model.fate import Fate, Gap
from allure_tui.verdict.rules import Rule
from allure_tui.verdict.rules.base import JudgedRun

Word = Literal["passed", "failed", "incomplete"]
EXIT_CODES: dict[Word, int] = {"passed": 0, "failed": 1, "incomplete": 3}


class Judgement(Struct):
    rule: Rule
    passed: bool | None
    """None for a rule that is not evaluated."""
    actual: Any = None
    totals: list[Any] = []
    offenders: list[Attempt] = []
    """Survivors that count against the rule."""
    unseen: list[Attempt] = []
    """Survivors that are muted, accepted or filtered out."""


class Verdict(Struct):
    judgements: list[Judgement]
    gaps: list[Gap]
    at_risk: list[Rule] = []
    """The rules that hold, and would not if the hidden failures had counted."""
    hidden: list[Fate] = []
    """The hidden failures that count against the rules at risk."""
    stopped_by: Rule | None = None
    """The rule that failed for certain, and so ended the run early."""

    @property
    def breaches(self) -> list[Judgement]:
        return [judgement for judgement in self.judgements if judgement.passed is False]

    @property
    def word(self) -> Word:
        if self.breaches:
            return "failed"
        return "incomplete" if self.gaps or self.at_risk else "passed"


def judge(run: JudgedRun) -> Verdict:
    """Judge the run as it stands by each of its rules."""
    survivors = run.store.survivors()
    judgements = [_judge(rule, run, survivors) for rule in run.rules]
    verdict = Verdict(judgements, run.gaps)
    if not verdict.breaches:
        _count_hidden_failures(verdict, run, survivors)
    return verdict


def _count_hidden_failures(verdict: Verdict, run: JudgedRun, survivors: list[Attempt]) -> None:
    hidden = run.doubts
    if not hidden:
        return
    stand_ins = {each.survivor: each.failure for each in reversed(hidden) if each.replaces_it}
    extra = [each.failure for each in hidden if not each.replaces_it for _ in range(each.count)]
    at_worst = [stand_ins.get(survivor, survivor) for survivor in survivors] + extra
    judgements = (_judge(rule, run, at_worst) for rule in run.rules)
    breaches = [judgement for judgement in judgements if judgement.passed is False]
    offenders = {offender for breach in breaches for offender in breach.offenders}
    verdict.at_risk = [breach.rule for breach in breaches]
    verdict.hidden = [each for each in hidden if each.failure in offenders]


def _judge(rule: Rule, run: JudgedRun, survivors: list[Attempt]) -> Judgement:
    if not rule.evaluated:
        return Judgement(rule, None)
    seen, unseen = _split_by_mask(survivors, rule.mask)
    totals: list[Any] = []
    offenders: list[Attempt] = []
    for counter in rule.counters:
        counted = list(filter(counter.counts, seen))
        totals.append(len(counted))
        if counter.harmful:
            offenders += counted
    if rule.peak:
        totals.append(max(map(rule.peak.of, seen), default=0))
        offenders.sort(key=rule.peak.of, reverse=True)
    if rule.on_flaky_tests:
        offenders = [test.survivor for test in run.flaky_tests() if rule.counts_flaky(test)]
        totals.append(len(offenders))
    if rule.samples:
        totals += rule.samples.totals(run.metrics)
    return Judgement(rule, bool(rule.holds(totals)), rule.actual(totals), totals, offenders, unseen)


def _split_by_mask(survivors: list[Attempt], mask: int) -> tuple[list[Attempt], list[Attempt]]:
    """Return the attempts that a rule with this mask sees, and the attempts that are hidden from it."""
    unseen = [attempt for attempt in survivors if attempt.hidden_from & mask]
    if not unseen:
        return survivors, []
    seen = [attempt for attempt in survivors if not attempt.hidden_from & mask]
    return seen, unseen
