"""An append-only log of attempts that knows every test's state at every position.

An *arrival* is an index into the log. A *position* is a number of attempts that have arrived, so the attempt with
arrival 0 is first seen at position 1. A test is known by the arrival of its first attempt. Its *survivor* is the
attempt that counts, which is the newest so far.
"""

import math
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from msgspec import Struct

from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, STATUSES, Attempt, Status
from allure_tui.model.dialects import Dialect

NEVER = 2**31 - 1
"""An arrival that never comes. As a position, it is the end of the log."""


class Flip(NamedTuple):
    """An arrival that changed a test's status."""

    arrival: int
    retracted: int
    before: Status
    after: Status


class Siblings(Struct, gc=False):
    """The arrivals of one test. Kept only for a test with more than one attempt."""

    arrivals: "array[int]"
    survivors: "array[int]"
    """The attempts that were the survivor when they arrived."""
    first_flip: int = NEVER


class RetryStore:
    def __init__(self, dialect: Dialect, rekey: bool = False) -> None:
        """`rekey` is for attempts that were read for another dialect, and so carry its key."""
        self.dialect = dialect
        self.lineage = object()
        """A token that the store shares with its snapshots.

        What was worked out for one of them holds for the others.
        """
        self._rekey = rekey
        self.attempts: list[Attempt] = []
        self.test_of = array("i")
        """The test that each attempt belongs to."""
        self.superseded_at = array("i")
        """For each attempt, the arrival that displaced it as survivor: its own if it never was one, or NEVER."""
        self.siblings_of: dict[int, Siblings] = {}
        self.flips: list[Flip] = []
        self.most_attempts = 1
        """The largest number of attempts that any test has."""
        self.keyless = array("i")
        """The arrivals of the attempts that have no key."""
        self._tests: dict[bytes | None, int] = {}
        self._gains = {status: array("i") for status in STATUSES}
        """The arrivals at which each status gained a survivor."""
        self._losses = {status: array("i") for status in STATUSES}
        """The arrivals at which each status lost a survivor."""

    def __len__(self) -> int:
        return len(self.attempts)

    def add(self, attempt: Attempt) -> None:
        """Append an attempt to the log. One with no key is a test of its own."""
        arrival = len(self.attempts)
        key = self.key_of(attempt)
        test = arrival if key is None else self._tests.setdefault(key, arrival)
        if key is None:
            self.keyless.append(arrival)
        self.attempts.append(attempt)
        self.test_of.append(test)
        if test == arrival or self._join(test, arrival):
            self.superseded_at.append(NEVER)
            self._gains[attempt.status].append(arrival)
        else:
            self.superseded_at.append(arrival)

    def key_of(self, attempt: Attempt) -> bytes | None:
        """Return the key that this store groups the attempt by. It includes the environment if the dialect does."""
        key = self.dialect.key_of(attempt) if self._rekey else attempt.key
        if attempt.environment is DEFAULT_ENVIRONMENT or key is None or not self.dialect.splits_environments:
            return key
        return key + attempt.environment.id.encode()

    def add_firsts(self, attempts: Iterable[Attempt]) -> Iterator[Attempt]:
        """Append each attempt whose key none before it had, as most are. Yield the others, each in its turn."""
        tests = self._tests
        stored = self.attempts
        keeps_keys = not self._rekey
        for attempt in attempts:
            key = attempt.key if keeps_keys and attempt.environment is DEFAULT_ENVIRONMENT else self.key_of(attempt)
            arrival = len(stored)
            if key is None or key in tests:
                yield attempt
                continue
            tests[key] = arrival
            stored.append(attempt)
            self.test_of.append(arrival)
            self.superseded_at.append(NEVER)
            self._gains[attempt.status].append(arrival)

    def first_like(self, attempt: Attempt) -> Attempt | None:
        """Return the first attempt at the test that this one would join."""
        first = self._tests.get(self.key_of(attempt))
        return None if first is None else self.attempts[first]

    def arrival_of(self, attempt: Attempt) -> int | None:
        """Return the attempt's index in the log, or None if it is not there."""
        key = self.key_of(attempt)
        first = self._tests.get(key, NEVER)
        of_its_test = self.test(first).arrivals if first < len(self) else []
        candidates = self.keyless if key is None else of_its_test
        for arrival in candidates:
            if arrival < len(self) and self.attempts[arrival] is attempt:
                return arrival
        return None

    def _join(self, test: int, arrival: int) -> bool:
        """Note a further attempt at a test. Returns whether it is now the survivor."""
        if test not in self.siblings_of:
            self.siblings_of[test] = Siblings(array("i", [test]), array("i", [test]))
        siblings = self.siblings_of[test]
        siblings.arrivals.append(arrival)
        self.most_attempts = max(self.most_attempts, len(siblings.arrivals))
        survivor_arrival = siblings.survivors[-1]
        old = self.attempts[survivor_arrival]
        new = self.attempts[arrival]
        if self.dialect.rank(new) < self.dialect.rank(old):
            return False
        siblings.survivors.append(arrival)
        self.superseded_at[survivor_arrival] = arrival
        self._losses[old.status].append(arrival)
        if old.status != new.status:
            self.flips.append(Flip(arrival, survivor_arrival, old.status, new.status))
            siblings.first_flip = min(siblings.first_flip, arrival)
        return True

    def snapshot(self) -> "RetryStore":
        """Return a view for another thread to read. Later arrivals do not change it.

        The rest is shared: it only grows, and is only ever read up to a position.
        """
        view = copy(self)
        view._stop_sharing()
        return view

    def _stop_sharing(self) -> None:
        self.attempts = self.attempts.copy()
        self.test_of = copy(self.test_of)
        self.superseded_at = copy(self.superseded_at)
        self.siblings_of = self.siblings_of.copy()
        self.flips = self.flips.copy()

    def counts(self, position: int = NEVER) -> dict[Status, int]:
        """Count the tests with each status at a position."""
        position = min(position, len(self))
        counts = {}
        for status in STATUSES:
            gained = bisect_left(self._gains[status], position)
            lost = bisect_left(self._losses[status], position)
            counts[status] = gained - lost
        return counts

    def flips_before(self, position: int) -> int:
        """Count the flips before a position."""
        return bisect_left(self.flips, position, key=lambda flip: flip.arrival)

    def survivors(self) -> list[Attempt]:
        """Return the attempt that stands for each test at the end, in the order of arrival."""
        pairs = zip(self.attempts, self.superseded_at, strict=False)
        return [attempt for attempt, superseded_at in pairs if superseded_at == NEVER]

    def test(self, arrival: int, position: int = NEVER) -> "Test":
        """Return the test that an attempt belongs to, as it stood at a position after its first attempt."""
        number = self.test_of[arrival]
        siblings = self.siblings_of.get(number)
        if siblings is None:
            return Test(self, [number], number, flipped=False)
        position = min(position, len(self))
        arrived = bisect_left(siblings.arrivals, position)
        have_survived = bisect_left(siblings.survivors, position)
        arrivals = siblings.arrivals[:arrived].tolist()
        return Test(self, arrivals, siblings.survivors[have_survived - 1], siblings.first_flip < position)

    def tests(self, position: int = NEVER) -> Iterator["Test"]:
        """Return every test at a position, in the order of their first attempts."""
        arrivals = range(min(position, len(self)))
        return (self.test(arrival, position) for arrival in arrivals if self.test_of[arrival] == arrival)

    def retried(self, position: int = NEVER) -> Iterator["Test"]:
        """Return the tests that have more than one attempt at a position."""
        position = min(position, len(self))
        for number, siblings in self.siblings_of.items():
            second_arrival = siblings.arrivals[1]
            if second_arrival < position:
                yield self.test(number, position)


