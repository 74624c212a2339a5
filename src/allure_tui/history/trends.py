"""What has changed over the earlier runs: flaky, newly failing, fixed and slower tests."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate
from statistics import median
from typing import NamedTuple

from msgspec import Struct, structs

from allure_tui.formats.run_info import read_build
from allure_tui.history.incidents import Incident, mark_incidents
from allure_tui.history.past import Name, Past, as_a_past_run, hide_secrets_of
from allure_tui.history.record import THIS_RUN, WINDOW, Entry, Key, PastRun, Record, TestId
from allure_tui.history.since import Onsets, Since, earliest
from allure_tui.model.attempt import STATUSES, Attempt, Folder, Status
from allure_tui.model.joining import joined
from allure_tui.model.pacing import paced
from allure_tui.model.store import RetryStore
from allure_tui.model.text import some
from allure_tui.model.text.names import natural_key

_FACTOR = 2
_BY_MS = 1000
_CLEARLY = 1.5
_FEWEST_EARLIER = 3


class Slowdown(NamedTuple):
    usual: float
    """The test's median duration before it slowed down."""
    now: float
    """Its median duration in the latest passes."""
    passes: int
    """How many passes have been slow."""


def slowdown_in(durations: Sequence[float]) -> Slowdown | None:
    """Find the longest stretch of recent passes that are clearly slower than before. Durations are newest first."""
    if not durations or durations[0] < max(_BY_MS, _CLEARLY * min(durations)):
        return None
    quickest = list(accumulate(durations, min))
    for count in range(len(durations) - _FEWEST_EARLIER, 0, -1):
        if durations[count] >= quickest[count - 1]:  # the last pass before a step is quicker than all since
            continue
        slow = durations[:count]
        before = durations[count : count + WINDOW]
        if _is_a_step(before, slow):
            return Slowdown(median(before), median(slow[:_FEWEST_EARLIER]), count)
    return None


