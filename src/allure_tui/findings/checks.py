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
    merged_across_label,
    merged_different_tests,
    missing_start,
    no_retry_key,
    no_test_ran,
    own_run_in_history,
    ran_after_passing,
    rule_not_evaluated,
    several_runs,
    shared_rule_total,
    skip_hides_failure,
    split_by_id,
    split_by_parameter,
    tied_start,
    unknown_status,
    unread_format,
    unreadable_file,
    unreadable_fixtures,
    versions_disagree,
    written_twice,
)
from allure_tui.findings.finding import Finding
from allure_tui.findings.repeats import Repeats
from allure_tui.run.run import Run

Check = Callable[[Run], Iterable[Finding]]

CHECKS: tuple[Check, ...] = (
    unreadable_file.check,
    unread_format.check,
    empty_input.check,
    allure3_skips_file.check,
    allure3_loses_result.check,
    counted_twice.check,
    duplicate_uuid.check,
    no_test_ran.check,
    error_outside_tests.check,
    unreadable_fixtures.check,
    unknown_status.check,
    hook_outlives_retry.check,
    skip_hides_failure.check,
    tied_start.check,
    missing_start.check,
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
)
ON_REPEATS: tuple[Callable[[Repeats], Iterable[Finding]], ...] = (
    merged_different_tests.check,
    merged_across_label.check,
    ran_after_passing.check,
    written_twice.check,
    several_runs.check,
)
"""They share one look at the tests that have several attempts."""
COSTLY: dict[str, Check] = {"versions-disagree": versions_disagree.check}
"""By their codes, those that would slow `gate` down on a large run. It leaves them out there, and says so."""


def find(run: Run, left_out: Collection[str] = ()) -> list[Finding]:
    """The run's findings: first those that hide a failure, and otherwise in the order of the lists above."""
    findings: list[Finding] = []
    for check in CHECKS:
        give_way()
        findings += check(run)
    repeats = Repeats(run)
    for check_repeats in ON_REPEATS:
        findings += check_repeats(repeats)
    for code, check in COSTLY.items():
        if code not in left_out:
            findings += check(run)
    return sorted(findings, key=lambda finding: not finding.hides_failure)
