"""`maxDuration`: no single test takes longer than so many milliseconds."""

import math
from collections.abc import Mapping
from functools import cache
from operator import attrgetter
from typing import Any, ClassVar

from allure_tui.gate.rules.base import Counter, Flag, Peak, Scale, Totals
from allure_tui.gate.rules.counting import Ceiling
from allure_tui.gate.rules.example import Cause, Example, fast_group, result
from allure_tui.gate.rules.limits import Amount
from allure_tui.model.attempt import Attempt
from allure_tui.text import duration

_LONGEST_IN_AN_EXAMPLE = 10**7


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
    flag = Flag("--max-duration", "MS", "Allow no test to take longer.")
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

    def false_red(self, cause: Cause) -> Example:
        limit = min(self.limit, _LONGEST_IN_AN_EXAMPLE)
        slow = result(0, "failed", took=math.floor(limit) + 1000)
        quick_retry = result(0, "passed", attempt=2, took=0)
        return Example([fast_group(self.key, limit)], first=[slow], last=[quick_retry])