def _is_a_step(before: Sequence[float], slow: Sequence[float]) -> bool:
    """Whether the slow passes are a real change.

    A test that was often this slow before is merely uneven. A single slow pass has to stand clear of all others.
    """
    usual = median(before)
    if median(slow) < max(usual * _FACTOR, usual + _BY_MS) or min(slow) < usual * _CLEARLY:
        return False
    if len(slow) == 1:
        return slow[0] >= _CLEARLY * max(before)
    spikes = sum(duration * _CLEARLY > median(slow) for duration in before)
    return spikes <= min(len(slow) // 2, len(before) // 5)


class Trend(Struct, dict=True):
    """A test of the latest run, or a test that the latest run no longer has."""

    name: Name
    latest: Entry | None
    earlier: Record
    attempt: Attempt | None = None
    """The attempt that counts, if the latest run is the current one."""
    slowdown: Slowdown | None = None
    slow_since: Since | None = None
    failing_since: Since | None = None
    """When the failure began. It is also set for a failure that has just been fixed."""

    @property
    def whole(self) -> Record:
        return Record([self.latest, *self.earlier.by_run])

    @cached_property
    def flakes(self) -> list[Entry]:
        return self.whole.flakes

    @property
    def red_builds(self) -> int:
        """How many runs the test failed by being flaky, with no retry to save it."""
        return sum(entry.failing for entry in self.flakes)

    @property
    def usual_error(self) -> str:
        errors = Counter(entry.message for entry in self.flakes if entry.message)
        return errors.most_common(1)[0][0] if errors else ""

    @property
    def time_lost(self) -> float:
        """The time of the attempts that failed or were retried, in the runs in which the test was flaky."""
        return sum(entry.failure.time_lost + entry.duration * entry.failing for entry in self.flakes if entry.failure)


class SharedCause(NamedTuple):
    text: str
    tests: list[Trend]
    since: Since | None


class Tally(NamedTuple):
    run: PastRun
    time: float
    counts: dict[Status, int]
    flaky: int

    @property
    def failing(self) -> int:
        return self.counts["failed"] + self.counts["broken"]


class Trends(Struct):
    """What the latest run has changed, and how the recent runs went."""

    past: Past
    """The past, with the latest run in front."""
    place: str
    """Where the current run lies, if that is the latest."""
    tallies: list[Tally] = []
    """Oldest first. Allure 2's history gives none."""
    incidents: list[Incident] = []
    flaky: list[Trend] = []
    newly_failing: list[Trend] = []
    still_failing: list[Trend] = []
    causes: list[SharedCause] = []
    """The causes of the newly and the still failing tests. Causes with a new failure come first."""
    fixed: list[Trend] = []
    newly_skipped: list[Trend] = []
    still_skipped: list[Trend] = []
    added: list[Trend] = []
    removed: list[Trend] = []
    slower: list[Trend] = []


def trends_of(past: Past, store: RetryStore, folders: Sequence[Folder]) -> Trends:
    """Compare the store's run with the past. If the store is empty, the past's newest run takes its place."""
    past = structs.replace(past, names=past.names.copy())
    survivors = store.survivors()
    if survivors:
        past.runs = [as_a_past_run(store, past, THIS_RUN, read_build(folders)), *_before(survivors, past)]
    trends = Trends(past, some([str(folder) for folder in folders]))
    if not past.runs:
        return trends
    keys = {survivor: past.keys_of(survivor) for survivor in paced(survivors)}
    old_keys = {key: others for key, *others in keys.values() if others}
    current = {(past.environment_of(survivor), key): survivor for survivor, (key, *_) in keys.items()}
    if past.has_real_runs:
        charted = past.runs[:WINDOW]
        trends.incidents = [incident for incident in mark_incidents(past.runs) if incident.run in charted]
        trends.removed = list(_removed(past, {key for keys in old_keys.values() for key in keys}))
        trends.tallies = [_tally(run) for run in reversed(charted)]
    onsets = Onsets(past, past.runs)
    for trend in paced(_tests_of_the_latest(past, old_keys, current)):
        _sort_in(trend, trends, onsets)
        _look_for_a_slowdown(trend, trends, onsets)
    _put_in_order(trends)
    trends.causes = _causes(trends, onsets)
    return trends


def _before(survivors: list[Attempt], past: Past) -> list[PastRun]:
    """Return the runs that came before the run of these attempts."""
    left_out = set(own_and_later_runs(survivors, past))
    return [run for run in past.runs if run not in left_out]


def own_and_later_runs(survivors: list[Attempt], past: Past) -> Iterator[PastRun]:
    """Yield the runs that are the current one or later. A run comes once for every test that shows this."""
    first_start = min((attempt.start or 0 for attempt in survivors), default=0)
    if all(run.last_start < first_start for run in paced(past.runs)):  # as nearly always, and far quicker to tell
        return
    for attempt in paced(survivors):
        start = attempt.start or 0
        for run, entry in zip(past.runs, past.entries_of(attempt), strict=True):
            if entry and (entry.start or 0) >= start and past.is_no_past_of(attempt, entry):
                yield run


def _tests_of_the_latest(past: Past, old_keys: dict[Key, list[Key]], current: dict[TestId, Attempt]) -> Iterator[Trend]:
    latest, *earlier = past.runs
    for environment, entries in latest.entries.items():
        tables = [run.entries.get(environment, {}) for run in earlier]
        for key, entry in entries.items():
            by_run = [table.get(key) for table in tables]
            for old_key in old_keys.get(key, ()):
                by_run = [found or table.get(old_key) for found, table in zip(by_run, tables, strict=True)]
            if attempt := current.get((environment, key)):
                hide_secrets_of(attempt, by_run)
            yield Trend(past.names[environment, key], entry, Record(by_run), attempt)


def _sort_in(trend: Trend, trends: Trends, onsets: Onsets) -> None:
    assert trend.latest
    earlier = trend.earlier
    if trend.flakes:
        trends.flaky.append(trend)
    if earlier.by_run and not earlier.entries:
        trends.added.append(trend)
    if trend.latest.failing:
        (trends.still_failing if earlier.failing_runs else trends.newly_failing).append(trend)
        trend.failing_since = onsets.of_streak(_entries(trend, trends))
    elif _is_fixed(trend):
        trends.fixed.append(trend)
        trend.failing_since = onsets.of_streak(_entries(trend, trends)[1:])
    elif trend.latest.status == "skipped":
        is_new = earlier.entries and earlier.entries[0].really_ran
        (trends.newly_skipped if is_new else trends.still_skipped).append(trend)


def _entries(trend: Trend, trends: Trends) -> list[tuple[PastRun, Entry]]:
    """Return the runs that have the test, with its entry in each."""
    return [(run, entry) for run, entry in zip(trends.past.runs, trend.whole.by_run, strict=True) if entry]


def _is_fixed(trend: Trend) -> bool:
    """Whether a breakage has ended. A flake or an incident that went away does not count."""
    last = trend.earlier.last_real
    if not (trend.latest and trend.latest.status == "passed" and last and last.failing):
        return False
    return not (last.is_in_an_incident or last in trend.flakes or trend.whole.keeps_changing)


def _look_for_a_slowdown(trend: Trend, trends: Trends, onsets: Onsets) -> None:
    if not trend.latest or trend.latest.status != "passed":
        return
    trend.slowdown = slowdown_in([entry.duration for entry in trend.whole.entries if entry.status == "passed"])
    if trend.slowdown:
        trends.slower.append(trend)
        passes = [(run, entry) for run, entry in _entries(trend, trends) if entry.status == "passed"]
        trend.slow_since = onsets.of_the_last(trend.slowdown.passes, passes)


def _causes(trends: Trends, onsets: Onsets) -> list[SharedCause]:
    trend_of = {trend.latest: trend for trend in trends.newly_failing + trends.still_failing if trend.latest}
    causes = []
    for text, failing in paced(joined(list(trend_of))):
        since = earliest(onsets.of_streak(_entries(trend_of[each], trends), each.fails_like) for each in failing)
        causes.append(SharedCause(text, [trend_of[each] for each in failing], since))
    return sorted(causes, key=lambda cause: (cause.tests[0].earlier.failing_runs > 0, -len(cause.tests), cause.text))


def _removed(past: Past, renamed: set[Key]) -> Iterator[Trend]:
    """Yield the tests that the previous run of an environment had, and that the latest run lacks in every one."""
    latest, *earlier = past.runs
    present = renamed.union(*latest.entries.values())
    for environment in latest.entries:
        tables = [run.entries.get(environment, {}) for run in earlier]
        for key in next(filter(None, tables), {}).keys() - present:
            yield Trend(past.names[environment, key], None, Record([table.get(key) for table in tables]))


def _tally(run: PastRun) -> Tally:
    counts = Counter(entry.status for entry in run.all_entries())
    flaky = sum(entry.passed_on_a_retry for entry in run.all_entries())
    return Tally(run, run.end, {status: counts[status] for status in STATUSES}, flaky)


def _put_in_order(trends: Trends) -> None:
    failing = (trends.newly_failing, trends.still_failing, trends.fixed)
    skipped = (trends.newly_skipped, trends.still_skipped)
    for tests in (*failing, *skipped, trends.added, trends.removed, trends.flaky, trends.slower):
        tests.sort(key=lambda trend: natural_key(trend.name.title))
    trends.flaky.sort(key=lambda trend: (-trend.red_builds, -trend.time_lost))
    trends.still_failing.sort(key=lambda trend: -trend.earlier.failing_runs)
    trends.slower.sort(key=lambda trend: trend.slowdown.usual - trend.slowdown.now if trend.slowdown else 0)
