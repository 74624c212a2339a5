"""The orders of the test list, and the ways to gather its tests under headings."""

from bisect import bisect_left, insort
from collections.abc import Callable
from enum import IntEnum
from functools import partial
from threading import Lock

import numpy as np

from allure_tui.analysis.owners import has_code_owners, owners_of
from allure_tui.analysis.past import HistoryAndCategories
from allure_tui.explorer.causes import MOST_LOOKALIKES, SURELY_SHOWN, Causes
from allure_tui.explorer.view import View
from allure_tui.history.past import Past
from allure_tui.model.attempt import Attempt
from allure_tui.model.fields import labels_of
from allure_tui.model.pacing import checkpoint, paced
from allure_tui.model.text.names import natural_key, unqualified
from allure_tui.replay.columns import Flags, Numbers
from allure_tui.verdict.run import Run

SORTS = ("status", "name", "duration", "attempts", "reading order")
_BYTES_FOR_ALL_NAMES = 48 * 2**20
_NAMES_AT_A_TIME = 200
_MOST_RETRIES_TOLD_APART = 30_000

FLAKY = "Flaky: passed on a retry"
MENDED = "Mended: passed on a rerun"
_NO_CAUSE_YET = "Failures whose causes are not known yet"
_WITHOUT_A_FAILURE = {"unknown": "No status", "skipped": "Skipped", "passed": "Passed"}
_AFTER_THE_CAUSES = (_NO_CAUSE_YET, MENDED, "No status", FLAKY, "Skipped", "Passed")


class Urgency(IntEnum):
    """The lowest comes first."""

    NEWLY_FAILING = -1
    FAILED = 0
    BROKEN = 1
    MUTED = 2
    MENDED = 3
    UNKNOWN = 4
    FLAKY = 5
    FLIPPED = 6
    RETRIED = 7
    SKIPPED = 8
    PASSED = 9


_URGENCY_OF_STATUS = {urgency.name.lower(): int(urgency) for urgency in Urgency}


def urgency_of(attempt: Attempt) -> int:
    if attempt.is_excused:
        return Urgency.MUTED
    return _URGENCY_OF_STATUS[attempt.status]


def urgency_with_a_past(past: Past, attempt: Attempt) -> int:
    urgency = urgency_of(attempt)
    return Urgency.NEWLY_FAILING if urgency < Urgency.MUTED and past.is_new_failure(attempt) else urgency


