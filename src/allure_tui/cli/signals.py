"""The signals that ask us to end."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)


def exit_code(number: int) -> int:
    """The exit code by which a shell reports an end by that signal."""
    return 128 + number


def handle(handler: Callable[[int], object]) -> None:
    """From now on, give the handler each signal's number. Under nohup, a hangup stays ignored."""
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
    """Within this, a signal only asks the block to end. It takes effect afterwards, so that it cuts no step short."""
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
