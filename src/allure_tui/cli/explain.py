"""The `explain` command."""

from contextlib import ExitStack
from itertools import chain

from allure_tui.cli.headless import open_inputs, print_report, read_finished
from allure_tui.cli.options import Request
from allure_tui.cli.output import warn
from allure_tui.errors import InputError
from allure_tui.findings.checks import find
from allure_tui.orders.explanation import Explanation
from allure_tui.report.documents import explain_document
from allure_tui.report.explain import ASSUMED, explain_lines
from allure_tui.report.parts import findings_section, scope_line
from allure_tui.text import some


def explain(request: Request, cleanup: ExitStack, check: bool) -> int:
    if request.command:
        raise InputError("explain reads finished results. Only the explorer and gate run a command.")
    inputs = open_inputs(request, cleanup)
    run = read_finished(inputs)
    if not len(run.store):
        raise InputError(f"No result can be read: {some([problem.file for problem in run.problems.values()])}.")
    if request.as_json and inputs.setup.origin == "assumed":
        warn(ASSUMED)
    explanation, findings = Explanation(run, request.order, request.batch), find(run)
    lines = chain(explain_lines(explanation), findings_section(findings), [[], scope_line(run)])
    print_report(request, explain_document(explanation), lines, findings)
    if check and inputs.setup.unrun_config and inputs.setup.origin == "assumed":
        return 3
    if check and explanation.can_disagree:
        return 1
    return 3 if check and (explanation.odds.outcome == "undecided" or explanation.verdict.gaps) else 0
