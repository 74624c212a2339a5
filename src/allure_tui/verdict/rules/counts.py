"""The rules on how many tests there are, how they ended and how long they took."""

import collections
import math
from collections.abc import Mapping, Sequence
from functools import cache
from operator import attrgetter
from typing import Any, ClassVar, Self

from msgspec import structs

from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import InputError
from allure_tui.model.store import Test
from allure_tui.model.text import duration
from allure_tui.verdict.rules.base import (
    FAILURES,
    Ceiling,
    Counter,
    Flag,
    Floor,
    JudgedRun,
    Peak,
    Predicate,
    Rule,
    Scale,
    Totals,
    count_by_reason,
    left_out,
    ratio_or_zero,
)
from allure_tui.verdict.rules.limits import MOST_TESTS, Amount, Example, FalseRedCause, fast_group, result, retry

_TESTS = Counter(lambda attempt: True, harmful=False)

_PASSES = Counter(lambda attempt: attempt.status == "passed", harmful=False)

_LONGEST_IN_AN_EXAMPLE = 10**7


class MaxFailures(Ceiling, frozen=True):
    key = "maxFailures"
    flag = Flag("--max-failures", "N", "Allow at most N failed or broken tests.")
    scale = Scale("failures")
    risk = "a failure stays in the total after its retry passes"

    @property
    def counters(self) -> tuple[Counter, ...]:
        return (FAILURES,)

    def note(self, totals: Totals, unseen: Sequence[Attempt], run: JudgedRun) -> str:
        return left_out(count_by_reason(attempt for attempt in unseen if attempt.failing))

    def false_red(self, cause: FalseRedCause) -> Example:
        limit = int(min(self.limit, MOST_TESTS - 1))
        if cause.shares_its_total and not cause.survivor:
            return self._counted_twice(max(1, limit))
        tests = range(limit + 1)
        return Example(
            groups=[fast_group(self.key, limit)],
            first=[result(test, "failed") for test in tests],
            last=[retry(test, cause) for test in tests],
        )

    def _counted_twice(self, limit: int) -> Example:
        """Return an example with just as many failures as are allowed, which two groups both add to one total."""
        return Example(
            groups=[{self.key: limit}, fast_group(self.key, limit)],
            first=[result(test, "failed") for test in range(limit)],
            last=[result(limit, "passed")],
        )


class MaxNewFailures(Ceiling, frozen=True):
    key = "maxNewFailures"
    flag = Flag("--max-new-failures", "N", "Allow at most N failures of tests that did not fail the last time.")
    scale = Scale("new failures")
    offence = ("is newly failing", "are newly failing")
    in_allure = False
    needs_the_past = True

    counter: Counter = FAILURES

    @property
    def counters(self) -> tuple[Counter, ...]:
        return (self.counter,)

    def with_past(self, is_new_failure: Predicate) -> Self:
        return structs.replace(self, counter=FAILURES._replace(counts=is_new_failure))

    def note(self, totals: Totals, unseen: Sequence[Attempt], run: JudgedRun) -> str:
        if not run.past:
            return "with no earlier run, every failure counts"
        hidden = count_by_reason(attempt for attempt in unseen if attempt.failing)
        counts = run.store.counts()
        old = counts["failed"] + counts["broken"] - totals[0] - sum(hidden.values())
        return left_out({"failing before": old, **hidden})


class MaxFlaky(Rule, frozen=True):
    key = "maxFlaky"
    flag = Flag("--max-flaky", "N", "Allow at most N tests that failed and then passed.")
    scale = Scale("flaky tests")
    offence = ("is flaky", "are flaky")
    in_allure = False
    on_flaky_tests = True

    def counts_flaky(self, test: Test) -> bool:
        """Whether the test counts as flaky. It does not if all its failures are muted or accepted."""
        return not all(failure.hidden_from & self.mask for failure in test.failures)

    def holds(self, totals: Totals) -> object:
        return totals[0] <= self.limit

    def note(self, totals: Totals, unseen: Sequence[Attempt], run: JudgedRun) -> str:
        return left_out({"muted or accepted": len(run.flaky_tests()) - totals[0]})


class MinTestsCount(Floor, frozen=True):
    key = "minTestsCount"
    flag = Flag("--min-tests-count", "N", "Require at least N tests.")
    scale = Scale("tests", lower_is_worse=True)
    risk = "the first batch is judged before the other tests are read"

    @property
    def counters(self) -> tuple[Counter, ...]:
        return (_TESTS,)

    def note(self, totals: Totals, unseen: Sequence[Attempt], run: JudgedRun) -> str:
        return left_out(count_by_reason(unseen))

    def why_too_early(self, read: str, actual: Any, has_offender: bool) -> str:
        return f"{self.name} is judged after only {read}"

    def false_red(self, cause: FalseRedCause) -> Example:
        limit = max(2, math.ceil(min(self.limit, MOST_TESTS)))
        passes = [result(test, "passed") for test in range(limit)]
        return Example([fast_group(self.key, limit)], first=passes[:1], last=passes[1:])


