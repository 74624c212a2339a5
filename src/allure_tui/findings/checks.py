"""The list of checks. Each takes a run and yields its one finding, or nothing."""

from collections.abc import Callable, Iterable

from allure_tui.background import give_way
from allure_tui.findings import (
    allure3_skips_file,
    config_not_run,
    duplicate_uuid,
    empty_input,
    flags_replace_rules,
    merged_across_label,
    merged_different_tests,
    missing_start,
    no_retry_key,
    rule_not_evaluated,
    several_runs,
    shared_rule_total,
    skip_hides_failure,
    split_by_parameter,
    tied_start,
    unread_format,
    unreadable_file,
    versions_disagree,
)
from allure_tui.findings.finding import Finding
from allure_tui.run.run import Run

Check = Callable[[Run], Iterable[Finding]]

QUICK: tuple[Check, ...] = (
    unreadable_file.check,
    unread_format.check,
    empty_input.check,
    allure3_skips_file.check,
    duplicate_uuid.check,
    skip_hides_failure.check,
    tied_start.check,
    missing_start.check,
    config_not_run.check,
    rule_not_evaluated.check,
    shared_rule_total.check,
    flags_replace_rules.check,
    merged_different_tests.check,
    merged_across_label.check,
    no_retry_key.check,
)
COSTLY: tuple[Check, ...] = (
    split_by_parameter.check,
    several_runs.check,
    versions_disagree.check,
)
"""They go over every result again, and none can change an exit code."""


def find(run: Run, costly: bool = True) -> list[Finding]:
    """The run's findings: first those that hide a failure, and otherwise in the order of the lists above."""
    checks = QUICK + COSTLY if costly else QUICK
    findings: list[Finding] = []
    for check in checks:
        give_way()
        findings += check(run)
    return sorted(findings, key=lambda finding: not finding.hides_failure)
