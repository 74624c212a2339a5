"""Work in threads that gives way to the screen, and can be cancelled.

Threads share one interpreter, so a long loop would slow down every key. Such a loop goes through `paced`, or calls
`checkpoint` between its steps. Both do nothing outside a `Worker`, so the commands with no screen lose no time.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import TypeVar

_T = TypeVar("_T")
_LONGEST_WAIT_SECONDS = 0.1
"""So that a key held down cannot stop all other work."""
_NAP_SECONDS = 0.005
_ITEMS_AT_A_TIME = 100
_ENDING_SECONDS = 2
"""So that a slow disk cannot keep the user from leaving."""


class RightOfWay:
    """The screen claims it while a change is on its way to the terminal."""

    def __init__(self) -> None:
        self._claimed_until = 0.0

    @property
    def claimed(self) -> bool:
        return time.monotonic() < self._claimed_until

    def claim(self, seconds: float = _LONGEST_WAIT_SECONDS) -> None:
        self._claimed_until = time.monotonic() + seconds

    def wait(self) -> None:
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while self.claimed and time.monotonic() < deadline:
            time.sleep(_NAP_SECONDS)


class _Cancelled(BaseException):
    """Not an Exception, so that no handler on the way takes it for a fault."""


class Worker(threading.Thread):
    """A thread that waits, or ends if it was cancelled, wherever its work gives way."""

    def __init__(self, work: Callable[[], None], right_of_way: RightOfWay) -> None:
        super().__init__(daemon=True)
        self.right_of_way = right_of_way
        self.cancelled = threading.Event()
        self._work = work

    def run(self) -> None:
        try:
            self._work()
        except _Cancelled:
            return


def end_all_workers() -> None:
    """One that is inside NumPy as Python exits would abort the process."""
    end_workers([thread for thread in threading.enumerate() if isinstance(thread, Worker)])


def end_workers(workers: list[Worker]) -> None:
    """Cancel them, and wait."""
    for worker in workers:
        worker.cancelled.set()
    deadline = time.monotonic() + _ENDING_SECONDS
    for worker in workers:
        if worker.is_alive():  # one that has yet to start cannot be joined
            worker.join(deadline - time.monotonic())


def checkpoint() -> None:
    worker = threading.current_thread()
    if isinstance(worker, Worker):
        worker.right_of_way.wait()
        if worker.cancelled.is_set():
            raise _Cancelled


def paced(items: Iterable[_T]) -> Iterator[_T]:
    """The same items, giving way after every hundred."""
    remaining = iter(items)
    if not isinstance(threading.current_thread(), Worker):
        return remaining

    def next_hundred() -> list[_T]:
        checkpoint()
        return list(islice(remaining, _ITEMS_AT_A_TIME))

    return chain.from_iterable(iter(next_hundred, []))  # a generator would add a Python step to every item
