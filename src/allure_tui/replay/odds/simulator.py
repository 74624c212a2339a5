"""Judge thousands of orders at once, by following only the items whose place matters.

Most results of a run are alike: they harm no rule, and add the same to each total wherever they lie. Call those
*filler*. If all results were filler, a running total would be the number of results read, times what one adds.
So the true total is that, plus a *step* for each other result that has been read: what it adds, less what filler
would have added in its place.

Take `successRate`, whose totals are passes and failures. The filler is a pass, which adds (1, 0). A failure that is
counted adds (0, 1), so its step is (-1, +1). One that is read after its retry adds nothing, so its step is (-1, 0).
After 100 results with one of each among them, the totals are (100 - 1 - 1, 0 + 1 + 0).

Filler never makes a rule worse. So a rule that holds at the first batch can first fail only at a batch with a step,
and no other needs judging. An order therefore costs as much as it has followed items, however large the run is.

Matrices here have a row for each order, which is given as a placement of the followed items.
"""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from allure_tui.model.pacing import checkpoint
from allure_tui.replay.columns import Flags, Numbers, count
from allure_tui.replay.contributions import Contributions, moving_any
from allure_tui.replay.odds.bounds import Batches, Bounds
from allure_tui.replay.odds.placements import Placements, Ranking
from allure_tui.verdict.rules import Rule, Samples
from allure_tui.verdict.rules.base import Floor


class _Filler(NamedTuple):
    attempts: Flags
    example: int | None
    """One of the filler attempts, or None if filler adds nothing to any total."""

    def adds(self, flags: Flags) -> int:
        """Return what one filler attempt adds to the counter with these flags."""
        return 0 if self.example is None else int(flags[self.example])


class _Total(NamedTuple):
    """How one running total comes about."""

    steps: Numbers
    """A row for each order, and a column for each step."""
    per_result: int = 0
    """What filler adds as soon as its batch is judged."""
    per_result_late: int = 0
    """What filler adds a batch later."""


class Simulator:
    def __init__(self, bounds: Bounds, streamed: list[Contributions], at_the_end: list[Contributions]) -> None:
        """Judge the `streamed` rules while reading, and those `at_the_end` in the final pass. All others must hold."""
        input_items = bounds.input_items
        self._input_items = input_items
        self._streamed = _the_strictest(streamed)
        self._at_the_end = at_the_end

        harmful = moving_any(streamed, harmful=True, size=input_items.size)
        helpful = moving_any(streamed, harmful=False, size=input_items.size)
        contributing = harmful | helpful
        self._filler = _choose_filler(streamed, bounds.must_count & helpful & ~harmful, idle=~contributing)

        # Filler is followed too where its place decides whether a sibling is counted, or which one survives.
        followed = ~self._filler.attempts | input_items.in_same_test(contributing & ~bounds.must_count)
        if at_the_end:
            followed |= input_items.contenders
        self._ranking = Ranking(input_items, followed)
        self._attempts = self._ranking.attempts
        self._always_counted = bounds.must_count[self._attempts]
        self._columns_with_steps = np.flatnonzero(~self._filler.attempts[self._attempts])

        metrics_files = np.arange(input_items.size, len(input_items.items))
        self.placements = Placements(input_items, np.append(self._attempts, metrics_files))

    def is_red(self, order: Numbers, batches: Batches) -> bool:
        """Whether Allure exits 1 in this one order."""
        return bool(self.red(self.placements.of_order(order), batches)[0])

    def red(self, placements: Numbers, batches: Batches) -> Flags:
        """For each placement, whether Allure exits 1."""
        checkpoint()
        places = self._results_before(placements)
        attempts = len(self._attempts)
        batch_of_attempt, batch_of_metrics = np.hsplit(batches.number_at(places), [attempts])
        standings = self._ranking.standings(places[:, :attempts], batch_of_attempt)
        counted = standings.counted | self._always_counted

        red = np.zeros(len(placements), bool)
        judged_sums: dict[Hashable, Numbers] = {}
        for contributions in self._streamed:
            rule = contributions.rule
            if red.all():
                break
            if rule.tolerance is not None:
                total = self._last_total(contributions, counted, batch_of_attempt, batches, judged_sums)
                red |= (total > rule.tolerance) & bool(batches.judged)
                continue
            if rule.samples:
                batch_of_step = batch_of_metrics
                totals = self._sample_totals(rule.samples, rows=len(placements))
            else:
                batch_of_step = self._batch_of_steps(contributions, batch_of_attempt)
                totals = self._counter_totals(contributions, counted)
            red |= _breaches(rule, totals, batch_of_step, batches)
        for contributions in self._at_the_end:
            red |= ~self._passes_at_the_end(contributions, standings.survives)
        return red

    def _last_total(
        self,
        contributions: Contributions,
        counted: Flags,
        batch_of: Numbers,
        batches: Batches,
        known: dict[Hashable, Numbers],
    ) -> Numbers:
        """Return a ceiling's total at the last judged batch, which decides since it only grows. `known` is a cache."""
        total = np.zeros(len(counted), int)
        for share in contributions.shares:
            key = (share.kind, share.late)
            if key not in known:
                is_judged = batch_of + share.late < batches.judged
                known[key] = np.count_nonzero(share.by_counter[0][self._attempts] & counted & is_judged, axis=1)
            total += known[key] * share.groups
        return total

    def _results_before(self, placements: Numbers) -> Numbers:
        """How many results are read before each followed item. A metrics file has a place, but fills no batch."""
        if not self._input_items.metrics:
            return placements
        columns_as_read = np.argsort(placements, axis=1)
        is_metrics = columns_as_read >= len(self._attempts)
        metrics_before_as_read: Numbers = np.cumsum(is_metrics, axis=1) - is_metrics
        metrics_before = np.empty_like(placements)
        np.put_along_axis(metrics_before, columns_as_read, metrics_before_as_read, axis=1)
        return placements - metrics_before

    def _batch_of_steps(self, contributions: Contributions, batch_of_attempt: Numbers) -> Numbers:
        """The batch at which the rule sees each step. An attempt makes one step for each group's share."""
        own_batch = batch_of_attempt[:, self._columns_with_steps]
        return np.hstack([own_batch + 1 if share.late else own_batch for share in contributions.shares])

    def _counter_totals(self, contributions: Contributions, counted: Flags) -> list[_Total]:
        """A total for each counter, with its steps in the columns of `_batch_of_steps`."""
        attempts = self._attempts[self._columns_with_steps]
        counted = counted[:, self._columns_with_steps]
        totals = []
        for counter in range(len(contributions.harmful)):
            steps = []
            per_result = 0
            per_result_late = 0
            for share in contributions.shares:
                flags = share.by_counter[counter]
                filler_adds = self._filler.adds(flags)
                attempt_adds = (flags[attempts] & counted).view(np.int8)
                step = attempt_adds - np.int8(filler_adds)
                steps.append(step if share.groups == 1 else step * np.int32(share.groups))
                if share.late:
                    per_result_late += filler_adds * share.groups
                else:
                    per_result += filler_adds * share.groups
            totals.append(_Total(np.hstack(steps), per_result, per_result_late))
        return totals

    def _sample_totals(self, samples: Samples, rows: int) -> list[_Total]:
        """The sum and the number of the samples. Each metrics file makes a step, which is the same in every order."""
        by_file = [samples.totals([file]) for file in self._input_items.metrics]
        by_total = np.array(by_file, float).reshape(-1, 2).T
        return [_Total(np.broadcast_to(steps, (rows, len(steps)))) for steps in by_total]

    def _passes_at_the_end(self, contributions: Contributions, survives: Flags) -> Flags:
        """The final pass counts the sure survivors, and the contenders that have won in each order."""
        winners = survives & self._input_items.contenders[self._attempts]
        totals = []
        for flags in contributions.own.by_counter:
            sure = count(flags & self._input_items.sure_survivors)
            won = (winners & flags[self._attempts]).sum(axis=1)
            totals.append(sure + won)
        passes: Flags = contributions.rule.holds(totals)
        return passes


