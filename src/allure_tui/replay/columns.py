"""Facts about every attempt as arrays, and those facts as Allure sees them.

Think of the store as a table with a row for each attempt. A *column* holds what one function says of every row. It is
worked out once, and extended as attempts arrive.

Allure reads a report, which is a file of many results, differently from us. It misses some results and gives others the
wrong status. It knows no start for most, so the one that it reads last survives. And it never ends a batch inside a
file. The functions after `Columns` model that.
"""

import math
import time
from array import array
from collections.abc import Callable, Iterable
from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from allure_tui.model.attempt import Attempt
from allure_tui.model.chunk import MetricsFile
from allure_tui.model.losses import as_in_allure, status_in_allure
from allure_tui.model.pacing import checkpoint
from allure_tui.model.store import RetryStore
from allure_tui.verdict.rules import Predicate
from allure_tui.verdict.run import Run

Flags = NDArray[np.bool_]
Numbers = NDArray[Any]
Fact = Callable[[Attempt], Any]
_MOST_KEPT = 32
_ATTEMPTS_AT_A_TIME = 100


def duration_of(attempt: Attempt) -> float:
    return attempt.duration


def union(parts: Iterable[Flags], size: int) -> Flags:
    """Flag the rows that are flagged in any of the parts."""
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
        """The cached columns, with the most recently used last."""
        self._lock = Lock()

    def flags(self, store: RetryStore, predicate: Predicate) -> Flags:
        return self.numbers(store, predicate, "b").view(np.bool_)

    def numbers(self, store: RetryStore, function: Fact, typecode: str, deadline: float = math.inf) -> Numbers:
        """Return the function's column. If the deadline cuts it short, the next call continues from there."""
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
        """Return the cached part of a column. To make room, drop the column that has gone unused for longest."""
        if store.lineage is not self._lineage:
            self._lineage = store.lineage
            self._known = {}
        column = self._known.pop(function, array(typecode))
        self._known[function] = column
        if len(self._known) > _MOST_KEPT:
            longest_unused = next(iter(self._known))
            del self._known[longest_unused]
        return column


@cache
def in_allure(predicate: Predicate) -> Predicate:
    """Return a predicate that asks the same of an attempt, but with the status that Allure gives it."""
    return lambda attempt: status_in_allure(attempt) is not None and predicate(as_in_allure(attempt))


def rank_in_allure(store: RetryStore, attempt: Attempt) -> float:
    if status_in_allure(attempt) is None:
        return -math.inf
    return math.inf if attempt.shares_its_file else store.dialect.rank(attempt)


def tests_in_allure(run: Run) -> Numbers:
    """Return the store's `test_of`, with namesakes as the one test that Allure takes them for."""
    tests = np.array(run.store.test_of, int)
    for arrivals in run.namesakes:
        tests[arrivals] = arrivals[0]
    return tests


def superseded_in_allure(run: Run, superseded_at: Numbers) -> Numbers:
    """Return the store's `superseded_at` as it would be if attempts were ranked as Allure ranks them."""
    found = superseded_at.copy()
    never = np.iinfo(found.dtype).max
    store = run.store
    groups = [test.arrivals for test in store.retried()] + run.namesakes
    for survivor, *others in groups:
        for arrival in others:
            is_older = rank_in_allure(store, store.attempts[arrival]) < rank_in_allure(store, store.attempts[survivor])
            found[arrival if is_older else survivor] = arrival
            survivor = survivor if is_older else arrival
        found[survivor] = never
    return found


def file_of(item: Attempt | MetricsFile) -> int:
    """Return a number that only the items of one file share."""
    return hash((item.folder, item.file_name))


def files_of(store: RetryStore, columns: Columns) -> Numbers:
    return columns.numbers(store, file_of, "q")


def ends_of_batches(files: Numbers, batch: int, finished: bool = True) -> Numbers:
    """Return the position at which each batch ends, given each result's file.

    A full batch runs on to its file's end.
    """
    ends_of_files = np.append(np.flatnonzero(np.diff(files)) + 1, len(files))
    full_at = np.arange(batch, len(files) + 1, batch)
    ends = ends_of_files[np.searchsorted(ends_of_files, full_at)]
    return np.unique(np.append(ends, len(files)) if finished and len(files) else ends)
