"""Read earlier results, one run for each match of a pattern. Only these keep their retries."""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import closing

from allure_tui.errors import InputError
from allure_tui.formats.run_info import read_build
from allure_tui.history.entries import as_a_past_run
from allure_tui.history.own_run import OwnRun
from allure_tui.history.past import Past
from allure_tui.history.past_run import PastRun
from allure_tui.model.attempt import Attempt, Folder
from allure_tui.model.chunk import Problem
from allure_tui.retries.copies import Copies
from allure_tui.retries.legs import sort_out_reports
from allure_tui.retries.store import RetryStore
from allure_tui.sources.archive_entries import is_packed
from allure_tui.sources.feed import Feed
from allure_tui.sources.pool import Pool
from allure_tui.sources.source import Source
from allure_tui.text.names import natural_key

Prepare = Callable[[list[Attempt]], None]


def read_results(past: Past, patterns: Sequence[str], current: list[Folder], prepare: Prepare) -> None:
    """`current` are this run's own folders. `prepare` gives attempts their environments."""
    by_pattern = {pattern: list(filter(os.path.lexists, Source([pattern]).matches())) for pattern in patterns}
    matches = {os.path.realpath(path): path for paths in by_pattern.values() for path in paths}
    if matches:  # with none at all, there has simply been no run yet
        past.problems += [
            Problem("unreadable", name, "it matches nothing") for name in patterns if not by_pattern[name]
        ]
    own = OwnRun(current)
    paths = sorted(matches.values(), key=natural_key)
    own_paths = list(filter(own.lies_at, paths))
    runs = []
    with closing(Pool(low_priority=False)) as pool:
        for path in paths:
            if path not in own_paths and (run := _run_at(path, past, own, prepare, pool)):
                runs.append(run)
    if all(run.time for run in runs):
        runs.sort(key=lambda run: run.time)  # of equal times, the later name is the newer
    else:
        runs = _by_number(runs, own_paths, past)
    past.add(runs[::-1])


def _by_number(runs: list[PastRun], own_paths: list[str], past: Past) -> list[PastRun]:
    """Leave runs with no times in the order of their names. A cache restores the times of files at random."""
    shapes = {_shape_of(run.name) for run in runs}
    past.is_in_order = len(shapes) == 1
    for own in own_paths:
        if shapes == {_shape_of(own)}:
            return [run for run in runs if natural_key(run.name) < natural_key(own)]
    return runs


def _shape_of(path: str) -> str:
    """Return the path without its numbers and its suffixes."""
    return re.sub(r"\d+", "", re.sub(r"(\.[a-z]\w*)+$", "", os.path.relpath(path)))


def _run_at(path: str, past: Past, own: OwnRun, prepare: Prepare, pool: Pool) -> PastRun | None:
    try:
        with closing(Source([path])) as source:
            store = _read(source, path, past, prepare, pool)
            if store is None or own.is_copied_in(store.attempts):
                return None
            build = read_build(source.folders())
    except InputError as error:
        past.problems.append(Problem("unreadable", path, str(error).removesuffix(".")))
        return None
    if past.identities:
        past.identities.learn(store.survivors())
    return as_a_past_run(store, past, path, build)


def _read(source: Source, path: str, past: Past, prepare: Prepare, pool: Pool) -> RetryStore | None:
    """Return None for a file that is no run, such as a log. Raises InputError."""
    store = RetryStore(past.dialect)
    copies = Copies()
    problems = []
    has_reports = False
    for chunk in Feed(source, past.dialect.key).read(shared_pool=pool):
        prepare(chunk.attempts)
        has_reports |= chunk.has_reports
        problems += [problem for problem in chunk.problems if problem.kind == "unreadable"]
        for attempt in store.add_firsts(chunk.attempts):
            if not copies.is_copy(attempt, store.first_like(attempt)):
                store.add(attempt)
    if not (store or problems) and (os.path.isdir(path) or is_packed(path)):
        hint = f"; for a folder of runs, write '{os.path.join(path, '*')}'" if os.path.isdir(path) else ""
        raise InputError(f"it holds no results{hint}")
    past.problems += problems
    return (_with_legs_apart(store) if has_reports else store) or None


def _with_legs_apart(store: RetryStore) -> RetryStore:
    corrections = sort_out_reports(store)
    if not corrections:
        return store
    corrected = RetryStore(store.dialect)
    for attempt in store.attempts:
        corrected.add(corrections.get(attempt, attempt))
    return corrected
