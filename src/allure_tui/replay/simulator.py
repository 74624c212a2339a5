"""Judge thousands of orders at once, by following only the files whose place matters.

Those files are the *cards*. All others are *filler*: they add the same harmless amount wherever they lie.
A *deal* gives each card its place among all files, and a matrix of deals has one in each row.
"""

import math
from collections.abc import Iterator
from itertools import permutations

import numpy as np

from allure_tui.gate.rules import MetricRule, Rule
from allure_tui.replay.batches import Batches
from allure_tui.replay.bounds import Bounds
from allure_tui.replay.columns import Flags, Numbers
from allure_tui.replay.layout import starts_of_runs
from allure_tui.replay.weights import Weights


class Simulator:
    def __init__(self, bounds: Bounds, streamed: list[Weights], at_the_end: list[Weights]) -> None:
        """Only the given rules are judged: the caller has proved that the others hold."""
        self._layout = layout = bounds.layout
        self._streamed, self._at_the_end = streamed, at_the_end

        columns = [flags for weights in streamed for inflow in weights.inflows for flags in inflow.counters]
        harmful, weighty = np.zeros(layout.size, bool), np.zeros(layout.size, bool)
        for weights in streamed:
            harmful |= weights.any(harmful=True)
            weighty |= harmful | weights.any(harmful=False)
        self._filler, is_filler = _commonest(columns, bounds.must_count & weighty & ~harmful)
        if np.count_nonzero(is_filler) <= np.count_nonzero(~weighty):
            self._filler, is_filler = None, ~weighty
        needed = ~is_filler | layout.in_same_test(weighty & ~bounds.must_count)
        if at_the_end:
            needed |= layout.contenders

        attempts = np.flatnonzero(needed)
        self._attempts = attempts[np.lexsort((layout.newer[attempts], layout.test[attempts]))]
        self._movers = np.flatnonzero(~is_filler[self._attempts])
        self._always_counted = bounds.must_count[self._attempts]
        self._first_of_test = starts_of_runs(layout.test[self._attempts])
        self._tiers = np.cumsum(self._first_of_test | starts_of_runs(layout.newer[self._attempts]))
        self._has_ties = bool(layout.tied[self._attempts].any())
        self._shift = np.cumsum(self._first_of_test) * (layout.size + 1)
        self.cards = np.append(self._attempts, np.arange(layout.size, len(layout.files)))

    def _directories(self) -> Iterator[tuple[Numbers, int, int]]:
        """For each that holds cards: their columns, its first place and its number of places."""
        sizes, homes = np.bincount(self._layout.home), self._layout.home[self.cards]
        for home in np.unique(homes):
            yield np.flatnonzero(homes == home), int(sizes[:home].sum()), int(sizes[home])

    def all_deals(self, most: int) -> Numbers | None:
        """None if there are more than `most`."""
        directories = list(self._directories())
        if sum(math.lgamma(size + 1) - math.lgamma(size - len(c) + 1) for c, _, size in directories) > math.log(most):
            return None
        deals = np.zeros((1, len(self.cards)), int)
        for cards, start, size in directories:
            choices = np.array(list(permutations(range(start, start + size), len(cards))))
            deals = np.repeat(deals, len(choices), axis=0)
            deals[:, cards] = np.tile(choices, (len(deals) // len(choices), 1))
        return deals

    def random_deals(self, count: int, random: np.random.Generator) -> Numbers:
        deals = np.empty((count, len(self.cards)), int)
        for cards, start, size in self._directories():
            if size <= 1000:
                places = random.permuted(np.tile(np.arange(size), (count, 1)), axis=1)[:, : len(cards)]
            else:
                places = np.array([random.choice(size, len(cards), replace=False) for _ in range(count)])
            deals[:, cards if len(cards) < len(self.cards) else slice(None)] = places + start
        return deals

    def deal_of(self, order: Numbers) -> Numbers:
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        deal: Numbers = places[self.cards]
        return deal

    def order_of(self, deal: Numbers) -> Numbers:
        by_directory = np.argsort(self._layout.home, kind="stable")
        order = np.full(len(by_directory), -1)
        order[deal] = self.cards
        order[order < 0] = by_directory[~np.isin(by_directory, self.cards)]
        return order

    def red(self, deals: Numbers, cuts: Batches) -> Flags:
        """For each deal, whether Allure exits 1."""
        places = self._results_before(deals)
        batches = cuts.number_at(places)
        attempts = len(self._attempts)
        counted, survives = self._leaders(places[:, :attempts], batches[:, :attempts])
        red = np.zeros(len(deals), bool)
        for weights in self._streamed:
            if isinstance(weights.rule, MetricRule):
                amounts = np.array([weights.rule.weigh(file) for file in self._layout.metrics], float).reshape(-1, 2).T
                steps = [np.broadcast_to(row, (len(deals), len(row))) for row in amounts]
                red |= self._breaches(weights.rule, cuts, batches[:, attempts:], steps, np.zeros((2, 2), int))
            else:
                red |= self._breaches(weights.rule, cuts, *self._steps(weights, batches, counted))
        for weights in self._at_the_end:
            red |= ~self._passes_at_the_end(weights, survives)
        return red

    def _results_before(self, deals: Numbers) -> Numbers:
        """Metrics files take a place among the files, but none in a batch."""
        if not self._layout.metrics:
            return deals
        by_place = np.argsort(deals, axis=1)
        is_metrics = by_place >= len(self._attempts)
        metrics_before = np.empty_like(deals)
        np.put_along_axis(metrics_before, by_place, np.cumsum(is_metrics, axis=1) - is_metrics, axis=1)
        return deals - metrics_before

    def _leaders(self, places: Numbers, batches: Numbers) -> tuple[Flags, Flags]:
        """An attempt is counted if its batch comes before that of every attempt that outranks it."""
        ranking = np.argsort(self._tiers * len(self._layout.files) - places, axis=1) if self._has_ties else None
        keys = (batches if ranking is None else np.take_along_axis(batches, ranking, axis=1)) - self._shift
        counted = np.ones(keys.shape, bool)
        counted[:, 1:] = keys[:, 1:] < np.minimum.accumulate(keys, axis=1)[:, :-1]
        survives = np.broadcast_to(self._first_of_test, keys.shape)
        if ranking is not None:
            back = np.argsort(ranking, axis=1)
            counted, survives = (np.take_along_axis(flags, back, axis=1) for flags in (counted, survives))
        return counted | self._always_counted, survives

    def _steps(self, weights: Weights, batches: Numbers, counted: Flags) -> tuple[Numbers, list[Numbers], Numbers]:
        """When the cards move the totals away from what filler would give, by how much, and the filler's rates."""
        movers, counted = self._attempts[self._movers], counted[:, self._movers]
        rates = np.zeros((len(weights.harmful), 2), int)
        steps: list[list[Numbers]] = [[] for _ in weights.harmful]
        for inflow in weights.inflows:
            for counter, flags in enumerate(inflow.counters):
                rate = 0 if self._filler is None else int(flags[self._filler])
                rates[counter, inflow.lag] += rate
                steps[counter].append((flags[movers] & counted).view(np.int8) - np.int8(rate))
        times = np.hstack([batches[:, self._movers] + inflow.lag for inflow in weights.inflows])
        return times, list(map(np.hstack, steps)), rates

    def _breaches(self, rule: Rule, cuts: Batches, times: Numbers, steps: list[Numbers], rates: Numbers) -> Flags:
        """Filler never makes a rule worse, so only the first batch and those with a step need judging."""
        rows, width = len(times), times.shape[1] + 1
        # One sort of packed numbers is several times quicker than an argsort.
        bits = width.bit_length()
        packed = np.sort(np.pad(times, ((0, 0), (1, 0))) << bits | np.arange(width), axis=1)
        times, sources = packed >> bits, (packed & (1 << bits) - 1) + np.arange(rows)[:, None] * width
        judged = times < cuts.judged
        judged[:, :-1] &= times[:, 1:] != times[:, :-1]
        totals = []
        for step, (prompt, late) in zip(steps, rates, strict=True):
            total = np.cumsum(np.pad(step, ((0, 0), (1, 0))).take(sources), axis=1)
            if prompt:
                total += prompt * cuts.ends.take(times, mode="clip")
            if late:
                total += late * cuts.starts.take(times, mode="clip")
            totals.append(total)
        breached: Flags = (judged & np.logical_not(rule.holds(totals))).any(axis=1)
        return breached

    def _passes_at_the_end(self, weights: Weights, survives: Flags) -> Flags:
        layout = self._layout
        certain, chosen = (layout.newer == 0) & ~layout.tied, survives & layout.contenders[self._attempts]
        totals = [
            np.count_nonzero(flags & certain) + (chosen & flags[self._attempts]).sum(axis=1)
            for flags in weights.own.counters
        ]
        passes: Flags = weights.rule.holds(totals)
        return passes


def _commonest(columns: list[Flags], among: Flags) -> tuple[int | None, Flags]:
    """An attempt with common weights, and all that weigh the same. It follows the majority column by column."""
    for flags in columns:
        among = max(among & flags, among & ~flags, key=lambda part: int(np.count_nonzero(part)))
    return int(np.argmax(among)) if among.any() else None, among
