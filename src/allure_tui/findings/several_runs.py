"""Leftovers of an earlier run.

The attempts are laid out by their start. Each of the longest pauses, in which no test ran, may lie between two runs.
It does if many of the tests after it had passed before it, since a rerun would take up only the failures.
"""

import math
from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from allure_tui.findings import scan
from allure_tui.findings.clues import retry_number
from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import Attempt
from allure_tui.retries.store import RetryStore
from allure_tui.run.run import Run
from allure_tui.text import clock, plural
from allure_tui.text.wording import DAY, HOUR, MINUTE, SECOND

_SHORTEST_PAUSE = SECOND // 4
_ALWAYS_ANOTHER_RUN = 6 * HOUR
_MOST_PAUSES = 8
_BOGUS_DISTANCE = 10 * 365 * DAY
"""A start this far from the others is a placeholder, such as 0."""
_PLAUSIBLE_TIME = 2e12
"""In the year 2033: nearer to any real start than a placeholder is."""


class _Second(Struct):
    """The attempts that started in one second. Sorting seconds is quicker than sorting attempts."""

    first_start: float
    last_stop: float
    arrivals: list[int] = []


class _Pause(NamedTuple):
    length: float
    ends_at: int
    """The index of the first second after it."""


def check(run: Run) -> Iterator[Finding]:
    store = run.store
    runs = _split_into_runs(store)
    if len(runs) < 2:
        return
    old_arrivals = [arrival for seconds in runs[:-1] for arrival in _arrivals(seconds)]
    recent_tests = {store.test_of[arrival] for arrival in _arrivals(runs[-1])}
    stale_tests = {store.test_of[arrival] for arrival in old_arrivals} - recent_tests
    superseded = [store.attempts[arrival] for arrival in old_arrivals if store.test_of[arrival] in recent_tests]

    cases = _stale_cases(store, stale_tests)
    if superseded:
        cases.append(Case(f"{plural(len(superseded), 'old result')} now shown as retries", superseded))
    if stale_tests:
        effect = f"The counts include {plural(len(stale_tests), 'test')} that the last run did not have"
    else:
        effect = "The old attempts pass for retries, which a fast-fail rule may count"
    yield Finding(
        code="several-runs",
        happened=f"The results come from {len(runs)} runs",
        effect=effect,
        fix="Empty the results directory before each run",
        cases=cases,
        notes=[_describe_run(seconds) for seconds in runs],
    )


def _stale_cases(store: RetryStore, test_numbers: set[int]) -> list[Case]:
    """A case for each of these tests, failures first."""
    tests = [store.test(number) for number in sorted(test_numbers)]
    tests.sort(key=lambda test: not test.survivor.failing)
    return [Case(f"{test.survivor.title}: {test.survivor.status}, in an old run only", test.attempts) for test in tests]


def _describe_run(seconds: list[_Second]) -> str:
    results = plural(len(_arrivals(seconds)), "result")
    return f"{clock(seconds[0].first_start)} to {clock(seconds[-1].last_stop)}: {results}"


def _arrivals(seconds: list[_Second]) -> list[int]:
    return [arrival for second in seconds for arrival in second.arrivals]


def _split_into_runs(store: RetryStore) -> list[list[_Second]]:
    """The seconds of each run, oldest first."""
    seconds = _real_seconds(_group_by_second(store))
    longest_pauses = nlargest(_MOST_PAUSES, _pauses(seconds))
    cuts = sorted(pause.ends_at for pause in longest_pauses if _lies_between_runs(pause, seconds, store))
    return [seconds[start:end] for start, end in pairwise([0, *cuts, len(seconds)])]


def _group_by_second(store: RetryStore) -> dict[float, _Second]:
    """The attempts that have a time, by the time at which their second begins."""
    seconds: dict[float, _Second] = {}
    for arrival, attempt in enumerate(scan.all_attempts(store)):
        start = attempt.start
        if start is None:
            continue
        begins = start // SECOND * SECOND
        if begins not in seconds:
            seconds[begins] = _Second(start, start)
        second = seconds[begins]
        second.arrivals.append(arrival)
        if start < second.first_start:
            second.first_start = start
        stop = start + attempt.duration
        if stop > second.last_stop:
            second.last_stop = stop
    return seconds


def _real_seconds(seconds: dict[float, _Second]) -> list[_Second]:
    """The seconds in order, without those that lie so far from the busiest that they must be placeholders."""

    def credibility(begins: float) -> tuple[int, float]:
        return len(seconds[begins].arrivals), -abs(begins - _PLAUSIBLE_TIME)

    busiest = max(seconds, key=credibility, default=0)
    return [seconds[begins] for begins in sorted(seconds) if abs(begins - busiest) < _BOGUS_DISTANCE]


def _pauses(seconds: list[_Second]) -> Iterator[_Pause]:
    busy_until = -math.inf
    for index, second in enumerate(seconds):
        length = second.first_start - busy_until
        if index > 0 and length >= _SHORTEST_PAUSE:
            yield _Pause(length, ends_at=index)
        busy_until = max(busy_until, second.last_stop)


def _lies_between_runs(pause: _Pause, seconds: list[_Second], store: RetryStore) -> bool:
    """Whether the pause is very long, or over a third of the tests after it are run afresh, having passed before."""
    if pause.length >= _ALWAYS_ANOTHER_RUN:
        return True
    before = scan.attempts_at(store, _arrivals(seconds[: pause.ends_at]))
    after = scan.attempts_at(store, _arrivals(seconds[pause.ends_at :]))
    passed = {store.test_of[arrival]: attempt for arrival, attempt in before if attempt.status == "passed"}
    later = {store.test_of[arrival]: attempt for arrival, attempt in after}
    afresh = [test for test in later if test in passed and _is_run_afresh(passed[test], later[test], pause.length)]
    return len(afresh) > len(later) / 3


def _is_run_afresh(passed: Attempt, again: Attempt, pause: float) -> bool:
    """Whether another run repeated this passed test. One run may too: with its serial group, or in another browser."""
    if pause >= HOUR:
        return True
    if passed.folder != again.folder or passed.label("host") != again.label("host"):
        return False
    if pause >= MINUTE:
        return True
    settings = {(name, value) for name, value in passed.labels if name != "thread"}
    in_another_process = passed.label("thread") != again.label("thread")
    return settings.issubset(again.labels) and in_another_process and retry_number(again) == 0
