"""One earlier run."""

from collections.abc import Hashable, Iterator

from msgspec import Struct, field

from allure_tui.history.record import Entry
from allure_tui.model.build import Build

THIS_RUN = "this run"
"""The name of the current run, where it stands among the earlier ones."""
Key = Hashable
TestId = tuple[str, Key]
"""An environment, and a key."""


class PastRun(Struct, eq=False):
    name: str
    """Its path, or its place in a history file."""
    time: float
    entries: dict[str, dict[Key, Entry]] = {}
    """By environment, and then by key."""
    build: Build = field(default_factory=Build)
    shards: dict[tuple[str, str], list[Key]] = {}
    """By its name and an environment, the tests of each folder, report or host. Empty if there was only one."""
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

    def entry_of(self, test: TestId) -> Entry | None:
        environment, key = test
        return self.entries.get(environment, {}).get(key)
