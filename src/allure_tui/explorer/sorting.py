"""The orders of the test list."""

from enum import IntEnum

import numpy as np

from allure_tui.background import checkpoint
from allure_tui.explorer.view import View
from allure_tui.history.past import Past
from allure_tui.model.attempt import Attempt
from allure_tui.replay.columns import Flags, Numbers
from allure_tui.text.names import natural_key, unqualified

SORTS = ("status", "name", "duration", "attempts", "arrival")
_BYTES_FOR_ALL_NAMES = 48 * 2**20
_NAMES_AT_A_TIME = 200
_MOST_RETRIES_TOLD_APART = 30_000


class Urgency(IntEnum):
    """The lowest comes first."""

    NEWLY_FAILING = -1
    FAILED = 0
    BROKEN = 1
    MUTED = 2
    UNKNOWN = 3
    FLAKY = 4
    FLIPPED = 5
    RETRIED = 6
    SKIPPED = 7
    PASSED = 8


_URGENCY_OF_STATUS = {urgency.name.lower(): int(urgency) for urgency in Urgency}


def urgency_of(attempt: Attempt) -> int:
    if attempt.is_excused:
        return Urgency.MUTED
    return _URGENCY_OF_STATUS[attempt.status]


def urgency_with_a_past(past: Past, attempt: Attempt) -> int:
    urgency = urgency_of(attempt)
    return Urgency.NEWLY_FAILING if urgency < Urgency.MUTED and past.is_new_failure(attempt) else urgency


def order_by_name(attempts: list[Attempt]) -> Numbers:
    """Names are cut to a fixed number of bytes, which numpy sorts while other threads run."""
    width = int(np.clip(_BYTES_FOR_ALL_NAMES // max(1, len(attempts)), 48, 300))
    names = np.empty(len(attempts), f"S{width}")
    for start in range(0, len(attempts), _NAMES_AT_A_TIME):
        part = slice(start, start + _NAMES_AT_A_TIME)
        names[part] = [_name_key(attempt) for attempt in attempts[part]]
        checkpoint()
    return np.argsort(names, kind="stable")


def _name_key(attempt: Attempt) -> bytes:
    """Without the packages, as the list shows it."""
    return natural_key(str(unqualified(attempt.title_parts))).encode()


def ranks_for(sort: str, view: View, position: int, urgency: Numbers) -> Numbers:
    """Return each arrival's rank in this sort. A rank below PASSED goes ahead of the rest."""
    ranks = np.full(view.size, Urgency.PASSED, np.int16)
    arrivals = view.with_siblings
    tests = view.test_of[arrivals]
    if sort == "status":
        ranks[arrivals[view.retried(position)[tests]]] = Urgency.RETRIED
        ranks[arrivals[view.flipped(position)[tests]]] = Urgency.FLIPPED
        ranks[arrivals[view.flaky(position)[tests]]] = Urgency.FLAKY
        np.minimum(ranks, urgency, out=ranks)
    elif sort == "attempts":
        retries = view.retries_by_test(position)[tests]
        ranks[arrivals] = Urgency.PASSED - retries.clip(max=_MOST_RETRIES_TOLD_APART)
    return ranks


def sorted_rows(shown: Flags, ranks: Numbers, base_order: Numbers) -> Numbers:
    """The shown arrivals by rank, and in the base order within one. Most tests simply pass, and need no sorting."""
    ordinary = int(Urgency.PASSED)
    ranks[~shown] = ordinary + 1
    ranks = ranks.take(base_order)
    ahead = np.flatnonzero(ranks < ordinary)
    ahead = ahead[np.argsort(ranks[ahead], kind="stable")]
    return np.append(base_order[ahead], base_order[ranks == ordinary])
