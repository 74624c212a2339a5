"""Wire up the explorer."""

import ctypes
import gc
import os
import platform
import shutil
import subprocess
from contextlib import ExitStack
from threading import Lock

from allure_tui.cli.options import Request
from allure_tui.cli.output import speaks_utf8
from allure_tui.desk.desk import Desk
from allure_tui.desk.layout import output_width
from allure_tui.errors import InputError
from allure_tui.explorer.session import Session
from allure_tui.explorer.settings import remembered_theme
from allure_tui.explorer.themes import Theme, load_theme, shipped_theme
from allure_tui.run.pipeline import Pipeline
from allure_tui.runner.command import Command
from allure_tui.text import plural
from allure_tui.ui.app import Explorer
from allure_tui.ui.terminal import run_in_terminal

_M_MMAP_THRESHOLD = -3


def open_explorer(request: Request, outer: ExitStack, theme_choice: str | None, mouse: bool, play: bool) -> int:
    cleanup, cleaning = outer.pop_all(), Lock()

    def clean_up() -> None:
        with cleaning:  # the thread that notices a lost terminal calls it too
            cleanup.close()

    outer.callback(clean_up)
    pipeline = Pipeline(request.results, request.options, cleanup)
    pipeline.feed.source.check(may_appear=bool(request.command))
    theme, theme_fault = _first_theme(theme_choice)
    notices, command = [theme_fault], None
    if request.command:
        if left_out := pipeline.feed.leave_out_present():
            notices.append(f"Leaving out {plural(left_out, 'result')} from before the command started.")
        command = Command(request.command, subprocess.PIPE, output_width(shutil.get_terminal_size().columns))
        cleanup.callback(command.stop)
    session = Session(pipeline, request.order, request.batch, command, request.poll)
    cleanup.callback(session.close)

    desk = Desk(session, theme)
    if any(notices):
        desk.tell(" ".join(filter(None, notices)), "warning")
    if play:
        desk.slot = "timeline"
        session.playhead.restart()
    app = Explorer(desk, request.ascii_only or not speaks_utf8())
    _tune_memory()
    return run_in_terminal(app, mouse, clean_up)


def _tune_memory() -> None:
    gc.freeze()
    gc.set_threshold(200_000)  # a collection walks lists of a million attempts, and keys wait for it
    if platform.libc_ver()[0] == "glibc":  # it would keep the arrays that each thread has freed, 200 MiB of them
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**20)


def _first_theme(choice: str | None) -> tuple[Theme, str]:
    """The theme, and why it is not the chosen one, if it is not."""
    term, rich_in_colour = os.environ.get("TERM", ""), os.environ.get("COLORTERM") in ("truecolor", "24bit")
    default = "dark" if rich_in_colour or term.endswith(("256color", "kitty")) else "terminal"
    try:
        return load_theme(choice or remembered_theme() or default), ""
    except InputError as error:
        return shipped_theme(default), str(error)
