"""An append-only log of attempts that knows every test's state at every position.

An *arrival* is an index into the log. A *position* is a number of attempts that have arrived, so the
attempt with arrival 0 is first seen at position 1. A test is known by the arrival of its first attempt.
"""

from array import array
from bisect import bisect_left
from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, STATUSES, Attempt, Status
from allure_tui.retries.dialects import Dialect

NEVER = 2**31 - 1


class Flip(NamedTuple):
    """An arrival that changed a test's status."""

    arrival: int
    retracted: int
    before: Status
    after: Status


class History(Struct, gc=False):
    """Kept only for a test with more than one attempt."""

    arrivals: "array[int]"
    leaders: "array[int]"
    """The attempts that were the survivor when they arrived."""
    first_flip: int = NEVER


class RetryStore:
    def __init__(self, dialect: Dialect, rekey: bool = False) -> None:
        """`rekey` is for attempts that were read for another dialect, and so carry its key."""
        self.dialect = dialect
        self.lineage = object()
        """Shared with its snapshots: what was worked out for the attempts of one holds for the others."""
        self._rekey = rekey
        self.attempts: list[Attempt] = []
        self.test_of = array("i")
        self.superseded_at = array("i")
        """The arrival that made each attempt a retry: its own if it came too late to lead, or NEVER."""
        self.histories: dict[int, History] = {}
        self.flips: list[Flip] = []
        self._tests: dict[bytes | None, int] = {}
        self._gains = {status: array("i") for status in STATUSES}
        self._losses = {status: array("i") for status in STATUSES}

    def __len__(self) -> int:
        return len(self.attempts)

    def add(self, attempt: Attempt) -> None:
        arrival = test = len(self.attempts)
        if (key := self.key_of(attempt)) is not None:
            test = self._tests.setdefault(key, arrival)
        self.attempts.append(attempt)
        self.test_of.append(test)
        if test == arrival or self._takes_the_lead(test, arrival):
            self.superseded_at.append(NEVER)
            self._gains[attempt.status].append(arrival)
        else:
            self.superseded_at.append(arrival)

    def key_of(self, attempt: Attempt) -> bytes | None:
        key = self.dialect.key_of(attempt) if self._rekey else attempt.key
        if attempt.environment is DEFAULT_ENVIRONMENT or key is None or not self.dialect.splits_environments:
            return key
        return key + attempt.environment.id.encode()

    def first_like(self, attempt: Attempt) -> Attempt | None:
        """The first attempt at the test that this one would join."""
        first = self._tests.get(self.key_of(attempt))
        return None if first is None else self.attempts[first]

    def _takes_the_lead(self, test: int, arrival: int) -> bool:
        if (history := self.histories.get(test)) is None:
            history = self.histories[test] = History(array("i", [test]), array("i", [test]))
        history.arrivals.append(arrival)
        leader = history.leaders[-1]
        old, new = self.attempts[leader], self.attempts[arrival]
        if self.dialect.rank(new) < self.dialect.rank(old):
            return False
        history.leaders.append(arrival)
        self.superseded_at[leader] = arrival
        self._losses[old.status].append(arrival)
        if old.status != new.status:
            self.flips.append(Flip(arrival, leader, old.status, new.status))
            history.first_flip = min(history.first_flip, arrival)
        return True

    def snapshot(self) -> "RetryStore":
        """A view for another thread, which later arrivals leave as it is."""
        twin = copy(self)
        for name in ("attempts", "test_of", "superseded_at", "histories", "flips"):
            setattr(twin, name, copy(getattr(self, name)))
        return twin

    def counts(self, position: int = NEVER) -> dict[Status, int]:
        position = min(position, len(self))
        return {s: bisect_left(self._gains[s], position) - bisect_left(self._losses[s], position) for s in STATUSES}

    def flips_before(self, position: int) -> int:
        return bisect_left(self.flips, position, key=lambda flip: flip.arrival)

    def survivors(self) -> list[Attempt]:
        return [attempt for attempt, at in zip(self.attempts, self.superseded_at, strict=False) if at == NEVER]

    def test(self, arrival: int, position: int = NEVER) -> "Test":
        """The test that an attempt belongs to, as it stood at a position after its first attempt."""
        number, position = self.test_of[arrival], min(position, len(self))
        if (history := self.histories.get(number)) is None:
            return Test(self, [number], number, flipped=False)
        arrivals = history.arrivals[: bisect_left(history.arrivals, position)].tolist()
        leader = history.leaders[bisect_left(history.leaders, position) - 1]
        return Test(self, arrivals, leader, flipped=history.first_flip < position)

    def tests(self, position: int = NEVER) -> Iterator["Test"]:
        firsts = range(min(position, len(self)))
        return (self.test(number, position) for number in firsts if self.test_of[number] == number)

    def retried(self, position: int = NEVER) -> Iterator["Test"]:
        position = min(position, len(self))
        return (self.test(number, position) for number, h in self.histories.items() if h.arrivals[1] < position)


class Test:
    """A test at one position."""

    __test__ = False  # for pytest

    def __init__(self, store: RetryStore, arrivals: list[int], leader: int, flipped: bool) -> None:
        self._store = store
        self.arrivals = arrivals
        self.leader = leader
        self.survivor = store.attempts[leader]
        self.flipped = flipped

    @cached_property
    def oldest_first(self) -> list[int]:
        """Arrivals in the order in which the attempts ran. The survivor's is last."""
        rank, attempts = self._store.dialect.rank, self._store.attempts
        return sorted(self.arrivals, key=lambda arrival: rank(attempts[arrival]))

    @cached_property
    def attempts(self) -> list[Attempt]:
        """Oldest first."""
        return [self._store.attempts[arrival] for arrival in self.oldest_first]

    @property
    def contenders(self) -> list[Attempt]:
        """The attempts that some order of reading would make the survivor."""
        rank = self._store.dialect.rank
        return [attempt for attempt in self.attempts if rank(attempt) == rank(self.survivor)]

    @property
    def retries(self) -> list[Attempt]:
        """Newest first."""
        return self.attempts[-2::-1] if self.retries_count else []

    @property
    def retries_count(self) -> int:
        return len(self.arrivals) - 1

    @property
    def retries_status_change(self) -> bool:
        return any(self._store.attempts[arrival].status != self.survivor.status for arrival in self.arrivals)
