"""Since when a test has failed, and what changed between the builds on either side."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from allure_tui.formats.run_info import EXECUTOR
from allure_tui.history.past import Past, entry_of
from allure_tui.history.record import THIS_RUN, Entry, PastRun
from allure_tui.model.attempt import Attempt
from allure_tui.model.chunk import Build
from allure_tui.model.pacing import paced
from allure_tui.model.secrets import is_named_like_a_secret, names_a_commit, shown_setting
from allure_tui.model.text import clock, differing_parts, shorten
from allure_tui.model.text.masking import STARS

_NEARLY_ALWAYS = 3 / 4
_NAMES_THE_RUN = re.compile(
    r"(?:^|[\W_])(?:build|run|job|pipeline|report)[\W_]?(?:id|no|num|number|name|order|url|tag|attempt)$", re.IGNORECASE
)
_MOMENT_OR_UUID = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d|^1\d{9}(?:\d{3})?$|^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-")
_HASH = re.compile(r"[0-9a-f]{7,64}")
_SHORT_HASH = 7
_LONGEST_NAME = 60

Entries = Sequence[tuple[PastRun, Entry]]
"""The runs that have a test, each with its entry, newest first."""


class Change(NamedTuple):
    """A setting that differs between two builds. Its secrets are already masked."""

    name: str
    before: str | None
    after: str | None
    """None where the setting is absent."""

    def __str__(self) -> str:
        name = shorten(self.name, _LONGEST_NAME)
        if STARS in (self.before, self.after):
            return f"{name} changed"
        before, after = ("(not set)" if value is None else value or "(empty)" for value in (self.before, self.after))
        if names_a_commit(name) and _HASH.fullmatch(before) and _HASH.fullmatch(after):
            return f"{name} {_short(before)}..{_short(after)}"
        return f"{name} {' → '.join(differing_parts(before, after))}"


def _short(commit: str) -> str:
    return commit[:_SHORT_HASH] if len(commit) >= 40 else commit


class _Difference(NamedTuple):
    file: str
    name: str
    before: str | None
    after: str | None


class Changes:
    def __init__(self, builds: Sequence[Build]) -> None:
        """Take the builds in order. Together they show which settings change in every run."""
        steps = list(pairwise(build for build in builds if build.settings))
        self._steps = len(steps)
        self._times_changed = Counter((each.file, each.name) for step in steps for each in _differences(*step))
        self._known: dict[tuple[Build, Build], list[Change]] = {}

    def between(self, before: Build, after: Build) -> list[Change]:
        """Return the changes, rarest first. The commit comes third at the latest, so that a short list includes it."""
        if (before, after) not in self._known:
            telling = filter(self._is_telling, _differences(before, after))
            changes = list(map(_shown, sorted(telling, key=self._rank)))
            commits = [change for change in changes if names_a_commit(change.name)][:1]
            others = [change for change in changes if change not in commits]
            self._known[before, after] = others[:2] + commits + others[2:]
        return self._known[before, after]

    def _rank(self, difference: _Difference) -> tuple[bool, int, str]:
        file, name, _, _ = difference
        return is_named_like_a_secret(name), self._times_changed[file, name], name

    def _is_telling(self, difference: _Difference) -> bool:
        """Whether a change is worth showing. The commit is new in every run, but it still tells where to look."""
        file, name, _, after = difference
        if names_a_commit(name):
            return "previous" not in name.lower()
        if _NAMES_THE_RUN.search(name):
            return False
        other_steps = self._steps - 1
        if other_steps < 1:
            return not _MOMENT_OR_UUID.search(after or "")
        return self._times_changed[file, name] - 1 <= _NEARLY_ALWAYS * other_steps


def _differences(before: Build, after: Build) -> Iterator[_Difference]:
    """Yield the settings that differ. A file that only one of the builds has is ignored."""
    for file in before.settings.keys() & after.settings.keys():
        old = before.settings[file]
        new = after.settings[file]
        for name in old.keys() | new.keys():
            if old.get(name) != new.get(name):
                yield _Difference(file, name, old.get(name), new.get(name))


def _shown(difference: _Difference) -> Change:
    file, name, old, new = difference
    before, after = (None if value is None else shown_setting(name, value) for value in (old, new))
    is_vague = file == EXECUTOR and name in ("name", "type", "url")
    return Change(f"executor {name}" if is_vague else name, before, after)


class Since(NamedTuple):
    first: PastRun
    last_good: PastRun | None
    """The last run of the test before `first`. None if no such run is known."""
    changes: list[Change]
    runs: int
    """How many runs in a row it has been so, including the latest."""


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
        """Find where a streak of like failures began. A run that skipped the test does not count."""
        ran = [(run, entry) for run, entry in entries if entry.really_ran]
        streak = takewhile(lambda entry: entry.failing and is_alike(entry), (entry for _, entry in ran))
        return self.of_the_last(len(list(streak)), ran)

    def of_the_last(self, count: int, entries: Entries) -> Since | None:
        """Find where the newest `count` entries began.

        Return None if the test has run only once, or if the order of the runs is not known.
        """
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
        """Where the past keeps no runs, an entry's time has to name its own."""
        if self._past.has_real_runs or run is self._latest:
            return run
        return PastRun(clock(entry.start, seconds=False) if entry.start else "an earlier run", entry.start or 0)


def earliest(onsets: Iterable[Since | None]) -> Since | None:
    """Return the earliest onset. In a tie, the latest good run wins, since it leaves the fewest changes."""

    def order(since: Since) -> tuple[bool, float, int, float]:
        good = since.last_good.time if since.last_good else 0
        return since.first.name == THIS_RUN, since.first.time, -since.runs, -good

    return min(filter(None, onsets), key=order, default=None)


def onsets_in(past: Past, survivors: list[Attempt], build: Build) -> Onsets:
    return Onsets(past, [PastRun(THIS_RUN, 0, build=build), *past.runs_before(survivors)])
