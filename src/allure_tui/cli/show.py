"""The `show` command."""

from contextlib import ExitStack

from allure_tui.cli.output import show
from allure_tui.cli.reading import open_pipeline, read_finished, refuse_a_command
from allure_tui.cli.request import Request
from allure_tui.report.parts import findings_section
from allure_tui.report.show import whole_test_lines
from allure_tui.triage.search import Search


def show_test(request: Request, cleanup: ExitStack) -> int:
    refuse_a_command(request, "show")
    run = read_finished(open_pipeline(request, cleanup))
    search = Search(run)
    history = search.history
    test = search.the_one_test(request.test)
    findings = [each for each in search.findings if each.code == "unreadable-file" or each.is_about(test.attempts)]
    show(whole_test_lines(test, run, history), request.ascii_only)
    show(findings_section(findings), request.ascii_only)
    return 0