class Test:
    """A test at one position."""

    __test__ = False  # for pytest

    def __init__(self, store: RetryStore, arrivals: list[int], survivor_arrival: int, flipped: bool) -> None:
        self._store = store
        self.arrivals = arrivals
        self.survivor_arrival = survivor_arrival
        self.survivor = store.attempts[survivor_arrival]
        self.flipped = flipped
        """Whether an arrival has changed its status."""

    @cached_property
    def oldest_first(self) -> list[int]:
        """Arrivals in the order in which the attempts ran. The survivor's is last."""
        rank = self._store.dialect.rank
        attempts = self._store.attempts
        return sorted(self.arrivals, key=lambda arrival: rank(attempts[arrival]))

    @cached_property
    def attempts(self) -> list[Attempt]:
        """Oldest first."""
        return [self._store.attempts[arrival] for arrival in self.oldest_first]

    @property
    def as_they_arrived(self) -> list[Attempt]:
        return [self._store.attempts[arrival] for arrival in self.arrivals]

    @property
    def contenders(self) -> list[Attempt]:
        """The attempts that some order of reading would make the survivor."""
        rank = self._store.dialect.rank
        return [attempt for attempt in self.attempts if rank(attempt) == rank(self.survivor)]

    @property
    def retries(self) -> list[Attempt]:
        """The attempts other than the survivor, newest first."""
        if not self.retries_count:
            return []
        return list(reversed(self.attempts[:-1]))

    @property
    def failures(self) -> list[Attempt]:
        """The attempts that went wrong, oldest first."""
        return [attempt for attempt in self.attempts if attempt.went_wrong]

    @property
    def time_lost(self) -> float:
        """The milliseconds taken by the attempts other than the survivor."""
        pairs = pairwise(self.attempts)
        return sum(min(older.duration, _until(older, newer)) for older, newer in pairs)

    @property
    def retries_count(self) -> int:
        return len(self.arrivals) - 1

    @property
    def retries_status_change(self) -> bool:
        """Whether any attempt has another status than the survivor."""
        attempts = self._store.attempts
        return any(attempts[arrival].status != self.survivor.status for arrival in self.arrivals)


def _until(older: Attempt, newer: Attempt) -> float:
    """Return the time from one start to the next, if it is known. Jest's attempts claim to last longer than that."""
    if older.start is None or newer.start is None or newer.start <= older.start:
        return math.inf
    return newer.start - older.start
