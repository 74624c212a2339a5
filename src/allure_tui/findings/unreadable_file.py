"""Files that should hold results, and cannot be read."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    cases = [Case.of_problem(problem) for problem in run.problems_of("unreadable")]
    if not cases:
        return
    effect = "Any failure in there is left out"
    fix = "Mend those files or run their tests again"
    if run.setup.options.allow_unreadable:
        effect += ", as --allow-unreadable asks"
    else:
        effect += ", so a gate that would pass is incomplete"
        fix += ", or pass --allow-unreadable to judge the rest"
    yield Finding(
        code="unreadable-file",
        happened=f"{plural(len(cases), 'file')} could not be read",
        effect=effect,
        fix=fix,
        cases=cases,
        each_case_matters=True,
    )
