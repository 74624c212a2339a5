"""The lists of checks. Each yields its one finding, or nothing."""

from collections.abc import Callable, Collection, Iterable

from allure_tui.background import give_way
from allure_tui.findings import (
    allure3_loses_result,
    allure3_skips_file,
    categories_ignored,
    config_not_run,
    counted_twice,
    duplicate_uuid,
    empty_input,
    error_outside_tests,
    flags_replace_rules,
    history_mixes_environments,
    hook_outlives_retry,
    lost_failures,
    no_retry_key,
    no_test_ran,
    own_run_in_history,
    repeats,
    rule_not_evaluated,
    several_runs,
    shared_rule_total,
    split_by_id,
    split_by_parameter,
    unknown_status,
    unread_format,
    unreadable_file,
    unreadable_fixtures,
    versions_disagree,
)
from allure_tui.findings.finding import Finding
from allure_tui.run.run import Run

Check = Callable[[Run], Iterable[Finding]]

CHECKS: tuple[Check, ...] = (
    unreadable_file.check,
    unread_format.check,
    empty_input.check,
    lost_failures.unread_results,
    lost_failures.failures_in_header,
    lost_failures.overwritten_failure,
    allure3_skips_file.check,
    allure3_loses_result.check,
    counted_twice.check,
    duplicate_uuid.check,
    no_test_ran.check,
    error_outside_tests.check,
    unreadable_fixtures.check,
    unknown_status.check,
    hook_outlives_retry.check,
    repeats.skip_hides_failure,
    repeats.tied_start,
    repeats.missing_start,
    own_run_in_history.check,
    history_mixes_environments.check,
    categories_ignored.check,
    config_not_run.check,
    rule_not_evaluated.check,
    shared_rule_total.check,
    flags_replace_rules.check,
    no_retry_key.check,
    split_by_parameter.check,
    split_by_id.check,
    repeats.merged_different_tests,
    repeats.merged_across_label,
    repeats.ran_after_passing,
    repeats.unconfirmed_retry,
    repeats.written_twice,
    several_runs.check,
)
COSTLY: dict[str, Check] = {"versions-disagree": versions_disagree.check}
"""By their codes, those that would slow `gate` down on a large run. It leaves them out there, and says so."""


def find(run: Run, left_out: Collection[str] = ()) -> list[Finding]:
    """The run's findings: first those that hide a failure, and otherwise in the order of the lists above."""
    findings: list[Finding] = []
    for check in CHECKS:
        give_way()
        findings += check(run)
    for code, check in COSTLY.items():
        if code not in left_out:
            findings += check(run)
    return sorted(findings, key=lambda finding: not finding.hides_failure)
