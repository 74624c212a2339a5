"""A replay, with the facts about whole tests that the screen asks for at any position.

A test is known by the arrival of its first attempt, so flags "by test" are as long as those by arrival.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from allure_tui.background import paced
from allure_tui.explorer.live_run import LiveRun
from allure_tui.gate.rules import Rule
from allure_tui.gate.rules.counting import FAILURES
from allure_tui.gate.settle import Settlement
from allure_tui.replay.columns import Columns, Flags, Numbers
from allure_tui.replay.orders import Order
from allure_tui.replay.replay import Replay
from allure_tui.retries.dialects import Dialect
from allure_tui.run.run import Run
from allure_tui.run.times import latest_end, stop_of


class ViewOptions(NamedTuple):
    """How the user wants to see the run."""

    order: Order
    batch: int
    dialect: Dialect
    rules: tuple[Rule, ...] | None = None
    """Those that were edited in the explorer."""

    def rearranges(self, run: Run) -> bool:
        """Whether it asks for other than the run as it was read."""
        return self.order != Order() or self.dialect is not run.store.dialect


class View(Replay):
    def __init__(self, live: LiveRun, options: ViewOptions, run: Run, columns: Columns, settlement: Settlement) -> None:
        """`run` is that of `live`, arranged and judged by the options."""
        super().__init__(run, columns, options.batch, finished=not live.provisional)
        self.live = live
        self.options = options
        self.settlement = settlement

    def has_the_order_of(self, other: "View") -> bool:
        """Whether an arrival means the same attempt in both."""
        return self.run.store.lineage is other.run.store.lineage

    @cached_property
    def failures_share_a_cause(self) -> bool:
        store = self.run.store
        failing = self.columns.flags(store, FAILURES.counts)[: self.size] & self.survivors(self.size)
        causes = set()
        for arrival in paced(np.flatnonzero(failing).tolist()):
            cause = store.attempts[arrival].cause
            if cause in causes:
                return True
            causes.add(cause)
        return False

    def prepare(self) -> None:
        """Work out what the screen asks for, so that it need not."""
        _ = self.breach, self.trigger, self.ended, self.with_siblings, self.failures_share_a_cause, self._flips
        self.run.flaky_count()
        self.passes_at(self.size)

    @cached_property
    def test_of(self) -> Numbers:
        return np.array(self.run.store.test_of)[: self.size]

    @cached_property
    def with_siblings(self) -> Numbers:
        """Every arrival of a test that has more than one."""
        return np.append(np.flatnonzero(self.retried(self.size)), self._repeats)

    def retried(self, position: int) -> Flags:
        """Flag each test that has more than one attempt at the position."""
        return self.tests_of(self._repeats[self._repeats < position])

    def flipped(self, position: int) -> Flags:
        """Flag each test whose status an arrival before the position has changed."""
        return self.tests_of(self._flips[self._flips < position])

    def flaky(self, position: int) -> Flags:
        """Flag each test that is flaky at the position."""
        return self.tests_of(np.array(self.run.flaky_from[: self.run.flaky_count(position)], int))

    @cached_property
    def ended(self) -> float | None:
        """When the run ended, if its results say."""
        return latest_end(self.columns.numbers(self.run.store, stop_of, "d")[: self.size].max(initial=0))

    def tests_of(self, arrivals: Numbers) -> Flags:
        """Flag each test that has an attempt among these arrivals."""
        tests = np.zeros(self.size, bool)
        tests[self.test_of[arrivals]] = True
        return tests

    def retries_by_test(self, position: int) -> Numbers:
        arrived = self._repeats[self._repeats < position]
        return np.bincount(self.test_of[arrived], minlength=self.size)

    def next_flip(self, position: int, backwards: bool) -> int | None:
        """The arrival of the nearest flip in that direction, other than one that has just shown."""
        if backwards:
            earlier = self._flips[self._flips + 1 < position]
            return int(earlier[-1]) if len(earlier) else None
        later = self._flips[self._flips >= position]
        return int(later[0]) if len(later) else None

    def behind(self, rule: Rule, position: int) -> Numbers:
        """Arrivals that count against a rule, in either total. If none can, those that count for it."""
        track = self.tracks.get(rule)
        return track.behind(position) if track else np.zeros(0, int)

    @cached_property
    def _repeats(self) -> Numbers:
        """Arrivals that are not the first of their test."""
        return np.flatnonzero(self.test_of != np.arange(self.size, dtype=self.test_of.dtype))

    @cached_property
    def _flips(self) -> Numbers:
        store = self.run.store
        flips = store.flips[: store.flips_before(self.size)]
        return np.array([flip.arrival for flip in flips], int)
