"""What has been read so far, as views that answer what the screen asks at any position.

An arrival is the index of a result in the order of reading. A test is identified by the arrival of its first attempt,
so an array by test is as long as an array by arrival. A flip is a result that changes the status of its test.
"""

import time
from collections.abc import Iterator
from copy import copy
from functools import cached_property
from threading import Event, Lock
from typing import NamedTuple

import numpy as np

from allure_tui.analysis.shards import latest_end, stop_of
from allure_tui.execute.command import Command, Output
from allure_tui.model.dialects import Dialect
from allure_tui.replay.arrange import arranger_of
from allure_tui.replay.columns import Columns, Flags, Numbers
from allure_tui.replay.orders import Order
from allure_tui.replay.replay import Replay
from allure_tui.run.pipeline import Milestone, Pipeline
from allure_tui.verdict.rules import Rule
from allure_tui.verdict.run import Run
from allure_tui.verdict.settle import Settlement

_LIVE_SECONDS = 120
_LEAST_PAUSE_SECONDS = 0.2
_PAUSE_FOR_EACH_RESULT = 1e-6
"""Showing a snapshot takes longer as the run grows."""


class RunningTests(NamedTuple):
    command: Command
    output: Output
    started: float
    """By `time.monotonic`."""


class LiveRun(NamedTuple):
    run: Run
    """A snapshot, in the order of reading."""
    tests: RunningTests | None
    loading: bool = True
    """True until all that was there at first has been read."""
    running: bool = False
    """True until all that the test command wrote has been read."""
    live_until: float = 0
    """With no command to say when the tests end, they count as running for a while after each result."""

    @property
    def provisional(self) -> bool:
        return self.loading or self.running

    @property
    def live_for(self) -> float:
        """Return the seconds for which the run stays live, unless another result comes."""
        return max(0, self.live_until - time.monotonic())


def nothing_yet(pipeline: Pipeline, tests: RunningTests | None) -> LiveRun:
    return LiveRun(Run(pipeline.setup), tests, running=tests is not None)


def live_runs(pipeline: Pipeline, tests: RunningTests | None, poll: bool, stop: Event) -> Iterator[LiveRun]:
    """Read the results and follow them, until `stop` is set. Raises InputError."""
    run = Run(pipeline.setup)
    live = nothing_yet(pipeline, tests)
    due = 0.0
    for event in pipeline.follow(stop, tests.command if tests else None, poll):
        if event is Milestone.LOADED:
            live = live._replace(loading=False)
        elif event is Milestone.COMMAND_ENDED:
            live = live._replace(running=False)
        else:
            run.add(event)
            if event.attempts and not live.provisional:
                live = live._replace(live_until=time.monotonic() + _LIVE_SECONDS)
            more_follows = live.loading or (event.attempts and run.files_read < run.announced)
            if more_follows and time.monotonic() < due:
                continue
        if tests and not live.running:
            run.account_for(tests.command.gaps, tests.command.process.returncode)
        due = time.monotonic() + max(_LEAST_PAUSE_SECONDS, len(run.store) * _PAUSE_FOR_EACH_RESULT)
        yield live._replace(run=run.snapshot())


class ViewOptions(NamedTuple):
    """How the user wants to see the run."""

    order: Order
    batch: int
    dialect: Dialect
    rules: tuple[Rule, ...] | None = None
    """The rules as edited in the explorer, or None if they were not edited."""

    def rearranges(self, run: Run) -> bool:
        """Return whether these options change the run's order or its dialect."""
        return self.order != Order() or self.dialect is not run.store.dialect


class View(Replay):
    def __init__(self, live: LiveRun, options: ViewOptions, run: Run, columns: Columns, settlement: Settlement) -> None:
        """`run` is the run of `live`, arranged and judged by the options."""
        super().__init__(run, columns, options.batch, finished=not live.provisional)
        self.live = live
        self.options = options
        self.settlement = settlement

    def has_the_order_of(self, other: "View") -> bool:
        """Return whether each arrival means the same attempt in both views."""
        return self.run.store.lineage is other.run.store.lineage

    def prepare(self) -> None:
        """Work out what the screen asks for, so that the screen's thread need not."""
        _ = self.breach, self.trigger, self.ended, self.with_siblings, self._flips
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
        """Return the arrival of the nearest flip in that direction, skipping the flip at the position itself."""
        if backwards:
            earlier = self._flips[self._flips + 1 < position]
            return int(earlier[-1]) if len(earlier) else None
        later = self._flips[self._flips >= position]
        return int(later[0]) if len(later) else None

    def behind(self, rule: Rule, position: int) -> Numbers:
        """Return the arrivals that count against a rule in either total, or for it if none can count against it."""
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


class ViewMaker:
    def __init__(self) -> None:
        self._lock = Lock()
        self._columns = Columns()
        self._settlement: Settlement | None = None
        self._arranged: Run | None = None
        self._arranged_for: object = None

    def make(self, live: LiveRun, options: ViewOptions) -> View:
        """Make the view, which is slow for a large run. Any thread may call this."""
        with self._lock:
            run = judged_by(options, live.run)
            if options.rearranges(run) and len(run.store) and not live.loading:
                run = self._rearranged(run, options)
            settlement = self._settlement or Settlement(run)
            if run.max_attempts or live.tests:
                settlement = self._settlement = settlement.follow(run)
            view = View(live, options, run, self._columns, settlement)
            view.prepare()
            return view

    def _rearranged(self, run: Run, options: ViewOptions) -> Run:
        """Return the run in the chosen order. Results that come later are added at its end."""
        depends_on_the_gate = options.order.name in ("worst", "best")
        arranged_for = (run.store.lineage, options if depends_on_the_gate else (options.order, options.dialect))
        if self._arranged is None or arranged_for != self._arranged_for:
            arranger = arranger_of(run.regrouped(options.dialect), Columns(), options.batch)
            self._arranged = arranger.arranged(options.order)
            self._arranged_for = arranged_for
        return run.extend(self._arranged).snapshot()


def judged_by(options: ViewOptions, run: Run) -> Run:
    """Return the run with the user's edits to its rules."""
    if options.rules is None:
        return run
    edited = copy(run)
    edited.judge_by(options.rules)
    return edited
