"""An earlier run, its entry for each test, and one test's record over several runs."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import dropwhile, groupby, takewhile

from msgspec import Struct, field

from allure_tui.model.attempt import FAILING, Status
from allure_tui.model.cause import without_particulars
from allure_tui.model.chunk import Build
from allure_tui.model.clues import Clues
from allure_tui.model.text import plural

WINDOW = 20
"""How many recent runs are searched for flakiness."""
_LONGEST_FLAKE = 3
"""More failures in a row than this are a breakage."""
_ALLURE_S_WINDOW = 5
_TRANSITIONS = {"passed": "fixed", "failed": "regressed", "broken": "malfunctioned"}

THIS_RUN = "this run"
"""The name of the current run, where it stands among the earlier ones."""
Key = Hashable
TestId = tuple[str, Key]
"""An environment, and a key."""


class Failure(Struct, gc=False):
    """A test's failure in one run, whether or not a retry passed."""

    time: float | None
    cause_lines: str = ""
    """The attempt's `cause_lines`. A history file has none."""
    time_lost: float = 0
    """The time taken by the attempts that were retried."""
    is_in_an_incident: bool = False


class Entry(Struct, gc=False, eq=False):
    """How a test ended in one run."""

    status: Status
    start: float | None
    duration: float
    result: int
    """A hash of its result's id."""
    message: str = ""
    """The message of the failure or the skip. If the test passed on a retry, that of its first attempt."""
    failure: Failure | None = None

    @property
    def failing(self) -> bool:
        return self.status in FAILING

    @property
    def passed_on_a_retry(self) -> bool:
        return self.status == "passed" and self.failure is not None

    @property
    def really_ran(self) -> bool:
        return self.status not in ("skipped", "unknown")

    @property
    def is_in_an_incident(self) -> bool:
        return self.failure is not None and self.failure.is_in_an_incident

    @property
    def cause(self) -> str:
        lines = self.failure.cause_lines if self.failure else ""
        return lines.partition("\n")[0] or without_particulars(self.headline)

    @property
    def headline(self) -> str:
        lines = self.failure.cause_lines if self.failure else ""
        return lines.rpartition("\n")[2] or self.message or "(no message)"

    @property
    def clues(self) -> Clues:
        return Clues.among(self.failure.cause_lines if self.failure else "")

    def fails_like(self, other: "Entry") -> bool:
        """Whether nothing shows the two failures to have different causes."""
        if not (self.message and other.message) or self.cause == other.cause:
            return True
        if self.clues.is_the_same_failure_as(other.clues):
            return True
        return without_particulars(self.message) == without_particulars(other.message)


