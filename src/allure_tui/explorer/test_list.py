"""The rows of the test list: filtered, sorted and grouped, with a selection that stays on its test."""

import time
from collections.abc import Callable, Collection
from typing import Any, NamedTuple

import numpy as np

from allure_tui.background import give_way
from allure_tui.explorer.groups import GROUPINGS, Groups
from allure_tui.explorer.query import Query, Term
from allure_tui.explorer.view import View
from allure_tui.model.attempt import Attempt
from allure_tui.replay.columns import Columns, Flags, Numbers, duration_of
from allure_tui.retries.store import Test

SORTS = ("status", "name", "duration", "attempts", "arrival")
_URGENCY = {"failed": 0, "broken": 1, "unknown": 4, "skipped": 6, "passed": 7}
_MUTED, _FLIPPED, _RETRIED = 2, 3, 5
_INLINE_SECONDS = 0.004
_NAME_BYTES = 48 * 2**20


class Heading(NamedTuple):
    text: str
    tests: int
    failing: int
    folded: bool


def _urgency(attempt: Attempt) -> int:
    return _MUTED if attempt.resolution in ("muted", "accepted") else _URGENCY[attempt.status]


def order_by_name(attempts: list[Attempt]) -> Numbers:
    """Fixed-width bytes, which numpy sorts while other threads run."""
    names = np.empty(len(attempts), f"S{min(300, max(48, _NAME_BYTES // max(1, len(attempts))))}")
    for start in range(0, len(attempts), 200):
        names[start : start + 200] = [each.title.casefold().encode() for each in attempts[start : start + 200]]
        give_way()
    return np.argsort(names, kind="stable")


