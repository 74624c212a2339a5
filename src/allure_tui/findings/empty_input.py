"""Arguments that should lead to results, and lead to none."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding, consequence, way_out
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    cases = [Case.of_problem(problem) for problem in run.problems_of("empty")]
    if not cases:
        return
    yield Finding(
        code="empty-input",
        happened=f"{plural(len(cases), 'input')} gave no results",
        effect="Any test that should be there is left out" + consequence(run, "empty-input"),
        fix="Find out why none arrived, name the folders that hold them" + way_out(run, "empty-input"),
        cases=cases,
        each_case_matters=True,
    )
