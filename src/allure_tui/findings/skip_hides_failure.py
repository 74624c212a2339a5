"""Failures that were superseded by an attempt which neither passed nor failed."""

from collections.abc import Iterator

from allure_tui.findings import scan
from allure_tui.findings.finding import Case, Finding
from allure_tui.retries.store import Test
from allure_tui.run.run import Run
from allure_tui.text import plural

_UNJUDGED = ("skipped", "unknown")


def check(run: Run) -> Iterator[Finding]:
    tests = scan.retried_tests_whose(run.store, lambda attempts: any(each.status in _UNJUDGED for each in attempts))
    cases = [case for test in tests if (case := _case_of(test))]
    if cases:
        yield Finding(
            code="skip-hides-failure",
            happened=f"A skipped or unknown attempt superseded the failure of {plural(len(cases), 'test')}",
            effect="The failure left the counts and the gate, though no retry passed",
            fix="Find out why the retry did not run, and make that cause fail the test",
            cases=cases,
        )


def _case_of(test: Test) -> Case | None:
    """A case if the survivor was not judged, and the last attempt that was judged failed."""
    survivor = test.survivor
    if survivor.status not in _UNJUDGED:
        return None
    judged = [attempt for attempt in test.attempts if attempt.status not in _UNJUDGED]
    if not judged or not judged[-1].failing:
        return None
    text = f"{survivor.full_title}: {judged[-1].status}, then {survivor.status}"
    return Case(text, test.attempts, hides_failure=True)
