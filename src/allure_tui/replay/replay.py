"""Allure's streaming gate over one order, beside a true recount, at any position.

Nothing is stepped through. The store knows at which arrival each attempt became a retry, and a batch's end follows
from its size. An attempt is counted if it is no retry yet at the end of its batch, which is one comparison for all.

Take a failure at arrival 0 and its retry at arrival 2. In batches of two, the failure is judged at position 2, when
only the arrivals 0 and 1 have been read, so it is counted. In batches of three it is not.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from allure_tui.gate.rules import Rule
from allure_tui.replay.columns import Columns, Flags, Numbers
from allure_tui.replay.contributions import moving_any
from allure_tui.replay.reports import ends_of_batches, files_of, superseded_in_allure
from allure_tui.replay.track import Reading, Track, track_of
from allure_tui.retries.store import NEVER
from allure_tui.run.run import Run

__all__ = ["Breach", "Counted", "Reading", "Replay", "Track"]


class Breach(NamedTuple):
    position: int
    rule: Rule
    actual: Any


class Counted(NamedTuple):
    arrivals: Numbers
    positions: Numbers
    """Where each enters the running total."""


class Replay:
    """Holds for the attempts that the run had when it was made. A *boundary* is a position at which a batch ends."""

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
        self.tracks = {rule: track_of(rule, self) for rule in run.rules if rule.evaluated}
        self._tracks_in_allure = [track for track in self.tracks.values() if track.rule.in_allure]
        self._fast_tracks = [track for track in self._tracks_in_allure if track.rule.fast]

    def boundary_after(self, arrivals: Numbers) -> Numbers:
        """The position at which each arrival's batch is judged. Beyond the end if it never is."""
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
        """Those of the flagged attempts that are no retry yet when their batch is judged.

        If they are `late`, they enter the running total with the next batch, or NEVER if there is none.
        """
        arrivals = np.flatnonzero(flags)
        boundaries = self.boundary_after(arrivals)
        is_counted = (self.superseded_in_allure[arrivals] >= boundaries) & (boundaries <= self.size)
        positions = boundaries[is_counted]
        if late:
            positions = np.where(positions < self.size, self.boundary_after(positions), NEVER)
        return Counted(arrivals[is_counted], positions)

    @cached_property
    def breach(self) -> Breach | None:
        """Where Allure would stop. Of rules that fail at the same position, it is the first."""
        positions = {track: track.first_breach for track in self._fast_tracks if track.first_breach}
        if not positions:
            return None
        track = min(positions, key=positions.__getitem__)
        position = positions[track]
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
            return int(retracted[-1])
        return int(offenders[-1]) if len(offenders) else None

    def passes_at(self, position: int) -> bool:
        """Whether a run that ended at this position would pass."""
        return all(track.now(position).passed for track in self.tracks.values())

    @property
    def red(self) -> bool:
        """Whether Allure exits 1."""
        return bool(self.breach) or not self.passes_in_allure

    @property
    def passes_in_allure(self) -> bool:
        """Whether Allure's final pass is green. Only where it misreads results can that differ from a true recount."""
        return all(track.passes_in_allure for track in self._tracks_in_allure)

    @cached_property
    def culprits(self) -> Numbers:
        """Arrivals that a fast rule held against the run, and that were later retracted."""
        fast_rules = [track.contributions for track in self._fast_tracks]
        harmful = moving_any(fast_rules, harmful=True, size=self.size)
        return self.counted(harmful & (self.superseded_at != NEVER)).arrivals
