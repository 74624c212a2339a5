"""Which attempts are counted, and which survive, in many orders at once.

Line up a test's attempts with the highest in rank first. The first survives. Each other is counted if its batch
comes before that of all to its left, since those are the ones that outrank it:

    attempt   newest  ...  ...  oldest
    batch     5       2    4    1
    counted   yes     yes  no   yes
"""

from typing import NamedTuple

import numpy as np

from allure_tui.replay.columns import Flags, Numbers
from allure_tui.replay.odds.items import InputItems
from allure_tui.replay.odds.segments import running_minimum, starts_of_segments


class Fates(NamedTuple):
    """Each has a row for each order, and a column for each of `Ranking.attempts`."""

    counted: Flags
    survives: Flags


class Ranking:
    """Its answers for an attempt are right if all that could outrank it are among the chosen."""

    def __init__(self, input_items: InputItems, chosen: Flags) -> None:
        arrivals = np.flatnonzero(chosen)
        self.attempts = arrivals[np.lexsort((input_items.newer[arrivals], input_items.test_of[arrivals]))]
        """Test by test, newest first."""
        tests = input_items.test_of[self.attempts]
        self._starts_a_test = starts_of_segments(tests)
        self._tiers = np.cumsum(starts_of_segments(tests, input_items.newer[self.attempts]))
        """A number that rises along `attempts`, and is the same only for tied ones."""
        self._has_ties = bool(input_items.tied[self.attempts].any())
        self._above_all = len(input_items.items) + 1
        """More than any place, and than any batch's number."""

    def fates(self, places: Numbers, batch_of: Numbers) -> Fates:
        """Both arguments have a row for each order, and a column for each of `attempts`."""
        if not self._has_ties:
            return self._fates_in_line(batch_of)
        # Of tied attempts the one that is read later ranks higher, so each order has a line of its own.
        line = np.argsort(self._tiers * self._above_all - places, axis=1)
        in_line = self._fates_in_line(np.take_along_axis(batch_of, line, axis=1))
        back = np.argsort(line, axis=1)
        return Fates(
            counted=np.take_along_axis(in_line.counted, back, axis=1),
            survives=np.take_along_axis(in_line.survives, back, axis=1),
        )

    def _fates_in_line(self, batch_of: Numbers) -> Fates:
        earliest_so_far = running_minimum(batch_of, self._starts_a_test, self._above_all)
        survives = np.broadcast_to(self._starts_a_test, batch_of.shape)
        counted = survives.copy()
        counted[:, 1:] |= batch_of[:, 1:] < earliest_so_far[:, :-1]
        return Fates(counted, survives)
