"""Let slow work in a thread give way to the screen, and be cancelled.

Threads share one interpreter, so a long loop would slow down every key. Such a loop calls `checkpoint` between its
steps, or goes through `paced`. Both do nothing outside `cancellable`, so the commands with no screen lose no time.
"""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice
from typing import NamedTuple, TypeVar

_T = TypeVar("_T")
_LONGEST_WAIT_SECONDS = 0.1
"""So that a key held down cannot stop all other work."""
_NAP_SECONDS = 0.005
_ITEMS_AT_A_TIME = 100


class _Work(NamedTuple):
    cancelled: threading.Event
    gives_way_from: float


class _Cancelled(BaseException):
    """Not an Exception, so that no handler on the way takes it for a fault."""


_work_by_thread: dict[int, _Work] = {}
_uninterrupted_threads: set[int] = set()
_screen_is_busy_until = 0.0


@contextmanager
def cancellable(cancelled: threading.Event, head_start: float = 0) -> Iterator[None]:
    """Leave the block at its first checkpoint after the event is set. For `head_start` seconds, give no way."""
    thread = threading.get_ident()
    _work_by_thread[thread] = _Work(cancelled, time.monotonic() + head_start)
    try:
        with suppress(_Cancelled):
            yield
    finally:
        del _work_by_thread[thread]


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Let the block run to its end, even if the work is cancelled meanwhile."""
    thread = threading.get_ident()
    _uninterrupted_threads.add(thread)
    try:
        yield
    finally:
        _uninterrupted_threads.remove(thread)


def cancel_all() -> None:
    """Cancel all work, and wait for it. It may be writing into a folder that is about to be removed."""
    while running := list(_work_by_thread.values()):
        for work in running:
            work.cancelled.set()
        time.sleep(_NAP_SECONDS)


def keep_the_interpreter(seconds: float = _LONGEST_WAIT_SECONDS) -> None:
    """Make all work wait at its checkpoints, while a change is on its way to the terminal."""
    global _screen_is_busy_until
    _screen_is_busy_until = time.monotonic() + seconds


def checkpoint() -> None:
    """Wait while the screen is busy, and end the work if it was cancelled."""
    work = _work_by_thread.get(threading.get_ident())
    if work is None:
        return
    now = time.monotonic()
    while now > work.gives_way_from and time.monotonic() < min(_screen_is_busy_until, now + _LONGEST_WAIT_SECONDS):
        time.sleep(_NAP_SECONDS)
    if work.cancelled.is_set() and threading.get_ident() not in _uninterrupted_threads:
        raise _Cancelled


def paced(items: Iterable[_T]) -> Iterator[_T]:
    """Return the same items, with a checkpoint after every hundred."""
    remaining = iter(items)
    if threading.get_ident() not in _work_by_thread:
        return remaining

    def next_hundred() -> list[_T]:
        checkpoint()
        return list(islice(remaining, _ITEMS_AT_A_TIME))

    return chain.from_iterable(iter(next_hundred, []))  # a generator would add a Python step to every item
