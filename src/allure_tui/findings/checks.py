"""Run every check."""

from allure_tui.background import give_way
from allure_tui.findings import files, merges, runs, splits, survivors, traps, versions
from allure_tui.findings.finding import Finding
from allure_tui.run.run import Run

QUICK = (
    files.lost_files,
    files.empty_inputs,
    files.skipped_by_allure,
    files.duplicate_uuid,
    survivors.skip_hides_failure,
    survivors.doubtful_starts,
    traps.config_not_run,
    traps.rule_not_evaluated,
    traps.shared_rule_total,
    traps.flags_replace_rules,
    merges.merges,
    splits.no_retry_key,
)
COSTLY = (splits.split_by_parameter, runs.several_runs, versions.versions_disagree)
"""They go over every result again, and none can change an exit code."""


def find(run: Run, costly: bool = True) -> list[Finding]:
    """Those that hide a failure come first."""
    findings: list[Finding] = []
    for check in (*QUICK, *COSTLY) if costly else QUICK:
        give_way()
        findings += check(run)
    return sorted(findings, key=lambda finding: not finding.hides_failure)
