"""Count a run by its shards and legs."""

import math
from collections import Counter

from msgspec import Struct, field

from allure_tui.background import paced
from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, Attempt, Folder, Status
from allure_tui.run.inputs import short_input_names
from allure_tui.run.run import Run
from allure_tui.text.names import natural_key


class Shard(Struct):
    """The tests whose survivors are of one input, leg and environment."""

    name: str
    folder: Folder
    counts: Counter[Status] = field(default_factory=Counter)
    flaky: int = 0
    time: float = 0
    """From its first start to its last stop, or the sum of its durations if its tests have no starts."""

    @property
    def failing(self) -> int:
        return self.counts["failed"] + self.counts["broken"]


def shards_of(run: Run) -> list[Shard]:
    """Return them by name, or none if there is only one."""
    members: dict[tuple[Folder, str, str], list[Attempt]] = {}
    for survivor in paced(run.store.survivors()):
        members.setdefault((survivor.folder, survivor.leg, survivor.environment.name), []).append(survivor)
    if len(members) < 2:
        return []
    inputs = short_input_names(run.folders) if len(run.folders) > 1 else {}
    flaky = {test.survivor for test in run.store.flaky()}
    shards = []
    for (folder, leg, environment), survivors in members.items():
        name = _name_of(inputs.get(folder, ""), leg, environment)
        counts = Counter(survivor.status for survivor in survivors)
        shards.append(Shard(name, folder, counts, len(flaky.intersection(survivors)), _time_of(survivors)))
    return sorted(shards, key=lambda shard: natural_key(shard.name))


def _name_of(source: str, leg: str, environment: str) -> str:
    parts = [source, "" if leg in source else leg, "" if environment == DEFAULT_ENVIRONMENT.name else environment]
    return ", ".join(filter(None, parts)) or environment


def _time_of(survivors: list[Attempt]) -> float:
    if not all(survivor.has_start for survivor in survivors):
        return sum(survivor.duration for survivor in survivors)
    first = min(survivor.start or math.inf for survivor in survivors)
    return max(0, max(survivor.stop or 0 for survivor in survivors) - first)
