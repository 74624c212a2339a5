"""Findings about results that were lost, that came twice, or that Allure reads differently."""

from collections.abc import Iterator

from allure_tui.model import scan
from allure_tui.model.attempt import Attempt, Status
from allure_tui.model.losses import SKIPPED_FILE, Loss, loss_of, misread_among, status_in_allure
from allure_tui.model.store import NEVER, RetryStore, Test
from allure_tui.model.text import brief, plural
from allure_tui.model.twins import Twins
from allure_tui.verdict.findings.finding import Case, Finding, consequence, way_out
from allure_tui.verdict.run import Run

_MOST_IN_ONE_SET = 200_000
"""A set is the quickest way to tell that all uuids differ, but with more than this it takes too much memory."""


def unreadable_file(run: Run) -> Iterator[Finding]:
    cases = [Case.of_problem(problem) for problem in run.problems_of("unreadable")]
    bears_on_the_gate = bool(cases) or run.setup.needs_the_past or run.setup.baseline_problems
    effect = "The counts may miss a failure" if cases else "Some earlier results are left out"
    fix = "Repair those files, or run their tests again" if cases else "Repair or remove those files"
    past = run.setup.past.if_read
    of_the_past = run.setup.baseline_problems + (past.problems if past else [])
    cases += map(Case.of_problem, dict.fromkeys(of_the_past))
    if not cases:
        return
    if bears_on_the_gate:
        effect += consequence(run, "unreadable-file")
        fix += way_out(run, "unreadable-file")
    yield Finding(
        code="unreadable-file",
        happened=f"{plural(len({case.file for case in cases}), 'file')} could not be read",
        effect=effect,
        fix=fix,
        cases=cases,
        each_case_matters=True,
    )


def unfinished_rerun(run: Run) -> Iterator[Finding]:
    if problems := run.problems_of("held"):
        yield Finding(
            code="unfinished-rerun",
            happened="A rerun moved the original results aside, and has not put them back",
            effect="The counts may be those of the rerun" + consequence(run, "unfinished-rerun"),
            fix="Wait for the rerun to end, or move the files back yourself" + way_out(run, "unfinished-rerun"),
            cases=[Case.of_problem(problem) for problem in problems],
            each_case_matters=True,
        )


def unread_format(run: Run) -> Iterator[Finding]:
    problems = run.ledger.problems_in_doubt("foreign", "foreign-failures")
    cases = [Case.of_problem(problem) for problem in problems]
    if not cases:
        return
    yield Finding(
        code="unread-format",
        happened=f"allure-tui does not read the format of {plural(len(cases), 'file')} with test results",
        effect="The counts leave those tests out" + consequence(run, "unread-format"),
        fix="Have the runner write JUnit XML, or move such files away" + way_out(run, "unread-format"),
        cases=cases,
        each_case_matters=True,
    )


def empty_input(run: Run) -> Iterator[Finding]:
    cases = [Case.of_problem(problem) for problem in run.problems_of("empty")]
    if not cases:
        return
    yield Finding(
        code="empty-input",
        happened=f"{plural(len(cases), 'input')} gave no results",
        effect="Tests may be missing from the counts" + consequence(run, "empty-input"),
        fix="Check the path, and that the tests ran and wrote results" + way_out(run, "empty-input"),
        cases=cases,
        each_case_matters=True,
    )


def failures_in_header(run: Run) -> Iterator[Finding]:
    if problems := run.problems_of("header"):
        yield Finding(
            code="failures-in-header",
            happened=f"The header of {plural(len(problems), 'report')} counts failures that no test shows",
            effect="Some tests may not have been built or loaded" + consequence(run, "failures-in-header"),
            fix="Look for the error in the runner's own output" + way_out(run, "failures-in-header"),
            cases=[Case.of_problem(problem, hides_failure=True) for problem in problems],
            each_case_matters=True,
        )


def unread_results(run: Run) -> Iterator[Finding]:
    if problems := run.ledger.problems_in_doubt("unread"):
        yield Finding(
            code="unread-results",
            happened=f"The folders that you named hold results that were not read, in {plural(len(problems), 'place')}",
            effect="The counts leave them out" + consequence(run, "unread-results"),
            fix="Name those of this run too, give those of earlier runs to --past, or move them away"
            + way_out(run, "unread-results"),
            cases=[Case.of_problem(problem, hides_failure=bool(problem.failures)) for problem in problems],
            each_case_matters=True,
        )


def overwritten_failure(run: Run) -> Iterator[Finding]:
    cases = [
        Case(f"{each.full_title}: {brief(each.message) or each.status}", file=each.file, hides_failure=True)
        for each in (fate.failure for fate in run.ledger.hidden if fate.code == "overwritten-failure")
    ]
    if cases:
        yield Finding(
            code="overwritten-failure",
            happened=f"The test command wrote {plural(len(cases), 'failure')}, and then overwrote or removed the file",
            effect="The counts miss what was in the file" + consequence(run, "overwritten-failure"),
            fix="Give each step of the command a folder of its own" + way_out(run, "overwritten-failure"),
            cases=cases,
        )


