"""Where a run's time went: how each lane spent it, which one was the long pole, and what was slowest."""

from collections.abc import Sequence
from functools import cached_property
from heapq import nlargest
from typing import NamedTuple

import numpy as np

from allure_tui.analysis.lanes import (
    FixtureRun,
    Lane,
    Lanes,
    fixtures_by_lane,
    most_at_once,
    rows_for,
    start_of,
    stop_of,
)
from allure_tui.analysis.rounds import of_other_rounds
from allure_tui.model import scan
from allure_tui.model.attempt import Attempt
from allure_tui.model.pacing import paced
from allure_tui.replay.columns import Flags, Numbers
from allure_tui.verdict.run import Run

MOST_SLOW = 10


class Intervals:
    """Stretches of time, which may overlap."""

    def __init__(self, spans: Sequence[tuple[float, float]]) -> None:
        self.starts, self.stops = np.array(sorted(spans), float).reshape(-1, 2).T
        self._reach = np.maximum.accumulate(self.stops)
        """For each interval, the time by which it and all that start before it have ended."""
        reached_before = np.append(-np.inf, self._reach)[:-1]
        self._covered = np.append(0, np.cumsum(self._reach - np.maximum(self.starts, reached_before)))

    @property
    def total(self) -> float:
        """The time that at least one of them covers."""
        return float(self._covered[-1])

    @property
    def longest(self) -> float:
        return float((self.stops - self.starts).max(initial=0))

    def covered(self, edges: Numbers) -> Numbers:
        """Return how much time the intervals cover in each cell between two edges."""
        if not len(self.starts):
            return np.zeros(len(edges) - 1)
        begun = np.searchsorted(self.starts, edges, "right")
        still_to_come = np.where(begun > 0, np.maximum(0, self._reach[begun - 1] - edges), 0)
        covered_by: Numbers = self._covered[begun] - still_to_come
        return np.diff(covered_by)

    def touch(self, edges: Numbers) -> Flags:
        """Flag each cell that an interval touches, even one that has no length."""
        starts_in_it: Flags = np.diff(np.searchsorted(self.starts, edges)) > 0
        return starts_in_it | (self.covered(edges) > 0)


class LaneTimes:
    def __init__(self, lane: Lane, fixtures: list[FixtureRun], retried: set[Attempt], flaky: set[Attempt]) -> None:
        """The `retried` attempts have a later one on their lane. The `flaky` ones are failures before a pass."""
        tests = [(start_of(attempt), stop_of(attempt)) for attempt in paced(lane.attempts)]
        in_fixtures = [(fixture.start, fixture.stop) for fixture in fixtures]
        failures = [attempt for attempt in lane.attempts if attempt.went_wrong]
        self.lane = lane
        self.test_count = sum(attempt not in retried for attempt in lane.attempts)
        self.tests = Intervals(tests)
        self.fixtures = Intervals(in_fixtures)
        self.failures = Intervals([(start_of(each), stop_of(each)) for each in failures if each not in flaky])
        self.flakes = Intervals([(start_of(each), stop_of(each)) for each in failures if each in flaky])
        self.work = Intervals(tests + in_fixtures) if in_fixtures else self.tests
        self.start = min(start for start, _ in tests + in_fixtures)
        self.stop = max(stop for _, stop in tests + in_fixtures)


class FixtureCost(NamedTuple):
    name: str
    total: float
    longest: float
    runs: int


class Spent(NamedTuple):
    """The time of all workers together, each from its first test or fixture to its last."""

    total: float
    in_tests: float
    in_fixtures: float
    """The time in fixtures while no test ran."""

    @property
    def between_tests(self) -> float:
        return self.total - self.in_tests

    @property
    def is_mostly_between_tests(self) -> bool:
        return self.between_tests > self.in_tests


