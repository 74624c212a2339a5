"""Read earlier results, one run for each match of a pattern. Only these keep their retries."""

import os
import sys
from collections.abc import Callable, Collection, Sequence
from contextlib import closing

from allure_tui.background import paced
from allure_tui.errors import InputError
from allure_tui.history.past import Key, Name, Past, PastRun
from allure_tui.history.record import Entry
from allure_tui.model.attempt import Attempt
from allure_tui.model.chunk import Problem
from allure_tui.retries.copies import Copies
from allure_tui.retries.dialects import ALLURE3
from allure_tui.retries.store import RetryStore, Test
from allure_tui.sources.feed import Feed
from allure_tui.sources.packing import is_packed
from allure_tui.sources.pool import Pool
from allure_tui.sources.source import Source
from allure_tui.text import brief

Prepare = Callable[[list[Attempt]], None]


def read_results(past: Past, patterns: Sequence[str], current: Collection[str], prepare: Prepare) -> None:
    """`current` are the real paths of this run's own results. `prepare` gives attempts their environments."""
    by_pattern = {pattern: list(filter(os.path.lexists, Source([pattern]).matches())) for pattern in patterns}
    matches = {os.path.realpath(path): path for paths in by_pattern.values() for path in paths}
    if matches:  # with none at all, there has simply been no run yet
        past.problems += [
            Problem("unreadable", name, "it matches nothing") for name in patterns if not by_pattern[name]
        ]
    with closing(Pool(low_priority=False)) as pool:
        runs = [
            run for real, path in matches.items() if real not in current and (run := _run_at(path, past, prepare, pool))
        ]
    past.add(runs[::-1])  # of equal times, the later name is the newer


def _run_at(path: str, past: Past, prepare: Prepare, pool: Pool) -> PastRun | None:
    try:
        store = _read(path, past, prepare, pool)
    except InputError as error:
        past.problems.append(Problem("unreadable", path, str(error).removesuffix(".")))
        return None
    if store is None:
        return None
    run = as_a_past_run(store, past, path)
    run.time = run.time or os.path.getmtime(path) * 1000
    return run


def _read(path: str, past: Past, prepare: Prepare, pool: Pool) -> RetryStore | None:
    """None for a file that is no run, such as a log. Raises InputError."""
    store = RetryStore(past.dialect)
    copies = Copies()
    problems = []
    with closing(Source([path])) as source:
        for chunk in Feed(source, past.dialect.key).read(shared_pool=pool):
            prepare(chunk.attempts)
            problems += [problem for problem in chunk.problems if problem.kind == "unreadable"]
            for attempt in chunk.attempts:
                if not store.add_if_first(attempt) and not copies.is_copy(attempt, store.first_like(attempt)):
                    store.add(attempt)
        if not (store or problems) and (os.path.isdir(path) or is_packed(path)):
            hint = f"; for a folder of runs, write '{os.path.join(path, '*')}'" if os.path.isdir(path) else ""
            raise InputError(f"it holds no results{hint}")
    past.problems += problems
    return store or None


def as_a_past_run(store: RetryStore, past: Past, name: str) -> PastRun:
    """Its tests under the keys of this past, which learns their names."""
    run = PastRun(name, max((attempt.stop or 0 for attempt in store.attempts), default=0))
    retried = {test.survivor: test for test in store.retried()}
    for survivor in paced(store.survivors()):
        key: Key = past.keys_of(survivor)[0]
        if key is None:
            continue
        environment = past.environment_of(survivor)
        run.entries.setdefault(environment, {})[key] = _entry_of(survivor, retried.get(survivor), past)
        known = past.names.get((environment, key))
        if known is None or not known.retry_hash:
            past.names[environment, key] = Name(survivor.full_title, ALLURE3.retry_hash(survivor) or "")
    return run


def _entry_of(survivor: Attempt, retried: Test | None, past: Past) -> Entry:
    entry = Entry(survivor.status, survivor.start, survivor.duration, past.result_of(survivor))
    if retried:
        entry.passed_on_a_retry = retried.flaky
        entry.time_lost = retried.time_lost
    failure = retried.failures[0] if retried and retried.flaky else survivor
    if failure.went_wrong:
        entry.error = sys.intern(brief(failure.message))
    return entry
