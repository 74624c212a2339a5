"""Tell a run from the jobs that ran its tests again, so that the wait between them counts as no part of it.

The attempts are cut into stretches wherever an execution begins in a new place after all earlier ones have ended, and
wherever nothing ran for a long time. A stretch that mostly repeats the tests before it begins a new *round*. One that
has tests of its own, like a shard that waited for a machine, does not.
"""

import math
from collections.abc import Iterator

from allure_tui.analysis.lanes import start_of
from allure_tui.model import scan
from allure_tui.model.attempt import Attempt
from allure_tui.model.executions import Executions, TestId
from allure_tui.model.pacing import paced
from allure_tui.model.text.wording import MINUTE
from allure_tui.verdict.run import Run

LONGEST_WAIT_FOR_A_RETRY = 5 * MINUTE


def of_other_rounds(run: Run, attempts: list[Attempt]) -> set[Attempt]:
    """Return the attempts outside the round that has the most tests. Of equal rounds, the latest is kept."""
    if not any(scan.retried_tests(run.store)):
        return set()
    executions = run.repeats.executions
    fresh_starts = _fresh_starts(executions) if len(run.folders) > 1 else set()
    stretches = list(_stretches(attempts, fresh_starts))
    if len(stretches) <= 1:
        return set()

    rounds: list[tuple[set[TestId], list[Attempt]]] = []
    for stretch in stretches:
        tests = set(map(executions.test_of, paced(stretch)))
        if not rounds or 2 * len(tests & rounds[-1][0]) > len(tests):
            rounds.append((set(), []))
        rounds[-1][0].update(tests)
        rounds[-1][1].extend(stretch)
    _, kept = max(reversed(rounds), key=lambda each: len(each[0]))
    return set(attempts).difference(kept)


def _fresh_starts(executions: Executions) -> set[float]:
    """Return the times at which an execution began in a new place, after the last test of all earlier ones."""
    starts = set()
    places = set()
    last_start = -math.inf
    for execution in executions.all:
        if execution.place not in places and execution.start > last_start:
            starts.add(execution.start)
        places.add(execution.place)
        last_start = max(last_start, execution.last_start)
    return starts


def _stretches(attempts: list[Attempt], fresh_starts: set[float]) -> Iterator[list[Attempt]]:
    stretch: list[Attempt] = []
    busy_until = -math.inf
    for attempt in paced(sorted(attempts, key=start_of)):
        start = start_of(attempt)
        pause = start - busy_until
        if stretch and (pause > LONGEST_WAIT_FOR_A_RETRY or (pause >= 0 and start in fresh_starts)):
            yield stretch
            stretch = []
        fresh_starts.discard(start)
        stretch.append(attempt)
        busy_until = max(busy_until, start + attempt.duration)
    yield stretch
