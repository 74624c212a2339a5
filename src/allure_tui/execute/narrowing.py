"""Find the few suspects that change how a test ends, by trying ever smaller sets of them.

A binary search finds the shortest end of the list that still has the effect, so the first of those is needed. Searching
from the end passes over a polluter whose harm a later test had undone. If that one suspect is not enough, the search
goes on among the later ones, with it in front.

The effect must then come every time after the suspects, and never with any one of them left out. That takes at least
eight runs, so a test that fails by chance gets through less than once in 256 times, however often it fails.
"""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")
HasEffect = Callable[[Sequence[T]], bool]
"""Runs the test after some suspects, and tells whether it ended otherwise than it does alone."""

_RUNS_TO_CONFIRM = 8
_FEWEST_ROUNDS = 3
_RUNS_BESIDE_TWO_SEARCHES = 13
_MOST_RUNS_OF_A_SHORT_LIST = 27


class Narrowed(NamedTuple, Generic[T]):
    needed: list[T]
    is_least: bool = True
    """False if the search ran out of runs before it had found the smallest list."""

    @property
    def smaller_lists(self) -> list[list[T]]:
        """The lists that must have no effect."""
        if not self.is_least:
            return [[]]
        return [self.needed[:index] + self.needed[index + 1 :] for index in range(len(self.needed))]


def narrow_down(suspects: Sequence[T], has_effect: HasEffect[T], runs_are_cheap: bool = False) -> Narrowed[T]:
    """Return the suspects that are needed. All of them together must have been seen to have the effect."""
    runs_left = max(_MOST_RUNS_OF_A_SHORT_LIST, 2 * len(suspects).bit_length() + _RUNS_BESIDE_TWO_SEARCHES)
    if runs_are_cheap:
        runs_left *= 2

    def tried(before: Sequence[T]) -> bool:
        nonlocal runs_left
        runs_left -= 1
        return has_effect(before)

    needed: list[T] = []
    rest = list(suspects)
    while _runs_for(len(needed) + 1, rest) <= runs_left:
        first, *rest = rest[_last_start(needed, rest, tried) :]
        needed.append(first)
        if not rest or tried(needed):
            return Narrowed(needed)
    return Narrowed(needed + rest, is_least=False)


def _runs_for(needed: int, rest: list[T]) -> int:
    """Return how many runs it takes to find one more suspect among the rest, and to confirm them all."""
    searching = (len(rest) - 1).bit_length() + 1
    return searching + _rounds_to_confirm(needed) * (needed + 1)


def _last_start(needed: list[T], rest: list[T], has_effect: HasEffect[T]) -> int:
    """Return the last place from which the rest still has the effect."""
    with_effect = 0
    without = len(rest)
    while without - with_effect > 1:
        middle = (with_effect + without) // 2
        if has_effect(needed + rest[middle:]):
            with_effect = middle
        else:
            without = middle
    return with_effect


def is_confirmed(found: Narrowed[T], has_effect: HasEffect[T], rounds: int = 0) -> bool:
    """Run the test with and without the suspects. By default there are enough rounds to rule out chance."""
    smaller = found.smaller_lists
    rounds = rounds or _rounds_to_confirm(len(smaller))
    return all(not any(map(has_effect, smaller)) and has_effect(found.needed) for _ in range(rounds))


def _rounds_to_confirm(needed: int) -> int:
    return max(_FEWEST_ROUNDS, ceil(_RUNS_TO_CONFIRM / (needed + 1)))