class _Ratio(Amount):
    first = 1
    units: ClassVar[Mapping[str, float]] = {"%": 0.01}

    def read(self, value: object, where: str) -> float:
        limit = super().read(value, where)
        if limit > 1:
            hint = f" Did you mean {limit / 100:g}?" if limit <= 100 else ""
            raise InputError(f"{where} is a ratio from 0 to 1.{hint}")
        return limit


class SuccessRate(Floor, frozen=True):
    key = "successRate"
    flag = Flag("--success-rate", "R", "Require this share of the tests to pass, from 0 to 1.")
    limit_kind = _Ratio()
    scale = Scale("share passed", lower_is_worse=True, first_position=1)  # the 0 of no tests would flatten the chart
    risk = "a bad start, even one skipped test, is judged before the passes are read"

    @property
    def counters(self) -> tuple[Counter, ...]:
        return _PASSES, FAILURES

    def level(self, totals: Totals) -> Any:
        passes, failures = totals
        return ratio_or_zero(passes, passes + failures)

    def show(self, actual: Any) -> str:
        # Rounded down, so that a rate under its limit never looks equal to it.
        hundredths_of_a_percent = math.floor(actual * 10_000 + 1e-9)
        return f"{hundredths_of_a_percent / 100:g}%"

    def show_level(self, level: float) -> str:
        return f"{level:.0%}"

    def show_limit(self) -> str:
        return f"≥ {self.limit * 100:g}%"

    def note(self, totals: Totals, unseen: Sequence[Attempt], run: JudgedRun) -> str:
        passes, failures = totals
        fraction = f"{passes:,} of {passes + failures:,} passed"
        reasons = count_by_reason(unseen)
        unseen_by_status = collections.Counter(attempt.status for attempt in unseen)
        for status in ("skipped", "unknown"):
            reasons[status] = run.store.counts()[status] - unseen_by_status[status]
        omitted = left_out(reasons)
        return f"{fraction}; {omitted}" if omitted else fraction

    def why_too_early(self, read: str, actual: Any, has_offender: bool) -> str:
        if has_offender:
            return f"after {read} the rate is {self.show(actual)}, and the passes come later"
        return f"after {read} none has passed or failed, which makes the rate 0, and the passes come later"

    def false_red(self, cause: FalseRedCause) -> Example:
        rate = self.limit
        groups = [fast_group(self.key, rate)]
        if cause.survivor:
            return Example(groups, first=[result(0, "failed")], last=[retry(0, cause), result(1, "passed")])
        if rate >= 1 - 1 / MOST_TESTS:  # one failure would need too many passes
            return Example(groups, first=[result(0, "skipped")], last=[result(1, "passed")])
        passes_needed = math.floor(rate / (1 - rate)) + 1
        passes = [result(1 + test, "passed") for test in range(passes_needed)]
        return Example(groups, first=[result(0, "failed")], last=passes)


class _Milliseconds(Amount):
    first = 60_000
    units: ClassVar[Mapping[str, float]] = {"ms": 1, "s": 1000, "m": 60_000, "min": 60_000}


@cache
def _slower_than(limit: float) -> Counter:
    return Counter(lambda attempt: attempt.duration > limit, harmful=True)


def _took(attempt: Attempt) -> str:
    return f"took {duration(attempt.duration)}"


class MaxDuration(Ceiling, frozen=True):
    key = "maxDuration"
    flag = Flag("--max-duration", "MS", "Allow no test to take longer than MS milliseconds.")
    limit_kind = _Milliseconds()
    peak = Peak(of=attrgetter("duration"), remark=_took)
    scale = Scale("tests over the limit")
    risk = "a slow attempt still counts after a quick retry"
    offence = ("is too slow", "are too slow")

    @property
    def counters(self) -> tuple[Counter, ...]:
        return (_slower_than(self.limit),)

    @property
    def tolerance(self) -> float:
        return 0

    def actual(self, totals: Totals) -> Any:
        _too_slow, longest = totals
        return longest

    def show(self, actual: Any) -> str:
        rounds_to_limit = actual != self.limit and duration(actual) == duration(self.limit)
        return f"{actual:,} ms" if rounds_to_limit else duration(actual)

    def false_red(self, cause: FalseRedCause) -> Example:
        limit = min(self.limit, _LONGEST_IN_AN_EXAMPLE)
        slow = result(0, "failed", took=math.floor(limit) + 1000)
        quick_retry = result(0, "passed", attempt=2, took=0)
        return Example([fast_group(self.key, limit)], first=[slow], last=[quick_retry])
