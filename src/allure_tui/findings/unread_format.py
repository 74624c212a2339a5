"""Files that hold tests in a format that we do not read."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    cases = [Case.of_problem(problem) for problem in run.problems_of("foreign")]
    if not cases:
        return
    effect = "These counts leave them out"
    fix = "Keep such files apart from the results, or have the runner write JUnit XML"
    if run.setup.options.allow_unreadable:
        effect += ", as --allow-unreadable asks"
    else:
        effect += ", so a gate that would pass is incomplete"
        fix += ", or pass --allow-unreadable to judge the rest"
    yield Finding(
        code="unread-format",
        happened=f"Tests lie in {plural(len(cases), 'file')} of a format that allure-tui does not read",
        effect=effect,
        fix=fix,
        cases=cases,
        each_case_matters=True,
    )
