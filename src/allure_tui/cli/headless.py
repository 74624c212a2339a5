"""The commands that need no screen. Each returns its exit code."""

import gc
import signal
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache
from itertools import chain

from allure_tui.cli.options import Request
from allure_tui.cli.output import progress, show, show_json, warn
from allure_tui.errors import InputError
from allure_tui.findings.checks import find
from allure_tui.findings.finding import Finding
from allure_tui.gate.inputs import Inputs
from allure_tui.gate.run import Run
from allure_tui.gate.settle import Settlement
from allure_tui.gate.setup import Setup
from allure_tui.gate.verdict import EXIT_CODES, Verdict, judge
from allure_tui.report.documents import Document, encode, gate_document, summary_document
from allure_tui.report.gate import gate_lines, verdict_line
from allure_tui.text import Line, plain, plural, some

COSTLY_FINDINGS_UP_TO = 10_000
"""Results, beyond which `gate` leaves the costly checks to `summary`."""
_warn_once = cache(warn)


def summary(request: Request, cleanup: ExitStack, for_explorer: bool = False) -> int:
    from allure_tui.report.summary import summary_lines
    from allure_tui.results.run_info import read_run_info

    inputs = open_inputs(request, cleanup)
    run, verdict = (
        _run_tests(inputs, request, cleanup, may_stop=False) if request.command else (read_finished(inputs), None)
    )
    findings = find(run)
    if request.as_json:
        show_json(encode(summary_document(run), findings))
    else:
        show(summary_lines(run, findings, read_run_info(run.folders)), request.ascii_only)
    if verdict and for_explorer and inputs.setup.origin != "assumed":  # a CI job that left out the word `gate`
        warn(plain(verdict_line(verdict)))
        return EXIT_CODES[verdict.word]
    if verdict and verdict.word != "passed":
        warn("A summary exits 0 whatever the tests did. For a verdict, use allure-tui gate.")
    return 0


def gate(request: Request, cleanup: ExitStack) -> int:
    inputs = open_inputs(request, cleanup)
    if inputs.setup.origin == "assumed":
        raise InputError(_no_rules(inputs.setup))
    if request.command:
        run, verdict = _run_tests(inputs, request, cleanup, may_stop=True)
    else:
        verdict = judge(run := read_finished(inputs))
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


def open_inputs(request: Request, cleanup: ExitStack) -> Inputs:
    inputs = Inputs(request.results, request.options, cleanup)
    if inputs.setup.config_printed:
        warn(f"{inputs.setup.config_path} printed something. It is not shown, since it may hold a secret.")
    inputs.feed.source.check(may_appear=bool(request.command))
    return inputs


def read_finished(inputs: Inputs) -> Run:
    with progress() as update:
        run = inputs.read(update)
    if run.is_empty:
        raise inputs.feed.source.nothing_found()
    for warning in inputs.idle_arguments():
        warn(warning)
    _never_free(run)
    return run


def _never_free(run: Run) -> None:
    """The process is about to end, and freeing a million attempts one by one would take a second."""
    cycle: list[object] = [run]
    cycle.append(cycle)
    gc.freeze()


def _run_tests(inputs: Inputs, request: Request, cleanup: ExitStack, may_stop: bool) -> tuple[Run, Verdict]:
    from allure_tui.live.command import Command
    from allure_tui.live.supervise import await_certain_breach, conclude

    if left_out := inputs.feed.leave_out_present():
        warn(f"Leaving out {plural(left_out, 'result')} from before the command started.")
    if may_stop and (advice := _early_exit_advice(inputs.setup)):
        warn(advice)
    command = Command(request.command, sys.stderr.fileno() if request.as_json else None)
    cleanup.callback(command.stop)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        signal.signal(number, lambda number, frame: command.interrupt(number))
    certain = await_certain_breach(inputs, command, _warn_once, request.poll) if may_stop else None
    run, verdict = conclude(inputs, command, certain)
    if run.is_empty and not run.gaps:
        raise InputError(f"The command wrote no results to {inputs.feed.source}.")
    for warning in () if verdict.stopped_by else inputs.idle_arguments():
        warn(warning)
    if not may_stop:
        for gap in run.gaps:
            warn(f"The results may be incomplete: {gap}.")
    return run, verdict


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
