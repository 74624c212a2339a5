"""The share of file orders in which Allure exits 1, with an order that proves each side."""

import math
from collections.abc import Iterable
from itertools import chain
from typing import Literal

import numpy as np
from msgspec import Struct

from allure_tui.background import give_way
from allure_tui.replay.batches import Batches
from allure_tui.replay.bounds import Bounds
from allure_tui.replay.columns import Numbers
from allure_tui.replay.extremes import harsh_orders, kind_orders
from allure_tui.replay.layout import Layout, starts_of_runs
from allure_tui.replay.simulator import Simulator
from allure_tui.replay.weights import Weights

Outcome = Literal["always-green", "always-red", "order-dependent", "undecided"]
MOST_ENUMERATED = 50_000
MARGIN = 0.02
_Z = 1.959964
_CELLS_PER_ROUND = 100_000
"""Small enough for the processor's cache, and for a short wait when the work is abandoned."""
_MOST_PER_ROUND = 5000


class Odds(Struct):
    value: float
    low: float
    high: float
    samples: int = 0
    """None were needed if the value is exact."""
    red: Numbers | None = None
    green: Numbers | None = None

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


def find_odds(layout: Layout, batches: Batches) -> Odds:
    bounds = Bounds(layout, batches)
    streamed = {weights: bounds.while_reading(weights) for weights in layout.weights if weights.rule.fast}
    at_the_end = {weights: bounds.at_the_end(weights) for weights in layout.weights}
    verdicts = {*streamed.values(), *at_the_end.values()}
    if False in verdicts:
        return Odds(1, 1, 1, red=layout.sorted_by())
    if None not in verdicts:
        return Odds(0, 0, 0, green=layout.sorted_by())

    open_streamed, open_at_the_end = ([w for w, held in part.items() if not held] for part in (streamed, at_the_end))
    deck = Simulator(bounds, open_streamed, open_at_the_end)
    odds = Odds(0, 0, 1)

    def judge(deals: Numbers) -> int:
        give_way()
        red = deck.red(deals, batches)
        if odds.red is None and red.any():
            odds.red = deck.order_of(deals[red.argmax()])
        if odds.green is None and not red.all():
            odds.green = deck.order_of(deals[red.argmin()])
        return int(red.sum())

    # The plainest witnesses come first, since they are also the orders `worst` and `best`.
    def first_that_is(red: bool, orders: Iterable[Numbers]) -> Numbers | None:
        candidates = chain(orders, [layout.sorted_by()])
        return next((order for order in candidates if deck.red(deck.deal_of(order)[None], batches)[0] == red), None)

    odds.red = first_that_is(True, harsh_orders(layout))
    odds.green = first_that_is(False, kind_orders(layout))

    if (deals := deck.all_deals(MOST_ENUMERATED)) is not None:
        odds.value = odds.low = odds.high = judge(deals) / len(deals)
    elif batches.one_by_one and not open_at_the_end and (share := _closed_form(bounds, open_streamed)) is not None:
        odds.value = odds.low = odds.high = share
    else:
        random, reds = np.random.default_rng(0), 0
        per_round = max(1, min(_MOST_PER_ROUND, _CELLS_PER_ROUND // max(1, len(deck.cards))))
        while max(odds.high - odds.value, odds.value - odds.low) > MARGIN:
            reds += judge(deck.random_deals(per_round, random))
            odds.samples += per_round
            odds.value, (odds.low, odds.high) = reds / odds.samples, _wilson(reds, odds.samples)
    return odds


def _wilson(hits: int, trials: int) -> tuple[float, float]:
    centre = (hits + _Z**2 / 2) / (trials + _Z**2)
    half = _Z / (trials + _Z**2) * math.sqrt(hits * (trials - hits) / trials + _Z**2 / 4)
    return (centre - half if hits else 0), (centre + half if hits < trials else 1)


def _closed_form(bounds: Bounds, streamed: list[Weights]) -> float | None:
    """For one rule that counts harm: a directory's j-th newest attempt at a test leads with chance 1/j."""
    layout, (weights, *others) = bounds.layout, streamed
    if others or len(weights.inflows) > 1 or (tolerance := weights.rule.tolerance) is None:
        return None
    counts = weights.own.counters[0] & bounds.can_count
    if (counts & layout.tied).any():
        return None
    home = layout.home[: layout.size]
    by_age = np.lexsort((layout.newer, home, layout.test))
    places = np.arange(layout.size)
    firsts = starts_of_runs(layout.test[by_age]) | starts_of_runs(home[by_age])
    ranks = (places - np.maximum.accumulate(places * firsts) + 1)[counts[by_age]]

    room = math.floor(tolerance) - np.count_nonzero(ranks == 1)
    chances = np.ones(1)
    """Of each number of further attempts being counted, up to the room that the limit leaves."""
    for rank, count in zip(*np.unique(ranks[ranks > 1], return_counts=True), strict=True):
        chances = np.convolve(chances, _binomial(int(count), 1 / rank)[: room + 1])[: room + 1]
    return min(1.0, max(0.0, round(1 - float(chances.sum()), 12)))


def _binomial(trials: int, chance: float) -> Numbers:
    hits = np.arange(trials + 1)
    log_ways = np.append(0, np.cumsum(np.log((trials - hits[:-1]) / hits[1:])))
    chances: Numbers = np.exp(log_ways + hits * math.log(chance) + (trials - hits) * math.log1p(-chance))
    chances /= chances.sum()
    return chances
