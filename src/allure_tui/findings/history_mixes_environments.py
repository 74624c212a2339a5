"""Entries of other environments, which Allure 3 takes for a test's own past."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.retries import scan
from allure_tui.run.run import Run
from allure_tui.text import plural, some


def check(run: Run) -> Iterator[Finding]:
    past = run.past
    if not past or past.kind != "allure3":
        return
    environments = sorted({environment for each in past.runs for environment in each.entries})
    cases = []
    for _, survivor in scan.attempts_at(run.store, scan.surviving_arrivals(run.store)):
        others = [name for name in environments if name != survivor.environment.name]
        key = others and past.keys_of(survivor)[0]
        if mixed_in := [name for name in others if any(key in each.entries.get(name, ()) for each in past.runs)]:
            cases.append(Case(f"{survivor.full_title}: entries from {some(mixed_in)}", [survivor]))
    if cases:
        yield Finding(
            code="history-mixes-environments",
            happened=f"The history of {plural(len(cases), 'test')} has entries from other environments",
            effect="They are left out here. In Allure they make false transitions and false flaky marks",
            fix="Keep a history file for each environment, or pass earlier results with --past",
            cases=cases,
        )
