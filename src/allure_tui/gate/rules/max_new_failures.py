"""`maxNewFailures`: at most so many tests fail that did not fail the last time. Allure has no such rule."""

from collections.abc import Sequence
from typing import Self

from msgspec import structs

from allure_tui.gate.rules.base import Counter, Flag, JudgedRun, Predicate, Scale, Totals
from allure_tui.gate.rules.counting import FAILURES, Ceiling, count_by_reason, left_out
from allure_tui.model.attempt import Attempt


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
