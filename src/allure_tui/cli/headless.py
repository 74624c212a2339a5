"""The commands that need no screen. Each returns its exit code."""

import gc
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from allure_tui.cli import signals
from allure_tui.cli.options import Request
from allure_tui.cli.output import progress, show, show_json, warn
from allure_tui.config.setup import Setup
from allure_tui.errors import InputError
from allure_tui.findings.checks import find
from allure_tui.findings.finding import Finding
from allure_tui.gate.settle import Settlement
from allure_tui.gate.verdict import EXIT_CODES, Verdict, judge
from allure_tui.report.documents import Document, encode, gate_document, summary_document
from allure_tui.report.gate import gate_lines, verdict_line
from allure_tui.run.pipeline import Pipeline
from allure_tui.run.run import Run
from allure_tui.text import Line, plain, plural, some

if TYPE_CHECKING:
    from allure_tui.runner.command import Command

COSTLY_FINDINGS_UP_TO = 10_000
"""Results, beyond which `gate` leaves the costly checks to `summary`."""
_warn_once = cache(warn)


def summary(request: Request, cleanup: ExitStack, for_explorer: bool = False) -> int:
    from allure_tui.formats.run_info import read_run_info
    from allure_tui.report.summary import summary_lines

    pipeline = open_pipeline(request, cleanup)
    verdict: Verdict | None
    if request.command:
        run, verdict = _run_tests(pipeline, request, cleanup, may_stop=False)
    else:
        run = read_finished(pipeline)
        verdict = judge(run) if request.options.limits else None
    findings = find(run)
    if request.as_json:
        show_json(encode(summary_document(run), findings))
    else:
        show(summary_lines(run, findings, read_run_info(run.folders)), request.ascii_only)
    if verdict is None:
        return 0
    if request.command and for_explorer and pipeline.setup.origin != "assumed":  # a job that left out the word `gate`
        warn(plain(verdict_line(verdict)))
        return EXIT_CODES[verdict.word]
    if request.options.limits:
        if request.as_json:
            warn(plain(verdict_line(verdict)))
        else:
            show([[], verdict_line(verdict)], request.ascii_only)
        warn(f"The verdict is {verdict.word}, but a summary always exits 0. To fail a job, use allure-tui gate.")
    elif verdict.word != "passed":
        warn("A summary exits 0 whatever the tests did. For a verdict, use allure-tui gate.")
    return 0


def gate(request: Request, cleanup: ExitStack) -> int:
    pipeline = open_pipeline(request, cleanup)
    if pipeline.setup.origin == "assumed":
        raise InputError(_no_rules(pipeline.setup))
    if request.command:
        run, verdict = _run_tests(pipeline, request, cleanup, may_stop=True)
    else:
        verdict = judge(run := read_finished(pipeline))
    if request.options.max_attempts and (warning := Settlement(run).follow(run).warning()):
        _warn_once(warning)
    findings = find(run, costly=len(run.store) <= COSTLY_FINDINGS_UP_TO)
    cut_off: list[Line] = [[], []] if verdict.stopped_by else []  # the command was stopped in the middle of a line
    print_report(request, gate_document(run, verdict), chain(cut_off, gate_lines(run, verdict, findings)), findings)
    return EXIT_CODES[verdict.word]


def print_report(request: Request, document: Document, lines: Iterable[Line], findings: list[Finding]) -> None:
    if request.as_json:
        show_json(encode(document, findings))
    else:
        show(lines, request.ascii_only)


def open_pipeline(request: Request, cleanup: ExitStack) -> Pipeline:
    pipeline = Pipeline(request.results, request.options, cleanup)
    for warning in pipeline.setup.warnings:
        warn(warning)
    pipeline.feed.source.check(may_appear=bool(request.command))
    return pipeline


def read_finished(pipeline: Pipeline) -> Run:
    with progress() as update:
        run = pipeline.read(update)
    if run.is_empty:
        raise pipeline.feed.source.nothing_found()
    for warning in pipeline.idle_arguments():
        warn(warning)
    _never_free(run)
    return run


def _never_free(run: Run) -> None:
    """The process is about to end, and freeing a million attempts one by one would take a second."""
    cycle: list[object] = [run]
    cycle.append(cycle)
    gc.freeze()


def _run_tests(pipeline: Pipeline, request: Request, cleanup: ExitStack, may_stop: bool) -> tuple[Run, Verdict]:
    from allure_tui.run.supervise import await_certain_breach, conclude

    if left_out := pipeline.feed.leave_out_present():
        warn(f"Leaving out {plural(left_out, 'result')} from before the command started.")
    if may_stop and (advice := _early_exit_advice(pipeline.setup)):
        warn(advice)
    with signals.handlers_restored():
        command = _start_command(request, cleanup)
        certain = await_certain_breach(pipeline, command, _warn_once, request.poll) if may_stop else None
        if not certain:
            command.ended.wait()
        command.stop()
    run, verdict = conclude(pipeline, command, certain)
    if run.is_empty and not run.command_gaps:
        raise InputError(f"The command wrote no results to {pipeline.feed.source}.")
    for warning in () if verdict.stopped_by else pipeline.idle_arguments():
        warn(warning)
    if not may_stop or (request.as_json and not verdict.stopped_by):  # else the verdict's line says it
        for gap in run.command_gaps:
            warn(f"The results may be incomplete: {gap}.")
    return run, verdict


def _start_command(request: Request, cleanup: ExitStack) -> "Command":
    """Start the tests and pass signals on to them. After one, we still report, and then exit by that signal."""
    from allure_tui.runner.command import Command
    from allure_tui.runner.job_control import suspending_together

    while_starting: list[int] = []
    signals.handle(while_starting.append)
    command = Command(request.command, sys.stderr.fileno() if request.as_json else None)
    cleanup.enter_context(suspending_together(command))

    def exit_if_interrupted() -> None:
        if command.interrupted_by:
            sys.exit(signals.exit_code(command.interrupted_by))

    cleanup.callback(exit_if_interrupted)
    cleanup.callback(command.stop)
    signals.handle(command.interrupt)
    for number in while_starting:
        command.interrupt(number)
    return command


def _early_exit_advice(setup: Setup) -> str:
    fast = [rule for rule in setup.rules if rule.fast]
    if fast and all(rule.tolerance is None for rule in fast):
        return f"Later results can always repair {some([rule.name for rule in fast])}, so the tests run to their end."
    if fast and not setup.options.max_attempts:
        return (
            "Any failure may yet be retried. For an early exit, pass --max-attempts N: the runner's retries plus one."
        )
    if setup.options.max_attempts and not fast:
        return "No rule fast-fails, so the tests run to their end. For an early exit, add --fast-fail."
    return ""


def _no_rules(setup: Setup) -> str:
    if path := setup.unrun_config:
        return f"No rules to judge by (config-not-run): {path} is code, and runs only if you add --config {path}."
    where = setup.config_path or "an allurerc"
    return f"No rules to judge by. Pass one, such as --max-failures 0, or add qualityGate.rules to {where}."
