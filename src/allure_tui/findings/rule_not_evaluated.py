"""Rules whose code is the config's own."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    cases = [Case(rule.name, file=run.setup.config_path) for rule in run.rules if not rule.evaluated]
    if cases:
        yield Finding(
            "rule-not-evaluated",
            f"allure-tui cannot evaluate {plural(len(cases), 'custom rule')}",
            "A gate that would pass is incomplete",
            "Leave that rule to Allure, in a config of its own with no fastFail",
            cases,
        )
