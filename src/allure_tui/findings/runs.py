"""Leftovers of an earlier run."""

import math
from bisect import bisect
from collections.abc import Iterator
from heapq import nlargest

from msgspec import Struct

from allure_tui.background import paced
from allure_tui.findings.clues import retry_number
from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import Attempt
from allure_tui.retries.store import RetryStore
from allure_tui.run.run import Run
from allure_tui.text import clock, plural

_SECOND, _MINUTE, _HOUR = 1000, 60_000, 3_600_000
_ALWAYS_ANOTHER_RUN = 6 * _HOUR
_BOGUS_TIME = 10 * 365 * 24 * _HOUR
"""A start this far from the others is a placeholder, such as 0."""
_MOST_PAUSES = 8


class _Second(Struct):
    """The attempts that started in one second. Sorting seconds is quicker than sorting attempts."""

    first_start: float
    last_stop: float
    arrivals: list[int] = []


def several_runs(run: Run) -> Iterator[Finding]:
    store, seconds = run.store, _seconds(run.store)
    pauses, busy_until = [], -math.inf
    for cut, second in enumerate(seconds):
        if cut and second.first_start - busy_until >= _SECOND // 4:
            pauses.append((second.first_start - busy_until, cut))
        busy_until = max(busy_until, second.last_stop)
    cuts = sorted(c for pause, c in nlargest(_MOST_PAUSES, pauses) if _afresh(store, seconds[:c], seconds[c:], pause))
    if not cuts:
        return
    runs: list[list[_Second]] = [[] for _ in range(len(cuts) + 1)]
    for number, second in enumerate(seconds):
        runs[bisect(cuts, number)].append(second)
    notes = [
        f"{clock(part[0].first_start)} to {clock(part[-1].last_stop)}: {plural(len(_arrivals(part)), 'result')}"
        for part in runs
    ]
    old, recent = _arrivals(seconds[: cuts[-1]]), {store.test_of[arrival] for arrival in _arrivals(runs[-1])}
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


def _seconds(store: RetryStore) -> list[_Second]:
    seconds: dict[float, _Second] = {}
    for arrival, attempt in enumerate(paced(store.attempts)):
        if (start := attempt.start) is not None:
            second = seconds.get(number := start // _SECOND) or seconds.setdefault(number, _Second(start, start))
            second.arrivals.append(arrival)
            if start < second.first_start:
                second.first_start = start
            if start + attempt.duration > second.last_stop:
                second.last_stop = start + attempt.duration
    busiest = max(seconds, key=lambda number: (len(seconds[number].arrivals), -abs(number * _SECOND - 2e12)), default=0)
    return [seconds[number] for number in sorted(seconds) if abs(number - busiest) * _SECOND < _BOGUS_TIME]


def _arrivals(seconds: list[_Second]) -> list[int]:
    return [arrival for second in seconds for arrival in second.arrivals]


def _afresh(store: RetryStore, before: list[_Second], after: list[_Second], pause: float) -> bool:
    """A rerun takes up the failures. Another run takes up tests that had passed, too."""
    if pause >= _ALWAYS_ANOTHER_RUN:
        return True
    passed = {store.test_of[n]: attempt for n in _arrivals(before) if (attempt := store.attempts[n]).status == "passed"}
    later = {store.test_of[arrival]: store.attempts[arrival] for arrival in _arrivals(after)}
    repeated = (
        pause >= _HOUR or _run_again(passed[test], again, pause) for test, again in later.items() if test in passed
    )
    return 3 * sum(repeated) > len(later)


def _run_again(old: Attempt, new: Attempt, pause: float) -> bool:
    """Within one run too, a runner may repeat a passed test: with its serial group, or in another browser."""
    if old.folder != new.folder or old.label("host") != new.label("host"):
        return False
    alike = {label for label in old.labels if label[0] != "thread"} <= set(new.labels)
    return pause >= _MINUTE or (alike and old.label("thread") != new.label("thread") and not retry_number(new))
