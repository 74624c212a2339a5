"""Files that we read, and Allure 3 drops without a word."""

import os
from collections.abc import Iterator

from allure_tui.findings import scan
from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import Attempt
from allure_tui.retries.store import RetryStore
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    cases = [Case.of_problem(problem) for problem in run.problems_of("allure3-skips")]
    if not cases:
        return
    attempts_by_file = _attempts_in([case.file for case in cases], run.store)
    dropped = 0
    for case in cases:
        case.attempts = attempts_by_file[case.file]
        case.hides_failure = any(attempt.failing for attempt in case.attempts)
        dropped += max(1, len(case.attempts))  # a copy of another file has no attempt in the store
    yield Finding(
        code="allure3-skips-file",
        happened=f"Allure 3 silently drops {plural(dropped, 'result')} that allure-tui reads",
        effect="Allure's report and gate miss what these counts include",
        fix="Write each result as a regular file of strict JSON, in UTF-8 with no byte-order mark",
        cases=cases,
    )


def _attempts_in(files: list[str], store: RetryStore) -> dict[str, list[Attempt]]:
    """All the attempts that were read from each of these files."""
    by_file: dict[str, list[Attempt]] = {file: [] for file in files}
    names = {os.path.basename(file) for file in files}
    for attempt in scan.all_attempts(store):
        # The name is tried first, since a whole path takes time to put together.
        if attempt.file_name in names and attempt.file in by_file:
            by_file[attempt.file].append(attempt)
    return by_file