class Record:
    def __init__(self, by_run: Sequence[Entry | None]) -> None:
        """Take the test's entries, newest first, with None for a run that lacks the test."""
        self.by_run = by_run
        self.entries = [entry for entry in by_run if entry]

    @property
    def statuses(self) -> list[Status]:
        return [entry.status for entry in self.entries]

    @property
    def last_real(self) -> Entry | None:
        return next((entry for entry in self.entries if entry.really_ran), None)

    @property
    def failing_runs(self) -> int:
        """How many of its latest runs the test has failed in a row, counting only those in which it really ran."""
        real = (entry for entry in self.entries if entry.really_ran)
        return len(list(takewhile(lambda entry: entry.failing, real)))

    @property
    def recent(self) -> list[Entry]:
        """The entries of the recent runs in which the test really ran, and no incident hit it."""
        return [entry for entry in self.by_run[:WINDOW] if entry and entry.really_ran and not entry.is_in_an_incident]

    @property
    def keeps_changing(self) -> bool:
        """Whether the test has recovered three times, or twice from so few failures that neither was a breakage."""
        streaks = self._mended_streaks()
        return len(streaks) > 2 or (len(streaks) == 2 and sum(map(len, streaks)) <= _LONGEST_FLAKE)

    @property
    def flakes(self) -> list[Entry]:
        """The entries that show the test to be flaky: passes on a retry, and failures that went away again.

        A failure that has not gone away may be a breakage. It counts only in its first run, and only if it resembles an
        earlier flake.
        """
        if not any(entry.failure for entry in self.entries):
            return []
        recent = self.recent
        flakes = [entry for entry in recent if entry.passed_on_a_retry]
        if self.keeps_changing:
            flakes += [entry for streak in self._mended_streaks() if len(streak) <= _LONGEST_FLAKE for entry in streak]
        elif flakes:
            flakes += [streak[0] for streak in self._mended_streaks() if len(streak) == 1]
        ongoing = list(takewhile(lambda entry: entry.failing, recent))
        is_one_more = len(ongoing) == 1 and any(map(ongoing[0].fails_like, flakes))
        return ongoing + flakes if is_one_more else flakes

    @property
    def flaky_share(self) -> str:
        return f"{len(self.flakes):,} of {plural(len(self.recent), 'run')}"

    def _mended_streaks(self) -> list[list[Entry]]:
        """Return each stretch of failures that a pass followed."""
        before_the_last_pass = dropwhile(lambda entry: entry.failing, self.recent)
        stretches = groupby(before_the_last_pass, key=lambda entry: entry.failing)
        return [list(stretch) for is_failing, stretch in stretches if is_failing]

    def transition(self, status: Status, in_allure3: bool) -> str | None:
        """Return Allure's word for the change from the test's last status to this one."""
        last = self.last_real
        if not self.entries:
            return "new" if in_allure3 else None
        if last is None:
            return _TRANSITIONS.get(status) if in_allure3 else None
        return None if last.status == status else _TRANSITIONS.get(status)

    def is_flaky_in_allure(self, status: Status) -> bool:
        """Whether Allure calls the test flaky: it fails now, and a recent pass is newer than a recent failure."""
        lately = self.statuses[:_ALLURE_S_WINDOW]
        return status in FAILING and "passed" in lately and "failed" in lately[lately.index("passed") :]


class PastRun(Struct, eq=False):
    name: str
    """Its path, or its place in a history file."""
    time: float
    entries: dict[str, dict[Key, Entry]] = {}
    """By environment, and then by key."""
    build: Build = field(default_factory=Build)
    shards: dict[tuple[str, str], list[Key]] = {}
    """The tests of each shard, by the shard's name and environment. Empty if there was only one shard."""
    inputs: list[str] = []
    """The arguments that would read it again. A run of a history file has none."""

    @property
    def title(self) -> str:
        return self.build.name or self.name

    @property
    def size(self) -> int:
        return sum(map(len, self.entries.values()))

    @property
    def last_start(self) -> float:
        return max((entry.start or 0 for entry in self.all_entries()), default=0)

    @property
    def end(self) -> float:
        """When its last test stopped. A history file's own time is that of the report."""
        return max((entry.start + entry.duration for entry in self.all_entries() if entry.start), default=self.time)

    def all_entries(self) -> Iterator[Entry]:
        return (entry for entries in self.entries.values() for entry in entries.values())

    def tests(self) -> Iterator[tuple[TestId, Entry]]:
        return (
            ((environment, key), entry)
            for environment, entries in self.entries.items()
            for key, entry in entries.items()
        )

    def tests_that_went_wrong(self) -> dict[TestId, Entry]:
        tables = self.entries.items()
        return {
            (environment, key): entry
            for environment, entries in tables
            for key, entry in entries.items()
            if entry.failure
        }

    def enter(self, test: TestId, entry: Entry) -> None:
        """Add a test's entry. Of tests that cannot be told apart, a pass is kept, so that none excuses another."""
        environment, key = test
        entries = self.entries.setdefault(environment, {})
        if key not in entries or entries[key].failing:
            entries[key] = entry

    def entry_of(self, test: TestId) -> Entry | None:
        environment, key = test
        return self.entries.get(environment, {}).get(key)
