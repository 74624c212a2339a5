"""Since when a test or a cause has failed, and what changed then."""

from collections.abc import Callable, Iterable, Sequence
from itertools import takewhile
from typing import NamedTuple

from allure_tui.background import paced
from allure_tui.history.changes import Change, Changes
from allure_tui.history.entries import entry_of
from allure_tui.history.past import Past
from allure_tui.history.past_run import THIS_RUN, PastRun
from allure_tui.history.record import Entry
from allure_tui.model.attempt import Attempt
from allure_tui.model.build import Build
from allure_tui.text import clock

Entries = Sequence[tuple[PastRun, Entry]]
"""The runs that have a test, each with its entry, newest first."""


class Since(NamedTuple):
    first: PastRun
    last_good: PastRun | None
    """The test's run before the first. None if no such run is known."""
    changes: list[Change]
    runs: int
    """How many times in a row it has been so, with the latest."""


class Onsets:
    """Finds where the failures of the latest run began."""

    def __init__(self, past: Past, runs: Sequence[PastRun]) -> None:
        """`runs` are the latest and those before it. Of the latest, only the name and the build are needed."""
        self._past = past
        self._latest = runs[0]
        self._changes = Changes([run.build for run in runs])

    def of_test(self, survivor: Attempt) -> Since | None:
        return self.of_streak(self._entries(survivor)) if survivor.failing else None

    def of_cause(self, failures: Sequence[Attempt]) -> Since | None:
        """Return the first run in which one of the tests failed with this cause, and has ever since."""
        tests = map(self._entries, paced(failures))
        return earliest(self.of_streak(entries, entries[0][1].fails_like) for entries in tests)

    def of_streak(self, entries: Entries, is_alike: Callable[[Entry], bool] = lambda entry: True) -> Since | None:
        """Go back from a failure while the test failed alike. A run that skipped it does not count."""
        ran = [(run, entry) for run, entry in entries if entry.really_ran]
        streak = takewhile(lambda entry: entry.failing and is_alike(entry), (entry for _, entry in ran))
        return self.of_the_last(len(list(streak)), ran)

    def of_the_last(self, count: int, entries: Entries) -> Since | None:
        """Return None if the test has run only once, or if the order of the runs is not known."""
        if len(entries) < 2 or not self._past.is_in_order:
            return None
        first = self._run_of(*entries[count - 1])
        if count == len(entries):
            return Since(first, None, [], count)
        last_good = self._run_of(*entries[count])
        return Since(first, last_good, self._changes.between(last_good.build, first.build), count)

    def _entries(self, survivor: Attempt) -> Entries:
        past = self._past
        earlier = zip(past.runs, past.entries_of(survivor), strict=True)
        known = [(run, entry) for run, entry in earlier if entry and not past.is_no_past_of(survivor, entry)]
        return [(self._latest, entry_of(survivor, None, False, past)), *known]

    def _run_of(self, run: PastRun, entry: Entry) -> PastRun:
        """Allure 2 keeps no runs, so an entry's time has to name its own."""
        if self._past.kind != "allure2" or run is self._latest:
            return run
        return PastRun(clock(entry.start, seconds=False) if entry.start else "an earlier run", entry.start or 0)


def earliest(onsets: Iterable[Since | None]) -> Since | None:
    """Of those that begin in one run, take the one with the latest good run, since it leaves the fewest changes."""

    def order(since: Since) -> tuple[bool, float, int, float]:
        good = since.last_good.time if since.last_good else 0
        return since.first.name == THIS_RUN, since.first.time, -since.runs, -good

    return min(filter(None, onsets), key=order, default=None)


def onsets_in(past: Past, survivors: list[Attempt], build: Build) -> Onsets:
    return Onsets(past, [PastRun(THIS_RUN, 0, build=build), *past.runs_before(survivors)])
