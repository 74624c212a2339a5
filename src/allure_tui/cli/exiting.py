"""The signals that ask us to end, and how each way of ending becomes an exit code."""

import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NoReturn

from allure_tui.cli.output import warn
from allure_tui.cli.request import Request, request_from
from allure_tui.model.errors import InputError

_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)

BAD_INPUT = 2
Act = Callable[[Request, ExitStack], int]
"""A command's work. It puts what must be undone on the stack, and returns the exit code."""


def exit_code(number: int) -> int:
    """Return the exit code by which a shell reports that a process was ended by this signal."""
    return 128 + number


def handle(handler: Callable[[int], object]) -> None:
    """Call the handler with the number of each signal that asks us to end. Under nohup, a hangup stays ignored."""
    for number in _ENDING:
        under_nohup = number == signal.SIGHUP and signal.getsignal(number) == signal.SIG_IGN
        if not under_nohup:
            signal.signal(number, lambda received, frame: handler(received))


@contextmanager
def handlers_restored() -> Iterator[None]:
    """On leaving, put back the handlers that were there on entering."""
    before = {number: signal.getsignal(number) for number in _ENDING}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def put_off(ask_to_end: Callable[[], None]) -> Iterator[None]:
    """Delay signals until the block has ended, so that no step is cut short. Each signal calls `ask_to_end`."""
    received: list[int] = []

    def note(number: int) -> None:
        received.append(number)
        ask_to_end()

    try:
        with handlers_restored():
            handle(note)
            yield
    finally:
        if received:
            signal.raise_signal(received[0])


def act_and_exit(act: Act, values: dict[str, Any]) -> NoReturn:
    """Do a command's work, clean up and exit. A signal cuts the work short, but never the clean-up."""
    received: list[int] = []

    def leave(number: int) -> None:
        received.append(number)
        handle(received.append)
        sys.exit(exit_code(number))

    handle(leave)
    try:
        with ExitStack() as cleanup:
            try:
                request = request_from(values, cleanup)
                code = act(request, cleanup)
            finally:
                handle(received.append)
    except (InputError, OSError, MemoryError) as error:
        warn(str(error) or "Out of memory.")
        code = BAD_INPUT
    if received:
        code = exit_code(received[0])
    sys.exit(code)
