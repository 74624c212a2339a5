"""`successRate`: of the tests that passed, failed or broke, at least this share passed."""

import collections
import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from allure_tui.errors import InputError
from allure_tui.gate.rules.base import Counter, Flag, JudgedRun, Scale, Totals, ratio_or_zero
from allure_tui.gate.rules.counting import FAILURES, Floor, count_by_reason, left_out
from allure_tui.gate.rules.example import MOST_TESTS, Cause, Example, fast_group, result, retry
from allure_tui.gate.rules.limits import Amount
from allure_tui.model.attempt import Attempt

_PASSES = Counter(lambda attempt: attempt.status == "passed", harmful=False)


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
    flag = Flag("--success-rate", "R", "Require this share of passes, from 0 to 1.")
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

    def false_red(self, cause: Cause) -> Example:
        rate = self.limit
        groups = [fast_group(self.key, rate)]
        if cause.survivor:
            return Example(groups, first=[result(0, "failed")], last=[retry(0, cause), result(1, "passed")])
        if rate >= 1 - 1 / MOST_TESTS:  # one failure would need too many passes
            return Example(groups, first=[result(0, "skipped")], last=[result(1, "passed")])
        passes_needed = math.floor(rate / (1 - rate)) + 1
        passes = [result(1 + test, "passed") for test in range(passes_needed)]
        return Example(groups, first=[result(0, "failed")], last=passes)
