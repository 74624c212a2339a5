"""A run in which no test passed or failed."""

from collections import Counter
from collections.abc import Iterator

from allure_tui.findings import scan
from allure_tui.findings.finding import Case, Finding
from allure_tui.run.run import Run
from allure_tui.text import brief, plural


def check(run: Run) -> Iterator[Finding]:
    counts = run.store.counts()
    if not len(run.store) or counts["passed"] or counts["failed"] or counts["broken"]:
        return
    survivors = scan.survivors_with(run.store, "skipped", "unknown")
    reasons = {attempt: f"{attempt.status}: {brief(attempt.message) or 'no reason is given'}" for attempt in survivors}
    examples = {reason: attempt for attempt, reason in reasons.items()}
    commonest = Counter(sorted(reasons.values())).most_common()
    yield Finding(
        code="no-test-ran",
        happened="Every test was skipped, or has no status",
        effect="Nothing was tested, and maxFailures passes none the less",
        fix="Find out why, and add --success-rate to the gate, which fails such a run",
        cases=[Case(f"{plural(tests, 'test')} {reason}", [examples[reason]]) for reason, tests in commonest],
    )
