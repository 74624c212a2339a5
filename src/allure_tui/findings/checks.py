"""The lists of checks. Each yields its one finding, or nothing."""

from collections.abc import Callable, Collection, Iterable

from allure_tui.background import checkpoint
from allure_tui.findings import files, merged, outside_tests, past, setup, split
from allure_tui.findings.finding import Finding
from allure_tui.run.run import Run

Check = Callable[[Run], Iterable[Finding]]

CHECKS: tuple[Check, ...] = (
    files.unreadable_file,
    files.unfinished_rerun,
    files.unread_format,
    files.empty_input,
    files.unread_results,
    files.failures_in_header,
    files.overwritten_failure,
    files.allure3_skips_file,
    files.allure3_loses_result,
    files.counted_twice,
    files.duplicate_uuid,
    outside_tests.no_test_ran,
    outside_tests.error_outside_tests,
    outside_tests.unreadable_fixtures,
    outside_tests.unknown_status,
    outside_tests.hook_outlives_retry,
    merged.skip_hides_failure,
    merged.tied_start,
    merged.missing_start,
    past.tests_missing,
    past.own_run_in_history,
    past.history_mixes_environments,
    past.categories_ignored,
    setup.config_not_run,
    setup.rule_not_evaluated,
    setup.shared_rule_total,
    setup.flags_replace_rules,
    split.no_retry_key,
    split.split_by_parameter,
    split.split_by_id,
    merged.merged_different_tests,
    merged.merged_across_label,
    merged.ran_after_passing,
    merged.unconfirmed_retry,
    merged.written_twice,
    merged.several_runs,
)
COSTLY: dict[str, Check] = {"versions-disagree": split.versions_disagree}
"""By their codes, those that would slow `gate` down on a large run. It leaves them out there, and says so."""


_BY_CODE: dict[str, Check] = {"tests-missing": past.tests_missing, **COSTLY}
"""Those that can be left out."""


def find(run: Run, left_out: Collection[str] = ()) -> list[Finding]:
    """The run's findings: first those that hide a failure, and otherwise in the order of the lists above."""
    skipped = {_BY_CODE[code] for code in left_out}
    findings: list[Finding] = []
    for check in (*CHECKS, *COSTLY.values()):
        checkpoint()
        if check not in skipped:
            findings += check(run)
    return sorted(findings, key=lambda finding: not finding.hides_failure)
