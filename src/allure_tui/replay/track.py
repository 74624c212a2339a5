"""Allure's running total and the recount of one rule, batch by batch.

Nothing is stepped through. The store knows at which arrival each attempt became a retry, and a batch's end follows
from its size. An attempt is counted if it is no retry yet at the end of its batch, which is one comparison for all.

Take a failure at arrival 0 and its retry at arrival 2. In batches of two, the failure is judged at position 2, when
only the arrivals 0 and 1 have been read, so it is counted. In batches of three it is not.

*Running* is Allure's total, which grows batch by batch and never gives anything back. *Now* is a true recount of
the survivors so far. Each is kept as the sorted positions at which it changes, so a value is one binary search.
"""

import weakref
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from allure_tui.model.store import NEVER
from allure_tui.replay.columns import (
    Columns,
    Flags,
    Numbers,
    count,
    ends_of_batches,
    files_of,
    superseded_in_allure,
    union,
)
from allure_tui.replay.contributions import Contributions
from allure_tui.verdict.rules import Peak, Rule, Samples, Totals
from allure_tui.verdict.rules.limits import whole_if_exact
from allure_tui.verdict.run import Run


class Counted(NamedTuple):
    arrivals: Numbers
    positions: Numbers
    """The position at which each arrival enters the running total."""


