"""Files that we read, and Allure 3 drops without a word."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import Attempt
from allure_tui.model.losses import SKIPPED_FILE, Loss, loss_of, misread_among
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    if not run.may_differ_in_allure:
        return
    skipped: dict[tuple[str, Loss], list[Attempt]] = {}
    for attempt in misread_among(run.store.attempts):
        loss = loss_of(attempt)
        if loss and loss in SKIPPED_FILE:
            skipped.setdefault((attempt.file, loss), []).append(attempt)
    cases = [
        Case(f"{file}: {loss.how}", attempts, file, hides_failure=any(attempt.failing for attempt in attempts))
        for (file, loss), attempts in skipped.items()
    ]
    if cases:
        dropped = sum(map(len, skipped.values()))
        yield Finding(
            code="allure3-skips-file",
            happened=f"Allure 3 silently drops {plural(dropped, 'result')} that allure-tui reads",
            effect="Allure's report and gate miss what these counts include",
            fix="Write each result as a regular file of strict JSON, in UTF-8 with no byte-order mark",
            cases=cases,
        )