class TestList:
    """A row is the arrival of a test's survivor or, if negative, the heading of group `~row`."""

    __test__ = False  # for pytest

    def __init__(self, view: View) -> None:
        self.query, self.sort, self.grouping = Query(), SORTS[0], "none"
        self.rows: Numbers = np.zeros(0, int)
        self.cursor = 0
        self.matching = 0
        self.by_name: Numbers | None = None
        self._view, self._position = view, 0
        self._columns = Columns()
        self._groups: Groups | None = None
        self._group_counts: tuple[Numbers, Numbers] = (self.rows, self.rows)
        self._by_duration: Numbers | None = None
        self._flagged: Callable[[Attempt], bool] = frozenset[Attempt]().__contains__
        self._unfinished: list[tuple[Callable[[Attempt], Any], str]] = []
        self._deadline = 0.0
        self._anchor: int | None = None
        """The row that the user chose. It is found again whenever it is in the list."""

    @property
    def busy(self) -> bool:
        return bool(self._unfinished)

    def work(self, deadline: float) -> None:
        store = self._view.run.store
        if all(self._columns.extend(store, function, typecode, deadline) for function, typecode in self._unfinished):
            self.refresh()

    def show(self, view: View, position: int) -> None:
        old, new = self._view.run.store, view.run.store
        if old.lineage is not new.lineage:
            self.by_name = None
            if self._anchor is not None and self._anchor >= 0:
                try:
                    self._anchor = new.attempts.index(old.attempts[self._anchor])
                except ValueError:
                    self._anchor = None
        if view is not self._view:
            self._by_duration = None
        self._view, self._position = view, position
        self.refresh()

    def flag(self, attempts: Collection[Attempt]) -> None:
        self._flagged = lambda attempt: attempt in attempts

    def group_by(self, grouping: str) -> None:
        self.grouping, heading_of = grouping, GROUPINGS[grouping]
        self._groups = heading_of and Groups(heading_of, folded=grouping == "message")
        if (self._anchor is not None and self._anchor < 0) or grouping == "message":
            self._anchor = None
        self.refresh()

    def move_to(self, index: int) -> None:
        if len(self.rows):
            self.cursor = min(max(0, index), len(self.rows) - 1)
            self._anchor = int(self.rows[self.cursor])

    def select(self, arrival: int) -> None:
        self._anchor = arrival
        self._find_anchor()

    def toggle_fold(self) -> None:
        if self._groups and len(self.rows) and (row := int(self.rows[self.cursor])) < 0:
            self._groups.toggled ^= {~row}
            self._anchor = row
            self.refresh()

    def entry(self, index: int) -> Test | Heading:
        if (row := int(self.rows[index])) >= 0:
            return self._view.run.store.test(row, self._position)
        assert self._groups
        tests, failing = (int(counts[~row]) for counts in self._group_counts)
        return Heading(self._groups.headings[~row], tests, failing, self._groups.is_folded(~row))

    @property
    def selected(self) -> Test | Heading | None:
        return self.entry(self.cursor) if len(self.rows) else None

    def refresh(self) -> None:
        """What is slow to work out counts as no match, until `work` has caught up."""
        view, position = self._view, self._position
        self._unfinished, self._deadline = [], time.monotonic() + _INLINE_SECONDS
        urgency = self._column(_urgency, "b", _URGENCY["passed"])
        shown = view.survivors(position)
        for term in self.query.terms:
            shown &= self._matches(term) != term.negated
        rows = self._sorted(shown, urgency)
        self.matching = len(rows)
        self.rows = self._grouped(rows, urgency, self._groups) if self._groups else rows
        self._find_anchor()

    def _column(self, function: Callable[[Attempt], Any], typecode: str, unknown: int = 0) -> Numbers:
        size = self._view.size
        known = self._columns.so_far(self._view.run.store, function, typecode, self._deadline)[:size]
        if len(known) < size:
            self._unfinished.append((function, typecode))
            return np.pad(known, (0, size - len(known)), constant_values=unknown)
        return known

    def _matches(self, term: Term) -> Flags:
        view, position = self._view, self._position
        if term.scope in ("flipped", "retried"):
            return (view.flipped if term.scope == "flipped" else view.retried)(position).take(view.test_of)
        flags = self._column(term.matches or self._flagged, "b").view(np.bool_)
        return flags if term.scope == "survivor" else view.tests_of(np.flatnonzero(flags[:position])).take(view.test_of)

    def _sorted(self, shown: Flags, urgency: Numbers) -> Numbers:
        """Most tests simply pass, so only the others are sorted, and go before them."""
        view, position, order = self._view, self._position, self._base_order()
        last, repeats = _URGENCY["passed"], view.with_siblings
        tests, rank = view.test_of[repeats], np.full(view.size, last, np.int16)
        if self.sort == "status":
            rank[repeats[view.retried(position)[tests]]] = _RETRIED
            rank[repeats[view.flipped(position)[tests]]] = _FLIPPED
            np.minimum(rank, urgency, out=rank)
        elif self.sort == "attempts":
            rank[repeats] = last - view.retries_by_test(position)[tests].clip(max=30_000)
        rank[~shown] = last + 1
        rank = rank.take(order)
        ahead = np.flatnonzero(rank < last)
        return np.append(order[ahead[np.argsort(rank[ahead], kind="stable")]], order[rank == last])

    def _base_order(self) -> Numbers:
        size = self._view.size
        if self.sort == "duration":
            if (order := self._by_duration) is None:
                order = np.argsort(-self._column(duration_of, "d"))
                self._by_duration = None if self._unfinished else order
            return order
        if self.sort == "arrival" or self.by_name is None:
            return np.arange(size)
        return self.by_name if len(self.by_name) == size else np.append(self.by_name, range(len(self.by_name), size))

    def _grouped(self, rows: Numbers, urgency: Numbers, groups: Groups) -> Numbers:
        """Groups with the most failures come first."""
        numbers = self._column(groups, "i").take(rows)
        tests = np.bincount(numbers, minlength=len(groups.headings))
        failing = np.bincount(numbers[urgency.take(rows) <= _MUTED], minlength=len(tests))
        self._group_counts = tests, failing
        ranked = np.lexsort((np.array(groups.headings, object).argsort().argsort(), -failing))
        place = ranked.argsort().astype(np.min_scalar_type(len(tests)))
        unfolded = ~np.fromiter(map(groups.is_folded, range(len(tests))), bool).take(numbers)
        present = np.flatnonzero(tests)
        places = place.take(np.append(present, numbers[unfolded]))
        return np.append(~present, rows[unfolded]).take(np.argsort(places, kind="stable"))

    def _find_anchor(self) -> None:
        if (row := self._anchor) is None:
            self.cursor = 0
            return
        if 0 <= row < self._view.size:
            store = self._view.run.store
            row = store.test(row, self._position).leader if store.test_of[row] < self._position else row
        found = np.flatnonzero(self.rows == row)
        self.cursor = int(found[0]) if len(found) else 0
