"""Ways to go over a whole run. They give way to the screen, so a check that uses them need not think of that."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import compress

from allure_tui.background import paced
from allure_tui.model.attempt import Attempt
from allure_tui.retries.store import NEVER, RetryStore, Test

_SLOTS_FOR_EACH = 16
_ONCE = 1
_SEVERAL_TIMES = 2


def all_attempts(store: RetryStore) -> Iterator[Attempt]:
    """Every attempt, in the order of arrival."""
    return paced(store.attempts)


def attempts_at(store: RetryStore, arrivals: Iterable[int]) -> Iterator[tuple[int, Attempt]]:
    """Each of these arrivals, with its attempt."""
    attempts = store.attempts
    return ((arrival, attempts[arrival]) for arrival in paced(arrivals))


def surviving_arrivals(store: RetryStore) -> list[int]:
    """The arrival of each test's survivor."""
    return [arrival for arrival, superseded_at in enumerate(paced(store.superseded_at)) if superseded_at == NEVER]


def retried_tests(store: RetryStore) -> Iterator[Test]:
    """Every test that has more than one attempt."""
    return paced(store.retried())


def retried_tests_with(store: RetryStore, condition: Callable[[Attempt], bool]) -> Iterator[Test]:
    """Those of `retried_tests` that have such an attempt. If few do, this is much quicker than looking at each."""
    wanted = set(compress(store.test_of, map(condition, all_attempts(store))))
    return (store.test(number) for number in paced(store.histories) if number in wanted)


def may_share(store: RetryStore, value_of: Callable[[Attempt], Hashable]) -> list[int]:
    """The arrivals of all attempts whose value another has too, and of about one in sixteen others.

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