def counted_twice(run: Run) -> Iterator[Finding]:
    if not run.has_reports or all(attempt.shares_its_file for attempt in scan.all_attempts(run.store)):
        return
    survivors = run.store.survivors()
    in_reports = [survivor for survivor in survivors if survivor.shares_its_file]
    twins = Twins(survivors)
    pairs = [(test, twin) for test in in_reports if (twin := twins.of(test))]
    fewer = min(len(in_reports), len(survivors) - len(in_reports))
    if pairs and 2 * len(pairs) >= fewer:
        yield Finding(
            code="counted-twice",
            happened=f"A report repeats {plural(len(pairs), 'test')} that Allure's result files have too",
            effect="Each of these tests is counted twice, both here and in Allure",
            fix="Pass only one of the two, and keep the report out of the folder of results",
            cases=[Case(f"{twin.full_title}: also in {test.file}", [test, twin]) for test, twin in pairs],
        )


def duplicate_uuid(run: Run) -> Iterator[Finding]:
    cases = [*_copied_files(run), *_different_results(run.store)]
    if cases:
        yield Finding(
            code="duplicate-uuid",
            happened=f"Some results are copies of others or share a uuid, in {plural(len(cases), 'case')}",
            effect="Allure 3 can lose such a test. allure-tui counts a copy once, and keeps different results apart",
            fix="Collect each result once, and give each its own uuid",
            cases=cases,
        )


def _copied_files(run: Run) -> Iterator[Case]:
    """Yield one case for each file and its copy, however many attempts they hold."""
    originals_by_files: dict[tuple[str, str], list[Attempt]] = {}
    for copy, original in run.copies.copies:
        originals_by_files.setdefault((copy.file, original.file), []).append(original)
    for report, original_report in run.copies.of_reports:
        yield Case(f"{report[0].file} is a copy of {original_report.shown}", file=report[0].file)
    for (copy_file, original_file), originals in originals_by_files.items():
        text = f"{originals[0].full_title}: {copy_file} is a copy of {original_file}"
        yield Case(text, originals, copy_file, hides_failure=_any_failing(originals))


def _different_results(store: RetryStore) -> Iterator[Case]:
    """Yield one case for each uuid that several attempts in the store have."""
    if all(attempt.shares_its_file for attempt in scan.all_attempts(store)):  # those have none
        return
    if len(store) <= _MOST_IN_ONE_SET and len(set(map(Attempt.uuid, scan.all_attempts(store)))) == len(store):
        return
    by_uuid: dict[str, list[Attempt]] = {}
    for _, attempt in scan.attempts_at(store, scan.may_share(store, Attempt.uuid)):
        by_uuid.setdefault(attempt.uuid(), []).append(attempt)
    for uuid, attempts in by_uuid.items():
        if uuid and len(attempts) > 1:
            text = f"{attempts[0].full_title}: {len(attempts):,} different results have the uuid {uuid}"
            yield Case(text, attempts, hides_failure=_any_failing(attempts))


def _any_failing(attempts: list[Attempt]) -> bool:
    return any(attempt.failing for attempt in attempts)


def allure3_skips_file(run: Run) -> Iterator[Finding]:
    if not run.may_differ_in_allure:
        return
    skipped: dict[tuple[str, Loss], list[Attempt]] = {}
    for attempt in misread_among(run.store.attempts):
        loss = loss_of(attempt)
        if loss and loss in SKIPPED_FILE:
            skipped.setdefault((attempt.file, loss), []).append(attempt)
    cases = [
        Case(
            f"{attempts[0].full_title}, in {file}: {loss.how}",
            attempts,
            file,
            hides_failure=any(attempt.failing for attempt in attempts),
        )
        for (file, loss), attempts in skipped.items()
    ]
    if cases:
        dropped = sum(map(len, skipped.values()))
        yield Finding(
            code="allure3-skips-file",
            happened=f"Allure 3 silently drops {plural(dropped, 'result')} that allure-tui reads",
            effect="Allure's report and gate miss results that are counted here",
            fix="Write each result as a regular file of strict JSON, in UTF-8 with no byte-order mark",
            cases=cases,
        )


def allure3_loses_result(run: Run) -> Iterator[Finding]:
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
        effect="Allure's report and gate will not agree with the counts here",
        fix="Judge with allure-tui gate, or change the reports",
        cases=[_case_of(survivor, status) for survivor, status, _ in found],
        notes=[f"Why: {loss.how}. To avoid it: {loss.fix}" for loss in losses],
    )


def _misread_survivors(run: Run) -> Iterator[tuple[Attempt, Loss]]:
    for survivor in misread_among(run.store.survivors()):
        loss = loss_of(survivor)
        is_no_news = loss is Loss.FORMAT and not survivor.failing  # its user hardly expects Allure 3 to read it
        if loss and loss not in SKIPPED_FILE and not is_no_news:
            yield survivor, loss


def _loss_by_file_order(test: Test) -> tuple[Attempt, Status | None, Loss] | None:
    """Return the test's last attempt, the status that Allure shows instead and why, if the two differ.

    Among attempts with no start, Allure keeps the one that it reads last, and prefers it to any that has a start.
    """
    survivor = test.survivor
    untimed = [attempt for attempt in test.as_they_arrived if attempt.shares_its_file and status_in_allure(attempt)]
    if loss_of(survivor) or not untimed or status_in_allure(untimed[-1]) == survivor.status:
        return None
    return survivor, status_in_allure(untimed[-1]), Loss.FILE_ORDER


def _lost_namesakes(run: Run) -> Iterator[tuple[Attempt, None, Loss]]:
    """Yield the tests that Allure loses because it reads another test with the same name after them."""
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
