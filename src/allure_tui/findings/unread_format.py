"""Files that hold tests in a format that we do not read."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding, consequence, way_out
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    problems = run.problems_of("foreign") + [each for each in run.unread if each.kind == "foreign-failures"]
    cases = [Case.of_problem(problem) for problem in problems]
    if not cases:
        return
    yield Finding(
        code="unread-format",
        happened=f"Tests lie in {plural(len(cases), 'file')} of a format that allure-tui does not read",
        effect="These counts leave them out" + consequence(run, "unread-format"),
        fix="Have the runner write JUnit XML, keep such files apart" + way_out(run, "unread-format"),
        cases=cases,
        each_case_matters=True,
    )
