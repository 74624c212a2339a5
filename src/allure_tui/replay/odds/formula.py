"""The exact share of red orders for one rule that only counts harm, when every result is judged by itself.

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

import numpy as np

from allure_tui.replay.columns import Numbers, count
from allure_tui.replay.contributions import Contributions
from allure_tui.replay.odds.bounds import Bounds
from allure_tui.replay.odds.items import InputItems
from allure_tui.replay.odds.segments import first_of_own, starts_of_segments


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
    """For each attempt, its j: 1 for the newest of its test in its directory, 2 for the next, and so on."""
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
