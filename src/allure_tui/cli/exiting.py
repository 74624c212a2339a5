"""How each way of ending becomes an exit code."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any, NoReturn

from allure_tui.cli import signals
from allure_tui.cli.output import warn
from allure_tui.cli.request import Request, request_from
from allure_tui.errors import InputError

BAD_INPUT = 2
Act = Callable[[Request, ExitStack], int]
"""A command's work. It puts what must be undone on the stack, and returns the exit code."""


def act_and_exit(act: Act, values: dict[str, Any]) -> NoReturn:
    """Act, clean up and exit. A signal cuts the act short, but never the clean-up."""
    received: list[int] = []

    def leave(number: int) -> None:
        received.append(number)
        signals.handle(received.append)
        sys.exit(signals.exit_code(number))

    signals.handle(leave)
    try:
        with ExitStack() as cleanup:
            try:
                request = request_from(values, cleanup)
                code = act(request, cleanup)
            finally:
                signals.handle(received.append)
    except (InputError, OSError, MemoryError) as error:
        warn(str(error) or "Out of memory.")
        code = BAD_INPUT
    if received:
        code = signals.exit_code(received[0])
    sys.exit(code)
