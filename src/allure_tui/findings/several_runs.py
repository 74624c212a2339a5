"""Leftovers of earlier runs."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.retries.store import RetryStore
from allure_tui.run.run import Run
from allure_tui.text import clock, plural

_MOST_DESCRIBED = 10


def check(run: Run) -> Iterator[Finding]:
    store = run.store
    runs = run.repeats.runs.arrivals
    if not runs:
        return
    old_arrivals = [arrival for arrivals in runs[:-1] for arrival in arrivals]
    recent_tests = {store.test_of[arrival] for arrival in runs[-1]}
    stale_tests = {store.test_of[arrival] for arrival in old_arrivals} - recent_tests
    superseded = [store.attempts[arrival] for arrival in old_arrivals if store.test_of[arrival] in recent_tests]

    cases = _stale_cases(store, stale_tests)
    if superseded:
        cases.append(Case(f"{plural(len(superseded), 'old result')} now shown as retries", superseded))
    if stale_tests:
        effect = f"The counts include {plural(len(stale_tests), 'test')} that the last run did not have"
    else:
        effect = "The old attempts pass for retries, so a test can look flaky and a fast-fail rule may count them"
    notes = [_describe_run(store, arrivals) for arrivals in runs[-_MOST_DESCRIBED:]]
    if len(runs) > _MOST_DESCRIBED:
        notes.insert(0, plural(len(runs) - _MOST_DESCRIBED, "earlier run"))
    share_a_folder = any(map(run.repeats.runs.is_left_over, map(store.attempts.__getitem__, old_arrivals)))
    fix = "Give each run a directory of its own" if share_a_folder else "Judge each run by itself"
    yield Finding(
        code="several-runs",
        happened=f"The results come from {len(runs):,} runs",
        effect=effect,
        fix=f"{fix}, and pass the earlier ones with --past",
        cases=cases,
        notes=notes,
    )


def _stale_cases(store: RetryStore, test_numbers: set[int]) -> list[Case]:
    """A case for each of these tests, failures first."""
    tests = [store.test(number) for number in sorted(test_numbers)]
    tests.sort(key=lambda test: not test.survivor.failing)
    return [
        Case(f"{test.survivor.full_title}: {test.survivor.status}, in an old run only", test.attempts) for test in tests
    ]


def _describe_run(store: RetryStore, arrivals: list[int]) -> str:
    start = store.attempts[arrivals[0]].start or 0
    stop = max(store.attempts[arrival].stop or 0 for arrival in arrivals)
    return f"{clock(start)} to {clock(stop)}: {plural(len(arrivals), 'result')}"
