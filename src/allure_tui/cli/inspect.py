"""The commands `show`, `workers` and `trends`, which only look at finished results."""

import shutil
from contextlib import ExitStack

from allure_tui.analysis.lanes import Lanes
from allure_tui.analysis.schedule import Schedule
from allure_tui.analysis.search import Search
from allure_tui.cli.export import export
from allure_tui.cli.output import show, show_json
from allure_tui.cli.reading import open_pipeline, read_finished, refuse_a_command
from allure_tui.cli.request import Request
from allure_tui.history.trends import trends_of
from allure_tui.model.errors import InputError
from allure_tui.report.documents import encode
from allure_tui.report.parts import findings_section, scope_line
from allure_tui.report.section import section_lines
from allure_tui.report.show import whole_test_lines
from allure_tui.report.trends import NO_PAST, muting_section, trend_lines, trends_document, trends_markdown
from allure_tui.report.workers import workers_document, workers_lines
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.findings.files import empty_input, unreadable_file
from allure_tui.verdict.findings.setup import history_mixes_environments, own_run_in_history, tests_missing
from allure_tui.verdict.run import Run

_SIZE_OF_A_LOG = (100, 24)

_CHECKS = (unreadable_file, tests_missing, own_run_in_history, history_mixes_environments)


def show_test(request: Request, cleanup: ExitStack) -> int:
    refuse_a_command(request, "show")
    run = read_finished(open_pipeline(request, cleanup))
    search = Search(run)
    history = search.history
    test = search.the_one_test(request.test)
    findings = [each for each in search.findings if each.code == "unreadable-file" or each.is_about(test.attempts)]
    show(whole_test_lines(test, run, history), request.ascii_only)
    show(section_lines(findings_section(findings)), request.ascii_only)
    return 0


def workers(request: Request, cleanup: ExitStack) -> int:
    refuse_a_command(request, "workers")
    run = read_finished(open_pipeline(request, cleanup))
    schedule = Schedule(run, Lanes(run))
    findings = [*unreadable_file(run), *empty_input(run)]

    if request.as_json:
        show_json(encode(workers_document(schedule), findings))
    else:
        width = shutil.get_terminal_size(_SIZE_OF_A_LOG).columns
        show([scope_line(run), *workers_lines(schedule, width)], request.ascii_only)
        show(section_lines(findings_section(findings)), request.ascii_only)
    return 0


def trends(request: Request, cleanup: ExitStack) -> int:
    refuse_a_command(request, "trends")
    pipeline = open_pipeline(request, cleanup, may_guess=not request.past)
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
        show(trend_lines(found), request.ascii_only)
        show(section_lines(muting_section(found, resolved), findings_section(findings)), request.ascii_only)
    export(request, pipeline, run, lambda: trends_markdown(found, resolved))
    return 0


def _current_run(request: Request, pipeline: Pipeline) -> Run:
    """Return the run to compare with the past. With only --past it is empty, as stray results may be of any age."""
    if request.results:
        return read_finished(pipeline)
    return Run(pipeline.setup) if request.past else pipeline.read()
