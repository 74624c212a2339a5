"""Say when all the failures of a cause lie on one worker or shard, or within a few seconds, and not by chance.

Related tests share causes, and a runner also tends to keep them together. So the variants of one test count as one
failure. So does a whole suite, unless some of its tests ran elsewhere. Each failure then has a chance of falling where
it did, and a cluster is named if all of them would fall together anywhere less than once in a hundred times.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from math import ceil, prod

from msgspec.structs import replace

from allure_tui.analysis.causes import Cause
from allure_tui.analysis.lanes import Lanes, stop_of
from allure_tui.analysis.shards import short_input_names
from allure_tui.model import scan
from allure_tui.model.attempt import Attempt, Folder
from allure_tui.model.pacing import paced
from allure_tui.model.text.wording import SECOND
from allure_tui.verdict.run import Run

FEWEST_FAILURES = 3
_FEW_SECONDS = 10 * SECOND
_LEVEL = 0.01


class _Shares:
    """How the tests, and those of each suite, are spread over some places."""

    def __init__(self, attempts: Sequence[Attempt], place_of: Callable[[Attempt], Hashable]) -> None:
        self._counts = Counter((attempt.suite, place_of(attempt)) for attempt in paced(attempts))
        self._in_suite: Counter[str] = Counter()
        self._in_place: Counter[Hashable] = Counter()
        for (suite, place), count in self._counts.items():
            self._in_suite[suite] += count
            self._in_place[place] += count

    def chance_of(self, failures: Sequence[Attempt], place: Hashable) -> float:
        share = self._in_place[place] / self._in_place.total()
        chances = []
        for suite, tests in Counter(suite for suite, _ in set(map(_function_of, failures))).items():
            share_of_the_suite = self._counts[suite, place] / max(1, self._in_suite[suite])
            chances.append(share_of_the_suite**tests if 0 < share_of_the_suite < 1 else share)
        return prod(chances) / share if share else 1


class Clusters:
    def __init__(self, run: Run, lanes: Lanes | None) -> None:
        self._run = run
        self._lanes = lanes

    @cached_property
    def lanes(self) -> Lanes:
        return self._lanes or Lanes(self._run)

    def of(self, failures: Sequence[Attempt]) -> str:
        """Return a phrase like "all on gw2" if the failures lie together, or else ""."""
        if len(failures) < FEWEST_FAILURES:
            return ""
        parts = [self._place_of(failures), self._window_of(failures)]
        return f"all {' and '.join(filter(None, parts))}" if any(parts) else ""

    def _place_of(self, failures: Sequence[Attempt]) -> str:
        lane = self.lanes.lane_of(failures[0])
        is_on_one_lane = lane and len(self.lanes.all) > 1 and all(self.lanes.lane_of(each) is lane for each in failures)
        if lane and is_on_one_lane and self._over_lanes.chance_of(failures, lane) < _LEVEL:
            return f"on {lane.name}"

        folder = failures[0].folder
        is_in_one_input = len(self._inputs) > 1 and all(each.folder == folder for each in failures)
        if is_in_one_input and self._over_inputs.chance_of(failures, folder) < _LEVEL:
            return f"in {self._inputs[folder]}"

        host = failures[0].label("host")
        is_on_one_host = len(self._hosts) > 1 and all(each.label("host") == host for each in failures)
        if host and is_on_one_host and self._over_hosts.chance_of(failures, host) < _LEVEL:
            return f"on {host}"
        return ""

    def _window_of(self, failures: Sequence[Attempt]) -> str:
        if not all(failure.has_start for failure in failures):
            return ""
        first = min(map(stop_of, failures))
        last = max(map(stop_of, failures))
        if last - first > _FEW_SECONDS:
            return ""

        share = (bisect_right(self._stops, last) - bisect_left(self._stops, first)) / len(self._stops)
        unrelated = {suite or function for suite, function in map(_function_of, failures)}
        is_chance = len(unrelated) * share ** (len(unrelated) - 1) >= _LEVEL
        if is_chance or len(unrelated) < FEWEST_FAILURES:
            return ""
        return f"within {max(1, ceil((last - first) / SECOND))} s"

    @cached_property
    def _inputs(self) -> dict[Folder, str]:
        return short_input_names(self._run.folders)

    @cached_property
    def _hosts(self) -> set[str]:
        return {lane.host for lane in self.lanes.all}

    @cached_property
    def _over_lanes(self) -> _Shares:
        lane_of = {attempt: lane for lane in self.lanes.all for attempt in lane.attempts}
        return _Shares(list(lane_of), lane_of.get)

    @cached_property
    def _over_inputs(self) -> _Shares:
        return _Shares(self.lanes.current, lambda attempt: attempt.folder)

    @cached_property
    def _over_hosts(self) -> _Shares:
        return _Shares(self.lanes.current, lambda attempt: attempt.label("host"))

    @cached_property
    def _stops(self) -> list[float]:
        return sorted(stop_of(attempt) for attempt in scan.all_attempts(self._run.store) if attempt.has_start)


def _function_of(attempt: Attempt) -> tuple[str, str]:
    """allure-pytest takes a variant with `::` in it for a class, so there the suite says nothing."""
    suite = "" if "::" in attempt.written_name else attempt.suite
    return suite, (attempt.identity.full_name or attempt.name).partition("[")[0]


def with_clusters(causes: list[Cause], run: Run, lanes: Lanes | None = None) -> list[Cause]:
    """Return the causes with their clusters filled in. If `lanes` is not given, it is made only when needed."""
    clusters = Clusters(run, lanes)
    return [replace(cause, cluster=clusters.of(cause.failures)) for cause in causes]
