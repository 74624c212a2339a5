"""Tests that never finished, or whose status is no word that Allure knows."""

from collections.abc import Iterator

from allure_tui.errors import Unreadable
from allure_tui.findings.finding import Case, Finding
from allure_tui.formats.details import read_detail
from allure_tui.model.attempt import Attempt
from allure_tui.retries import scan
from allure_tui.run.run import Run
from allure_tui.text import brief, plural, shorten

_MOST_READ_FROM_DISK = 200


def check(run: Run) -> Iterator[Finding]:
    survivors = scan.survivors_with(run.store, "unknown")
    survivors.sort(key=lambda attempt: not attempt.message)
    hidden = {each.survivor for each in run.hidden_failures if each.code == "unknown-status"}
    cases = [
        Case(_describe(attempt, number < _MOST_READ_FROM_DISK), [attempt], hides_failure=attempt in hidden)
        for number, attempt in enumerate(survivors)
    ]
    if cases:
        yield Finding(
            code="unknown-status",
            happened=f"{plural(len(cases), 'test')} did not finish, or gave a status that Allure does not know",
            effect="Allure does not count that as a failure",
            fix="Find out why the test did not end as passed, failed, broken or skipped",
            cases=cases,
        )


def _describe(attempt: Attempt, may_read: bool) -> str:
    word = _written_status(attempt) if may_read else "unknown"
    status = f"its status is {shorten(word, 40)}" if word else "it has no status"
    if not word and not attempt.duration and attempt.label("framework") == "vitest":
        status += ", as with test.todo"
    error = brief(attempt.message)
    return f"{attempt.full_title}: {status}, after {error}" if error else f"{attempt.full_title}: {status}"


def _written_status(attempt: Attempt) -> str:
    try:
        return read_detail(attempt).written_status
    except Unreadable:
        return "unknown"
