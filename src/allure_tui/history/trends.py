"""What has changed over the runs, and which tests cost the most."""

from collections import Counter
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from msgspec import Struct, structs

from allure_tui.background import paced
from allure_tui.history.past import Key, Name, Past, PastRun
from allure_tui.history.record import WINDOW, Entry, Record
from allure_tui.history.results import as_a_past_run
from allure_tui.model.attempt import STATUSES, Attempt, Status
from allure_tui.retries.store import RetryStore
from allure_tui.text.names import natural_key

_SLOWER_BY_A_FACTOR = 2
_SLOWER_BY_MS = 1000
_PASSES_TO_COMPARE_WITH = 3


class Trend(Struct):
    """A test of the latest run, or one that it has lost."""

    name: Name
    latest: Entry | None
    earlier: Record
    attempt: Attempt | None = None
    """Its survivor, if the latest run is the current one."""

    @property
    def whole(self) -> Record:
        return Record([self.latest, *self.earlier.by_run])

    @property
    def usual_error(self) -> str:
        errors = Counter(entry.error for entry in self.whole.flakes if entry.error)
        return errors.most_common(1)[0][0] if errors else ""

    @property
    def time_lost(self) -> float:
        """The time of the attempts that failed or were retried, in the runs in which the test was flaky."""
        return sum(entry.time_lost + entry.duration * entry.failing for entry in self.whole.flakes)

    @property
    def usual_duration(self) -> float:
        return median(self._durations_of_passes())

    @property
    def is_much_slower(self) -> bool:
        """Only passes are compared. A test that has been this slow before is merely uneven."""
        if not self.latest or self.latest.status != "passed" or self.latest.duration < _SLOWER_BY_MS:
            return False
        before = self._durations_of_passes()
        if len(before) < _PASSES_TO_COMPARE_WITH:
            return False
        usual = median(before)
        return self.latest.duration >= max(usual * _SLOWER_BY_A_FACTOR, usual + _SLOWER_BY_MS, *before)

    def _durations_of_passes(self) -> list[float]:
        return [entry.duration for entry in self.earlier.recent if entry.status == "passed"]


class Tally(NamedTuple):
    name: str
    time: float
    counts: dict[Status, int]
    flaky: int


class Trends(Struct):
    """The changes are those of the latest run."""

    past: Past
    """With the latest run in front."""
    tallies: list[Tally] = []
    """Oldest first. Allure 2's history gives none."""
    flaky: list[Trend] = []
    newly_failing: list[Trend] = []
    still_failing: list[Trend] = []
    fixed: list[Trend] = []
    newly_skipped: list[Trend] = []
    removed: list[Trend] = []
    slower: list[Trend] = []


def trends_of(past: Past, store: RetryStore) -> Trends:
    """Compare the store's run with the past. If the store is empty, the past's newest run takes its place."""
    past = structs.replace(past, names=past.names.copy())
    survivors = store.survivors()
    if survivors:
        past.runs = [as_a_past_run(store, past, "this run"), *_before(survivors, past)]
    trends = Trends(past)
    if not past.runs:
        return trends
    keys = {survivor: past.keys_of(survivor) for survivor in paced(survivors)}
    old_keys = {key: others for key, *others in keys.values() if others}
    current = {(past.environment_of(survivor), key): survivor for survivor, (key, *_) in keys.items()}
    for trend in paced(_tests_of_the_latest(past, old_keys, current)):
        _sort_in(trend, trends)
    if past.kind != "allure2":
        trends.removed = list(_removed(past, {key for keys in old_keys.values() for key in keys}))
        trends.tallies = [_tally(run) for run in reversed(past.runs[:WINDOW])]
    _put_in_order(trends)
    return trends


def _before(survivors: list[Attempt], past: Past) -> list[PastRun]:
    """The runs other than that of the survivors, and those after it."""
    left_out = set(own_and_later_runs(survivors, past))
    return [run for run in past.runs if run not in left_out]


def own_and_later_runs(survivors: list[Attempt], past: Past) -> Iterator[PastRun]:
    """Each once for every survivor that shows it to be one."""
    for attempt in paced(survivors if past.runs else []):
        start = attempt.start or 0
        for run, entry in zip(past.runs, past.entries_of(attempt), strict=True):
            if entry and (entry.start or 0) >= start and past.is_no_past_of(attempt, entry):
                yield run


def _tests_of_the_latest(
    past: Past, old_keys: dict[Key, list[Key]], current: dict[tuple[str, Key], Attempt]
) -> Iterator[Trend]:
    latest, *earlier = past.runs
    for environment, entries in latest.entries.items():
        tables = [run.entries.get(environment, {}) for run in earlier]
        for key, entry in entries.items():
            by_run = [table.get(key) for table in tables]
            for old_key in old_keys.get(key, ()):
                by_run = [found or table.get(old_key) for found, table in zip(by_run, tables, strict=True)]
            yield Trend(past.names[environment, key], entry, Record(by_run), current.get((environment, key)))


def _sort_in(trend: Trend, trends: Trends) -> None:
    assert trend.latest
    earlier = trend.earlier
    if trend.whole.flakes:
        trends.flaky.append(trend)
    if trend.latest.failing:
        (trends.still_failing if earlier.failing_runs else trends.newly_failing).append(trend)
    elif trend.latest.status == "passed" and earlier.failing_runs and earlier.last_real not in trend.whole.flakes:
        trends.fixed.append(trend)
    elif trend.latest.status == "skipped" and earlier.entries and earlier.entries[0].really_ran:
        trends.newly_skipped.append(trend)
    if trend.is_much_slower:
        trends.slower.append(trend)


def _removed(past: Past, renamed: set[Key]) -> Iterator[Trend]:
    """Those of the last run in one of the same environments that the latest lacks in all."""
    latest, *earlier = past.runs
    present = renamed.union(*latest.entries.values())
    for environment in latest.entries:
        tables = [run.entries.get(environment, {}) for run in earlier]
        for key in next(filter(None, tables), {}).keys() - present:
            yield Trend(past.names[environment, key], None, Record([table.get(key) for table in tables]))


def _tally(run: PastRun) -> Tally:
    counts = Counter(entry.status for entry in run.all_entries())
    flaky = sum(entry.passed_on_a_retry for entry in run.all_entries())
    ended = max((entry.start + entry.duration for entry in run.all_entries() if entry.start), default=run.time)
    return Tally(run.name, ended, {status: counts[status] for status in STATUSES}, flaky)


def _put_in_order(trends: Trends) -> None:
    changes = (trends.newly_failing, trends.still_failing, trends.fixed, trends.newly_skipped, trends.removed)
    for tests in (*changes, trends.flaky, trends.slower):
        tests.sort(key=lambda trend: natural_key(trend.name.title))
    trends.flaky.sort(key=lambda trend: (-len(trend.whole.flakes), -trend.time_lost))
    trends.still_failing.sort(key=lambda trend: -trend.earlier.failing_runs)
    trends.slower.sort(key=lambda trend: trend.usual_duration - (trend.latest.duration if trend.latest else 0))
