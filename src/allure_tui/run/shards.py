"""Count a run by its shards and legs."""

import math
from collections import Counter

from msgspec import Struct

from allure_tui.background import paced
from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, Attempt, Folder, Status
from allure_tui.run.inputs import short_input_names
from allure_tui.run.run import Run
from allure_tui.text.names import natural_key


class Shard(Struct):
    """What ran in one input, leg and environment. A test that ran in several counts in each, as it ended there."""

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


_Place = tuple[Folder, str, str]


def shards_of(run: Run) -> list[Shard]:
    """Return them by name, or none if there is only one."""
    members: dict[_Place, list[Attempt]] = {}
    for attempt in paced(run.store.attempts):
        members.setdefault(_place_of(attempt), []).append(attempt)
    empty = run.problems_of("empty")
    if len(members) + len(empty) < 2:
        return []
    superseded, flaky = _retried_in_their_own_place(run)
    inputs = short_input_names(run.folders) if len(run.folders) + len(empty) > 1 else {}
    short = {str(folder): name for folder, name in inputs.items()}
    shards = [Shard(short.get(each.file, each.file), Folder("", ""), Counter(), 0, 0, is_empty=True) for each in empty]
    for (folder, leg, environment), attempts in members.items():
        name = _name_of(inputs.get(folder, ""), leg, environment)
        counts = Counter(attempt.status for attempt in attempts if attempt not in superseded)
        shards.append(Shard(name, folder, counts, len(flaky.intersection(attempts)), _time_of(attempts)))
    return sorted(shards, key=lambda shard: natural_key(shard.name))


def _place_of(attempt: Attempt) -> _Place:
    return attempt.folder, attempt.leg, attempt.environment.name


def _retried_in_their_own_place(run: Run) -> tuple[set[Attempt], set[Attempt]]:
    """Return the attempts that a later one in their place follows, and the last ones that passed on such a retry."""
    superseded = set()
    flaky = set()
    retried = {failure for failure, fate in run.repeats.fates.items() if fate.kind == "retried"}
    for test in paced(run.store.retried()):
        by_place: dict[_Place, list[Attempt]] = {}
        for attempt in test.attempts:
            by_place.setdefault(_place_of(attempt), []).append(attempt)
        for *earlier, last in by_place.values():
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
