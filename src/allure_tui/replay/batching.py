"""Which attempts Allure counts when it reads one order in batches.

Nothing is stepped through. The store knows at which arrival each attempt became a retry, and a batch's end follows
from its size. An attempt is counted if it is no retry yet at the end of its batch, which is one comparison for all.

Take a failure at arrival 0 and its retry at arrival 2. In batches of two, the failure is judged at position 2, when
only the arrivals 0 and 1 have been read, so it is counted. In batches of three it is not.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from allure_tui.replay.columns import Columns, Flags, Numbers
from allure_tui.replay.reports import ends_of_batches, files_of, superseded_in_allure
from allure_tui.retries.store import NEVER
from allure_tui.run.run import Run


class Counted(NamedTuple):
    arrivals: Numbers
    positions: Numbers
    """Where each enters the running total."""


class Batching:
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
