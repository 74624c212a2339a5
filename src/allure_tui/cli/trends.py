"""The `trends` command."""

from contextlib import ExitStack
from itertools import chain

from allure_tui.cli.export import export
from allure_tui.cli.output import show, show_json
from allure_tui.cli.reading import open_pipeline, read_finished, refuse_a_command
from allure_tui.cli.request import Request
from allure_tui.errors import InputError
from allure_tui.findings.files import unreadable_file
from allure_tui.findings.past import history_mixes_environments, own_run_in_history, tests_missing
from allure_tui.history.trends import trends_of
from allure_tui.report.documents import encode
from allure_tui.report.parts import findings_section
from allure_tui.report.trends import NO_PAST, muting_lines, trend_lines, trends_markdown
from allure_tui.report.trends_document import trends_document
from allure_tui.run.pipeline import Pipeline
from allure_tui.run.run import Run

_CHECKS = (unreadable_file, tests_missing, own_run_in_history, history_mixes_environments)


def trends(request: Request, cleanup: ExitStack) -> int:
    refuse_a_command(request, "trends")
    pipeline = open_pipeline(request, cleanup)
    run = _current_run(request, pipeline)
    past = run.setup.past.read()
    if not past.runs:
        causes = [f"{problem.file}: {problem.reason}." for problem in past.problems[:1]]
        raise InputError(" ".join([f"{past.source} gives no earlier run.", *causes]) if past.source else NO_PAST)
    if past.kind == "allure2" and not run.store:
        raise InputError("Allure 2's history has no names. Pass the results too.")
    found = trends_of(past, run.store, run.folders)
    resolved = run.setup.resolved_ids
    findings = [finding for check in _CHECKS for finding in check(run)]
    if request.as_json:
        show_json(encode(trends_document(found), findings))
    elif not request.prints_markdown:
        show(chain(trend_lines(found), muting_lines(found, resolved), findings_section(findings)), request.ascii_only)
    export(request, pipeline, run, lambda: trends_markdown(found, resolved))
    return 0


def _current_run(request: Request, pipeline: Pipeline) -> Run:
    """It is empty if the newest of the earlier runs is the latest. Results that merely lie about may be of any age."""
    if request.results:
        return read_finished(pipeline)
    return Run(pipeline.setup) if request.past else pipeline.read()
