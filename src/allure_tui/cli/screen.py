"""Wire up the explorer."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from threading import Lock

from allure_tui.cli import exiting, interpreter
from allure_tui.cli.output import open_the_keyboard, show, speaks_utf8, warn
from allure_tui.cli.reading import check_the_inputs
from allure_tui.cli.request import Request
from allure_tui.cli.trust import with_trusted_config
from allure_tui.execute.command import Command, Output
from allure_tui.explorer.reruns import Reruns
from allure_tui.explorer.session import Session
from allure_tui.explorer.settings import remembered_theme
from allure_tui.explorer.themes import Theme, load_theme, shipped_theme
from allure_tui.explorer.view import RunningTests
from allure_tui.inputs.demo import write_red_run
from allure_tui.inputs.pipes import is_standard_input
from allure_tui.model.errors import InputError
from allure_tui.model.pacing import cancel_all
from allure_tui.run.pipeline import Pipeline
from allure_tui.ui.app import Explorer
from allure_tui.ui.exit_summary import exit_summary
from allure_tui.ui.screen import output_width
from allure_tui.ui.terminal import run_in_terminal
from allure_tui.verdict.rules import FLAGS


def open_explorer(request: Request, outer: ExitStack) -> int:
    cleanup = outer.pop_all()
    clean_up = _one_thread_at_a_time(cancel_all, cleanup.close)  # the thread that notices a lost terminal calls it too
    outer.callback(clean_up)
    request = with_trusted_config(request, may_ask=False)  # the screen asks
    pipeline = Pipeline(request.results, request, cleanup)
    notices = [] if request.command else [pipeline.take_usual_results()]
    check_the_inputs(request, pipeline)
    if any(map(is_standard_input, request.results)):
        with open_the_keyboard() as keyboard:
            os.dup2(keyboard.fileno(), 0)
    theme = _first_theme(request.theme, notices)

    def start_tests() -> RunningTests:
        notices.append(pipeline.leave_out_present())
        command = Command(request.command, subprocess.PIPE, output_width(shutil.get_terminal_size().columns))
        cleanup.callback(command.stop)
        assert command.process.stdout
        return RunningTests(command, Output(command.process.stdout), time.monotonic())

    reruns = Reruns(request.command, request.timeout)
    cleanup.callback(_warn_of_each, reruns.notices)
    session = Session(
        pipeline, request.order, request.batch, start_tests if request.command else None, request.poll, reruns
    )
    session.command_to_explore = _command_to_explore(request)
    session.is_nested = request.nested
    if request.demo:
        session.demo_red_run = [*session.command_to_explore, f"--past={request.results[0]}", write_red_run()]
        session.play_or_pause()

    app = Explorer(session, theme, request.ascii_only or not speaks_utf8(), " ".join(notices).strip())
    interpreter.tune_for_the_explorer()
    with exiting.handlers_restored():
        code = run_in_terminal(app, not request.no_mouse, clean_up)
    if code == 0 and not request.nested:
        show(exit_summary(session, in_a_hurry=app.was_interrupted), request.ascii_only)
    return code


def _warn_of_each(notices: list[str]) -> None:
    for notice in notices:
        warn(notice)


def _command_to_explore(request: Request) -> list[str]:
    """Return a command with the options that decide how a run is read, judged and drawn."""
    values = {
        "--config": request.config,
        "--dialect": request.dialect.name,
        "--environment": request.environment,
        "--environment-name": request.environment_name,
        "--env-label": request.env_label,
        "--theme": request.theme,
        **{FLAGS[key].name: limit for key, limit in request.limits.items()},
    }
    switches = {"--ascii": request.ascii_only, "--no-mouse": request.no_mouse, "--fast-fail": request.fast_fail}
    return [
        *(sys.executable, "-P", "-m", "allure_tui", "explore", "--nested"),
        *(f"{flag}={value}" for flag, value in values.items() if value is not None),
        *(flag for flag, is_on in switches.items() if is_on),
        *(f"--allow={code}" for code in request.allowed),
        *(f"--past={pattern}" for pattern in request.past),
    ]


def _one_thread_at_a_time(*steps: Callable[[], None]) -> Callable[[], None]:
    lock = Lock()

    def locked() -> None:
        with lock:
            for step in steps:
                step()

    return locked


def _first_theme(choice: str | None, notices: list[str]) -> Theme:
    """Return the chosen theme. If that cannot be loaded, add a notice and return the default."""
    has_true_colour = os.environ.get("COLORTERM") in ("truecolor", "24bit")
    has_256_colours = os.environ.get("TERM", "").endswith(("256color", "kitty"))
    default = "dark" if has_true_colour or has_256_colours else "terminal"
    try:
        return load_theme(choice or remembered_theme() or default)
    except InputError as error:
        notices.append(str(error))
        return shipped_theme(default)
