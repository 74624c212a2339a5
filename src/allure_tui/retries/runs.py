"""Tell the runs in a set of results apart.

A runner repeats a test that failed. It has no reason to repeat one that passed, so a test that is run *afresh* after
passing is the sign of a new run. The attempts are walked in the order of their starts. At each such sign, the longest
pause since the last test that is run afresh later is taken for the border, and is then weighed: most tests of the
shorter side must be on the other too, and the later side must be more than a rerun of failures. A pause of an hour
is weighed even without a sign.
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, pairwise
from statistics import median

from allure_tui.background import paced
from allure_tui.model.attempt import IN_A_REPORT, Attempt, Folder
from allure_tui.retries import scan
from allure_tui.retries.heuristics import RetryHeuristics
from allure_tui.retries.signals import (
    Spans,
    are_in_one_report,
    pause_between,
    place_of,
    retry_number,
    same_process,
    same_thread,
)
from allure_tui.retries.store import RetryStore
from allure_tui.text.wording import DAY, HOUR, MINUTE, SECOND

_ALWAYS_ANOTHER_RUN = 6 * HOUR
_BOGUS_DISTANCE = 10 * 365 * DAY
"""A start this far from the middle one is a placeholder, such as 0."""
_SHARE_IN_COMMON = 0.5
_SHARE_IN_COMMON_ACROSS_FOLDERS = 0.8
"""Shards may have some tests in common."""
_TIMES_THE_USUAL_PAUSE = 5
_MOST_FALSE_BORDERS = 30
"""Weighing one takes a pass over the results."""
_MOST_ATTEMPTS_FOR_EACH_TEST = 20


class Runs:
    def __init__(self, store: RetryStore, heuristics: RetryHeuristics) -> None:
        self.arrivals = _split_into_runs(store, heuristics)
        """Those of each run by their starts, oldest run first. Empty if there is only one run."""
        self._store = store
        self._number_of: dict[Attempt, int] = {}
        self._last_in: dict[Folder, int] = {}
        """The number of the last run that wrote to each folder."""
        first_runs: dict[tuple[Folder, int], int] = {}
        is_one_folder = len({attempt.folder for attempt in store.attempts}) == 1 if self.arrivals else True
        for number, arrivals in enumerate(self.arrivals):
            for arrival, attempt in scan.attempts_at(store, arrivals):
                self._number_of[attempt] = number
                first_run = first_runs.setdefault((attempt.folder, store.test_of[arrival]), number)
                if is_one_folder or first_run < number:  # a border may be a little off, but a repeat is sure
                    self._last_in[attempt.folder] = number

    def are_in_one(self, older: Attempt, newer: Attempt) -> bool:
        return self._number_of.get(older) == self._number_of.get(newer)

    def is_left_over(self, attempt: Attempt) -> bool:
        """Whether a later run has written to its folder. A run in a folder of its own may be a leg of a matrix."""
        return attempt in self._number_of and self._number_of[attempt] < self._last_in.get(attempt.folder, 0)

    def is_before_the_last_in(self, folder: Folder, time: float) -> bool:
        """Whether something that happened outside tests at this time belongs to an earlier run in the folder.

        A run's set-up comes before its first test and its tear-down after its last, so the nearer run is taken.
        """
        attempts = self._store.attempts
        last = self._last_in.get(folder)
        if not last:
            return self._first_start - time >= _ALWAYS_ANOTHER_RUN
        ended = attempts[self.arrivals[last - 1][-1]].stop or 0
        began = attempts[self.arrivals[last][0]].start or 0
        return time < (ended + began) / 2

    @cached_property
    def _first_start(self) -> float:
        return min((attempt.start for attempt in scan.all_attempts(self._store) if attempt.start), default=0)


def _split_into_runs(store: RetryStore, heuristics: RetryHeuristics) -> list[list[int]]:
    afresh = _without_legs(dict(_repeats_of_passes(store, heuristics)), store)
    if _are_reruns_of_suites(afresh, store):
        afresh = {}
    if not afresh and not _may_have_a_long_pause(store):
        return []
    timeline = _Timeline(store, heuristics, afresh)
    borders = list(timeline.borders())
    if not borders:
        return []
    return [timeline.arrivals[start:end] for start, end in pairwise([0, *borders, len(timeline.arrivals)])]


def _repeats_of_passes(store: RetryStore, heuristics: RetryHeuristics) -> Iterator[tuple[int, int]]:
    """Each arrival that runs a test afresh, with that of the pass before it."""
    for test in scan.retried_tests_whose(store, _may_follow_a_pass):
        for before, after in pairwise(test.oldest_first):
            older = store.attempts[before]
            if older.status == "passed" and _is_afresh(older, store.attempts[after], heuristics):
                yield after, before


def _without_legs(afresh: dict[int, int], store: RetryStore) -> dict[int, int]:
    """Leave out the repeats between places that were at work at the same time, and that each saw only one run."""
    attempts = store.attempts
    places = {after: (place_of(attempts[before]), place_of(attempts[after])) for after, before in paced(afresh.items())}
    with_several_runs = {first for first, second in places.values() if first == second}
    elsewhere = {after: pair for after, pair in places.items() if with_several_runs.isdisjoint(pair)}
    spans = Spans(scan.all_attempts(store) if elsewhere else ())
    legs = {after for after, pair in elsewhere.items() if spans.overlap(*pair)}
    return {after: before for after, before in afresh.items() if after not in legs}


def _may_follow_a_pass(attempts: list[Attempt]) -> bool:
    """False for the usual retry, whose only pass started last."""
    if are_in_one_report(attempts):
        return False
    first_pass = min((attempt.start or 0 for attempt in attempts if attempt.status == "passed"), default=math.inf)
    return sum((attempt.start or 0) >= first_pass for attempt in attempts) > 1


def _is_afresh(passed: Attempt, again: Attempt, heuristics: RetryHeuristics) -> bool:
    pause = _pause_between_reports(passed, again) if passed.marks & IN_A_REPORT else pause_between(passed, again)
    if pause is None or pause < 0 or retry_number(again):
        return False
    if pause >= HOUR:
        return True
    if heuristics.why_different(passed, again) or heuristics.setting_changed(passed, again):
        return False
    if same_thread(passed, again) and heuristics.has_a_retry_between(passed, again):
        return False
    return not heuristics.is_rerun_with_a_variant(passed, again)


def _pause_between_reports(older: Attempt, newer: Attempt) -> float | None:
    """At most, since a report has only the starts of its suites. None within one report."""
    if older.start is None or newer.start is None or older.start == newer.start or older.file == newer.file:
        return None
    return newer.start - older.start - older.duration if newer.marks & IN_A_REPORT else None


def _are_reruns_of_suites(afresh: dict[int, int], store: RetryStore) -> bool:
    """Whether only suites with a failure were run again, though there are others. Some runners retry whole files."""
    if not afresh:
        return False
    failed_suites = {attempt.suite for attempt in scan.all_attempts(store) if attempt.went_wrong}
    if any(attempt.suite not in failed_suites for _, attempt in scan.attempts_at(store, afresh)):
        return False
    return any(attempt.suite not in failed_suites for attempt in scan.all_attempts(store))


def _may_have_a_long_pause(store: RetryStore) -> bool:
    """A pause of an hour leaves a half hour in which nothing starts. This is quicker than sorting."""
    half_hour = HOUR // 2
    half_hours = {attempt.start // half_hour for attempt in scan.all_attempts(store) if attempt.start}
    return bool(half_hours) and max(half_hours) - min(half_hours) >= len(half_hours)


class _Timeline:
    """The attempts that have a real start, in that order. A *place* is an index into them."""

    def __init__(self, store: RetryStore, heuristics: RetryHeuristics, afresh: dict[int, int]) -> None:
        self._store = store
        self._heuristics = heuristics
        self.arrivals = _by_start(store)
        self._attempts = [store.attempts[arrival] for arrival in self.arrivals]
        self._tests = [store.test_of[arrival] for arrival in self.arrivals]
        place_of = {arrival: place for place, arrival in enumerate(paced(self.arrivals))}
        self._passed_at = {
            place_of[after]: place_of[before] for after, before in afresh.items() if {after, before} <= place_of.keys()
        }
        """For each attempt that runs a test afresh, the place of the pass before it."""
        self._last_place = {test: place for place, test in enumerate(paced(self._tests))}
        self._last_places = sorted(self._last_place.values())

    def borders(self) -> Iterator[int]:
        """The place at which each run but the first begins."""
        repeated_later = set(self._passed_at.values())
        start = 0
        candidate = None
        rejected: set[int] = set()
        for place, pause in enumerate(paced(self._pauses)):
            if pause >= (0 if candidate is None else min(HOUR, self._pauses[candidate])):
                candidate = place
            is_a_sign = self._passed_at.get(place, -1) >= start and len(rejected) < _MOST_FALSE_BORDERS
            is_due = is_a_sign or pause >= HOUR
            if is_due and candidate and candidate not in rejected and self._is_worth_weighing(start, candidate):
                if self._is_border(start, candidate):
                    start = candidate
                    candidate = None
                    yield start
                else:
                    rejected.add(candidate)
            if place in repeated_later:
                candidate = None

    @cached_property
    def _pauses(self) -> list[float]:
        """Before each attempt, the time for which nothing ran. It is negative if something did."""
        pauses = []
        busy_until = -math.inf
        for attempt in paced(self._attempts):
            start = attempt.start or 0
            pauses.append(start - busy_until)
            busy_until = max(busy_until, start + attempt.duration)
        return [-1, *pauses[1:]]

    @cached_property
    def _tests_across(self) -> list[int]:
        """For each place, how many tests have attempts both before it and from it on."""
        changes = [0] * (len(self._tests) + 1)
        first_place = {test: place for place, test in reversed(list(enumerate(self._tests)))}
        for test, last in self._last_place.items():
            changes[first_place[test] + 1] += 1
            changes[last + 1] -= 1
        return list(accumulate(changes))

    def _is_worth_weighing(self, start: int, border: int) -> bool:
        shorter_side = min(border - start, len(self._tests) - border)
        has_tests_in_common = self._tests_across[border] * _MOST_ATTEMPTS_FOR_EACH_TEST >= shorter_side
        return has_tests_in_common or self._pauses[border] >= HOUR

    def _is_border(self, start: int, border: int) -> bool:
        pause = self._pauses[border]
        before = set(self._tests[start:border])
        common = {test for test in before if self._last_place[test] >= border}
        tests_after = len(self._last_places) - bisect_left(self._last_places, border)
        if len(common) < len(before) and self._is_rerun(start, border, common, tests_after):
            return False
        if pause >= HOUR:
            return bool(common) or pause >= _ALWAYS_ANOTHER_RUN

        last = self._attempts[border - 1]
        first = self._attempts[border]
        share = len(common) / min(len(before), tests_after)
        if share <= (_SHARE_IN_COMMON if last.folder == first.folder else _SHARE_IN_COMMON_ACROSS_FOLDERS):
            return False
        one_process = same_process(last, first)
        if len(common) == 1:  # it may as well be the next data row
            signs = [len(before) == tests_after, pause >= MINUTE, one_process is False]
            return sum(signs) >= 2
        return not one_process or pause >= MINUTE or self._stands_out(start, border)

    def _is_rerun(self, start: int, border: int, common: set[int], tests_after: int) -> bool:
        """Whether all that follows only repeats failures, with their variants or with their suites."""
        if len(common) < tests_after or not common:
            return False
        places = range(start, border)
        repeated = [self._attempts[place] for place in places if self._tests[place] in common]
        failures = [attempt for attempt in repeated if attempt.went_wrong]
        failed_names = {attempt.identity.full_name or attempt.title for attempt in failures}
        failed_suites = {attempt.suite for attempt in failures} - {""}
        left_alone = {self._attempts[place].suite for place in places if self._tests[place] not in common}
        suites_rerun_whole = failed_suites - left_alone
        return all(
            attempt.status != "passed"
            or (attempt.identity.full_name or attempt.title) in failed_names
            or attempt.suite in suites_rerun_whole
            for attempt in repeated
        )

    def _stands_out(self, start: int, border: int) -> bool:
        """In a container, every run's process has the same id, and only the pause tells."""
        usual = median(self._pauses[start + 1 : border] or [0])
        return self._pauses[border] >= max(SECOND / 2, _TIMES_THE_USUAL_PAUSE * usual)


def _by_start(store: RetryStore) -> list[int]:
    starts = {arrival: attempt.start for arrival, attempt in enumerate(scan.all_attempts(store)) if attempt.start}
    arrivals = sorted(starts, key=starts.__getitem__)
    if not arrivals:
        return []
    middle = starts[arrivals[len(arrivals) // 2]]
    return [arrival for arrival in arrivals if abs(starts[arrival] - middle) < _BOGUS_DISTANCE]
