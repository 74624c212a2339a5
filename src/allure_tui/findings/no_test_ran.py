"""A run in which no test passed or failed."""

from collections import Counter
from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding, consequence, way_out
from allure_tui.retries import scan
from allure_tui.run.gaps import no_test_ran
from allure_tui.run.run import Run
from allure_tui.text import brief, plural


def check(run: Run) -> Iterator[Finding]:
    if not no_test_ran(run.store):
        return
    survivors = scan.survivors_with(run.store, "skipped", "unknown")
    reasons = {attempt: f"{attempt.status}: {brief(attempt.message) or 'no reason is given'}" for attempt in survivors}
    examples = {reason: attempt for attempt, reason in reasons.items()}
    commonest = Counter(sorted(reasons.values())).most_common()
    yield Finding(
        code="no-test-ran",
        happened="Every test was skipped, or has no status",
        effect="Nothing was tested" + consequence(run, "no-test-ran"),
        fix="Find out why" + way_out(run, "no-test-ran"),
        cases=[Case(f"{plural(tests, 'test')} {reason}", [examples[reason]]) for reason, tests in commonest],
    )
