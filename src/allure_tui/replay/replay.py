"""Allure's streaming gate over one order, beside a true recount, at any position."""

import weakref
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from allure_tui.gate.rules import CustomRule, MaxDuration, MetricRule, Rule, Totals
from allure_tui.replay.columns import Columns, Flags, Numbers, duration_of
from allure_tui.replay.weights import Weights
from allure_tui.retries.store import NEVER
from allure_tui.run.run import Run


class Reading(NamedTuple):
    actual: Any
    passed: bool


class Breach(NamedTuple):
    position: int
    rule: Rule
    actual: Any


class Replay:
    """Holds for the attempts that the run had when it was made."""

    def __init__(self, run: Run, columns: Columns, batch: int, finished: bool = True) -> None:
        self.run, self.columns, self.batch, self.finished = run, columns, batch, finished
        self.size = len(run.store)
        self.superseded_at = np.array(run.store.superseded_at)
        self.tracks = {
            rule: (_MetricTrack if isinstance(rule, MetricRule) else _CountTrack)(self, rule)
            for rule in run.rules
            if not isinstance(rule, CustomRule)
        }

    def boundary_after(self, arrivals: Numbers) -> Numbers:
        """The position at which each arrival's batch is judged. Beyond the end if it never is."""
        ends: Numbers = (arrivals // self.batch + 1) * self.batch
        if self.finished and self.size % self.batch:
            ends[ends == (self.size // self.batch + 1) * self.batch] = self.size
        return ends

    def boundary_later(self, boundaries: Numbers) -> Numbers:
        return np.where(boundaries < self.size, self.boundary_after(boundaries), NEVER)

    @cached_property
    def first_boundary(self) -> int:
        return int(self.boundary_after(np.zeros(1, int))[0])

    def counted(self, flags: Flags) -> tuple[Numbers, Numbers]:
        """Of the flagged attempts, those that are no retry yet when their batch is judged, and when that is."""
        arrivals = np.flatnonzero(flags)
        boundaries = self.boundary_after(arrivals)
        kept = (self.superseded_at[arrivals] >= boundaries) & (boundaries <= self.size)
        return arrivals[kept], boundaries[kept]

    @cached_property
    def breach(self) -> Breach | None:
        """Where Allure would stop."""
        tracks = [track for track in self.tracks.values() if track.rule.fast and track.first_breach]
        if not (track := min(tracks, key=lambda track: track.first_breach or 0, default=None)):
            return None
        position = track.first_breach or 0
        return Breach(position, track.rule, track.running(position).actual)

    @cached_property
    def trigger(self) -> int | None:
        """The arrival to name for the breach: the last that was counted, of those that the run can be rid of."""
        if not self.breach:
            return None
        track = self.tracks[self.breach.rule]
        offenders = track.offenders(self.breach.position)
        retracted = offenders[self.superseded_at[offenders] != NEVER]
        if len(retracted) and track.now(self.size).passed:
            offenders = retracted
        return int(offenders[-1]) if len(offenders) else None

    def passes_at(self, position: int) -> bool:
        return all(track.now(position).passed for track in self.tracks.values())

    @property
    def red(self) -> bool:
        """Whether Allure exits 1."""
        return bool(self.breach) or not self.passes_at(self.size)

    @cached_property
    def culprits(self) -> Numbers:
        """Arrivals that a fast rule held against the run, and that were later retracted."""
        harmful = np.zeros(self.size, bool)
        for track in self.tracks.values():
            if track.rule.fast:
                harmful |= track.weights.any(harmful=True)
        return self.counted(harmful & (self.superseded_at != NEVER))[0]


class Track:
    """One rule across the arrivals."""

    def __init__(self, replay: Replay, rule: Rule) -> None:
        self.rule = rule
        self.replay: Replay = weakref.proxy(replay)  # a cycle would keep each stale replay's arrays until a collection
        self.weights = Weights(rule, replay.run, replay.columns)

    def running_totals(self, positions: Numbers) -> Totals:
        raise NotImplementedError

    def now_totals(self, positions: Numbers) -> Totals:
        raise NotImplementedError

    def worsens_at(self) -> list[Numbers]:
        raise NotImplementedError

    def running(self, position: int) -> Reading:
        return self._reading(self.running_totals(np.array([position])))

    def now(self, position: int) -> Reading:
        return self._reading(self.now_totals(np.array([position])))

    def _reading(self, arrays: Totals, *more: float) -> Reading:
        totals = [*(array[0].item() for array in arrays), *more]
        return Reading(self.rule.actual(totals), bool(self.rule.holds(totals)))

    @cached_property
    def first_breach(self) -> int | None:
        """The first position at which the running total fails, whether or not the rule is fast."""
        positions = np.concatenate([[self.replay.first_boundary], *self.worsens_at()])
        positions = positions[positions <= self.replay.size]
        failing = positions[~np.broadcast_to(self.rule.holds(self.running_totals(positions)), positions.shape)]
        return int(failing.min()) if failing.size else None

    def offenders(self, position: int) -> Numbers:
        """Arrivals that the running total holds against the run at this position."""
        arrivals, boundaries = self.replay.counted(self.weights.any(harmful=True))
        offenders: Numbers = arrivals[boundaries <= position]
        return offenders

    def final_offenders(self) -> Numbers:
        """Arrivals of the survivors that count against the rule."""
        harmful = np.zeros(self.replay.size, bool)
        for flags, is_harmful in zip(self.weights.own.counters, self.weights.harmful, strict=True):
            if is_harmful:
                harmful |= flags
        return np.flatnonzero(harmful & (self.replay.superseded_at == NEVER))


def _up_to(times: Numbers, positions: Numbers) -> Numbers:
    return np.searchsorted(times, positions, side="right")


class _CountTrack(Track):
    def __init__(self, replay: Replay, rule: Rule) -> None:
        super().__init__(replay, rule)
        self._durations = np.zeros(0)
        if isinstance(rule, MaxDuration):
            self._durations = replay.columns.numbers(replay.run.store, duration_of, "d")

    def _counted(self, flags: Flags, lag: int) -> tuple[Numbers, Numbers]:
        arrivals, boundaries = self.replay.counted(flags)
        return arrivals, self.replay.boundary_later(boundaries) if lag else boundaries

    @cached_property
    def _gains(self) -> list[list[Numbers]]:
        """By counter, then by inflow: the positions at which the running total goes up by one."""
        inflows, counters = self.weights.inflows, range(len(self.rule.counters))
        return [[self._counted(inflow.counters[c], inflow.lag)[1] for inflow in inflows] for c in counters]

    @cached_property
    def _lives(self) -> list[tuple[Numbers, Numbers]]:
        """By counter: the positions at which the recount goes up, and at which it goes down."""
        arrivals = map(np.flatnonzero, self.weights.own.counters)
        ends = self.replay.superseded_at
        return [(born + 1, np.sort((died := ends[born])[died != NEVER]) + 1) for born in arrivals]

    def running_totals(self, positions: Numbers) -> Totals:
        return [sum(_up_to(times, positions) for times in gains) for gains in self._gains]

    def now_totals(self, positions: Numbers) -> Totals:
        return [_up_to(up, positions) - _up_to(down, positions) for up, down in self._lives]

    def worsens_at(self) -> list[Numbers]:
        pairs = zip(self._gains, self.weights.harmful, strict=True)
        return [times for gains, harmful in pairs if harmful for times in gains]

    @cached_property
    def _peaks(self) -> list[tuple[Numbers, Numbers]]:
        counted = (self._counted(inflow.seen, inflow.lag) for inflow in self.weights.inflows)
        return [(times, np.maximum.accumulate(np.append(0, self._durations[which]))) for which, times in counted]

    def running(self, position: int) -> Reading:
        if not isinstance(self.rule, MaxDuration):
            return super().running(position)
        at = np.array([position])
        longest = max(peaks[_up_to(times, at)[0]] for times, peaks in self._peaks)
        return self._reading(self.running_totals(at), _whole(longest))

    def now(self, position: int) -> Reading:
        if not isinstance(self.rule, MaxDuration):
            return super().now(position)
        alive = self.weights.own.seen[:position] & (self.replay.superseded_at[:position] >= position)
        longest = self._durations[:position].max(where=alive, initial=0)
        return self._reading(self.now_totals(np.array([position])), _whole(longest))


def _whole(number: float) -> float:
    return int(number) if number < 2**53 and number == int(number) else float(number)


class _MetricTrack(Track):
    def __init__(self, replay: Replay, rule: Rule) -> None:
        super().__init__(replay, rule)
        assert isinstance(rule, MetricRule)
        read_at = np.array(list(replay.run.metrics.values()), int)
        self._judged_at = replay.boundary_after(read_at)
        self._shown_at = np.minimum(read_at + 1, replay.size)
        self._totals = np.cumsum([(0.0, 0), *map(rule.weigh, replay.run.metrics)], axis=0).T

    def running_totals(self, positions: Numbers) -> Totals:
        return list(self._totals[:, _up_to(self._judged_at, positions)])

    def now_totals(self, positions: Numbers) -> Totals:
        return list(self._totals[:, _up_to(self._shown_at, positions)])

    def worsens_at(self) -> list[Numbers]:
        return [self._judged_at]
