"""Failures that the files hint at or once held, and that are in no count."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding, consequence, way_out
from allure_tui.run.run import Run
from allure_tui.text import brief, plural


def failures_in_header(run: Run) -> Iterator[Finding]:
    if problems := run.problems_of("header"):
        yield Finding(
            code="failures-in-header",
            happened=f"Failures are counted only in the header of {plural(len(problems), 'report')}",
            effect="Some tests may not have been built or loaded" + consequence(run, "failures-in-header"),
            fix="Look for the error in the runner's own output" + way_out(run, "failures-in-header"),
            cases=[Case.of_problem(problem, hides_failure=True) for problem in problems],
            each_case_matters=True,
        )


def unread_results(run: Run) -> Iterator[Finding]:
    if problems := [problem for problem in run.unread if problem.kind == "unread"]:
        yield Finding(
            code="unread-results",
            happened=f"Results lie unread in or below the named folders, in {plural(len(problems), 'place')}",
            effect="These counts leave them out" + consequence(run, "unread-results"),
            fix="Name them too, as with 'FOLDER/**', move them away" + way_out(run, "unread-results"),
            cases=[Case.of_problem(problem, hides_failure=bool(problem.failures)) for problem in problems],
            each_case_matters=True,
        )


def overwritten_failure(run: Run) -> Iterator[Finding]:
    cases = [
        Case(f"{each.full_title}: {brief(each.message) or each.status}", file=each.file, hides_failure=True)
        for each in run.overwritten
    ]
    if cases:
        yield Finding(
            code="overwritten-failure",
            happened=f"The test command wrote {plural(len(cases), 'failure')}, and then overwrote or removed the file",
            effect="These counts leave that out" + consequence(run, "overwritten-failure"),
            fix="Give each step of the command a folder of its own" + way_out(run, "overwritten-failure"),
            cases=cases,
        )
