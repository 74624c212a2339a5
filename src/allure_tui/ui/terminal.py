"""Run the application so that, however it ends, the terminal is restored and the process goes."""

import asyncio
import codecs
import os
import select
import signal
import sys
from collections.abc import Callable
from functools import partial
from threading import Thread

from textual.drivers import linux_driver

from allure_tui.ui.app import Explorer

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT)


def run_in_terminal(app: Explorer, mouse: bool, clean_up: Callable[[], None]) -> int:
    """Returns the exit code. Raises InputError if the results or the config turn out to be bad."""
    # One byte of line noise would otherwise end Textual's input thread.
    linux_driver.getincrementaldecoder = lambda name: partial(codecs.getincrementaldecoder(name), "replace")  # type: ignore[attr-defined]
    sys.setswitchinterval(0.001)  # a key waits this long for each turn that a background thread takes
    Thread(target=_leave_with_the_terminal, args=(clean_up,), daemon=True).start()

    async def run() -> None:
        loop = asyncio.get_running_loop()

        def end(number: int, frame: object) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(app.exit, None, 128 + number)

        for number in _ENDING_SIGNALS:
            signal.signal(number, end)
        await app.run_async(mouse=mouse)

    asyncio.run(run())
    if report := app.crash_report():
        print("allure-tui has crashed. This is a fault in allure-tui:", *report, sep="\n", file=sys.stderr)
        return 70
    return app.return_code or 0


def _leave_with_the_terminal(clean_up: Callable[[], None]) -> None:
    """With its terminal gone Textual spins, and cannot even shut down, since that writes to the terminal."""
    watch = select.poll()
    watch.register(0, select.POLLHUP)
    if any(flags & select.POLLHUP for _, flags in watch.poll()):
        clean_up()
        os._exit(128 + signal.SIGHUP)
