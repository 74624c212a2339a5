"""Arguments that should lead to results, and lead to none."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    cases = [Case.of_problem(problem) for problem in run.problems_of("empty")]
    if not cases:
        return
    effect = "Any test that should be there is left out"
    fix = "Name the folders that hold the results, or find out why none arrived"
    if run.setup.options.allow_empty:
        effect += ", as --allow-empty asks"
    else:
        effect += ", so a gate that would pass is incomplete"
        fix += "; if none are expected, pass --allow-empty"
    yield Finding(
        code="empty-input",
        happened=f"{plural(len(cases), 'input')} gave no results",
        effect=effect,
        fix=fix,
        cases=cases,
        each_case_matters=True,
    )
