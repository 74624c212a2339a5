"""Sort a run's attempts into executions, each of which is one start of a runner.

Attempts are first split into *runs*, wherever nothing ran for six hours, and then by folder and host. What remains may
still be several executions that wrote to one folder.

A runner has no reason to repeat a test that passed, unless it retries a failure's whole class. Any other repeat shows
that a border between executions lies somewhere between the two attempts. Repeats that overlap in time share one border,
and each test crosses it at the likeliest gap between its own attempts.

Reports need none of this: a report that repeats a test begins a new execution.
"""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from operator import is_
from typing import NamedTuple

from allure_tui.model import scan
from allure_tui.model.attempt import Attempt, File, Folder, Origin, key_in_leg
from allure_tui.model.pacing import paced
from allure_tui.model.signs import (
    Mismatches,
    are_in_one_report,
    groups_of,
    host_of,
    pause_between,
    process_of,
    retry_number,
    same_process,
)
from allure_tui.model.store import RetryStore
from allure_tui.model.text.wording import DAY, HOUR

PAUSE_BETWEEN_RUNS = 6 * HOUR
LONGEST_REAL_PAUSE = 10 * 365 * DAY
"""After a longer pause, the earlier start must have been a placeholder, such as 0."""
_ATTEMPT_IN_A_NAME = re.compile(r"[\W_]*(?<![a-z])(?:attempt|retry|rerun)[\W_]?(\d{1,6})(?!\d)", re.IGNORECASE)
_FOLDER_OF_ATTEMPTS = re.compile(r"/test_attempts(?=/|$)|/Retries/[^/]+/(\d{1,6})(?=/|$)")
"""Matches the folders in which Bazel and .NET keep earlier attempts. Both keep the last attempt outside."""
_EARLIEST_REAL_START = 10**11
"""Jest gives a file that did not load the time 0."""

TestId = Hashable
"""A test's key and environment, whatever its leg."""


class Name(NamedTuple):
    """A path without the part that numbers an attempt, and that number."""

    stem: str
    number: float

    @classmethod
    @lru_cache(4096)
    def of(cls, path: str) -> "Name":
        numbers = _ATTEMPT_IN_A_NAME.findall(path)
        if own_folder := _FOLDER_OF_ATTEMPTS.search(f"/{path}"):
            stem = _ATTEMPT_IN_A_NAME.sub("/test", _FOLDER_OF_ATTEMPTS.sub("", f"/{path}"))[1:]
            return cls(stem, -1 / (1 + int(own_folder[1] or (numbers or [0])[-1])))  # below 0, and in order
        return cls(_ATTEMPT_IN_A_NAME.sub("", path).lstrip("/"), sum(int(number) + 1 for number in numbers))

    def precedes(self, other: "Name") -> bool:
        return self.stem == other.stem and self.number < other.number


class Workplace(NamedTuple):
    """Where an execution ran and wrote its results, and in which run."""

    run: int
    folder: Folder
    host: str
    system: str = ""


