"""The `explain` command."""

from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from allure_tui.cli.headless import open_pipeline, print_report, read_finished
from allure_tui.cli.options import Request
from allure_tui.cli.output import warn
from allure_tui.errors import InputError
from allure_tui.findings.checks import find
from allure_tui.replay import reproduce
from allure_tui.replay.explanation import Explanation
from allure_tui.report.documents import explain_document
from allure_tui.report.explain import explain_lines
from allure_tui.report.parts import findings_section, scope_line
from allure_tui.text import some


def explain(request: Request, cleanup: ExitStack, check: bool, reproduce_in: Path | None) -> int:
    if request.command:
        raise InputError("explain reads finished results. Only the explorer and gate run a command.")
    if reproduce_in:
        reproduce.check_destination(reproduce_in)
    pipeline = open_pipeline(request, cleanup)
    run = read_finished(pipeline)
    if not len(run.store):
        raise InputError(f"No result can be read: {some([problem.file for problem in run.problems.values()])}.")
    if reproduce_in:
        _refuse_inside_results(reproduce_in, [Path(folder.path) for folder in run.folders])
    if request.as_json and run.rules_assumed:
        warn("No rule was given, so maxFailures: 0 with fastFail is assumed.")

    explanation = Explanation(run, request.order, request.batch)
    findings = find(run)
    lines = chain(explain_lines(explanation), findings_section(findings), [[], scope_line(run)])
    print_report(request, explain_document(explanation), lines, findings)
    if reproduce_in:
        warn(_reproduce(explanation, reproduce_in))
    return _check(explanation) if check else 0


def _check(explanation: Explanation) -> int:
    run = explanation.run
    if run.setup.unrun_config and run.rules_assumed:
        return 3
    if explanation.can_disagree:
        return 1
    return 3 if explanation.undecided or explanation.verdict.gaps else 0


def _refuse_inside_results(destination: Path, results: list[Path]) -> None:
    if any(destination.resolve().is_relative_to(folder.resolve()) for folder in results):
        raise InputError(f"--reproduce never writes into the results. Give it a folder other than {destination}.")


def _reproduce(explanation: Explanation, folder: Path) -> str:
    """Returns what to tell the user."""
    if reproduction := reproduce.reproduction_of(explanation):
        reproduce.write(reproduction, folder)
        return (
            f"Wrote {folder}. In it, allure quality-gate is red, and green with no fastFail in allurerc.json. "
            "Keep it away from a gate that looks for **/allure-results."
        )
    reason = "no fast-fail rule can stop this run" if explanation.final_passed else "the finished run fails too"
    return f"There is nothing to reproduce, and nothing was written: {reason}."
