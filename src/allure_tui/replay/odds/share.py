"""The share of orders in which Allure is red: by a formula where there is one, and else by sampling.

The first of these that applies gives the answer:

1. The bounds prove that some rule fails in every order, or that all hold in every order.
2. There are few enough placements to judge them all.
3. The gate is one that the formula covers.
4. Random placements are judged until the share is known to within `MARGIN`, with 95% confidence.

Only the first three are exact. Sampling can miss a rare order, so it never claims "always" or "never".

The formula covers a single ceiling that is judged after every result, with no ties among the attempts that harm it.
An attempt is then counted if it is read before all newer attempts at its test. With a newer one in an earlier
directory it never is, and those in later directories do not matter. So if it is the j-th newest of its test in its
own directory, it has to be the first of those j, which has the chance 1/j. Whether it is says nothing of the order
of the other j - 1 among themselves, so all these events are independent.

The running total only rises, so the order is red if the number counted in the end is over the rule's tolerance.
That number is a sum of independent draws, and its distribution is the convolution of theirs.

Take `maxFailures: 0`, and two tests that each fail once and then pass. Each failure is the second newest, so it is
counted with the chance 1/2. Neither is with the chance 1/4, and 3/4 of all orders are red.
"""

import math
from collections.abc import Iterable
from itertools import chain
from typing import Literal

import numpy as np
from msgspec import Struct

from allure_tui.replay.columns import Numbers, count
from allure_tui.replay.contributions import Contributions
from allure_tui.replay.odds.bounds import Batches, Bounds, harsh_orders, kind_orders
from allure_tui.replay.odds.items import InputItems, first_of_own, starts_of_segments
from allure_tui.replay.odds.simulator import Simulator

Outcome = Literal["always-green", "always-red", "order-dependent", "undecided"]
MOST_ENUMERATED = 50_000
MARGIN = 0.02
_Z = 1.959964
"""95% of a normal distribution lies within so many standard deviations."""
_CELLS_PER_ROUND = 100_000
"""Small enough for the processor's cache, and for a short wait when the work is abandoned."""
_MOST_PER_ROUND = 5000


class Odds(Struct):
    value: float
    """The share of orders that are red. It lies between `low` and `high`."""
    low: float
    high: float
    samples: int = 0
    """How many orders were sampled, or 0 if the value is exact."""
    red: Numbers | None = None
    """An order that is red, if one is known."""
    green: Numbers | None = None
    """An order that is green, if one is known."""

    @property
    def exact(self) -> bool:
        return not self.samples

    @property
    def outcome(self) -> Outcome:
        if self.red is not None and self.green is not None:
            return "order-dependent"
        if self.exact and self.value in (0, 1):
            return "always-red" if self.value else "always-green"
        return "undecided"


def find_odds(input_items: InputItems, batches: Batches) -> Odds:
    """The odds over all orders that keep the directories in turn. The same input always gives the same answer."""
    bounds = Bounds(input_items, batches)
    while_reading = {each: bounds.while_reading(each) for each in input_items.fast_rules}
    at_the_end = {each: bounds.at_the_end(each) for each in input_items.rules}
    proofs = [*while_reading.values(), *at_the_end.values()]
    if False in proofs:
        return Odds(1, 1, 1, red=input_items.sorted_by())
    if None not in proofs:
        return Odds(0, 0, 0, green=input_items.sorted_by())

    open_while_reading = [each for each, proof in while_reading.items() if proof is None]
    open_at_the_end = [each for each, proof in at_the_end.items() if proof is None]
    simulator = Simulator(bounds, open_while_reading, open_at_the_end)
    trials = _Trials(simulator, batches)
    # The plainest witnesses are tried first, since they are also the orders `worst` and `best`.
    as_read = [input_items.sorted_by()]
    trials.red = trials.first_of(chain(harsh_orders(input_items), as_read), red=True)
    trials.green = trials.first_of(chain(kind_orders(input_items), as_read), red=False)

    if simulator.placements.are_at_most(MOST_ENUMERATED):
        return trials.judge_all()
    share = None if open_at_the_end else exact_share(bounds, open_while_reading)
    if share is not None:
        return trials.exactly(share)
    return trials.sample()


