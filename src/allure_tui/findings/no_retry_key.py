"""Results that look retried, and lack what the dialect groups attempts by."""

from collections.abc import Hashable, Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import Attempt
from allure_tui.retries import scan
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    store = run.store
    alike: dict[Hashable, list[Attempt]] = {}
    for attempt in scan.keyless_attempts(store):
        alike.setdefault(_likeness(attempt), []).append(attempt)
    cases = []
    for attempts in alike.values():
        attempts.sort(key=store.dialect.rank)
        if _look_retried(attempts):
            cases.append(Case(f"{attempts[0].full_title}: {len(attempts):,} results", attempts))
    if cases:
        tests = plural(len(cases), "test")
        yield Finding(
            code="no-retry-key",
            happened=f"The likely retries of {tests} cannot be grouped, for want of any {store.dialect.needs}",
            effect="Each attempt counts as a test of its own, so no retry can retract a failure",
            fix="Update the adapter, or pass the --dialect of the Allure that it was written for",
            cases=cases,
        )


def _likeness(attempt: Attempt) -> Hashable:
    identity = attempt.identity
    parameters = frozenset((each.name, each.value) for each in attempt.parameters if not each.excluded)
    return attempt.title, identity.full_name, identity.history_id, parameters, attempt.environment.id


def _look_retried(oldest_first: list[Attempt]) -> bool:
    """Whether one followed a failure. Without starts, any may have."""
    is_ordered = all(attempt.has_start for attempt in oldest_first)
    followed = oldest_first[:-1] if is_ordered else oldest_first
    return len(oldest_first) > 1 and any(attempt.went_wrong for attempt in followed)
