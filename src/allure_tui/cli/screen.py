"""Wire up the explorer."""

import ctypes
import gc
import os
import platform
import shutil
import subprocess
from collections.abc import Callable
from contextlib import ExitStack
from threading import Lock

from allure_tui.cli.options import Request
from allure_tui.cli.output import show, speaks_utf8
from allure_tui.cli.trust import with_trusted_config
from allure_tui.errors import InputError
from allure_tui.explorer.session import Session
from allure_tui.explorer.settings import remembered_theme
from allure_tui.explorer.themes import Theme, load_theme, shipped_theme
from allure_tui.run.pipeline import Pipeline
from allure_tui.runner.command import Command
from allure_tui.ui.app import Explorer
from allure_tui.ui.lines.parting import parting_lines
from allure_tui.ui.screens.panes import WIDE
from allure_tui.ui.terminal import run_in_terminal

_M_MMAP_THRESHOLD = -3
_FRAME_COLUMNS = 4


def open_explorer(request: Request, outer: ExitStack, theme_choice: str | None, mouse: bool, play: bool) -> int:
    cleanup = outer.pop_all()
    clean_up = _one_thread_at_a_time(cleanup.close)  # the thread that notices a lost terminal calls it too
    outer.callback(clean_up)
    request = with_trusted_config(request, may_ask=False)  # the screen asks
    pipeline = Pipeline(request.results, request.options, cleanup)
    pipeline.feed.source.check(may_appear=bool(request.command))
    notices: list[str] = []
    theme = _first_theme(theme_choice, notices)

    command = None
    if request.command:
        if notice := pipeline.leave_out_present():
            notices.append(notice)
        command = Command(request.command, subprocess.PIPE, _output_width())
        cleanup.callback(command.stop)
    session = Session(pipeline, request.order, request.batch, command, request.poll)
    cleanup.callback(session.close)
    if play:
        session.restart()

    app = Explorer(session, theme, request.ascii_only or not speaks_utf8(), " ".join(notices))
    _tune_memory()
    code = run_in_terminal(app, mouse, clean_up)
    if code == 0:
        show(parting_lines(session), request.ascii_only)
    return code


def _one_thread_at_a_time(function: Callable[[], None]) -> Callable[[], None]:
    lock = Lock()

    def locked() -> None:
        with lock:
            function()

    return locked


def _output_width() -> int:
    """That of the output's pane, at its narrowest."""
    columns = shutil.get_terminal_size().columns
    return (columns // 2 if columns >= WIDE else columns) - _FRAME_COLUMNS


def _tune_memory() -> None:
    gc.freeze()
    if platform.libc_ver()[0] == "glibc":  # it would keep the arrays that each thread has freed, 200 MiB of them
        ctypes.CDLL(None).mallopt(_M_MMAP_THRESHOLD, 2**20)


def _first_theme(choice: str | None, notices: list[str]) -> Theme:
    """The chosen theme or, with a notice that says why not, the default."""
    has_true_colour = os.environ.get("COLORTERM") in ("truecolor", "24bit")
    has_256_colours = os.environ.get("TERM", "").endswith(("256color", "kitty"))
    default = "dark" if has_true_colour or has_256_colours else "terminal"
    try:
        return load_theme(choice or remembered_theme() or default)
    except InputError as error:
        notices.append(str(error))
        return shipped_theme(default)
