"""Tests in reports that Allure 3 counts otherwise, or not at all."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import IN_A_REPORT, Attempt, Status
from allure_tui.model.losses import SKIPPED_FILE, Loss, loss_of, misread_among, status_in_allure
from allure_tui.retries import scan
from allure_tui.retries.store import NEVER, Test
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    if not run.has_reports:
        return
    found = [(survivor, status_in_allure(survivor), loss) for survivor, loss in _misread_survivors(run)]
    seen_twice = scan.retried_tests_whose(run.store, lambda attempts: any(map(status_in_allure, attempts[:-1])))
    found += filter(None, map(_loss_by_file_order, seen_twice))
    found += _lost_namesakes(run)
    if not found:
        return
    found.sort(key=lambda each: not each[0].failing)
    losses = dict.fromkeys(loss for _, _, loss in found)
    yield Finding(
        code="allure3-loses-result",
        happened=f"Allure 3 miscounts {plural(len(found), 'test')} in these reports",
        effect="Its report and its gate differ from these counts",
        fix="Judge with allure-tui gate, or change the reports",
        cases=[_case_of(survivor, status) for survivor, status, _ in found],
        notes=[f"Why: {loss.how}. To change: {loss.fix}" for loss in losses],
    )


def _misread_survivors(run: Run) -> Iterator[tuple[Attempt, Loss]]:
    for survivor in misread_among(run.store.survivors()):
        loss = loss_of(survivor)
        is_no_news = loss is Loss.FORMAT and not survivor.failing  # its user hardly expects Allure 3 to read it
        if loss and loss not in SKIPPED_FILE and not is_no_news:
            yield survivor, loss


def _loss_by_file_order(test: Test) -> tuple[Attempt, Status | None, Loss] | None:
    """With no start, the attempt that Allure reads last wins, and beats any that has one."""
    survivor = test.survivor
    untimed = [attempt for attempt in test.as_they_arrived if attempt.marks & IN_A_REPORT and status_in_allure(attempt)]
    if loss_of(survivor) or not untimed or status_in_allure(untimed[-1]) == survivor.status:
        return None
    return survivor, status_in_allure(untimed[-1]), Loss.FILE_ORDER


def _lost_namesakes(run: Run) -> Iterator[tuple[Attempt, None, Loss]]:
    """Yield the survivors of each set of namesakes, but for the one that Allure reads last."""
    store = run.store
    for arrivals in run.namesakes:
        seen = [arrival for arrival in arrivals if status_in_allure(store.attempts[arrival])]
        for arrival in seen:
            attempt = store.attempts[arrival]
            is_lost = store.test_of[arrival] != store.test_of[seen[-1]]
            if is_lost and store.superseded_at[arrival] == NEVER and not loss_of(attempt):
                yield attempt, None, Loss.LEG if attempt.identity.leg else Loss.NAMESAKE


def _case_of(survivor: Attempt, status: Status | None) -> Case:
    text = f"{survivor.full_title}: {survivor.status}, and in Allure {status or 'missing'}"
    return Case(text, [survivor], hides_failure=survivor.failing and status not in ("failed", "broken"))
