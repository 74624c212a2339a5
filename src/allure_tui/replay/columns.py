"""Facts about every attempt as arrays, each worked out once and extended as attempts arrive."""

import math
import time
from array import array
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from allure_tui.background import give_way
from allure_tui.gate.rules import Predicate
from allure_tui.model.attempt import Attempt
from allure_tui.retries.store import RetryStore

Flags = NDArray[np.bool_]
Numbers = NDArray[Any]
_MOST_KEPT = 32
_SLICE = 250


def duration_of(attempt: Attempt) -> float:
    return attempt.duration


@cache
def visible_through(mask: int) -> Predicate:
    return lambda attempt: not attempt.hidden_from & mask


class Columns:
    """Belongs to one thread."""

    def __init__(self) -> None:
        self._lineage: object = None
        self._known: dict[Callable[[Attempt], Any], array[Any]] = {}

    def flags(self, store: RetryStore, predicate: Predicate) -> Flags:
        return self.numbers(store, predicate, "b").view(np.bool_)

    def numbers(self, store: RetryStore, function: Callable[[Attempt], Any], typecode: str) -> Numbers:
        return self.so_far(store, function, typecode, math.inf)

    def so_far(self, store: RetryStore, function: Callable[[Attempt], Any], typecode: str, deadline: float) -> Numbers:
        """Shorter than the store if the deadline comes first. The next call goes on from there."""
        self.extend(store, function, typecode, deadline)
        # A copy, because an array that numpy looks into cannot grow.
        return np.array(self._known[function])[: len(store)]

    def extend(self, store: RetryStore, function: Callable[[Attempt], Any], typecode: str, deadline: float) -> bool:
        """Whether the column is complete."""
        if store.lineage is not self._lineage:
            self._lineage, self._known = store.lineage, {}
        self._known[function] = column = self._known.pop(function, array(typecode))
        if len(self._known) > _MOST_KEPT:
            del self._known[next(iter(self._known))]
        while len(column) < len(store) and time.monotonic() < deadline:
            column.fromlist(list(map(function, store.attempts[len(column) : len(column) + _SLICE])))
            give_way()
        return len(column) >= len(store)