def _the_strictest(rules: list[Contributions]) -> list[Contributions]:
    """Drop each floor that has the same totals as a higher one, since only the highest can decide."""
    kept: dict[Hashable, Contributions] = {}
    for each in rules:
        totals = (each.rule.key, *((share.kind, share.late, share.groups) for share in each.shares))
        key = totals if isinstance(each.rule, Floor) and isinstance(each.rule.limit, int | float) else each
        if key not in kept or each.rule.limit > kept[key].rule.limit:
            kept[key] = each
    return list(kept.values())


def _choose_filler(streamed: list[Contributions], candidates: Flags, idle: Flags) -> _Filler:
    """A large set of candidates that all add the same, or else the `idle` attempts, which add nothing.

    Any such set gives the same verdicts, and a larger one is quicker. This follows the majority, counter by counter.
    """
    alike = candidates
    for contributions in streamed:
        for share in contributions.shares:
            for flags in share.by_counter:
                alike = max(alike & flags, alike & ~flags, key=count)
    if count(alike) > count(idle):
        return _Filler(alike, example=int(np.argmax(alike)))
    return _Filler(idle, example=None)


def _breaches(rule: Rule, totals: list[_Total], batch_of_step: Numbers, batches: Batches) -> Flags:
    """For each order, whether the rule's running totals fail at some batch that is judged."""
    # A step of nothing in batch 0 makes sure that the first batch is judged.
    batch, sources = _sort_rows(_with_zero_first(batch_of_step))
    is_last_of_its_batch = np.ones(batch.shape, bool)
    is_last_of_its_batch[:, :-1] = batch[:, :-1] != batch[:, 1:]
    is_judged = is_last_of_its_batch & (batch < batches.judged)

    after_each_step = []
    for total in totals:
        steps_as_read = _with_zero_first(total.steps).take(sources)
        values = np.cumsum(steps_as_read, axis=1)
        # A batch beyond the last is clipped. It is not judged, so its value does not matter.
        if total.per_result:
            values += total.per_result * batches.ends.take(batch, mode="clip")
        if total.per_result_late:
            values += total.per_result_late * batches.starts.take(batch, mode="clip")
        after_each_step.append(values)
    fails = np.logical_not(rule.holds(after_each_step))
    breached: Flags = (is_judged & fails).any(axis=1)
    return breached


def _with_zero_first(matrix: Numbers) -> Numbers:
    zeros = np.zeros((len(matrix), 1), matrix.dtype)
    return np.hstack([zeros, matrix])


def _sort_rows(matrix: Numbers) -> tuple[Numbers, Numbers]:
    """Each row sorted, and for each cell its index in the flattened matrix, for `take` to sort others alike.

    Each cell carries its column in its low bits, since one sort is several times quicker than an argsort.
    """
    rows, width = matrix.shape
    bits = width.bit_length()
    packed = (matrix << bits) | np.arange(width)
    packed.sort(axis=1)
    columns = packed & ((1 << bits) - 1)
    row_starts = np.arange(rows).reshape(-1, 1) * width
    return packed >> bits, row_starts + columns