class Schedule:
    """How the lanes of a run spent their time. Making one reads every container, which may take long."""

    def __init__(self, run: Run, lanes: Lanes) -> None:
        self.lanes = lanes
        self.of_other_rounds = of_other_rounds(run, [attempt for lane in lanes.all for attempt in lane.attempts])
        """The attempts that are left out, because they belong to another job that ran the same tests."""
        recorded = filter(None, (lane.without(self.of_other_rounds) for lane in lanes.all))
        self._parts = {lane: lane.split() if lane.is_shared else [lane] for lane in recorded}
        drawn = [part for parts in self._parts.values() for part in parts]

        self._fixtures = fixtures = fixtures_by_lane(drawn)
        retried = _repeats_on_a_lane(run, lanes, self.of_other_rounds)
        flaky = {failure for test in run.flaky_tests() for failure in test.failures}
        self._times_of = {lane: LaneTimes(lane, fixtures[lane], retried, flaky) for lane in drawn}
        self.times = list(self._times_of.values())

        self.start = min((each.start for each in self.times), default=0)
        self.stop = max((each.stop for each in self.times), default=0)
        self.failures = [attempt for lane in drawn for attempt in paced(lane.attempts) if attempt.went_wrong]
        measured = (attempt for attempt in paced(lanes.current) if attempt not in self.of_other_rounds)
        self.slowest_tests = nlargest(MOST_SLOW, measured, key=lambda attempt: attempt.duration)
        self.slowest_fixtures = _costliest([fixture for each in fixtures.values() for fixture in each])

    def row_of(self, attempt: Attempt) -> int | None:
        """Return the index in `times` of the lane on which the attempt is drawn, if there is one."""
        return next((row for row, each in enumerate(self.times) if attempt in each.lane), None)

    @cached_property
    def has_inferred_lanes(self) -> bool:
        return any(each.lane.is_inferred for each in self.times)

    @cached_property
    def spent(self) -> Spent:
        """How the time was spent. A gap on an inferred lane does not count while a test runs on another part of it."""
        recorded = [self._as_recorded(lane) for lane in self._parts]
        in_tests = sum(each.tests.total for each in recorded)
        at_work = sum(each.work.total for each in recorded)
        return Spent(_time_of_the_workers(recorded), in_tests, at_work - in_tests)

    def _as_recorded(self, lane: Lane) -> LaneTimes:
        if not lane.is_shared:
            return self._times_of[lane]
        fixtures = [fixture for part in self._parts[lane] for fixture in self._fixtures[part]]
        return LaneTimes(lane, fixtures, retried=set(), flaky=set())

    @property
    def wall_time(self) -> float:
        return self.stop - self.start

    @cached_property
    def long_pole(self) -> LaneTimes:
        return max(self.times, key=lambda each: each.stop)

    @cached_property
    def workers(self) -> int:
        """The most lanes that were at work at once. A runner may start a new process for each file."""
        return most_at_once([(each.start, each.stop) for each in self.times])

    @cached_property
    def even_split(self) -> float:
        """The wall time if those workers all began together and had equal shares. No test or fixture can be split."""
        share = sum(each.stop - each.start for each in self.times) / self.workers
        return max(share, *(max(each.tests.longest, each.fixtures.longest) for each in self.times))


def _time_of_the_workers(lanes: list[LaneTimes]) -> float:
    """Add up the lanes' times. Processes that follow each other in one place are one worker, with gaps between them."""
    places: dict[tuple[str, str], list[tuple[float, float]]] = {}
    for each in sorted(lanes, key=lambda each: each.start):
        places.setdefault((each.lane.input, each.lane.host), []).append((each.start, each.stop))
    total = 0.0
    for spans in places.values():
        busy_until: dict[int, float] = {}
        for (start, stop), row in zip(spans, rows_for(spans), strict=True):
            before = busy_until.get(row, start)
            busy_until[row] = max(before, stop)
            total += busy_until[row] - before
    return total


def _repeats_on_a_lane(run: Run, lanes: Lanes, left_out: set[Attempt]) -> set[Attempt]:
    repeats: set[Attempt] = set()
    for test in scan.retried_tests(run.store):
        one_for_each_lane = {lanes.lane_of(attempt): attempt for attempt in test.attempts if attempt not in left_out}
        repeats |= set(test.attempts) - set(one_for_each_lane.values())
    return repeats


def _costliest(fixtures: list[FixtureRun]) -> list[FixtureCost]:
    times: dict[str, list[float]] = {}
    for fixture in fixtures:
        times.setdefault(fixture.name, []).append(fixture.stop - fixture.start)
    costs = [FixtureCost(name, sum(each), max(each), len(each)) for name, each in sorted(times.items())]
    return nlargest(MOST_SLOW, costs, key=lambda cost: cost.total)
