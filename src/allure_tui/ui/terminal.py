"""Run the application so that, however it ends, the terminal is restored and the process goes."""

import asyncio
import os
import select
import signal
import sys
import traceback
from collections.abc import Callable
from threading import Thread

from textual.worker import WorkerFailed

from allure_tui.model.errors import InputError
from allure_tui.model.text import sanitise
from allure_tui.ui.app import Explorer

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)
_CRASHED = 70


def run_in_terminal(app: Explorer, mouse: bool, clean_up: Callable[[], None]) -> int:
    """Run the explorer, and return its exit code. Raises InputError if the results or the config turn out to be bad."""
    Thread(target=_leave_with_the_terminal, args=(clean_up,), daemon=True).start()
    asyncio.run(_run(app, mouse))

    failure = app.failure.error if isinstance(app.failure, WorkerFailed) else app.failure
    if isinstance(failure, InputError):
        raise failure
    if failure:
        report = "".join(traceback.format_exception(failure)).splitlines()
        print("allure-tui has crashed. This is a fault in allure-tui:", file=sys.stderr)
        print(*map(sanitise, report), sep="\n", file=sys.stderr)
        return _CRASHED
    return app.return_code or 0


async def _run(app: Explorer, mouse: bool) -> None:
    loop = asyncio.get_running_loop()

    def end(number: int, frame: object) -> None:
        if not loop.is_closed():
            loop.call_soon_threadsafe(app.exit, None, 128 + number)

    for number in _ENDING_SIGNALS:
        signal.signal(number, end)
    try:
        await app.run_async(mouse=mouse)
    finally:
        app.workers.cancel_all()  # also one that began as the screen closed, since `asyncio.run` waits for threads


def _leave_with_the_terminal(clean_up: Callable[[], None]) -> None:
    """With its terminal gone Textual cannot shut down, since that writes to the terminal."""
    watch = select.poll()
    watch.register(0, select.POLLHUP)
    if any(flags & select.POLLHUP for _, flags in watch.poll()):
        clean_up()
        os._exit(128 + signal.SIGHUP)
