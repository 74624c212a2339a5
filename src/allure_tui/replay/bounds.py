"""Proofs about all orders at once, from the least and the most that each total can be at each batch."""

import numpy as np

from allure_tui.gate.rules import EnvironmentsTested, MetricRule, Totals
from allure_tui.replay.batches import Batches
from allure_tui.replay.columns import Flags, Numbers
from allure_tui.replay.layout import Layout
from allure_tui.replay.weights import Weights


class Bounds:
    """Each verdict is True if the rule holds in every order, False if in none, and None if that is not proved."""

    def __init__(self, layout: Layout, batches: Batches) -> None:
        self.layout = layout
        self.batches = batches
        size, before, inside = layout.size, layout.results_before, layout.results_in
        self.boundaries = batches.ends[: batches.judged]
        home = layout.home[:size]
        first_batch = batches.number_at(before)
        last_batch = batches.number_at(np.maximum(before + inside - 1, 0))
        self.can_count: Flags = (layout.newer == 0) | (first_batch[home] < layout.least_among_newer(last_batch))
        must_lead = (layout.newer == 0) | (last_batch[home] < layout.least_among_newer(first_batch))
        self.must_count: Flags = must_lead if batches.one_by_one else must_lead & ~layout.tied

    def while_reading(self, weights: Weights) -> bool | None:
        rule = weights.rule
        if not self.batches.judged:
            return True
        if isinstance(rule, MetricRule):
            return self._metric_while_reading(rule)
        if isinstance(rule, EnvironmentsTested) and len(set(rule.limit)) > self.boundaries[0]:
            return False
        least: list[Numbers] = [np.zeros_like(self.boundaries) for _ in rule.counters]
        most: list[Numbers] = [np.zeros_like(self.boundaries) for _ in rule.counters]
        for inflow in weights.inflows:
            positions = np.append(0, self.boundaries[:-1]) if inflow.lag else self.boundaries
            for counter, flags in enumerate(inflow.counters):
                low, high = self._range(flags, positions)
                least[counter] += low
                most[counter] += high
        return _verdict(weights, least, most)

    def at_the_end(self, weights: Weights) -> bool | None:
        layout, rule = self.layout, weights.rule
        if isinstance(rule, MetricRule):
            return bool(
                rule.holds([sum(part) for part in zip((0, 0), *map(rule.weigh, layout.run.metrics), strict=True)])
            )
        on_top = layout.newer == 0

        def tests(flags: Flags) -> int:
            return len(np.unique(layout.test[flags & layout.contenders]))

        least, most = [], []
        for flags in weights.own.counters:
            certain = int(np.count_nonzero(flags & on_top & ~layout.tied))
            least.append(certain + tests(on_top) - tests(~flags))
            most.append(certain + tests(flags))
        return _verdict(weights, least, most)

    def _range(self, flags: Flags, positions: Numbers) -> tuple[Numbers, Numbers]:
        layout = self.layout
        home, inside, before = layout.home[: layout.size], layout.results_in, layout.results_before
        can = np.bincount(home[flags & self.can_count], minlength=len(inside))
        must = np.bincount(home[flags & self.must_count], minlength=len(inside))
        directory = np.searchsorted(before + inside, positions)
        read = positions - before[directory]
        low = (np.cumsum(must) - must)[directory] + np.maximum(0, read - (inside - must)[directory])
        high = (np.cumsum(can) - can)[directory] + np.minimum(read, can[directory])
        return np.maximum(low, (positions > 0) * self._least_in_first_batch(flags)), high

    def _least_in_first_batch(self, flags: Flags) -> int:
        """The first batch counts one attempt of every test in it, however the retries are packed into it."""
        layout, size = self.layout, int(self.boundaries[0])
        reachable = layout.results_before[layout.home[: layout.size]] < size
        doubtful = layout.in_same_test(reachable & ~flags) & reachable
        if (left := size - np.count_nonzero(doubtful)) <= 0:
            return 0
        largest_first = np.sort(np.bincount(layout.test[reachable & ~doubtful]))[::-1]
        return int(np.searchsorted(np.cumsum(largest_first), left)) + 1

    def _metric_while_reading(self, rule: MetricRule) -> bool | None:
        layout, batches = self.layout, len(self.boundaries)
        totals, open_files = np.zeros((2, batches)), np.zeros(batches, int)
        for file, home in zip(layout.metrics, layout.home[layout.size :], strict=True):
            if (weight := rule.weigh(file))[1]:
                start = layout.results_before[home]
                earliest, latest = self.batches.number_at(np.array([start, start + layout.results_in[home]]))
                totals[:, latest:] += np.array(weight)[:, None]
                open_files[earliest:latest] += 1
        holds, known = rule.holds(list(totals)), open_files == 0
        return False if (known & ~holds).any() else True if known.all() else None


def _verdict(weights: Weights, least: Totals, most: Totals) -> bool | None:
    worst = [high if harmful else low for low, high, harmful in zip(least, most, weights.harmful, strict=True)]
    best = [low if harmful else high for low, high, harmful in zip(least, most, weights.harmful, strict=True)]
    return True if np.all(weights.rule.holds(worst)) else None if np.all(weights.rule.holds(best)) else False