def order_by_name(attempts: list[Attempt]) -> Numbers:
    """Return the indices of the attempts in the order of their names. NumPy sorts them while other threads run."""
    width = int(np.clip(_BYTES_FOR_ALL_NAMES // max(1, len(attempts)), 48, 300))
    names = np.empty(len(attempts), f"S{width}")
    for start in range(0, len(attempts), _NAMES_AT_A_TIME):
        part = slice(start, start + _NAMES_AT_A_TIME)
        names[part] = [_name_key(attempt) for attempt in attempts[part]]
        checkpoint()
    return np.argsort(names, kind="stable")


def _name_key(attempt: Attempt) -> bytes:
    """Return the sort key of a title as the list shows it, without its packages."""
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
    """Return the shown results by rank, and then in the base order. Most simply pass, and need no sorting."""
    ordinary = int(Urgency.PASSED)
    ranks[~shown] = ordinary + 1
    ranks = ranks.take(base_order)
    ahead = np.flatnonzero(ranks < ordinary)
    ahead = ahead[np.argsort(ranks[ahead], kind="stable")]
    return np.append(base_order[ahead], base_order[ranks == ordinary])


def _status_heading(attempt: Attempt) -> str:
    return _NO_CAUSE_YET if attempt.failing else _WITHOUT_A_FAILURE[attempt.status]


def _category(history: HistoryAndCategories | None, attempt: Attempt) -> str:
    return (history.categories.of(attempt) or "(no category)") if history else "…"


def _input(attempt: Attempt) -> str:
    return ", ".join(filter(None, (str(attempt.folder), attempt.leg)))


def _label(name: str, attempt: Attempt) -> str:
    return ", ".join(attempt.label_values(name)) or f"(no {name})"


def _owners(attempt: Attempt) -> str:
    return ", ".join(owners_of(attempt)) or "(no owner)"


_BY_LABEL = "label:"
_HEADINGS: dict[str, Callable[[Attempt], str]] = {
    "suite": lambda attempt: attempt.suite or "(no suite)",
    "environment": lambda attempt: attempt.environment.name,
    "input": _input,
    "owner": _owners,
}


def name_of(grouping: str) -> str:
    return grouping.removeprefix(_BY_LABEL)


def usual_groupings(run: Run) -> list[str]:
    """Return the groupings that the key v goes through."""
    has_owners = any(b'"owner"' in labels for labels in {attempt.raw_labels for attempt in run.store.attempts})
    owner = ["owner"] if has_owners or has_code_owners() else []
    inputs = ["input"] if len(run.folders) > 1 else []
    return ["none", "suite", "environment", "cause", *owner, *inputs, "category"]


def other_groupings(run: Run) -> list[str]:
    """Return the grouping by input, and one for each label that a result has. This may be slow."""
    distinct = {attempt.raw_labels for attempt in run.store.attempts}
    names = {name for labels in paced(distinct) for name, value in labels_of(labels) if value}
    return ["input", *(_BY_LABEL + name for name in sorted(names, key=natural_key))]


def groups_for(grouping: str, history: HistoryAndCategories | None) -> "Groups | None":
    if grouping == "cause":
        return CauseGroups()
    if grouping == "category":
        return Groups(partial(_category, history))
    if grouping.startswith(_BY_LABEL):
        return Groups(partial(_label, name_of(grouping)))
    return Groups(_HEADINGS[grouping]) if grouping in _HEADINGS else None


class Groups:
    """Numbers the headings from 1 as they are met. 0 is for an attempt that has not been looked at yet."""

    def __init__(self, heading_of: Callable[[Attempt], str]) -> None:
        self.headings = ["…"]
        self._toggled: set[int] = set()
        """The groups that the user has folded or unfolded."""
        self._heading_of = heading_of
        self._lock = Lock()
        self._numbers: dict[str, int] = {}
        self._by_start: dict[str, list[int]] = {}
        """The groups whose headings start alike, in the order of their headings."""
        self._keys = [natural_key("…")]
        self._places: Numbers = np.zeros(0, int)

    def __call__(self, attempt: Attempt) -> int:
        """Return the number of the attempt's group."""
        return self.number_of(self._heading_of(attempt))

    def number_of(self, heading: str) -> int:
        with self._lock:
            if heading not in self._numbers:
                self._keys.append(natural_key(heading))
                self._numbers[heading] = len(self.headings)
                self.headings.append(heading)
                alike = self._by_start.setdefault(heading[:SURELY_SHOWN], [])
                insort(alike, self._numbers[heading], key=self.headings.__getitem__)
            return self._numbers[heading]

    @property
    def count(self) -> int:
        return len(self.headings)

    def key_of(self, number: int) -> str:
        return self.headings[number]

    def text_of(self, number: int) -> str:
        return self.headings[number]

    def lookalikes_of(self, number: int) -> list[str]:
        """Return the texts of some other groups that begin as this one does."""
        alike = self._by_start.get(self.headings[number][:SURELY_SHOWN], [])
        middle = bisect_left(alike, self.headings[number], key=self.headings.__getitem__)
        nearest = alike[max(0, middle - MOST_LOOKALIKES) : middle + MOST_LOOKALIKES + 1]
        return [self.text_of(other) for other in nearest if other != number]

    def places_by_name(self, count: int) -> Numbers:
        """Return the place by name of each of the first `count` groups. Another thread may be adding more."""
        if len(self._places) != count:
            self._places = np.argsort(sorted(range(count), key=self._keys.__getitem__))
        return self._places

    def toggle(self, number: int) -> None:
        """Fold the group if it is open, and open it if it is folded."""
        self._toggled ^= {number}

    def forget_toggles(self) -> None:
        self._toggled = set()

    def folded(self, at_first: bool, count: int) -> Flags:
        """Return for each group whether only its heading is shown."""
        folded = np.full(count, at_first)
        folded[[number for number in self._toggled if number < count]] = not at_first
        return folded


class CauseGroups(Groups):
    """The headings of the statuses have the first numbers, and the causes have the rest."""

    def __init__(self) -> None:
        super().__init__(_status_heading)
        for heading in _AFTER_THE_CAUSES:
            self.number_of(heading)
        self._first_cause = len(self.headings)
        self._causes = Causes()

    def regroup(self, group_of: Numbers, causes: Causes) -> None:
        """Move the arrivals that fail now from their statuses to their causes, and the mended to their own group."""
        self._causes = causes
        group_of[causes.failing] = causes.numbers + self._first_cause
        group_of[causes.mended] = self.number_of(MENDED)

    @property
    def count(self) -> int:
        return self._first_cause + len(self._causes.places)

    def key_of(self, number: int) -> str:
        return self.headings[number] if number < self._first_cause else str(number - self._first_cause)

    def text_of(self, number: int) -> str:
        return self.headings[number] if number < self._first_cause else self._causes[self.key_of(number)].text

    def lookalikes_of(self, number: int) -> list[str]:
        return self._causes.lookalikes_of(self.text_of(number))

    def places_by_name(self, count: int) -> Numbers:
        places = self._causes.places
        return np.append(len(places) + np.arange(self._first_cause), places)