class Batching:
    """Cuts a run into batches. It covers only the attempts that the run had when it was made.

    A *boundary* is a position at which a batch ends.
    """

    def __init__(self, run: Run, columns: Columns, batch: int, finished: bool = True) -> None:
        """Unless the run is `finished`, a last batch that is not full is still waiting for results."""
        self.run = run
        self.columns = columns
        self.batch = batch
        self.finished = finished
        self.size = len(run.store)
        self.superseded_at = np.array(run.store.superseded_at)
        self.superseded_in_allure = self.superseded_at
        if run.may_differ_in_allure:
            self.superseded_in_allure = superseded_in_allure(run, self.superseded_at)

    def boundary_after(self, arrivals: Numbers) -> Numbers:
        """Return the position at which each arrival's batch is judged, or one beyond the end if it never is."""
        if self.run.has_reports:
            ends = self._ends_of_whole_files
            or_never: Numbers = np.append(ends, self.size + self.batch)
            return or_never.take(np.searchsorted(ends, arrivals, side="right"))
        boundaries: Numbers = (arrivals // self.batch + 1) * self.batch
        in_partial_batch = self.size % self.batch
        if self.finished and in_partial_batch:
            end_if_full = self.size - in_partial_batch + self.batch
            boundaries[boundaries == end_if_full] = self.size
        return boundaries

    @cached_property
    def _ends_of_whole_files(self) -> Numbers:
        files = files_of(self.run.store, self.columns)[: self.size]
        return ends_of_batches(files, self.batch, self.finished)

    @cached_property
    def first_boundary(self) -> int:
        return int(self.boundary_after(np.array([0]))[0])

    def survivors(self, position: int) -> Flags:
        alive: Flags = self.superseded_at >= position
        alive[position:] = False
        return alive

    def counted(self, flags: Flags, late: bool = False) -> Counted:
        """Return the flagged attempts that are no retry yet when their batch is judged.

        If they are `late`, they enter the running total with the next batch, or NEVER if there is none.
        """
        arrivals = np.flatnonzero(flags)
        boundaries = self.boundary_after(arrivals)
        is_counted = (self.superseded_in_allure[arrivals] >= boundaries) & (boundaries <= self.size)
        positions = boundaries[is_counted]
        if late:
            positions = np.where(positions < self.size, self.boundary_after(positions), NEVER)
        return Counted(arrivals[is_counted], positions)


class Reading(NamedTuple):
    actual: Any
    passed: bool


class Track:
    """One rule's running totals and recount at every position. Subclasses differ in where the totals come from."""

    def __init__(self, rule: Rule, replay: Batching) -> None:
        self.rule = rule
        # A cycle would keep each stale replay's arrays until a collection.
        self.replay: Batching = weakref.proxy(replay)
        self.contributions = Contributions(rule, replay.run, replay.columns)

    def running_totals(self, positions: Numbers) -> Totals:
        """Return an array for each total, with its running value at each position."""
        raise NotImplementedError

    def now_totals(self, positions: Numbers) -> Totals:
        """Return an array for each total, with its recount at each position."""
        raise NotImplementedError

    def _worsens_at(self) -> list[Numbers]:
        """Return all positions at which the running totals may get worse."""
        raise NotImplementedError

    def running(self, position: int) -> Reading:
        return self._reading(self._running_at(position))

    def now(self, position: int) -> Reading:
        return self._reading(self._now_at(position))

    @property
    def passes_in_allure(self) -> bool:
        """Whether the rule holds in Allure's final pass."""
        return self.now(self.replay.size).passed

    def _running_at(self, position: int) -> list[Any]:
        return [total.item() for total in self.running_totals(np.array([position]))]

    def _now_at(self, position: int) -> list[Any]:
        return [total.item() for total in self.now_totals(np.array([position]))]

    def _reading(self, totals: Totals) -> Reading:
        return Reading(self.rule.actual(totals), bool(self.rule.holds(totals)))

    @cached_property
    def first_breach(self) -> int | None:
        """The first position at which the running totals fail, whether or not the rule is fast.

        That can only be the first batch, or one that makes them worse.
        """
        positions = np.concatenate([[self.replay.first_boundary], *self._worsens_at()])
        positions = positions[positions <= self.replay.size]
        holds = self.rule.holds(self.running_totals(positions))
        failing = positions[~np.broadcast_to(holds, positions.shape)]  # a rule with no totals gives one answer
        return int(failing.min()) if failing.size else None

    def offenders(self, position: int) -> Numbers:
        """Return the arrivals that the running total holds against the run at this position."""
        counted = self.replay.counted(self.contributions.any(harmful=True))
        offenders: Numbers = counted.arrivals[counted.positions <= position]
        return offenders

    def behind(self, position: int) -> Numbers:
        """Return the arrivals that count against the rule in either total.

        If none can, return those that count for it.
        """
        can_be_harmed = any(self.contributions.harmful)
        recounted = self.contributions.counters_of(self.contributions.recounted, can_be_harmed)
        flags = union([self.contributions.any(can_be_harmed), *recounted], self.replay.size)
        flags &= self.replay.survivors(position)
        flags[self.offenders(position)] = True
        return np.flatnonzero(flags)

    def final_offenders(self) -> Numbers:
        """Return the arrivals of the survivors that count against the rule."""
        harmful_counters = self.contributions.counters_of(self.contributions.recounted, harmful=True)
        survives = self.replay.superseded_at == NEVER
        return np.flatnonzero(union(harmful_counters, self.replay.size) & survives)


def track_of(rule: Rule, replay: Batching) -> Track:
    if rule.samples:
        return _SampleTrack(rule, replay, rule.samples)
    if rule.on_flaky_tests:
        return _FlakyTrack(rule, replay)
    if rule.peak:
        return _PeakTrack(rule, replay, rule.peak)
    return _CountTrack(rule, replay)


def _how_many_by(positions: Numbers | int, events: Numbers) -> Numbers:
    """Return how many events have happened by each position. The events are sorted positions."""
    return np.asarray(np.searchsorted(events, positions, side="right"))


class _Changes(NamedTuple):
    """The positions at which a recount goes up by one, and at which it goes down."""

    ups: Numbers
    downs: Numbers


class _CountTrack(Track):
    def running_totals(self, positions: Numbers) -> Totals:
        groups = [share.groups for share in self.contributions.shares]
        return [np.dot(groups, [_how_many_by(positions, gains) for gains in by_share]) for by_share in self._gains]

    def now_totals(self, positions: Numbers) -> Totals:
        return [_how_many_by(positions, ups) - _how_many_by(positions, downs) for ups, downs in self._recounts]

    @property
    def passes_in_allure(self) -> bool:
        survives = self.replay.superseded_in_allure == NEVER
        return bool(self.rule.holds([count(flags & survives) for flags in self.contributions.own.by_counter]))

    def _worsens_at(self) -> list[Numbers]:
        found = []
        for counter, by_share in zip(self.rule.counters, self._gains, strict=True):
            if counter.harmful:
                found += by_share
        return found

    @cached_property
    def _gains(self) -> list[list[Numbers]]:
        """By counter, then by group's share: the positions at which the running total goes up by one."""
        return [self._gains_of(counter) for counter in range(len(self.rule.counters))]

    def _gains_of(self, counter: int) -> list[Numbers]:
        shares = self.contributions.shares
        return [self.replay.counted(share.by_counter[counter], share.late).positions for share in shares]

    @cached_property
    def _recounts(self) -> list[_Changes]:
        return [self._changes_of(flags) for flags in self.contributions.recounted.by_counter]

    def _changes_of(self, flags: Flags) -> _Changes:
        """Return where the recount of the flagged attempts changes.

        Each is in it from its arrival until it is retried.
        """
        arrivals = np.flatnonzero(flags)
        superseded_at = self.replay.superseded_at[arrivals]
        retractions = np.sort(superseded_at[superseded_at != NEVER])
        return _Changes(ups=arrivals + 1, downs=retractions + 1)


class _PeakTrack(_CountTrack):
    """Adds the rule's peak to a reading. Neither the chart nor a breach depends on it."""

    def __init__(self, rule: Rule, replay: Batching, peak: Peak) -> None:
        super().__init__(rule, replay)
        self._values = replay.columns.numbers(replay.run.store, peak.of, "d")

    def _running_at(self, position: int) -> list[Any]:
        peak = max(float(peaks[_how_many_by(position, gains)]) for gains, peaks in self._running_peaks)
        return [*super()._running_at(position), whole_if_exact(peak)]

    def _now_at(self, position: int) -> list[Any]:
        survives = self.replay.superseded_at[:position] >= position
        seen = self.contributions.recounted.seen[:position]
        peak = self._values[:position].max(where=survives & seen, initial=0)
        return [*super()._now_at(position), whole_if_exact(peak)]

    @cached_property
    def _running_peaks(self) -> list[tuple[Numbers, Numbers]]:
        """For each group's share: where its attempts are counted, and the peak after none, one, two and so on."""
        found = []
        for share in self.contributions.shares:
            counted = self.replay.counted(share.seen, share.late)
            values = np.append(0, self._values[counted.arrivals])
            found.append((counted.positions, np.maximum.accumulate(values)))
        return found


class _FlakyTrack(Track):
    """The track of a rule on flaky tests. Allure keeps no running total of those, so the recount stands in for one."""

    def __init__(self, rule: Rule, replay: Batching) -> None:
        super().__init__(rule, replay)
        self._changes = _Changes(self._positions(replay.run.flaky_from), self._positions(()))

    def _positions(self, arrivals: Iterable[int]) -> Numbers:
        store = self.replay.run.store
        in_view = (arrival for arrival in arrivals if arrival < self.replay.size)
        return np.array([arrival + 1 for arrival in in_view if self.rule.counts_flaky(store.test(arrival))], int)

    def now_totals(self, positions: Numbers) -> Totals:
        return [_how_many_by(positions, self._changes.ups) - _how_many_by(positions, self._changes.downs)]

    running_totals = now_totals

    def _worsens_at(self) -> list[Numbers]:
        return [self._changes.ups]

    def behind(self, position: int) -> Numbers:
        tests = self.replay.run.flaky_tests(position)
        return np.array([test.survivor_arrival for test in tests if self.rule.counts_flaky(test)], int)

    def final_offenders(self) -> Numbers:
        return self.behind(self.replay.size)


class _SampleTrack(Track):
    """The track of a rule on a metric. No sample is taken back, so the running value only lags by a batch."""

    def __init__(self, rule: Rule, replay: Batching, samples: Samples) -> None:
        super().__init__(rule, replay)
        read_at = np.array(list(replay.run.metrics.values()), int)
        self._judged_at = replay.boundary_after(read_at)
        self._shown_at = np.minimum(read_at + 1, replay.size)
        by_file = [samples.totals([file]) for file in replay.run.metrics]
        self._totals_after = np.cumsum([(0.0, 0), *by_file], axis=0)
        """The sum and the number of the samples after no file, after one, and so on."""

    def running_totals(self, positions: Numbers) -> Totals:
        files_judged = _how_many_by(positions, self._judged_at)
        return list(self._totals_after[files_judged].T)

    def now_totals(self, positions: Numbers) -> Totals:
        files_shown = _how_many_by(positions, self._shown_at)
        return list(self._totals_after[files_shown].T)

    def _worsens_at(self) -> list[Numbers]:
        return [self._judged_at]