class _Trials:
    """Judges orders, and keeps the first red and the first green one as witnesses."""

    def __init__(self, simulator: Simulator, batches: Batches) -> None:
        self._simulator = simulator
        self._placements = simulator.placements
        self._batches = batches
        self.red: Numbers | None = None
        self.green: Numbers | None = None

    def first_of(self, orders: Iterable[Numbers], red: bool) -> Numbers | None:
        """Return the first of the orders that is red or, if not `red`, the first that is green."""
        for order in orders:
            if self._simulator.is_red(order, self._batches) == red:
                return order
        return None

    def exactly(self, share: float) -> Odds:
        return Odds(share, share, share, red=self.red, green=self.green)

    def judge_all(self) -> Odds:
        placements = self._placements.every_one()
        return self.exactly(self._count_red(placements) / len(placements))

    def sample(self) -> Odds:
        random = np.random.default_rng(0)
        width = max(1, len(self._placements.items))
        per_round = max(1, min(_MOST_PER_ROUND, _CELLS_PER_ROUND // width))
        reds = 0
        samples = 0
        while True:
            reds += self._count_red(self._placements.sample(per_round, random))
            samples += per_round
            share = reds / samples
            low, high = wilson_interval(reds, samples)
            if max(high - share, share - low) <= MARGIN:
                return Odds(share, low, high, samples, self.red, self.green)

    def _count_red(self, placements: Numbers) -> int:
        is_red = self._simulator.red(placements, self._batches)
        if self.red is None and is_red.any():
            self.red = self._placements.to_order(placements[is_red.argmax()])
        if self.green is None and not is_red.all():
            self.green = self._placements.to_order(placements[is_red.argmin()])
        return count(is_red)


def wilson_interval(hits: int, trials: int) -> tuple[float, float]:
    """Wilson's score interval for a share. Unlike the usual one, it keeps a width when all trials agree."""
    misses = trials - hits
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    spread = math.sqrt(hits * misses / trials + _Z**2 / 4)
    half_width = _Z / (trials + _Z**2) * spread
    low = centre - half_width if hits else 0
    high = centre + half_width if misses else 1
    return low, high


def exact_share(bounds: Bounds, streamed: list[Contributions]) -> float | None:
    """The share of orders in which the rules fail while reading, or None where the formula does not apply.

    The bounds must have left the rules open, so that those sure to be counted are within the tolerance.
    """
    if not bounds.batches.one_by_one or len(streamed) != 1:
        return None
    contributions = streamed[0]
    tolerance = contributions.rule.tolerance
    if tolerance is None or len(contributions.shares) > 1:
        return None
    harmful = contributions.shares[0].by_counter[0] & bounds.can_count
    if (harmful & bounds.input_items.tied).any():
        return None

    ranks = _rank_in_directory(bounds.input_items)[harmful]
    room = math.floor(tolerance) - count(ranks == 1)
    red = 1 - _chance_of_at_most(room, ranks[ranks > 1])
    return min(1.0, max(0.0, round(red, 12)))


def _rank_in_directory(input_items: InputItems) -> Numbers:
    """Return each attempt's rank among those of its test in its directory: 1 for the newest, 2 for the next."""
    line = np.lexsort((input_items.newer, input_items.directory_of, input_items.test_of))
    starts = starts_of_segments(input_items.test_of[line], input_items.directory_of[line])
    ranks = np.empty_like(line)
    ranks[line] = np.arange(len(line)) - first_of_own(starts) + 1
    return ranks


def _chance_of_at_most(most: int, ranks: Numbers) -> float:
    """The chance that no more than `most` of the attempts with these ranks are counted."""
    chance_by_number = np.ones(1)
    for rank, attempts in zip(*np.unique(ranks, return_counts=True), strict=True):
        for_this_rank = _binomial(int(attempts), 1 / rank)
        # Numbers beyond `most` never come back below it, so they can be dropped at once.
        chance_by_number = np.convolve(chance_by_number, for_this_rank[: most + 1])[: most + 1]
    return float(chance_by_number.sum())


def _binomial(trials: int, chance: float) -> Numbers:
    """The chance of each number of hits from 0 to `trials`. In logarithms, since the factors would overflow."""
    hits = np.arange(trials + 1)
    misses = trials - hits
    # There are (n - k) / (k + 1) times as many ways to have k + 1 hits as to have k.
    more_ways = misses[:-1] / hits[1:]
    log_ways = np.append(0, np.cumsum(np.log(more_ways)))
    chances: Numbers = np.exp(log_ways + hits * math.log(chance) + misses * math.log1p(-chance))
    chances /= chances.sum()
    return chances
