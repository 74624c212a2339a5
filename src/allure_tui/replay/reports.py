"""What Allure makes of reports, which are files of many results.

It misses some results and gives others the wrong status. It knows no start for most, so the one that it reads last
survives. And it never ends a batch inside a file.
"""

import math
from functools import cache

import numpy as np

from allure_tui.gate.rules import Predicate
from allure_tui.model.attempt import IN_A_REPORT, Attempt
from allure_tui.model.losses import as_in_allure, status_in_allure
from allure_tui.model.metrics import MetricsFile
from allure_tui.replay.columns import Columns, Numbers
from allure_tui.retries.store import RetryStore
from allure_tui.run.run import Run


@cache
def in_allure(predicate: Predicate) -> Predicate:
    """Return a predicate that asks the same of an attempt, but with the status that Allure gives it."""
    return lambda attempt: status_in_allure(attempt) is not None and predicate(as_in_allure(attempt))


def rank_in_allure(store: RetryStore, attempt: Attempt) -> float:
    if status_in_allure(attempt) is None:
        return -math.inf
    return math.inf if attempt.marks & IN_A_REPORT else store.dialect.rank(attempt)


def tests_in_allure(run: Run) -> Numbers:
    """Return the store's `test_of`, with namesakes as the one test that Allure takes them for."""
    tests = np.array(run.store.test_of, int)
    for arrivals in run.namesakes:
        tests[arrivals] = arrivals[0]
    return tests


def superseded_in_allure(run: Run, superseded_at: Numbers) -> Numbers:
    """The store's `superseded_at`, worked out again by Allure's ranks."""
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
    """A number that only the items of one file share."""
    return hash((item.folder, item.file_name))


def files_of(store: RetryStore, columns: Columns) -> Numbers:
    return columns.numbers(store, file_of, "q")


def ends_of_batches(files: Numbers, batch: int, finished: bool = True) -> Numbers:
    """Given each result's file: where batches end, if each goes on to the end of the file in which it gets full."""
    ends_of_files = np.append(np.flatnonzero(np.diff(files)) + 1, len(files))
    full_at = np.arange(batch, len(files) + 1, batch)
    ends = ends_of_files[np.searchsorted(ends_of_files, full_at)]
    return np.unique(np.append(ends, len(files)) if finished and len(files) else ends)