class Execution:
    def __init__(self, place: Workplace, is_of_reports: bool = False) -> None:
        self.place = place
        self.is_of_reports = is_of_reports
        self.tests: dict[TestId, list[Attempt]] = {}
        """The attempts at each test."""

    @cached_property
    def ran(self) -> set[TestId]:
        """The tests that passed or failed.

        Skips do not count, since a rerun may list the tests it left out as skipped.
        """
        passed = {test for test, attempts in self.tests.items() if any(each.status == "passed" for each in attempts)}
        return self.failed | passed

    @cached_property
    def failed(self) -> set[TestId]:
        return {test for test, attempts in self.tests.items() if any(each.may_have_failed for each in attempts)}

    @cached_property
    def steady(self) -> set[TestId]:
        """The tests that passed, and never failed."""
        return self.ran - self.failed

    @cached_property
    def start(self) -> float:
        """When the first attempt started, or infinity if that is not known."""
        return min((each.start or 0 for each in self._timed), default=math.inf)

    @cached_property
    def last_start(self) -> float:
        return max((each.start or 0 for each in self._timed), default=-math.inf)

    @property
    def order(self) -> tuple[float, float, int, int]:
        """A key to sort executions by. With no times, a rerun comes after the one with more tests or more failures."""
        first = next(iter(self.tests.values()))[0]
        return self.start, Name.of(first.file).number, -len(self.ran), -len(self.failed)

    @property
    def attempts(self) -> Iterator[Attempt]:
        return (attempt for attempts in self.tests.values() for attempt in attempts)

    @cached_property
    def _timed(self) -> list[Attempt]:
        earliest = _EARLIEST_REAL_START if self.is_of_reports else 0
        return [attempt for attempt in self.attempts if (attempt.start or 0) > earliest]

    @cached_property
    def by_process(self) -> dict[str, "Execution"]:
        """The execution split into parts, by the id of the process that ran each."""
        parts: dict[str, Execution] = {}
        for test, attempts in paced(self.tests.items()):
            for attempt in attempts:
                process = process_of(attempt)
                if process not in parts:
                    parts[process] = Execution(self.place)
                parts[process].tests.setdefault(test, []).append(attempt)
        return parts

    def wave_of(self, attempt: Attempt) -> "Execution":
        """Return the part whose processes were at work together with the attempt's, as the workers of a rerun are."""
        return self._waves[process_of(attempt)]

    @cached_property
    def _waves(self) -> dict[str, "Execution"]:
        waves = {}
        busy_until = -math.inf
        wave = Execution(self.place)
        for process, part in sorted(self.by_process.items(), key=lambda each: each[1].start):
            if part.start > busy_until:
                wave = Execution(self.place)
            waves[process] = wave
            busy_until = max(busy_until, *(attempt.stop or 0 for attempt in part.attempts))
            for test, attempts in part.tests.items():
                wave.tests.setdefault(test, []).extend(attempts)
        return waves


