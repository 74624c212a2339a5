"""A fast rule whose running total other groups add to."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.gate.rules import peers_of
from allure_tui.run.run import Run


def check(run: Run) -> Iterator[Finding]:
    groups_by_name = {rule.name: len(peers_of(rule, run.rules)) for rule in run.rules if rule.fast}
    file = run.setup.config_path
    cases = [Case(f"{name} is in {groups} groups", file=file) for name, groups in groups_by_name.items() if groups > 1]
    if cases:
        yield Finding(
            "shared-rule-total",
            "Groups with no id of their own share a running total",
            "While it reads, Allure adds each group's count to that total, so fast-fail can stop a passing run",
            "Give each group a different id",
            cases,
        )
