"""Results that share a uuid: copies of one result, or different results."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import IN_A_REPORT, Attempt
from allure_tui.retries import scan
from allure_tui.retries.store import RetryStore
from allure_tui.run.run import Run
from allure_tui.text import plural

_MOST_IN_ONE_SET = 200_000
"""A set is the quickest way to tell that all differ, and beyond this takes too much memory."""


def check(run: Run) -> Iterator[Finding]:
    cases = [*_copied_files(run), *_different_results(run.store)]
    if cases:
        yield Finding(
            code="duplicate-uuid",
            happened=f"Results share a uuid, in {plural(len(cases), 'case')}",
            effect="Allure 3 can lose such a test; here a copy counts once and different results stay apart",
            fix="Collect each result once, and give each its own uuid",
            cases=cases,
        )


def _copied_files(run: Run) -> Iterator[Case]:
    """One case for a file and its copy, however many attempts they hold."""
    originals_by_files: dict[tuple[str, str], list[Attempt]] = {}
    for copy, original in run.copies.copies:
        originals_by_files.setdefault((copy.file, original.file), []).append(original)
    for (copy_file, original_file), originals in originals_by_files.items():
        text = f"{copy_file} is a copy of {original_file}"
        yield Case(text, originals, copy_file, hides_failure=_any_failing(originals))


def _different_results(store: RetryStore) -> Iterator[Case]:
    """One case for each uuid that several attempts in the store have."""
    if all(attempt.marks & IN_A_REPORT for attempt in scan.all_attempts(store)):  # those have none
        return
    if len(store) <= _MOST_IN_ONE_SET and len(set(map(Attempt.uuid, scan.all_attempts(store)))) == len(store):
        return
    by_uuid: dict[str, list[Attempt]] = {}
    for _, attempt in scan.attempts_at(store, scan.may_share(store, Attempt.uuid)):
        by_uuid.setdefault(attempt.uuid(), []).append(attempt)
    for uuid, attempts in by_uuid.items():
        if uuid and len(attempts) > 1:
            text = f"{len(attempts):,} different results have the uuid {uuid}"
            yield Case(text, attempts, hides_failure=_any_failing(attempts))


def _any_failing(attempts: list[Attempt]) -> bool:
    return any(attempt.failing for attempt in attempts)