class Executions:
    """The executions of a store. Each fact is worked out on first use, and a run with no retries needs hardly any."""

    def __init__(self, store: RetryStore, stand_ins: Mapping[File, File] = {}) -> None:
        """`stand_ins` says which copy of a file to go by, so that it does not matter which one was read."""
        self.store = store
        self.mismatches = Mismatches(store)
        self._stand_ins = stand_ins

    def test_of(self, attempt: Attempt) -> TestId:
        if attempt.key and attempt.shares_its_file:
            return key_in_leg(attempt.key, None), attempt.environment.id
        return self.store.key_of(attempt) or attempt

    def file_of(self, attempt: Attempt) -> File:
        """Return the file to go by. Its folder is the same whether or not the file was named by itself."""
        file = File(attempt.folder, attempt.file_name)
        folder, name = self._stand_ins.get(file, file) if self._stand_ins else file
        return File(Folder(folder.path, folder.shown) if folder.only else folder, name)

    def of(self, attempt: Attempt) -> Execution:
        return self._execution_of[attempt]

    def are_plainly_one(self, older: Attempt, newer: Attempt) -> bool:
        """Whether two attempts are plainly in one execution, as in the usual retry. If not, `of` has to decide."""
        if older.shares_its_file or self._repeats or self.run_starts or self._stand_ins:
            return False
        return same_process(older, newer) is not False

    @cached_property
    def run_starts(self) -> list[float]:
        """When each run but the first began."""
        starts = [attempt.start for attempt in self.store.attempts if attempt.start]
        if not starts or max(starts) - min(starts) <= PAUSE_BETWEEN_RUNS:
            return []
        spans = _busy_spans(scan.all_attempts(self.store))
        found = []
        busy_until = spans[0][0]
        for start, stop in paced(spans):
            if PAUSE_BETWEEN_RUNS < start - busy_until < LONGEST_REAL_PAUSE:
                found.append(start)
            busy_until = max(busy_until, stop)
        return found

    def run_of(self, attempt: Attempt) -> int:
        """Return the number of the attempt's run. An attempt with no real start belongs to the last run."""
        start = attempt.start
        if not start or not self.run_starts or self.run_starts[0] - start > LONGEST_REAL_PAUSE:
            return len(self.run_starts)
        return bisect_right(self.run_starts, start)

    @property
    def may_be_several(self) -> bool:
        """Whether any pass was repeated."""
        return any(attempt.status == "passed" for attempts in self._across_files for attempt in attempts[:-1])

    @cached_property
    def all(self) -> list[Execution]:
        """All executions, in the order in which they ran."""
        results: dict[Workplace, list[Attempt]] = {}
        reports: dict[File, list[Attempt]] = {}
        for attempt in scan.all_attempts(self.store):
            if attempt.shares_its_file:
                reports.setdefault(self.file_of(attempt), []).append(attempt)
                continue
            place = Workplace(self.run_of(attempt), self.file_of(attempt).folder, host_of(attempt))
            results.setdefault(place, []).append(attempt)
        _join_those_with_no_host(results)
        executions = [each for place, attempts in results.items() for each in self._split(place, attempts)]
        return sorted([*executions, *self._of_reports(reports)], key=lambda execution: execution.order)

    @cached_property
    def holders(self) -> dict[TestId, list[Execution]]:
        """The executions that have each test, in order."""
        holders: dict[TestId, list[Execution]] = {}
        for execution in self.all:
            for test in paced(execution.tests):
                holders.setdefault(test, []).append(execution)
        return holders

    @cached_property
    def _execution_of(self) -> dict[Attempt, Execution]:
        return {attempt: execution for execution in self.all for attempt in paced(execution.attempts)}

    def _made_of(self, attempts: Iterable[Attempt], execution: Execution) -> Execution:
        for attempt in paced(attempts):
            execution.tests.setdefault(self.test_of(attempt), []).append(attempt)
        return execution

    def _of_reports(self, reports: dict[File, list[Attempt]]) -> list[Execution]:
        """Put each report into the first execution of its place and attempt number that has none of its tests."""
        parts = []
        for file, attempts in sorted(reports.items(), key=lambda report: report[0].shown):
            origin = attempts[0].identity.origin or Origin()
            place = Workplace(self.run_of(attempts[0]), file.folder, origin.host, origin.system)
            parts.append((Name.of(file.shown).number, self._made_of(attempts, Execution(place, is_of_reports=True))))
        alike: dict[tuple[Workplace, float], list[Execution]] = {}
        for number, part in sorted(parts, key=lambda each: each[1].order):
            earlier = alike.setdefault((part.place, number), [])
            home = next((each for each in earlier if each.tests.keys().isdisjoint(part.tests.keys())), None)
            if home is None:
                earlier.append(home := Execution(part.place, is_of_reports=True))
            home.tests |= part.tests
        return [execution for executions in alike.values() for execution in executions]

    @cached_property
    def _across_files(self) -> list[list[Attempt]]:
        tests = scan.retried_tests_whose(self.store, lambda attempts: not are_in_one_report(attempts))
        return [test.attempts for test in tests]

    @cached_property
    def _repeats(self) -> set[Attempt]:
        """The attempts that run a test again after it passed, with no number that says why."""
        found = set()
        for attempts in paced(self._across_files):
            last_in: dict[tuple[Folder, str], Attempt] = {}
            for again in attempts if any(each.status == "passed" for each in attempts[:-1]) else ():
                place = (self.file_of(again).folder, host_of(again))
                before = last_in.get(place)
                if before and before.status == "passed" and self._is_run_afresh(before, again):
                    found.add(again)
                last_in[place] = again
        return found

    def _is_run_afresh(self, passed: Attempt, again: Attempt) -> bool:
        pause = pause_between(passed, again)
        return pause is not None and pause >= 0 and not (retry_number(again) or self.mismatches.between(passed, again))

    def _split(self, place: Workplace, attempts: list[Attempt]) -> list[Execution]:
        whole = self._made_of(attempts, Execution(place))
        if self._repeats.isdisjoint(attempts):
            return [whole]
        timeline = _Timeline(whole, self._repeats)
        parts = [Execution(place) for _ in range(len(timeline.borders) + 1)]
        for test, its_attempts in paced(timeline.tests.items()):
            for attempt, number in zip(its_attempts, timeline.numbers_of(its_attempts), strict=True):
                parts[number].tests.setdefault(test, []).append(attempt)
        return [part for part in parts if part.tests]


def _busy_spans(attempts: Iterable[Attempt]) -> list[tuple[float, float]]:
    """Return the first start and the last stop of the attempts that start in each period of six hours, in order.

    No pause between runs fits inside a period. Sorting the attempts instead would hold up the screen for seconds.
    """
    first_starts: dict[float, float] = {}
    last_stops: dict[float, float] = {}
    for attempt in attempts:
        if start := attempt.start:
            period = start // PAUSE_BETWEEN_RUNS
            stop = start + attempt.duration
            if start < first_starts.get(period, math.inf):
                first_starts[period] = start
            if stop > last_stops.get(period, -math.inf):
                last_stops[period] = stop
    return sorted((start, last_stops[period]) for period, start in first_starts.items())


