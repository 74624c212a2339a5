"""`maxFailures`: at most so many tests are failed or broken."""

from collections.abc import Sequence

from allure_tui.gate.rules.base import Counter, Flag, JudgedRun, Scale, Totals
from allure_tui.gate.rules.counting import FAILURES, Ceiling, count_by_reason, left_out
from allure_tui.gate.rules.example import MOST_TESTS, Cause, Example, fast_group, result, retry
from allure_tui.model.attempt import Attempt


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

    def false_red(self, cause: Cause) -> Example:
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
        """As many failures as are allowed, which two groups add to one total."""
        return Example(
            groups=[{self.key: limit}, fast_group(self.key, limit)],
            first=[result(test, "failed") for test in range(limit)],
            last=[result(limit, "passed")],
        )
