"""Choose which earlier tests to run before one that failed, and conclude from what happens. Nothing here runs a test.

The test runs alone, and then after all the earlier ones. A binary search finds the shortest end of that list after
which it still fails, so the first of those is needed. Searching from the end passes over a polluter whose harm a later
test had undone. If that one test is not enough, the search goes on among the later ones, with it in front.

Last, the test must fail every time after the suspects, and never with any one of them left out. That takes at least
eight runs, so a test that fails by chance gets through less than once in 256 times, however often it fails.
"""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Generic, Literal, NamedTuple, TypeVar

T = TypeVar("T")
Outcome = Literal["polluted", "fails-alone", "flaky", "not-reproduced"]

_RUNS_TO_CONFIRM = 8
_RUNS_TO_RULE_OUT_CHANCE = 7
_RUNS_BESIDE_TWO_SEARCHES = 15
_MOST_RUNS_OF_A_SHORT_LIST = 29


class Conclusion(NamedTuple, Generic[T]):
    outcome: Outcome
    before: Sequence[T] = ()
    """The fewest earlier tests after which it was seen to fail."""
    is_narrowed: bool = True
    """False if it takes more of those than there were runs to find."""


def narrow_down(earlier: Sequence[T], fails_after: Callable[[Sequence[T]], bool]) -> Conclusion[T]:
    return _Search(earlier, fails_after).conclude()


class _Search(Generic[T]):
    def __init__(self, earlier: Sequence[T], fails_after: Callable[[Sequence[T]], bool]) -> None:
        self._earlier = list(earlier)
        self._try = fails_after
        self._runs = 0
        self._most_runs = max(_MOST_RUNS_OF_A_SHORT_LIST, 2 * len(earlier).bit_length() + _RUNS_BESIDE_TWO_SEARCHES)

    def _fails_after(self, before: Sequence[T]) -> bool:
        self._runs += 1
        return self._try(tuple(before))

    def conclude(self) -> Conclusion[T]:
        if self._fails_after([]):
            always = all(self._fails_after([]) for _ in range(_RUNS_TO_RULE_OUT_CHANCE - 1))
            return Conclusion("fails-alone" if always else "flaky")
        if self._earlier and self._fails_after(self._earlier):
            return self._find_polluters()
        return self._try_for_luck()

    def _try_for_luck(self) -> Conclusion[T]:
        """It has not failed yet. The whole list is slow, so that gets only one more run."""
        while self._runs < _RUNS_TO_RULE_OUT_CHANCE - 1:
            if self._fails_after([]):
                return Conclusion("flaky")
        if self._fails_after(self._earlier):
            return Conclusion("flaky", self._earlier)
        return Conclusion("not-reproduced")

    def _find_polluters(self) -> Conclusion[T]:
        needed: list[T] = []
        rest = self._earlier
        while self._can_afford(len(needed) + 1, rest):
            first, *rest = rest[self._last_start_that_fails(needed, rest) :]
            needed.append(first)
            if not rest or self._fails_after(needed):
                without_each = [needed[:index] + needed[index + 1 :] for index in range(len(needed))]
                return self._confirmed(Conclusion("polluted", needed), without_each)
        return self._confirmed(Conclusion("polluted", needed + rest, is_narrowed=False), [[]])

    def _can_afford(self, suspects: int, rest: list[T]) -> bool:
        searching = (len(rest) - 1).bit_length() + 1
        confirming = _rounds(suspects + 1) * (suspects + 1)
        return self._runs + searching + confirming <= self._most_runs

    def _last_start_that_fails(self, needed: list[T], rest: list[T]) -> int:
        fails = 0
        passes = len(rest)
        while passes - fails > 1:
            middle = (fails + passes) // 2
            if self._fails_after(needed + rest[middle:]):
                fails = middle
            else:
                passes = middle
        return fails

    def _confirmed(self, conclusion: Conclusion[T], harmless: list[list[T]]) -> Conclusion[T]:
        for _ in range(_rounds(len(harmless) + 1)):
            for before in harmless:
                if self._fails_after(before):
                    return Conclusion("flaky", before)
            if not self._fails_after(conclusion.before):
                return Conclusion("flaky", conclusion.before)
        return conclusion


def _rounds(runs_in_a_round: int) -> int:
    return ceil(_RUNS_TO_CONFIRM / runs_in_a_round)
