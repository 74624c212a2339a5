"""Files that should hold results, and cannot be read."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding, consequence, way_out
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    cases = [Case.of_problem(problem) for problem in run.problems_of("unreadable")]
    bears_on_the_gate = bool(cases) or run.setup.needs_the_past or run.setup.baseline_problems
    effect = "Any failure in there is left out" if cases else "That part of the past is left out"
    fix = "Mend those files or run their tests again" if cases else "Mend or remove it"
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
