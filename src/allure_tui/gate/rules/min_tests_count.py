"""`minTestsCount`: there are at least so many tests, of any status."""

import math
from collections.abc import Sequence
from typing import Any

from allure_tui.gate.rules.base import Counter, Flag, JudgedRun, Scale, Totals
from allure_tui.gate.rules.counting import Floor, count_by_reason, left_out
from allure_tui.gate.rules.example import MOST_TESTS, Cause, Example, fast_group, result
from allure_tui.model.attempt import Attempt

_TESTS = Counter(lambda attempt: True, harmful=False)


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

    def false_red(self, cause: Cause) -> Example:
        limit = max(2, math.ceil(min(self.limit, MOST_TESTS)))
        passes = [result(test, "passed") for test in range(limit)]
        return Example([fast_group(self.key, limit)], first=passes[:1], last=passes[1:])
