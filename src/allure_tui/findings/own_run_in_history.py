"""A history file that holds the current run, or one run twice."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.history.trends import own_and_later_runs
from allure_tui.run.run import Run


def check(run: Run) -> Iterator[Finding]:
    past = run.past
    if not past or past.kind == "results":  # a pattern may well match this run too
        return
    own = dict.fromkeys(each.name for each in own_and_later_runs(run.store.survivors(), past))
    cases = [Case(f"{past.source}: {name} is this run", file=past.source) for name in own]
    cases += [Case(f"{past.source}: {name} repeats another run", file=past.source) for name in past.repeats]
    if cases:
        yield Finding(
            code="own-run-in-history",
            happened="The history holds this run already" if own else "The history holds a run twice",
            effect="It is left out here. Allure compares such a run with itself, and so misses what changed",
            fix="Set appendHistory to false for every Allure command of a job but the last",
            cases=cases,
        )
