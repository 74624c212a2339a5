"""Leftovers of an earlier run."""

import math
from bisect import bisect
from collections.abc import Iterator
from heapq import nlargest

from msgspec import Struct

from allure_tui.findings.finding import Case, Finding
from allure_tui.gate.run import Run
from allure_tui.results.attempt import Attempt
from allure_tui.retries.store import RetryStore
from allure_tui.text import clock, plural

_MINUTE, _HOUR = 60_000, 3_600_000
_ALWAYS_ANOTHER_RUN = 6 * _HOUR
_BOGUS_TIME = 10 * 365 * 24 * _HOUR
"""A start this far from the others is a placeholder, such as 0."""
_MOST_PAUSES = 8


class _Minute(Struct):
    """The attempts that started in one minute. Sorting minutes is far quicker than sorting attempts."""

    first_start: float
    last_stop: float
    arrivals: list[int] = []


def several_runs(run: Run) -> Iterator[Finding]:
    store, minutes = run.store, _minutes(run.store)
    pauses, busy_until = [], -math.inf
    for cut, minute in enumerate(minutes):
        if cut and minute.first_start - busy_until >= _MINUTE:
            pauses.append((minute.first_start - busy_until, cut))
        busy_until = max(busy_until, minute.last_stop)
    cuts = sorted(c for pause, c in nlargest(_MOST_PAUSES, pauses) if _afresh(store, minutes[:c], minutes[c:], pause))
    if not cuts:
        return
    runs: list[list[_Minute]] = [[] for _ in range(len(cuts) + 1)]
    for number, minute in enumerate(minutes):
        runs[bisect(cuts, number)].append(minute)
    notes = [
        f"{clock(part[0].first_start)} to {clock(part[-1].last_stop)}: {plural(len(_arrivals(part)), 'result')}"
        for part in runs
    ]
    old, recent = _arrivals(minutes[: cuts[-1]]), {store.test_of[arrival] for arrival in _arrivals(runs[-1])}
    stale = [store.test(number) for number in sorted({store.test_of[arrival] for arrival in old} - recent)]
    stale.sort(key=lambda test: not test.survivor.failing)
    cases = [Case(f"{t.survivor.title}: {t.survivor.status}, in an old run only", t.attempts) for t in stale]
    if superseded := [store.attempts[arrival] for arrival in old if store.test_of[arrival] in recent]:
        cases.append(Case(f"{plural(len(superseded), 'old result')} now shown as retries", superseded))
    effect = f"The counts include {plural(len(stale), 'test')} that the last run did not have"
    yield Finding(
        "several-runs",
        f"The results come from {len(runs)} runs",
        effect if stale else "The old attempts pass for retries, which a fast-fail rule may count",
        "Empty the results directory before each run",
        cases,
        notes,
    )


def _minutes(store: RetryStore) -> list[_Minute]:
    minutes: dict[float, _Minute] = {}
    for arrival, attempt in enumerate(store.attempts):
        if (start := attempt.start) is not None:
            minute = minutes.get(number := start // _MINUTE) or minutes.setdefault(number, _Minute(start, start))
            minute.arrivals.append(arrival)
            if start < minute.first_start:
                minute.first_start = start
            if start + attempt.duration > minute.last_stop:
                minute.last_stop = start + attempt.duration
    busiest = max(minutes, key=lambda number: (len(minutes[number].arrivals), -abs(number * _MINUTE - 2e12)), default=0)
    return [minutes[number] for number in sorted(minutes) if abs(number - busiest) * _MINUTE < _BOGUS_TIME]


def _arrivals(minutes: list[_Minute]) -> list[int]:
    return [arrival for minute in minutes for arrival in minute.arrivals]


def _afresh(store: RetryStore, before: list[_Minute], after: list[_Minute], pause: float) -> bool:
    """A rerun takes up the failures. Another run takes up tests that had passed, too."""
    if pause >= _ALWAYS_ANOTHER_RUN:
        return True
    passed = {store.test_of[n]: attempt for n in _arrivals(before) if (attempt := store.attempts[n]).status == "passed"}
    later = {store.test_of[arrival]: store.attempts[arrival] for arrival in _arrivals(after)}
    repeated = (pause >= _HOUR or _same_place(passed[test], again) for test, again in later.items() if test in passed)
    return 3 * sum(repeated) > len(later)


def _same_place(old: Attempt, new: Attempt) -> bool:
    return old.folder == new.folder and old.label("host") == new.label("host")
