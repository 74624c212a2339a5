"""Ways to go over a whole run. They give way to the screen, so a check that uses them need not think of that."""

from array import array
from bisect import bisect_left
from collections.abc import Callable, Hashable, Iterable, Iterator

from allure_tui.model.attempt import Attempt, Status
from allure_tui.model.pacing import paced
from allure_tui.model.store import NEVER, RetryStore, Test

_SLOTS_FOR_EACH = 16
_ONCE = 1
_SEVERAL_TIMES = 2


def all_attempts(store: RetryStore) -> Iterator[Attempt]:
    """Return every attempt, in the order in which they were read."""
    return paced(store.attempts)


def attempts_at(store: RetryStore, arrivals: Iterable[int]) -> Iterator[tuple[int, Attempt]]:
    """Return each of these indexes into the log, with its attempt."""
    attempts = store.attempts
    return ((arrival, attempts[arrival]) for arrival in paced(arrivals))


def surviving_arrivals(store: RetryStore) -> list[int]:
    """Return the index of each test's survivor, which is the attempt that counts."""
    return [arrival for arrival, superseded_at in enumerate(paced(store.superseded_at)) if superseded_at == NEVER]


def retried_tests(store: RetryStore) -> Iterator[Test]:
    """Return every test that has more than one attempt."""
    return paced(store.retried())


def retried_tests_whose(store: RetryStore, condition: Callable[[list[Attempt]], bool]) -> Iterator[Test]:
    """Yield the retried tests whose attempts meet the condition. If few do, this is quicker than making each test."""
    attempts = store.attempts
    arrived = len(attempts)
    for number, siblings in paced(store.siblings_of.items()):
        if condition([attempts[arrival] for arrival in siblings.arrivals if arrival < arrived]):
            yield store.test(number)


def may_share(store: RetryStore, value_of: Callable[[Attempt], Hashable]) -> list[int]:
    """Return the indexes of all attempts that share their value with another, and of about one in sixteen others.

    Each value is hashed to a slot of one byte, and an attempt that has its slot to itself is left out. That narrows
    a million results down in a tenth of the memory that a dict would take.
    """
    slot_count = _SLOTS_FOR_EACH * len(store)
    times_taken = bytearray(slot_count)
    slots = array("I")
    for attempt in all_attempts(store):
        slot = hash(value_of(attempt)) % slot_count
        slots.append(slot)
        times_taken[slot] = _SEVERAL_TIMES if times_taken[slot] else _ONCE
    return [arrival for arrival, slot in enumerate(paced(slots)) if times_taken[slot] == _SEVERAL_TIMES]


def families_with_a_failure(store: RetryStore, key_of: Callable[[Attempt], Hashable]) -> Iterator[list[Test]]:
    """Yield each set of tests that share a name and a key, if one of them fails. Each set is oldest first.

    A key of None puts a test in no family.
    """
    counts = store.counts()
    if not counts["failed"] + counts["broken"]:
        return
    survivors = surviving_arrivals(store)
    failing_names = {attempt.name for _, attempt in attempts_at(store, survivors) if attempt.failing}
    by_name: dict[str, list[int]] = {}
    for arrival, attempt in attempts_at(store, survivors):
        if (name := attempt.name) in failing_names:
            by_name.setdefault(name, []).append(arrival)
    for namesakes in by_name.values():
        if len(namesakes) > 1:
            yield from _families_among(namesakes, store, key_of)


def _families_among(arrivals: list[int], store: RetryStore, key_of: Callable[[Attempt], Hashable]) -> list[list[Test]]:
    by_key: dict[Hashable, list[int]] = {}
    for arrival, attempt in attempts_at(store, arrivals):
        by_key.setdefault(key_of(attempt), []).append(arrival)
    by_key.pop(None, None)
    families = []
    for members in by_key.values():
        if len(members) > 1 and any(store.attempts[arrival].failing for arrival in members):
            tests = map(store.test, members)
            families.append(sorted(tests, key=lambda test: store.dialect.rank(test.attempts[0])))
    return families


def survivors_with(store: RetryStore, *statuses: Status) -> list[Attempt]:
    """Return the survivors that have one of these statuses. If there is none, this takes no time."""
    counts = store.counts()
    if not any(counts[status] for status in statuses):
        return []
    return [attempt for _, attempt in attempts_at(store, surviving_arrivals(store)) if attempt.status in statuses]


def keyless_attempts(store: RetryStore) -> Iterator[Attempt]:
    return (attempt for _, attempt in attempts_at(store, store.keyless[: bisect_left(store.keyless, len(store))]))
