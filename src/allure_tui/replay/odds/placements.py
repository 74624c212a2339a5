"""List or draw places in the reading order for the attempts that matter, and tell which are then counted.

Line up a test's attempts with the highest in rank first. The first survives. Each other is counted if its batch
comes before that of all to its left, since those are the ones that outrank it:

    attempt   newest  ...  ...  oldest
    batch     5       2    4    1
    counted   yes     yes  no   yes

A *placement* gives each chosen item its place in the order. If the items 7 and 2 are chosen, the placement [0, 5]
stands for all orders that read item 7 first and item 2 sixth. The other items can fill the places that are left
in equally many ways whatever the placement, so a share of placements is the same share of orders.

Many placements make a matrix, with a row for each placement and a column for each chosen item.
"""

import math
from itertools import permutations
from typing import NamedTuple

import numpy as np

from allure_tui.replay.columns import Flags, Numbers
from allure_tui.replay.odds.items import InputItems, running_minimum, starts_of_segments

_MOST_PLACES_SHUFFLED = 1000
"""In a larger directory it is quicker to draw a few places than to shuffle them all."""


class Standings(NamedTuple):
    """Which attempts are counted, and which survive. Each has a row per order and a column per `Ranking.attempts`."""

    counted: Flags
    survives: Flags


class Ranking:
    """Tells which of the chosen attempts are counted. Every attempt that could outrank one must be chosen too."""

    def __init__(self, input_items: InputItems, chosen: Flags) -> None:
        arrivals = np.flatnonzero(chosen)
        self.attempts = arrivals[np.lexsort((input_items.newer[arrivals], input_items.test_of[arrivals]))]
        """The chosen arrivals, test by test, newest first."""
        tests = input_items.test_of[self.attempts]
        self._starts_a_test = starts_of_segments(tests)
        self._tiers = np.cumsum(starts_of_segments(tests, input_items.newer[self.attempts]))
        """A number that rises along `attempts`, and is the same only for tied ones."""
        self._has_ties = bool(input_items.tied[self.attempts].any())
        self._above_all = len(input_items.items) + 1
        """More than any place, and than any batch's number."""

    def standings(self, places: Numbers, batch_of: Numbers) -> Standings:
        """Return which attempts are counted and which survive.

        Each argument has a row per order, a column per attempt.
        """
        if not self._has_ties:
            return self._standings_in_line(batch_of)
        # Of tied attempts the one that is read later ranks higher, so each order has a line of its own.
        line = np.argsort(self._tiers * self._above_all - places, axis=1)
        in_line = self._standings_in_line(np.take_along_axis(batch_of, line, axis=1))
        back = np.argsort(line, axis=1)
        return Standings(
            counted=np.take_along_axis(in_line.counted, back, axis=1),
            survives=np.take_along_axis(in_line.survives, back, axis=1),
        )

    def _standings_in_line(self, batch_of: Numbers) -> Standings:
        earliest_so_far = running_minimum(batch_of, self._starts_a_test, self._above_all)
        survives = np.broadcast_to(self._starts_a_test, batch_of.shape)
        counted = survives.copy()
        counted[:, 1:] |= batch_of[:, 1:] < earliest_so_far[:, :-1]
        return Standings(counted, survives)


class _Directory(NamedTuple):
    columns: Numbers
    """The columns of the chosen items that lie in this directory."""
    first_place: int
    places: int


class Placements:
    def __init__(self, input_items: InputItems, items: Numbers) -> None:
        self._input_items = input_items
        self.items = items
        self._directories = self._directories_with_items()

    def _directories_with_items(self) -> list[_Directory]:
        sizes = np.bincount(self._input_items.directory_of_item)
        first_places = np.cumsum(sizes) - sizes
        directory_of = self._input_items.directory_of_item[self.items]
        found = []
        for number in np.unique(directory_of):
            columns = np.flatnonzero(directory_of == number)
            found.append(_Directory(columns, int(first_places[number]), int(sizes[number])))
        return found

    def are_at_most(self, most: float) -> bool:
        """Whether there are no more placements than that. k items have n! / (n - k)! in a directory of n."""
        logarithm = 0.0
        for columns, _, places in self._directories:
            logarithm += math.lgamma(places + 1) - math.lgamma(places - len(columns) + 1)
        return logarithm <= math.log(most)

    def every_one(self) -> Numbers:
        """Return every placement: each way to fill one directory, combined with each way to fill the others."""
        placements = np.zeros((1, len(self.items)), int)
        for columns, first_place, places in self._directories:
            ways = np.array(list(permutations(range(first_place, first_place + places), len(columns))))
            so_far = len(placements)
            placements = np.repeat(placements, len(ways), axis=0)
            placements[:, columns] = np.tile(ways, (so_far, 1))
        return placements

    def sample(self, rows: int, random: np.random.Generator) -> Numbers:
        """Return so many random placements, drawn independently and all equally likely."""
        if len(self._directories) == 1:  # the usual case, which needs no copying
            return _draw(self._directories[0], rows, random)
        placements = np.empty((rows, len(self.items)), int)
        for directory in self._directories:
            placements[:, directory.columns] = _draw(directory, rows, random)
        return placements

    def of_order(self, order: Numbers) -> Numbers:
        """Return a matrix whose one row is the placement of this order."""
        place_of = np.empty_like(order)
        place_of[order] = np.arange(len(order))
        return place_of[self.items].reshape(1, -1)

    def to_order(self, placement: Numbers) -> Numbers:
        """Return one of the orders that a placement stands for. The other items stay in the order of reading."""
        as_read = np.argsort(self._input_items.directory_of_item, kind="stable")
        is_free = np.ones(len(as_read), bool)
        is_free[placement] = False
        order = np.empty_like(as_read)
        order[placement] = self.items
        order[is_free] = as_read[~np.isin(as_read, self.items)]
        return order


def _draw(directory: _Directory, rows: int, random: np.random.Generator) -> Numbers:
    """Draw, for each row, a different place for each of the directory's chosen items."""
    needed = len(directory.columns)
    drawn: Numbers
    if directory.places <= _MOST_PLACES_SHUFFLED:
        all_places = np.tile(np.arange(directory.places), (rows, 1))
        drawn = random.permuted(all_places, axis=1)[:, :needed]
    else:
        drawn = np.array([random.choice(directory.places, needed, replace=False) for _ in range(rows)])
    return drawn + directory.first_place
