"""The `explain` command."""

import os
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from allure_tui.analysis.causes import causes_of
from allure_tui.cli.export import export
from allure_tui.cli.output import show, show_json, warn
from allure_tui.cli.reading import open_pipeline, read_finished, refuse_a_command
from allure_tui.cli.request import Request
from allure_tui.cli.trust import with_trusted_config
from allure_tui.model.errors import InputError
from allure_tui.model.text import some
from allure_tui.replay import reproduce
from allure_tui.replay.explanation import Explanation
from allure_tui.report.documents import encode, explain_document
from allure_tui.report.explain import explain_lines
from allure_tui.report.markdown import summary_markdown
from allure_tui.report.parts import findings_section, scope_line
from allure_tui.report.section import section_lines
from allure_tui.report.summary import Summary
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.findings.checks import find
from allure_tui.verdict.run import Run

_AGREES = 0
_CAN_DISAGREE = 1
_UNSURE = 3


def explain(request: Request, cleanup: ExitStack) -> int:
    """Replay Allure's gate and print what it does. Returns 0, unless --check asks for the answer as an exit code."""
    refuse_a_command(request, "explain")
    if request.reproduce:
        reproduce.check_destination(request.reproduce)
    pipeline = open_pipeline(with_trusted_config(request, may_ask=True), cleanup)
    run = read_finished(pipeline)
    if len(run.store) == 0:
        files = [problem.file for problem in run.problems.values()]
        raise InputError(f"No result can be read: {some(files)}.")
    if request.reproduce:
        _refuse_inside_results(request.reproduce, run)
    if request.as_json and run.rules_assumed:
        warn("No rule was given, so maxFailures: 0 with fastFail is assumed.")

    explanation = Explanation(run, request.order, request.batch)
    _print_report(request, pipeline, run, explanation)
    if request.reproduce:
        _write_reproduction(explanation, request.reproduce)
    return _exit_code_of_check(explanation) if request.check else 0


def _print_report(request: Request, pipeline: Pipeline, run: Run, explanation: Explanation) -> None:
    findings = find(run)
    if request.as_json:
        show_json(encode(explain_document(explanation), findings))
    elif not request.prints_markdown:
        lines = chain(explain_lines(explanation), section_lines(findings_section(findings)), [[], scope_line(run)])
        show(lines, request.ascii_only)
    verdict = None if run.rules_assumed else explanation.verdict

    def markdown() -> str:
        return summary_markdown(Summary(run, causes_of(run), findings), verdict, list(explain_lines(explanation)))

    export(request, pipeline, run, markdown)


def _exit_code_of_check(explanation: Explanation) -> int:
    run = explanation.run
    real_rules_are_unknown = run.setup.untrusted_path and run.rules_assumed
    if real_rules_are_unknown:
        return _UNSURE
    if explanation.can_disagree:
        return _CAN_DISAGREE
    if explanation.undecided or explanation.verdict.word == "incomplete":
        return _UNSURE
    return _AGREES


def _refuse_inside_results(destination: Path, run: Run) -> None:
    for folder in run.folders:
        if not folder.only and Path(os.path.realpath(destination)).is_relative_to(Path(folder.path).resolve()):
            raise InputError(f"--reproduce never writes into the results. Give it a folder other than {destination}.")


def _write_reproduction(explanation: Explanation, folder: Path) -> None:
    """Write a run that is falsely red in the same way, or say why there is none."""
    reproduction = reproduce.reproduction_of(explanation)
    if reproduction is None:
        reason = "no fast-fail rule can stop this run" if explanation.final_passed else "the finished run fails too"
        if explanation.is_misread:
            reason = "Allure misreads the reports, and they show that by themselves"
        warn(f"There is nothing to reproduce, and nothing was written: {reason}.")
        return
    reproduce.write(reproduction, folder)
    warn(
        f"Wrote {folder}. There, allure quality-gate is red, and turns green if allurerc.json has no fastFail. "
        "Keep it away from a gate that looks for **/allure-results."
    )
