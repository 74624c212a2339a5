"""The `summary` command."""

from contextlib import ExitStack

from allure_tui.cli.export import export
from allure_tui.cli.options import Request
from allure_tui.cli.output import show, show_json, warn
from allure_tui.cli.reading import open_pipeline, read_finished
from allure_tui.findings.checks import find
from allure_tui.gate.verdict import EXIT_CODES, Verdict, judge
from allure_tui.report.documents import encode, summary_document
from allure_tui.report.gate import verdict_line
from allure_tui.report.markdown import run_markdown
from allure_tui.report.summary import summary_lines
from allure_tui.run.hindsight import hindsight_of
from allure_tui.run.pipeline import Pipeline
from allure_tui.run.run import Run
from allure_tui.text import plain


def summary(request: Request, cleanup: ExitStack, for_explorer: bool = False) -> int:
    """Print the summary, and return 0 whatever the tests did.

    Where it stands in for the explorer, with a test command and rules, it returns the verdict's exit code: that is
    a CI job which left out the word `gate`.
    """
    pipeline = open_pipeline(request, cleanup)
    if not request.command:
        run = read_finished(pipeline)
        _print_summary(request, pipeline, run)
        if request.options.limits:
            _print_verdict(request, judge(run))
        return 0

    from allure_tui.cli.running import run_tests, warn_of_gaps

    run, verdict = run_tests(pipeline, request, cleanup, may_stop=False)
    warn_of_gaps(run)
    _print_summary(request, pipeline, run)
    if for_explorer and pipeline.setup.origin != "assumed":
        warn(plain(verdict_line(verdict)))
        return EXIT_CODES[verdict.word]
    if request.options.limits:
        _print_verdict(request, verdict)
    elif verdict.word != "passed":
        warn("A summary exits 0 whatever the tests did. For a verdict, use allure-tui gate.")
    return 0


def _print_summary(request: Request, pipeline: Pipeline, run: Run) -> None:
    hindsight = hindsight_of(run)
    findings = find(run)
    if hindsight.past.kind == "results" and not hindsight.past.runs:
        warn(f"--past {hindsight.past.source} gives no earlier run of these tests.")
    if request.as_json:
        show_json(encode(summary_document(run, hindsight), findings))
    elif not request.prints_markdown:
        show(summary_lines(run, findings, hindsight.categories, request.all_failures), request.ascii_only)

    def markdown() -> str:
        verdict = None if run.rules_assumed else judge(run)
        return run_markdown(run, verdict, findings)

    export(request, pipeline, run, markdown)


def _print_verdict(request: Request, verdict: Verdict) -> None:
    """Give the verdict that rule flags ask for, and warn that it is not the exit code."""
    if request.as_json or request.prints_markdown:
        warn(plain(verdict_line(verdict)))
    else:
        show([[], verdict_line(verdict)], request.ascii_only)
    warn(f"The verdict is {verdict.word}, but a summary always exits 0. To fail a job, use allure-tui gate.")
