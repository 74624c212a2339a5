"""Tests whose status depends on which of two equally new attempts was read last."""

from collections.abc import Iterator

from allure_tui.findings import scan
from allure_tui.findings.clues import are_in_one_report, retry_number
from allure_tui.findings.finding import Case, Finding, covers_a_failure
from allure_tui.model.attempt import NO_START, UNTIMED, Attempt
from allure_tui.retries.store import Test
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    tests = scan.retried_tests_whose(run.store, _repeat_a_start)
    cases = [case for test in tests if (case := _case_of(test))]
    if cases:
        yield Finding(
            code="tied-start",
            happened=f"The newest attempts at {plural(len(cases), 'test')} have the same start, or none",
            effect="The one read last is counted, so file names decide the verdict",
            fix="Make the adapter stamp each attempt with its own start, or the runner each suite with a timestamp",
            cases=cases,
        )


def _repeat_a_start(attempts: list[Attempt]) -> bool:
    """Whether two of them have one start. That is rare, and quicker to tell than which are the newest."""
    if are_in_one_report(attempts):  # which gives their order
        return False
    return len({attempt.start for attempt in attempts}) < len(attempts)


def _case_of(test: Test) -> Case | None:
    """A case if an attempt with another status is as new as the survivor."""
    survivor = test.survivor
    rivals = [attempt for attempt in test.contenders if attempt.status != survivor.status]
    if survivor.marks & UNTIMED:  # within a report, the order is that of the attempts
        last_of_each_file = {attempt.file: attempt for attempt in test.contenders}.values()
        rivals = [attempt for attempt in last_of_each_file if attempt.status != survivor.status]
    if not rivals:
        return None
    if any(attempt.marks & NO_START for attempt in test.attempts):  # that is missing-start
        return None
    text = f"{survivor.full_title}: {survivor.status} was read after {rivals[0].status}"
    may_be_later = [rival for rival in rivals if retry_number(rival) >= retry_number(survivor)]
    return Case(text, test.contenders, hides_failure=covers_a_failure(survivor, may_be_later))
