"""Results that another generation of Allure would count differently."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import Status
from allure_tui.retries import scan
from allure_tui.retries.dialects import DIALECTS, Dialect
from allure_tui.retries.store import NEVER, RetryStore
from allure_tui.run.run import Run

_Disagreements = dict[int, bool]
"""The arrivals that survive in just one of two dialects, ours and another. True for those that survive there."""


def check(run: Run) -> Iterator[Finding]:
    store = run.store
    retried = {arrival for test in scan.retried_tests(store) for arrival in test.arrivals}
    disagreements = {dialect: _disagreements(store, retried, dialect) for dialect in DIALECTS.values()}
    cases = _cases(store, disagreements)
    if cases:
        yield Finding(
            code="versions-disagree",
            happened="Another version of Allure groups these results differently",
            effect="Its report has other counts or shows other attempts",
            fix="Pass the --dialect of the Allure that builds your report",
            cases=cases,
            notes=[_describe(dialect, _counts_there(store, found)) for dialect, found in disagreements.items()],
        )


def _disagreements(ours: RetryStore, retried: set[int], dialect: Dialect) -> _Disagreements:
    """Group the attempts again as `dialect` does, and compare. `retried` has the arrivals of our retried tests."""
    if dialect is ours.dialect:
        return {}
    theirs = RetryStore(dialect, rekey=True)
    # Any other attempt is alone in its test, both here and there.
    arrivals = sorted(retried.union(scan.may_share(ours, theirs.key_of)))
    for _, attempt in scan.attempts_at(ours, arrivals):
        theirs.add(attempt)
    disagreements = {}
    for (arrival, _), superseded_there in zip(scan.attempts_at(ours, arrivals), theirs.superseded_at, strict=True):
        survives_here = ours.superseded_at[arrival] == NEVER
        survives_there = superseded_there == NEVER
        if survives_here != survives_there:
            disagreements[arrival] = survives_there
    return disagreements


def _cases(store: RetryStore, disagreements: dict[Dialect, _Disagreements]) -> list[Case]:
    """One case for each of our tests: its first that hides a failure, or else its first."""
    by_test: dict[int, Case] = {}
    for dialect, survives_there in disagreements.items():
        for arrival, attempt in scan.attempts_at(store, survives_there):
            test = store.test_of[arrival]
            hides_failure = survives_there[arrival] and attempt.failing and not store.test(test).survivor.failing
            known = by_test.get(test)
            if known is None or (hides_failure and not known.hides_failure):
                role = "counted" if survives_there[arrival] else "a retry"
                text = f"{attempt.full_title}: a {attempt.status} result is {role} in {dialect.name}"
                by_test[test] = Case(text, [attempt], hides_failure=hides_failure)
    return list(by_test.values())


def _counts_there(store: RetryStore, disagreements: _Disagreements) -> dict[Status, int]:
    counts = store.counts()
    for arrival, survives_there in disagreements.items():
        counts[store.attempts[arrival].status] += 1 if survives_there else -1
    return counts


def _describe(dialect: Dialect, counts: dict[Status, int]) -> str:
    """A dialect's counts, lined up with those of the others."""
    longest_name = max(len(name) for name in DIALECTS)
    name = f"{dialect.name}:".ljust(longest_name + 1)
    by_status = ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)
    return f"{name} {sum(counts.values()):,} in all, {by_status}"
