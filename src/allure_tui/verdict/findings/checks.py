"""The list of all checks. Each check yields its one finding, or nothing."""

from collections.abc import Callable, Collection, Iterable

from allure_tui.model.pacing import checkpoint
from allure_tui.verdict.findings import files, merged, outside_tests, setup, split
from allure_tui.verdict.findings.finding import Finding
from allure_tui.verdict.judge import Verdict
from allure_tui.verdict.run import Run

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
    setup.tests_missing,
    setup.own_run_in_history,
    setup.history_mixes_environments,
    setup.categories_ignored,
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
    split.versions_disagree,
)
"""The name of each check is the code of its finding, with underscores for hyphens."""
COSTLY = ("versions-disagree",)
"""The findings that would slow `gate --json` down on a large run. There it leaves them out, and says so."""
_ABOUT_WHAT_WAS_JUDGED = ("tests-missing", "flags-replace-rules", "config-not-run", "unreadable-file")
_BEHIND_A_BREACH = (
    *("counted-twice", "hook-outlives-retry", "no-retry-key", "split-by-parameter", "split-by-id"),
    *("tied-start", "missing-start", "several-runs"),
)
"""The findings that may explain why a failure counts though its test passed."""


def find(run: Run, left_out: Collection[str] = ()) -> list[Finding]:
    """Return the run's findings: first those that hide a failure, and otherwise in the order of the list above."""
    findings: list[Finding] = []
    for check in CHECKS:
        checkpoint()
        if _code_of(check) not in left_out:
            findings += check(run)
    return sorted(findings, key=lambda finding: not finding.hides_failure)


def bearing_on(verdict: Verdict, run: Run) -> list[Finding]:
    """Return the findings that `gate` prints: why the run does not pass, or what a pass did not check."""
    codes = {*_ABOUT_WHAT_WAS_JUDGED, *(gap.code for gap in verdict.gaps), *(fate.code for fate in run.doubts)}
    codes |= {"several-runs"} if run.repeats.executions.run_starts else set()
    codes |= {"own-run-in-history"} if run.setup.needs_the_past else set()
    codes -= {*run.setup.options.allowed, *(["tests-missing"] if verdict.stopped_by else [])}
    others = set(_BEHIND_A_BREACH) if verdict.breaches else set()
    offenders = [offender for breach in verdict.breaches for offender in breach.offenders]
    found = find(run, left_out=set(map(_code_of, CHECKS)) - codes - others)
    return [finding for finding in found if finding.code in codes or finding.is_about(offenders)]


def _code_of(check: Check) -> str:
    return check.__name__.replace("_", "-")
