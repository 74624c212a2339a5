"""Find the usual tests that a run lacks."""

from collections import Counter
from typing import NamedTuple

from allure_tui.history.past import Past
from allure_tui.history.record import PastRun, TestId
from allure_tui.model.attempt import Attempt
from allure_tui.model.pacing import paced

_RUNS = 5
"""A test is usual if most of this many recent runs have it."""
_PART_OF_A_CRASH = 1 / 5


class MissingTests(NamedTuple):
    tests: set[TestId]
    usual: int
    new: int
    """How many of the present tests are in none of the recent runs."""
    shards: dict[str, set[TestId]]
    """The shards that are missing altogether, each with its tests."""
    last_run: PastRun
    """The newest run that has one of the missing tests."""


def missing_tests(past: Past, survivors: list[Attempt]) -> MissingTests | None:
    runs = past.runs_before(survivors)[:_RUNS] if past.has_real_runs else []
    if not runs:
        return None
    present = {(past.environment_of(each), key): each for each in paced(survivors) for key in past.keys_of(each)}
    times_seen = Counter(test for run in runs for test, _ in run.tests())
    usual = {test for test, times in times_seen.items() if times > len(runs) / 2}
    missing = usual - present.keys()
    if not missing:
        return None
    new = [attempt for test, attempt in present.items() if test not in times_seen]
    missing -= _with_other_parameters(missing, new, past)
    missing -= _removed_on_purpose(missing, runs[0], len(usual))
    if not missing:
        return None
    last_run = next(run for run in runs if any(map(run.entry_of, missing)))
    shards = {name: tests for name, tests in _shards_of(last_run).items() if tests.isdisjoint(present)}
    return MissingTests(
        missing, len(usual), len(new), {name: tests for name, tests in shards.items() if tests & missing}, last_run
    )


def _with_other_parameters(missing: set[TestId], new: list[Attempt], past: Past) -> set[TestId]:
    """Return the missing tests whose function gained as many variants as it lost, as happens with random data."""
    functions = {test: _function_in(past.names[test].title) for test in missing}
    lost = Counter(functions.values())
    gained = Counter(_function_in(attempt.full_title) for attempt in new)
    return {test for test, function in functions.items() if gained[function] >= lost[function]}


def _function_in(title: str) -> str:
    return title.partition("[")[0].partition("(")[0].strip()


def _removed_on_purpose(missing: set[TestId], last: PastRun, usual: int) -> set[TestId]:
    """Return the missing tests that the last run lacked too, unless that run was so small that it may have crashed."""
    may_have_crashed = usual - last.size > max(1, usual * _PART_OF_A_CRASH)
    return set() if may_have_crashed else {test for test in missing if not last.entry_of(test)}


def _shards_of(run: PastRun) -> dict[str, set[TestId]]:
    shards: dict[str, set[TestId]] = {}
    for (name, environment), keys in run.shards.items():
        shards.setdefault(name, set()).update((environment, key) for key in keys)
    return {name: tests for name, tests in shards.items() if name}
