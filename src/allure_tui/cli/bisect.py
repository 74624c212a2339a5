"""The `bisect` command."""

from contextlib import ExitStack

from msgspec import structs

from allure_tui.analysis.lanes import Lanes
from allure_tui.analysis.search import Search
from allure_tui.cli import exiting
from allure_tui.cli.output import show, show_json, warn
from allure_tui.cli.reading import open_pipeline, read_finished
from allure_tui.cli.request import Request
from allure_tui.execute.bisect import Bisection
from allure_tui.execute.commands import suggested_command
from allure_tui.execute.experiments import Observation
from allure_tui.execute.processes import suspending_together
from allure_tui.execute.trials import Trials
from allure_tui.model.errors import InputError
from allure_tui.model.text import plain
from allure_tui.report.bisect import bisect_document, conclusion_lines, observation_line, opening
from allure_tui.report.documents import encode
from allure_tui.report.parts import findings_section
from allure_tui.report.section import section_lines
from allure_tui.verdict.findings.files import unreadable_file


def bisect(request: Request, cleanup: ExitStack) -> int:
    """Look for the other tests that decide whether a test fails, and return 0 whatever the outcome."""
    pipeline = open_pipeline(structs.replace(request, command=()), cleanup)
    run = read_finished(pipeline)
    test = Search(run).the_one_test(request.test)
    if not request.command:
        raise InputError(f"Give the test command after --, as in: -- {suggested_command(test.survivor) or 'npm test'}")

    trials = Trials(request.command, pipeline, run, tell=warn)
    bisection = Bisection(test, Lanes(run), trials, request.timeout)

    def show_progress(observation: Observation) -> None:
        warn(plain(observation_line(observation)))

    warn(opening(bisection))
    with exiting.put_off(trials.stop), suspending_together(trials):
        bisection.run(show_progress)

    findings = list(unreadable_file(run))
    if request.as_json:
        show_json(encode(bisect_document(bisection), findings))
    else:
        show([*conclusion_lines(bisection), *section_lines(findings_section(findings))], request.ascii_only)
    return 0
