"""Tell whether a test has become much slower, and stayed so."""

from collections.abc import Sequence
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from allure_tui.history.record import WINDOW

_FACTOR = 2
_BY_MS = 1000
_CLEARLY = 1.5
_FEWEST_EARLIER = 3


class Slowdown(NamedTuple):
    usual: float
    """Its median duration before."""
    now: float
    """And of late."""
    passes: int
    """How many have been slow."""


def slowdown_in(durations: Sequence[float]) -> Slowdown | None:
    """The durations are those of a test's passes, newest first. The slow ones are as many as can be."""
    if not durations or durations[0] < max(_BY_MS, _CLEARLY * min(durations)):
        return None
    quickest = list(accumulate(durations, min))
    for count in range(len(durations) - _FEWEST_EARLIER, 0, -1):
        if durations[count] >= quickest[count - 1]:  # the last pass before a step is quicker than all since
            continue
        slow = durations[:count]
        before = durations[count : count + WINDOW]
        if _is_a_step(before, slow):
            return Slowdown(median(before), median(slow[:_FEWEST_EARLIER]), count)
    return None


def _is_a_step(before: Sequence[float], slow: Sequence[float]) -> bool:
    """A test that was often this slow before is merely uneven. One slow pass has to stand clear of all others."""
    usual = median(before)
    if median(slow) < max(usual * _FACTOR, usual + _BY_MS) or min(slow) < usual * _CLEARLY:
        return False
    if len(slow) == 1:
        return slow[0] >= _CLEARLY * max(before)
    spikes = sum(duration * _CLEARLY > median(slow) for duration in before)
    return spikes <= min(len(slow) // 2, len(before) // 5)
