"""A run's inputs, shards and legs, and when it ended."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePath

from msgspec import Struct

from allure_tui.model import scan
from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, Attempt, Folder, Status
from allure_tui.model.text.names import differing_words, natural_key
from allure_tui.verdict.run import Run

_EARLIEST_REAL = 10**12
_LATEST_REAL = 10**13
"""Real times lie between 2001 and 2286. Any other is a placeholder, or is not in milliseconds."""


def input_names(folders: Sequence[Folder]) -> dict[Folder, str]:
    """Return each folder's path. A folder that is alone in its archive gets the archive's path."""
    archives = {folder: _archive_around(folder) for folder in folders}
    sizes = Counter(archives.values())
    alone = {folder: archive for folder, archive in archives.items() if sizes[archive] == 1}
    return {folder: alone.get(folder) or str(folder) for folder in folders}


def short_input_names(folders: Sequence[Folder]) -> dict[Folder, str]:
    """Return each folder's path without the parts that all share, so that `ci/shard-1/results` is `shard-1`."""
    names = input_names(folders)
    short = differing_words([name.split("/") for name in names.values()], "/")
    return dict(zip(names, short, strict=True)) if all(short) else names


def _archive_around(folder: Folder) -> str:
    if not folder.is_unpacked:
        return ""
    path = PurePath(folder.shown)
    return next((str(each) for each in (path, *path.parents) if os.path.isfile(each)), "")


class Shard(Struct):
    """What ran in one input, leg and environment. A test that ran in several shards counts in each."""

    name: str
    folder: Folder
    counts: Counter[Status]
    flaky: int
    time: float
    """From its first start to its last stop, or the sum of its durations if its tests have no starts."""
    is_empty: bool = False
    """Whether it is an input that gave no results."""

    @property
    def failing(self) -> int:
        return self.counts["failed"] + self.counts["broken"]


_ShardKey = tuple[Folder, str, str]


def shards_of(run: Run) -> list[Shard]:
    """Return the run's shards sorted by name, or none if there is only one."""
    members: dict[_ShardKey, list[Attempt]] = {}
    for attempt in scan.all_attempts(run.store):
        members.setdefault(_shard_key_of(attempt), []).append(attempt)
    empty = run.problems_of("empty")
    if len(members) + len(empty) < 2:
        return []
    superseded, flaky = _retried_in_their_own_shard(run)
    inputs = short_input_names(run.folders) if len(run.folders) + len(empty) > 1 else {}
    short = {str(folder): name for folder, name in inputs.items()}
    shards = [Shard(short.get(each.file, each.file), Folder("", ""), Counter(), 0, 0, is_empty=True) for each in empty]
    for (folder, leg, environment), attempts in members.items():
        name = _name_of(inputs.get(folder, ""), leg, environment)
        counts = Counter(attempt.status for attempt in attempts if attempt not in superseded)
        shards.append(Shard(name, folder, counts, len(flaky.intersection(attempts)), _time_of(attempts)))
    return sorted(shards, key=lambda shard: natural_key(shard.name))


def _shard_key_of(attempt: Attempt) -> _ShardKey:
    return attempt.folder, attempt.leg, attempt.environment.name


def _retried_in_their_own_shard(run: Run) -> tuple[set[Attempt], set[Attempt]]:
    """Return the attempts that were retried within their own shard, and the attempts that passed on such a retry."""
    superseded = set()
    flaky = set()
    retried = {failure for failure, fate in run.repeats.fates.items() if fate.kind == "retried"}
    for test in scan.retried_tests(run.store):
        by_shard: dict[_ShardKey, list[Attempt]] = {}
        for attempt in test.attempts:
            by_shard.setdefault(_shard_key_of(attempt), []).append(attempt)
        for *earlier, last in by_shard.values():
            superseded.update(earlier)
            if last.status == "passed" and any(attempt in retried for attempt in earlier):
                flaky.add(last)
    return superseded, flaky


def _name_of(source: str, leg: str, environment: str) -> str:
    parts = [source, "" if leg in source else leg, "" if environment == DEFAULT_ENVIRONMENT.name else environment]
    return ", ".join(filter(None, parts)) or environment


def _time_of(attempts: list[Attempt]) -> float:
    if not all(attempt.has_start for attempt in attempts):
        return sum(attempt.duration for attempt in attempts)
    first = min(attempt.start or math.inf for attempt in attempts)
    return max(0, max(attempt.stop or 0 for attempt in attempts) - first)


def stop_of(attempt: Attempt) -> float:
    """When the attempt stopped, or 0 if it has no real time."""
    stop = (attempt.start or 0) + attempt.duration
    return stop if stop < _LATEST_REAL else 0


def latest_end(latest_stop: float) -> float | None:
    return float(latest_stop) if latest_stop >= _EARLIEST_REAL else None


def end_of(run: Run) -> float | None:
    """When the last attempt stopped, if any has a real time."""
    attempts = run.store.attempts
    latest = max(((attempt.start or 0) + attempt.duration for attempt in attempts), default=0)
    return latest_end(latest if latest < _LATEST_REAL else max(map(stop_of, attempts)))
