"""Containers and files of globals that cannot be read."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding, consequence, way_out
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    problems = sorted(run.problems_of("unreadable-sidecar"), key=lambda problem: problem.file)
    if problems:
        yield Finding(
            code="unreadable-fixtures",
            happened=f"{plural(len(problems), 'file')} of fixtures or global errors could not be read",
            effect="An error outside the tests may go unreported" + consequence(run, "unreadable-fixtures"),
            fix="Find out what cut the file short" + way_out(run, "unreadable-fixtures"),
            cases=[Case.of_problem(problem) for problem in problems],
        )
