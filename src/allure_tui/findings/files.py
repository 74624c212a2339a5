"""Files that Allure, or we, do not count."""

from collections.abc import Iterator

from allure_tui.background import paced
from allure_tui.findings.finding import Case, Finding
from allure_tui.findings.repeats import may_share
from allure_tui.model.attempt import Attempt
from allure_tui.run.run import Run
from allure_tui.text import plural


def _cases(run: Run, kind: str) -> list[Case]:
    return [Case(f"{problem.file}: {problem.reason}", file=problem.file) for problem in run.problems_of(kind)]


def lost_files(run: Run) -> Iterator[Finding]:
    waived = run.setup.options.allow_unreadable
    consequence = "as --allow-unreadable asks" if waived else "so a gate that would pass is incomplete"
    way_out = "" if waived else ", or pass --allow-unreadable to judge the rest"
    if cases := _cases(run, "unreadable"):
        yield Finding(
            "unreadable-file",
            f"{plural(len(cases), 'file')} could not be read",
            f"Any failure in there is left out, {consequence}",
            f"Mend those files or run their tests again{way_out}",
            cases,
        )
    if cases := _cases(run, "foreign"):
        yield Finding(
            "unread-format",
            f"Tests lie in {plural(len(cases), 'file')} of a format that allure-tui does not read",
            f"These counts leave them out, {consequence}",
            f"Keep such files apart from the results, or use an Allure adapter for those tests{way_out}",
            cases,
        )


def empty_inputs(run: Run) -> Iterator[Finding]:
    waived = run.setup.options.allow_empty
    consequence = "as --allow-empty asks" if waived else "so a gate that would pass is incomplete"
    fix = "Name the folders that hold the results, or find out why none arrived"
    if cases := _cases(run, "empty"):
        yield Finding(
            "empty-input",
            f"{plural(len(cases), 'input')} gave no results",
            f"Any test that should be there is left out, {consequence}",
            fix if waived else f"{fix}; if none are expected, pass --allow-empty",
            cases,
        )


def skipped_by_allure(run: Run) -> Iterator[Finding]:
    if cases := _cases(run, "allure3-skips"):
        by_file = {case.file: case for case in cases}
        names = {file.rpartition("/")[2] for file in by_file}
        for attempt in run.store.attempts:
            if attempt.file_name in names and (case := by_file.get(attempt.file)):
                case.attempts, case.hides_failure = [attempt], attempt.failing
        yield Finding(
            "allure3-skips-file",
            f"Allure 3 silently drops {plural(len(cases), 'result')} that allure-tui reads",
            "Allure's report and gate miss what these counts include",
            "Write each result as a regular file of strict JSON, in UTF-8 with no byte-order mark",
            cases,
        )


def duplicate_uuid(run: Run) -> Iterator[Finding]:
    cases = [
        Case(f"{copy.file} is a copy of {original.file}", [original], copy.file, original.failing)
        for copy, original in run.copies.copies
    ]
    attempts, by_uuid = run.store.attempts, dict[str, list[Attempt]]()
    for arrival in paced(may_share(attempts, Attempt.uuid)):
        by_uuid.setdefault(attempts[arrival].uuid(), []).append(attempts[arrival])
    for uuid, namesakes in by_uuid.items():
        if uuid and len(namesakes) > 1:
            text = f"{len(namesakes):,} different results have the uuid {uuid}"
            cases.append(Case(text, namesakes, hides_failure=any(attempt.failing for attempt in namesakes)))
    if cases:
        yield Finding(
            "duplicate-uuid",
            f"Results share a uuid, in {plural(len(cases), 'case')}",
            "Allure 3 can lose such a test; here a copy counts once and different results stay apart",
            "Collect each result once, and give each its own uuid",
            cases,
        )
