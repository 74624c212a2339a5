"""Run the tests that are given after `--`, for a command that has no screen."""

import subprocess
import sys
from collections.abc import Callable
from contextlib import ExitStack

from allure_tui.cli import exiting
from allure_tui.cli.output import warn
from allure_tui.cli.reading import warn_of_idle_arguments
from allure_tui.cli.request import Request
from allure_tui.execute.command import Command
from allure_tui.execute.processes import suspending_together
from allure_tui.execute.supervise import conclude, follow_command
from allure_tui.model.errors import InputError
from allure_tui.model.text import some
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.config.setup import Setup
from allure_tui.verdict.judge import Verdict
from allure_tui.verdict.run import Run


def run_tests(
    pipeline: Pipeline,
    request: Request,
    cleanup: ExitStack,
    may_stop: bool,
    warn_of_budget: Callable[[str], None] = warn,
) -> tuple[Run, Verdict]:
    """Run the test command, and judge what it wrote.

    With `may_stop`, stop it once a rule fails for certain. `warn_of_budget` is told if a test exceeds --max-attempts.
    """
    if notice := pipeline.leave_out_present():
        warn(notice)
    if may_stop and (advice := _early_exit_advice(pipeline.setup)):
        warn(advice)

    with exiting.handlers_restored():
        command = _start_command(request, cleanup)
        followed = follow_command(pipeline, command, may_stop, warn_of_budget, request.poll)
        command.stop()

    run, verdict = conclude(pipeline, command, followed)
    if run.is_empty and not (run.command_gaps or run.doubts):
        raise InputError(f"The command wrote no results to {pipeline.feed.source}.")
    if not verdict.stopped_by:
        warn_of_idle_arguments(pipeline)
    return run, verdict


def warn_of_gaps(run: Run) -> None:
    """Print each reason why the command may not have written all its results."""
    for gap in run.command_gaps:
        warn(f"The results may be incomplete: {gap}.")


def _start_command(request: Request, cleanup: ExitStack) -> Command:
    """Start the tests and pass signals on to them. After one, we still report, and then exit by that signal."""
    while_starting: list[int] = []
    exiting.handle(while_starting.append)
    output = None
    if request.as_json or request.prints_markdown:
        output = sys.stderr.fileno() if sys.stderr else subprocess.DEVNULL
    command = Command(request.command, output)
    cleanup.enter_context(suspending_together(command))

    def exit_if_interrupted() -> None:
        if command.interrupted_by:
            sys.exit(exiting.exit_code(command.interrupted_by))

    cleanup.callback(exit_if_interrupted)
    cleanup.callback(command.stop)
    exiting.handle(command.interrupt)
    for number in while_starting:
        command.interrupt(number)
    return command


def _early_exit_advice(setup: Setup) -> str:
    """Say why the tests cannot be stopped early, if the user seems to expect that. Otherwise return ""."""
    fast = [rule for rule in setup.rules if rule.fast]
    if fast and all(rule.tolerance is None for rule in fast):
        return f"Later results can always satisfy {some([rule.name for rule in fast])}, so the tests run to their end."
    if fast and not setup.options.max_attempts:
        return (
            "Any failure may yet be retried. For an early exit, pass --max-attempts N: the runner's retries plus one."
        )
    if setup.options.max_attempts and not fast:
        return "No rule fast-fails, so the tests run to their end. For an early exit, add --fast-fail."
    return ""
