"""Facts about every attempt as arrays, each worked out once and extended as attempts arrive.

Think of the store as a table with a row for each attempt. A *column* holds what one function says of every row.
"""

import math
import time
from array import array
from collections.abc import Callable, Iterable
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from allure_tui.background import checkpoint
from allure_tui.gate.rules import Predicate
from allure_tui.model.attempt import Attempt
from allure_tui.retries.store import RetryStore

Flags = NDArray[np.bool_]
Numbers = NDArray[Any]
Fact = Callable[[Attempt], Any]
_MOST_KEPT = 32
_ATTEMPTS_AT_A_TIME = 100


def duration_of(attempt: Attempt) -> float:
    return attempt.duration


def union(parts: Iterable[Flags], size: int) -> Flags:
    """The rows that are flagged in any of the parts."""
    found = np.zeros(size, bool)
    for flags in parts:
        found |= flags
    return found


def count(flags: Flags) -> int:
    return int(np.count_nonzero(flags))


class Columns:
    """A cache of columns, each known by its function. Several threads may share it.

    A `typecode` is that of the `array` module, and says what kind of number the function returns.
    """

    def __init__(self) -> None:
        self._lineage: object = None
        self._known: dict[Fact, array[Any]] = {}
        """The one that was used last comes last."""
        self._lock = Lock()

    def flags(self, store: RetryStore, predicate: Predicate) -> Flags:
        return self.numbers(store, predicate, "b").view(np.bool_)

    def numbers(self, store: RetryStore, function: Fact, typecode: str, deadline: float = math.inf) -> Numbers:
        """Return the column. It is shorter than the store if the deadline comes first, and the next call goes on."""
        with self._lock:
            column = self._column(store, function, typecode)
        while (start := len(column)) < len(store) and time.monotonic() < deadline:
            values = list(map(function, store.attempts[start : start + _ATTEMPTS_AT_A_TIME]))
            with self._lock:
                column.fromlist(values[len(column) - start :])  # another thread may have got further
            checkpoint()
        with self._lock:
            return np.array(column)[: len(store)]  # a copy, because an array that numpy looks into cannot grow

    def _column(self, store: RetryStore, function: Fact, typecode: str) -> "array[Any]":
        """As much as is known of it. To make room, the column that has gone unused for longest is dropped."""
        if store.lineage is not self._lineage:
            self._lineage = store.lineage
            self._known = {}
        column = self._known.pop(function, array(typecode))
        self._known[function] = column
        if len(self._known) > _MOST_KEPT:
            longest_unused = next(iter(self._known))
            del self._known[longest_unused]
        return column
