"""The `show` command."""

from contextlib import ExitStack

from allure_tui.cli.output import show
from allure_tui.cli.reading import open_pipeline, read_finished, refuse_a_command
from allure_tui.cli.request import Request
from allure_tui.findings.checks import find
from allure_tui.report.parts import findings_section
from allure_tui.report.show import whole_test_lines
from allure_tui.run.history_and_categories import history_and_categories_of
from allure_tui.triage.search import the_one_test


def show_test(request: Request, cleanup: ExitStack) -> int:
    refuse_a_command(request, "show")
    run = read_finished(open_pipeline(request, cleanup))
    history = history_and_categories_of(run)
    test = the_one_test(run, request.test)
    findings = [
        finding for finding in find(run) if finding.code == "unreadable-file" or finding.is_about(test.attempts)
    ]
    show(whole_test_lines(test, run, history), request.ascii_only)
    show(findings_section(findings), request.ascii_only)
    return 0
