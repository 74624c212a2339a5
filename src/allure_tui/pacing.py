"""Threads share one interpreter, so long loops stand aside while a change is on its way to the screen."""

import time
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from threading import current_thread, main_thread
from typing import TypeVar

_T = TypeVar("_T")
_LONGEST_HOLD_SECONDS = 0.1
_ITEMS_AT_A_TIME = 100
_held_until = 0.0


def hold(seconds: float = _LONGEST_HOLD_SECONDS) -> None:
    global _held_until
    _held_until = time.monotonic() + seconds


def is_held() -> bool:
    return time.monotonic() < _held_until


def stand_aside() -> None:
    """Never for long, so that a key held down cannot stop all other work."""
    deadline = time.monotonic() + _LONGEST_HOLD_SECONDS
    while is_held() and time.monotonic() < deadline and current_thread() is not main_thread():
        time.sleep(0.005)


def paced(items: Iterable[_T]) -> Iterator[_T]:
    remaining = iter(items)

    def some() -> list[_T]:
        stand_aside()
        return list(islice(remaining, _ITEMS_AT_A_TIME))

    return chain.from_iterable(iter(some, []))  # a generator would add a Python step to every item
