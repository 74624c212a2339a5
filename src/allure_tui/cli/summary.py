"""The `summary` command."""

from contextlib import ExitStack

from allure_tui.analysis.causes import causes_of
from allure_tui.analysis.clusters import with_clusters
from allure_tui.analysis.search import Search, checked_query
from allure_tui.cli.export import export
from allure_tui.cli.gate import require_rules
from allure_tui.cli.output import show, show_json, warn
from allure_tui.cli.reading import open_pipeline, read_finished, refuse_to_guess
from allure_tui.cli.request import Request
from allure_tui.model.text import Line, plain, plural
from allure_tui.report.documents import encode
from allure_tui.report.markdown import summary_markdown
from allure_tui.report.summary import Summary, summary_document, summary_lines
from allure_tui.report.verdict import doubt_lines, verdict_line
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.judge import EXIT_CODES, Verdict, judge
from allure_tui.verdict.run import Run


def summary(request: Request, cleanup: ExitStack, for_explorer: bool = False) -> int:
    """Print the summary, and return 0 whatever the tests did.

    There is one exception, for a CI job that left out the word `gate`. If the summary stands in for the explorer, and
    is given rule flags, or rules and a test command, it returns the verdict's exit code.
    """
    checked_query(request.filter)  # before any test is run
    pipeline = open_pipeline(request, cleanup, may_guess=not (for_explorer and request.limits))
    has_rules = pipeline.setup.origin != "assumed"
    is_a_gate = for_explorer and bool(request.limits or (request.command and has_rules))
    if is_a_gate:
        require_rules(pipeline.setup)
        refuse_to_guess(request, pipeline)
    run, verdict = _read_or_run(request, pipeline, cleanup)
    _print_summary(request, pipeline, run, verdict if has_rules else None)
    if for_explorer and has_rules and not (request.as_json or request.prints_markdown):
        show(_false_red_lines(request, run), request.ascii_only)
    if is_a_gate:
        return EXIT_CODES[verdict.word]
    if verdict.word != "passed" and (request.limits or request.command):
        warn(f"The verdict is {verdict.word}, but a summary always exits 0. To fail a job, use allure-tui gate.")
    return 0


def _read_or_run(request: Request, pipeline: Pipeline, cleanup: ExitStack) -> tuple[Run, Verdict]:
    if not request.command:
        run = read_finished(pipeline)
        return run, judge(run)
    from allure_tui.cli.running import run_tests, warn_of_gaps

    run, verdict = run_tests(pipeline, request, cleanup, may_stop=False)
    warn_of_gaps(run)
    return run, verdict


def _print_summary(request: Request, pipeline: Pipeline, run: Run, verdict: Verdict | None) -> None:
    """Print the tests that the filter leaves, with the verdict and the findings of the whole run."""
    search = Search(run)
    history = search.history
    findings = search.findings
    shown = run.with_only(search.matching_tests(request.filter)) if request.filter else run
    note = _filter_note(request.filter, shown, run)
    causes = with_clusters(causes_of(shown), run)
    if history.past.kind == "results" and not history.past.runs:
        warn(f"--past {history.past.source} gives no earlier run of these tests.")
    report = Summary(shown, causes, findings, history.categories, request.all_failures, note)
    if request.as_json:
        show_json(encode(summary_document(shown, causes, history), findings))
    elif not request.prints_markdown:
        show(summary_lines(report), request.ascii_only)
        if verdict:
            show([[], verdict_line(verdict), *doubt_lines(verdict)], request.ascii_only)
    if verdict and request.as_json and (request.limits or request.command):
        warn(plain(verdict_line(verdict)))
    export(request, pipeline, run, lambda: summary_markdown(report, verdict), shown)


def _false_red_lines(request: Request, run: Run) -> list[Line]:
    """Return what the explorer's headline would have said of a false red. Only this needs the replay, which is slow."""
    if not (len(run.store) and (run.may_differ_in_allure or any(rule.fast for rule in run.rules))):
        return []
    from allure_tui.replay.explanation import Explanation
    from allure_tui.report.story import false_red_warning

    warning = false_red_warning(Explanation(run, request.order, request.batch, ran_the_tests=bool(request.command)))
    return [warning.adding("For the reason and the fix, use allure-tui explain.").line] if warning else []


def _filter_note(text: str, shown: Run, run: Run) -> str:
    matching, tests = (sum(each.store.counts().values()) for each in (shown, run))
    return f"The filter {text} leaves {matching:,} of {plural(tests, 'test')}." if text else ""
