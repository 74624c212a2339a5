"""The `gate` command. What only some of its options need is imported late, so that it starts quickly."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache

from allure_tui.analysis.causes import causes_of
from allure_tui.cli.export import export
from allure_tui.cli.output import show, show_json, warn
from allure_tui.cli.reading import open_pipeline, read_finished, refuse_to_guess
from allure_tui.cli.request import Request
from allure_tui.model.errors import InputError
from allure_tui.report.gate import gate_lines
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.config.setup import Setup
from allure_tui.verdict.findings.checks import COSTLY, bearing_on, find
from allure_tui.verdict.findings.finding import Finding
from allure_tui.verdict.judge import EXIT_CODES, Verdict, judge
from allure_tui.verdict.run import Run

COSTLY_FINDINGS_UP_TO = 10_000
"""With more results than this, `gate --json` leaves the costly checks to `summary`."""


def gate(request: Request, cleanup: ExitStack) -> int:
    """Judge the results, print the report, and return the verdict's exit code."""
    pipeline = open_pipeline(request, cleanup, may_guess=False)
    require_rules(pipeline.setup)
    refuse_to_guess(request, pipeline)

    warn_once = cache(warn)  # an exceeded budget may be noticed both while the tests run and afterwards
    if request.command:
        run, verdict = _judge_test_command(pipeline, request, cleanup, warn_once)
    else:
        run = read_finished(pipeline)
        verdict = judge(run)
    if request.past:  # even if no rule needs it, it tells since when, and what is missing
        run.setup.past.read()
    if request.max_attempts:
        _check_budget(run, warn_once)

    _print_report(request, pipeline, run, verdict)
    return EXIT_CODES[verdict.word]


def _judge_test_command(
    pipeline: Pipeline, request: Request, cleanup: ExitStack, warn_of_budget: Callable[[str], None]
) -> tuple[Run, Verdict]:
    from allure_tui.cli.running import run_tests, warn_of_gaps

    run, verdict = run_tests(pipeline, request, cleanup, may_stop=True, warn_of_budget=warn_of_budget)
    if request.as_json and not verdict.stopped_by:  # in text, the verdict's line names the gaps
        warn_of_gaps(run)
    return run, verdict


def _check_budget(run: Run, warn_of_budget: Callable[[str], None]) -> None:
    """Warn if a test has more attempts than --max-attempts."""
    from allure_tui.verdict.settle import Settlement

    warning = Settlement(run).follow(run).warning()
    if warning:
        warn_of_budget(warning)


def _print_report(request: Request, pipeline: Pipeline, run: Run, verdict: Verdict) -> None:
    findings = cache(lambda: bearing_on(verdict, run))
    if request.as_json:
        _print_json(run, verdict)
    elif not request.prints_markdown:
        if verdict.stopped_by:  # the command was stopped in the middle of a line
            show([[], []])
        show(gate_lines(run, verdict, findings(), request.all_failures), request.ascii_only)
    export(request, pipeline, run, lambda: _markdown(run, verdict, findings(), request.all_failures))


def _print_json(run: Run, verdict: Verdict) -> None:
    from allure_tui.report.documents import encode, gate_document

    left_out = list(COSTLY) if len(run.store) > COSTLY_FINDINGS_UP_TO else []
    findings = find(run, [*left_out, "tests-missing"] if verdict.stopped_by else left_out)
    show_json(encode(gate_document(run, verdict, left_out), findings))


def _markdown(run: Run, verdict: Verdict, findings: list[Finding], all_failures: bool) -> str:
    from allure_tui.report.markdown import summary_markdown
    from allure_tui.report.summary import Summary

    return summary_markdown(Summary(run, causes_of(run), findings, all_failures=all_failures), verdict)


def require_rules(setup: Setup) -> None:
    """Raise InputError if there is no rule to judge by."""
    if setup.origin != "assumed":
        return
    if script := setup.untrusted_path:
        why = f"{script} is code, and runs only if you add --config {script}"
        raise InputError(f"No rules to judge by (config-not-run): {why}.")
    where = setup.config_path or "an allurerc"
    raise InputError(f"No rules to judge by. Pass one, such as --max-failures 0, or add qualityGate.rules to {where}.")
