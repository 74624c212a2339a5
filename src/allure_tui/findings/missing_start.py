"""Tests whose status depends on where an attempt with no start is placed."""

from collections.abc import Iterator

from allure_tui.findings import scan
from allure_tui.findings.finding import Case, Finding, covers_a_failure
from allure_tui.model.attempt import NO_START, UNTIMED, Attempt
from allure_tui.retries.store import Test
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    tests = scan.retried_tests_whose(run.store, lambda attempts: any(map(_lacks_a_start, attempts)))
    cases = [_case_of(test) for test in tests if test.retries_status_change and not _is_a_tie_of_reports(test)]
    if cases:
        yield Finding(
            code="missing-start",
            happened=f"A missing start decides the survivor of {plural(len(cases), 'test')}",
            effect=(
                "Allure 3 goes by the stop or else takes such an attempt for the newest, and Allure 2 for the oldest"
            ),
            fix="Make the adapter write a start in every result",
            cases=cases,
        )


def _lacks_a_start(attempt: Attempt) -> bool:
    return attempt.start is None or bool(attempt.marks & NO_START)


def _is_a_tie_of_reports(test: Test) -> bool:
    return all(attempt.marks & UNTIMED and attempt.start is None for attempt in test.attempts)


def _case_of(test: Test) -> Case:
    timeless = next(attempt for attempt in test.attempts if _lacks_a_start(attempt))
    survivor = test.survivor
    text = f"{survivor.full_title}: a {timeless.status} attempt has no start, and {survivor.status} is shown"
    return Case(text, test.attempts, hides_failure=covers_a_failure(survivor, test.retries))
