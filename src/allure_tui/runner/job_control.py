"""Make Ctrl+Z reach the test command, which is in a session of its own and hears nothing from the terminal."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Protocol


class Suspendable(Protocol):
    def suspend(self) -> None: ...

    def resume(self) -> None: ...


@contextmanager
def suspending_together(command: Suspendable) -> Iterator[None]:
    """Within this, Ctrl+Z suspends the command and then us, and `fg` or `bg` resumes both. For the main thread."""

    def suspend_both(number: int, frame: FrameType | None) -> None:
        signal.signal(signal.SIGTSTP, signal.SIG_IGN)  # a second press must not suspend us twice
        try:
            command.suspend()
            signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            signal.raise_signal(signal.SIGTSTP)  # returns when we are resumed, or at once if no shell could do that
        finally:
            signal.signal(signal.SIGTSTP, suspend_both)
            command.resume()

    before = signal.getsignal(signal.SIGTSTP)
    if before != signal.SIG_IGN:  # whoever started us wants it ignored
        signal.signal(signal.SIGTSTP, suspend_both)
    try:
        yield
    finally:
        signal.signal(signal.SIGTSTP, before)
