"""Read earlier results, one run for each match of a pattern. Unlike a history file, they show retries."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from functools import cached_property
from hashlib import file_digest

from allure_tui.formats.archives import is_packed
from allure_tui.formats.registry import holds_results, is_a_report
from allure_tui.formats.run_info import read_build
from allure_tui.history.past import Past, as_a_past_run
from allure_tui.history.record import PastRun
from allure_tui.inputs.feed import Feed
from allure_tui.inputs.listing import scan
from allure_tui.inputs.reader import Pool
from allure_tui.inputs.search import held_directly
from allure_tui.inputs.source import Source
from allure_tui.model.attempt import GENERATED, Attempt, Folder
from allure_tui.model.chunk import Problem
from allure_tui.model.copies import Copies
from allure_tui.model.errors import InputError
from allure_tui.model.generated_copies import sort_out_generated
from allure_tui.model.legs import sort_out_reports
from allure_tui.model.scan import all_attempts
from allure_tui.model.store import RetryStore
from allure_tui.model.text.names import natural_key

_MOST_RESULTS_COMPARED = 50

Prepare = Callable[[list[Attempt]], None]


class OwnRun:
    def __init__(self, folders: list[Folder]) -> None:
        self._folders = list(folders)

    def lies_at(self, path: str) -> bool:
        """Whether the path is one of the run's inputs, lies directly in one, or is the folder or archive around one."""
        real = os.path.realpath(path)
        for folder in self._folders:
            own = os.path.realpath(str(folder))
            is_read_with_it = os.path.isfile(real) and os.path.dirname(real) == own and holds_results(real)
            holds_it = os.path.dirname(own) == real if folder.only else own.startswith(real + os.sep)
            if own == real or is_read_with_it or (holds_it and (folder.only or held_directly(real) == "nothing")):
                return True
        return False

    def is_copied_in(self, attempts: list[Attempt]) -> bool:
        """Whether these attempts come from a copy of the run's own files, or from a part or a superset of them."""
        if any(attempt.marks & GENERATED for attempt in attempts):  # the pages of two runs may well be equal
            return False
        paths = sorted({attempt.path for attempt in attempts if attempt.shares_its_file})
        if not paths:
            return self._has_results_with(attempts[:_MOST_RESULTS_COMPARED])
        theirs = _digests_of(paths)
        return bool(self._reports) and (theirs <= self._reports or self._reports <= theirs)

    def _has_results_with(self, attempts: list[Attempt]) -> bool:
        """Whether the run has files of the same names and contents. An adapter never uses a name twice."""
        ours = _digests_of(folder.locate(each.file_name) for folder in self._folders for each in attempts)
        return _digests_of(each.path for each in attempts) <= ours

    @cached_property
    def _reports(self) -> set[bytes]:
        paths = [folder.locate(name) for folder in self._folders for name in _names_in(folder)]
        return _digests_of(path for path in paths if is_a_report(path))


def _names_in(folder: Folder) -> list[str]:
    try:
        return scan(folder, lambda files: None).results
    except OSError:
        return []


def _digests_of(paths: Iterable[str]) -> set[bytes]:
    digests = set()
    for path in paths:
        with suppress(OSError), open(path, "rb") as file:
            digests.add(file_digest(file, "sha256").digest())
    return digests


def read_results(past: Past, patterns: Sequence[str], current: list[Folder], prepare: Prepare) -> None:
    """Add a run to the past for each match of the patterns.

    `current` has this run's own folders, which are left out. `prepare` gives attempts their environments.
    """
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
            if path in own_paths or _holds_only_history(path):
                continue
            if run := _run_at(path, past, own, prepare, pool):
                runs.append(run)
    if all(run.time for run in runs):
        runs.sort(key=lambda run: run.time)  # of equal times, the later name is the newer
    else:
        runs = _by_number(runs, own_paths, past)
    past.add(runs[::-1])


def _holds_only_history(path: str) -> bool:
    """A site of published reports keeps Allure 2's history in a folder beside them, often called last-history."""
    return os.path.exists(os.path.join(path, "history-trend.json")) and held_directly(path) == "nothing"


def _by_number(runs: list[PastRun], own_paths: list[str], past: Past) -> list[PastRun]:
    """Order runs that have no times by their names. File times are no help, since a cache restores them at random."""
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
            store = _read(source, past, prepare, pool)
            if store is None and (os.path.isdir(path) or is_packed(path)):
                raise InputError("it holds no results")
            if store and source.searched and _are_repeats(store):
                raise InputError(f"it holds several runs; to read each as a run, write '{os.path.join(path, '*')}'")
            if not store or own.is_copied_in(store.attempts):
                return None
            build = read_build(source.folders())
    except InputError as error:
        past.problems.append(Problem("unreadable", path, str(error).removesuffix(".")))
        return None
    if any(attempt.shares_its_file for attempt in store.attempts):
        store = _corrected(store, sort_out_reports(store, {}))
    if past.identities:
        past.identities.learn(store.survivors())
    run = as_a_past_run(store, past, path, build)
    run.inputs = [path]
    return run


def _are_repeats(store: RetryStore) -> bool:
    """Whether most tests lie in several folders, as in several runs. Shards have different tests."""
    in_folders = {(attempt.folder, attempt.key) for attempt in all_attempts(store) if attempt.key}
    return len(in_folders) > 1.5 * len({key for _, key in in_folders})


def _read(source: Source, past: Past, prepare: Prepare, pool: Pool) -> RetryStore | None:
    """Read one run. Return None if it has no results, not even damaged ones, as with a log. Raises InputError."""
    store = RetryStore(past.dialect)
    copies = Copies()
    problems = []
    for chunk in Feed(source, past.dialect.key).read(shared_pool=pool):
        prepare(chunk.attempts)
        problems += [problem for problem in chunk.problems if problem.kind == "unreadable"]
        for attempt in store.add_firsts(
            copies.without_copied_reports(chunk.attempts) if chunk.has_reports else chunk.attempts
        ):
            if not copies.is_copy(attempt, store.first_like(attempt)):
                store.add(attempt)
    past.problems += problems
    store = _corrected(store, sort_out_generated(store.attempts))
    return store if store or problems else None


def _corrected(store: RetryStore, corrections: Mapping[Attempt, Attempt | None]) -> RetryStore:
    if not corrections:
        return store
    corrected = RetryStore(store.dialect)
    for attempt in all_attempts(store):
        if kept := corrections.get(attempt, attempt):
            corrected.add(kept)
    return corrected
