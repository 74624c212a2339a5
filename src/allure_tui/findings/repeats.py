"""Narrow a million results down to those that may share a value, in a tenth of the memory that a dict would take."""

from array import array
from collections.abc import Callable, Hashable, Sequence

from allure_tui.background import paced
from allure_tui.model.attempt import Attempt

_SLOTS_EACH = 16


def may_share(attempts: Sequence[Attempt], value_of: Callable[[Attempt], Hashable]) -> list[int]:
    """The arrivals of all attempts whose value another has too, and of about one in sixteen others."""
    met = bytearray(size := _SLOTS_EACH * len(attempts))
    slots = array("I")
    for attempt in paced(attempts):
        slots.append(slot := hash(value_of(attempt)) % size)
        met[slot] = 2 if met[slot] else 1
    return [arrival for arrival, slot in enumerate(paced(slots)) if met[slot] > 1]
