"""Find incidents: many tests that are otherwise steady fail in one short window of one run, and then pass again.

A run's tests are put in the order in which they ran. Failures of steady tests that lie much closer together than they
usually do are linked into a chain. A chain is an incident if it is several times as long as the same tests' failures
in a usual run, so that a flaky corner of the suite is none.
"""

from collections import Counter
from collections.abc import Iterator
from statistics import median_low
from typing import NamedTuple

from allure_tui.history.record import Entry, PastRun, TestId
from allure_tui.model.cause import headline_of
from allure_tui.model.pacing import paced
from allure_tui.model.text.wording import MINUTE

_FEWEST_TESTS = 5
_TIMES_THE_USUAL = 4
_RUNS_FOR_EACH_SLIP = 5
"""A steady test may go wrong once, and once more for every so many runs."""
_SHORT_WINDOW = 10 * MINUTE
_SHORT_PART_OF_A_RUN = 1 / 4

_Ran = tuple[TestId, Entry]


class Incident(NamedTuple):
    run: PastRun
    entries: list[Entry]

    @property
    def cause(self) -> str:
        """The most common cause among the incident's failures."""
        ((commonest, _),) = Counter(entry.cause for entry in self.entries).most_common(1)
        return headline_of(entry.headline for entry in self.entries if entry.cause == commonest)

    @property
    def times(self) -> list[float]:
        """When its tests failed, as far as the results say, in order."""
        return sorted(entry.failure.time for entry in self.entries if entry.failure and entry.failure.time)


def mark_incidents(runs: list[PastRun]) -> list[Incident]:
    """Mark the failures that belong to incidents, and return the incidents. Runs and incidents are newest first."""
    suspects = _lone_failures_of_steady_tests(runs)
    if not any(len(tests) >= _FEWEST_TESTS for tests in suspects):
        return []
    usual_share = median_low(len(tests) / max(1, run.size) for tests, run in zip(suspects, runs, strict=True))
    incidents = []
    for run, own in zip(paced(runs), suspects, strict=True):
        for window in _windows(run, own, usual_share) if len(own) >= _FEWEST_TESTS else ():
            tests = {test for test, _ in window}
            usual = max(usual_share * len(tests), median_low(len(tests & others) for others in suspects))
            if len(tests & own) >= _FEWEST_TESTS + int(_TIMES_THE_USUAL * usual):
                incidents.append(Incident(run, _marked(window, own)))
    return incidents


def _lone_failures_of_steady_tests(runs: list[PastRun]) -> list[set[TestId]]:
    failed = [run.tests_that_went_wrong() for run in paced(runs)]
    totals = Counter(test for tests in failed for test in tests)
    most = 1 + max(1, len(runs) // _RUNS_FOR_EACH_SLIP)
    return [
        {test for test, entry in tests.items() if totals[test] <= most and _stands_alone(test, entry, runs, age)}
        for age, tests in enumerate(paced(failed))
    ]


def _stands_alone(test: TestId, entry: Entry, runs: list[PastRun], age: int) -> bool:
    """Whether the test passed on a retry, or in the runs before and after. In the latest run, only a retry counts."""
    if entry.passed_on_a_retry:
        return True
    if age == 0 or len(runs) < 3:
        return False
    around = (run.entry_of(test) for run in (runs[age - 1], *runs[age + 1 : age + 2]))
    return all(other and other.status == "passed" for other in around)


def _windows(run: PastRun, suspects: set[TestId], usual_share: float) -> Iterator[list[_Ran]]:
    """Yield the tests from the first to the last failure of each chain that is short in time."""
    ran = sorted(run.tests(), key=_time_of)
    places = [place for place, (test, entry) in enumerate(ran) if entry.failure and test in suspects]
    usual_gap = min(len(ran) / 2, 1 / usual_share) if usual_share else len(ran) / 2
    times = list(filter(None, map(_time_of, ran))) or [0]
    longest = max(_SHORT_WINDOW, (times[-1] - times[0]) * _SHORT_PART_OF_A_RUN)
    for chain in _chains(places, widest_gap=max(3, usual_gap / 5)):
        first, *_, last = _without_strays(chain, ran)
        if _time_of(ran[last]) - _time_of(ran[first]) <= longest:
            yield ran[first : last + 1]


def _time_of(ran: _Ran) -> float:
    """Return when the test failed, or else when it started. A retry may have run long after the failure."""
    _, entry = ran
    return (entry.failure and entry.failure.time) or entry.start or 0


def _chains(places: list[int], widest_gap: float) -> list[list[int]]:
    chains: list[list[int]] = []
    for place in places:
        if chains and place - chains[-1][-1] <= widest_gap:
            chains[-1].append(place)
        else:
            chains.append([place])
    return [chain for chain in chains if len(chain) >= _FEWEST_TESTS]


def _without_strays(chain: list[int], ran: list[_Ran]) -> list[int]:
    """Leave out failures with a cause of their own, which may be near by chance, unless that leaves too few."""
    causes = {place: ran[place][1].cause for place in chain}
    sizes = Counter(causes.values())
    shared = [place for place in chain if sizes[causes[place]] > 1]
    return shared if len(shared) >= _FEWEST_TESTS else chain


def _marked(window: list[_Ran], suspects: set[TestId]) -> list[Entry]:
    """Mark and return the incident's failures. An unsteady test counts if it fails with the cause of a steady one."""
    causes = {entry.cause for test, entry in window if test in suspects}
    hit = []
    for _, entry in window:
        if entry.failure and entry.cause in causes:
            entry.failure.is_in_an_incident = True
            hit.append(entry)
    return hit