def _join_those_with_no_host(results: dict[Workplace, list[Attempt]]) -> None:
    """Give the results that name no host to their folder's host, if the folder has only one."""
    for place in [place for place in results if not place.host]:
        others = [other for other in results if other.host and other._replace(host="") == place]
        if len(others) == 1:
            results[others[0]] += results.pop(place)


class _Border(NamedTuple):
    """A border between two executions. It lies somewhere between these two indexes into a timeline."""

    after: int
    before: int


class _Timeline:
    """The attempts of one place in the order of their starts, and the borders between its executions."""

    def __init__(self, whole: Execution, repeats: set[Attempt]) -> None:
        self._attempts = sorted(whole.attempts, key=lambda attempt: attempt.start or 0)
        self._index = {attempt: index for index, attempt in enumerate(paced(self._attempts))}
        self._whole = whole
        self.tests = {test: sorted(attempts, key=self._index.__getitem__) for test, attempts in whole.tests.items()}
        steps = [step for attempts in self.tests.values() for step in pairwise(attempts)]
        repeated = Counter(len(self.tests[test]) > 1 for test in whole.steady)
        is_mostly_repeated = repeated[True] > repeated[False] and not all(map(self._are_neighbours, steps))
        failing = (
            {group for test in whole.failed for group in groups_of(self.tests[test][0])} if repeated[False] else set()
        )
        unexplained = (step for step in steps if step[1] in repeats and failing.isdisjoint(groups_of(step[0])))
        showing = (step for step in unexplained if self._shows_a_border(step, is_mostly_repeated))
        self.borders: list[_Border] = []
        for before, after in sorted((self._index[again], self._index[passed]) for passed, again in showing):
            if self.borders and after < self.borders[-1].before:
                self.borders[-1] = self.borders[-1]._replace(after=max(after, self.borders[-1].after))
            else:
                self.borders.append(_Border(after, before))

    def _are_neighbours(self, step: tuple[Attempt, Attempt]) -> bool:
        return self._index[step[1]] - self._index[step[0]] == 1

    def _shows_a_border(self, step: tuple[Attempt, Attempt], is_mostly_repeated: bool) -> bool:
        """Whether a repeated pass shows that another execution has begun.

        Data rows repeat a pass too, in one process or in its workers. Equal process ids prove little, since every
        container hands out the same ones.
        """
        passed, again = step
        if process_of(passed) and process_of(again) and process_of(passed) != process_of(again):
            return self._whole.wave_of(passed) is not self._whole.wave_of(again)
        in_one_process = same_process(passed, again)
        return is_mostly_repeated or in_one_process is False or not (in_one_process or self._are_neighbours(step))

    def numbers_of(self, attempts: list[Attempt]) -> list[int]:
        """Return the number of the execution of each attempt at one test."""
        indexes = [self._index[attempt] for attempt in attempts]
        first = bisect_right(self.borders, indexes[0], key=lambda border: border.before)
        last = bisect_left(self.borders, indexes[-1], key=lambda border: border.after)
        crossed = Counter(self._crossing(border, attempts, indexes) for border in self.borders[first:last])
        return list(accumulate((crossed[each] for each in range(len(attempts))), initial=first))[1:]

    def _crossing(self, border: _Border, attempts: list[Attempt], indexes: list[int]) -> int:
        """Return which of a test's attempts is the first beyond the border. If none is, return their number."""
        old, new = (process_of(self._attempts[index]) for index in border)
        first = bisect_right(indexes, border.after)
        last = bisect_left(indexes, border.before)
        steps = list(range(max(1, first), min(last + 1, len(attempts))))
        if old != new:
            steps = [each for each in steps if not same_process(attempts[each - 1], attempts[each])]
        if not steps:
            return first if old != new and first < last and process_of(attempts[first]) == new else last

        def likelihood(each: int) -> tuple[int, bool, float]:
            older, newer = step = attempts[each - 1 : each + 1]
            waves = (self._whole.wave_of(attempt) for attempt in step)
            in_their_waves = sum(map(is_, waves, (self._whole.wave_of(self._attempts[index]) for index in border)))
            return in_their_waves, older.status == "passed", pause_between(older, newer) or 0

        return max(steps, key=likelihood)
