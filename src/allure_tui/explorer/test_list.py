"""The rows of the test list: filtered, sorted and grouped, with a selection that stays on its test."""

import time
from collections.abc import Callable, Collection, Sequence
from functools import partial
from types import MethodType
from typing import Any, NamedTuple

import numpy as np

from allure_tui.analysis.past import HistoryAndCategories
from allure_tui.analysis.query import Query, Term
from allure_tui.explorer.causes import Causes
from allure_tui.explorer.sorting import (
    FLAKY,
    SORTS,
    CauseGroups,
    Groups,
    Urgency,
    groups_for,
    ranks_for,
    sorted_rows,
    urgency_of,
    urgency_with_a_past,
)
from allure_tui.explorer.view import View
from allure_tui.model.attempt import Attempt
from allure_tui.model.store import Test
from allure_tui.replay.columns import Columns, Flags, Numbers, duration_of

_INLINE_SECONDS = 0.004
"""How long a key may spend on facts about attempts. The rest is left to `slow_part`."""
_NEAR = 3
_NO_CAUSES = Causes()


class Heading(NamedTuple):
    text: str
    tests: int
    failing: int
    folded: bool
    number: int
    new: int = 0
    """How many of its failures are new."""
    lookalikes: Sequence[str] = ()
    """The texts of other headings that begin alike."""
    key: str = ""
    """What its tests have in common, such as a label. For a cause, it is its key in `Causes`."""


class TestList:
    """A row is the index of the attempt that counts for a test. A negative row is the heading of group `~row`."""

    __test__ = False  # for pytest

    def __init__(self, view: View) -> None:
        self.query = Query()
        self.sort = SORTS[0]
        self.grouping = "none"
        self.rows: Numbers = np.zeros(0, int)
        self.cursor = 0
        self.matching = 0
        """How many tests pass the filter."""
        self.version = 0
        """Goes up whenever the rows are made again."""
        self.filtering = False
        """Whether the rows are yet to catch up with a new filter or grouping."""

        self._view = view
        self._position = 0
        self._anchor: int | None = None
        """The row that the user chose. It is found again whenever it is in the list."""
        self._by_name: Numbers | None = None
        self._by_duration: Numbers | None = None
        self._flagged: Collection[Attempt] | None = None
        self._is_flagged: Callable[[Attempt], bool] = lambda attempt: False
        self._groups: Groups | None = None
        self._tests_in_group = self.rows
        self._failing_in_group = self.rows
        self._new_in_group = self.rows
        self._history: HistoryAndCategories | None = None
        self._learnt_causes = _NO_CAUSES
        self._urgency_of: Callable[[Attempt], int] = urgency_of
        self._folded: Flags = np.zeros(0, bool)
        self._listed = self.rows
        """The tests that pass the filter, in order, even if their groups are folded."""
        self._group_of_listed = self.rows
        self._grouping_was_chosen = False
        self._columns = Columns()
        self._unfinished: list[tuple[Callable[[Attempt], Any], str]] = []
        self._deadline = 0.0

    @property
    def busy(self) -> bool:
        return bool(self._unfinished)

    @property
    def selected(self) -> Test | Heading | None:
        return self.entry(self.cursor) if len(self.rows) else None

    def entry(self, index: int) -> Test | Heading:
        row = int(self.rows[index])
        if row >= 0:
            return self._view.run.store.test(row, self._position)
        assert self._groups
        group = ~row
        tests = int(self._tests_in_group[group])
        failing = int(self._failing_in_group[group])
        new = int(self._new_in_group[group])
        text = self._groups.text_of(group)
        lookalikes = self._groups.lookalikes_of(group)
        key = self._groups.key_of(group)
        return Heading(text, tests, failing, bool(self._folded[group]), group, new, lookalikes, key)

    def members(self, heading: Heading | None = None, most: int | None = None) -> list[Attempt]:
        """Return the tests under a heading, or all that pass the filter, in the order of the list."""
        arrivals = self._listed if heading is None else self._listed[self._group_of_listed == heading.number]
        attempts = self._view.run.store.attempts
        return [attempts[arrival] for arrival in arrivals[:most].tolist()]

    def by_group(self, survivors: Collection[Attempt]) -> dict[int, list[Attempt]]:
        """Return the given tests that are in the list, under the numbers of their groups."""
        found: dict[int, list[Attempt]] = {}
        for member, group in zip(self.members(), self._group_of_listed.tolist(), strict=True) if survivors else ():
            if member in survivors:
                found.setdefault(group, []).append(member)
        return found

    def neighbours(self, index: int) -> list[Attempt]:
        """Return the tests in the rows around this one."""
        rows = (
            int(self.rows[other]) for other in range(index - _NEAR, index + _NEAR + 1) if 0 <= other < len(self.rows)
        )
        return [self._view.run.store.attempts[row] for row in rows if row >= 0]

    def slow_part(self) -> Callable[[], None]:
        """Return work for another thread: all that was too slow to work out at once. Call `refresh` after it."""
        store = self._view.run.store
        unfinished = self._unfinished.copy()

        def finish() -> None:
            for function, typecode in unfinished:
                self._columns.numbers(store, function, typecode)

        return finish

    def learn(self, history: HistoryAndCategories | None, causes: Causes) -> None:
        """Take the past, the categories and the causes, which apply from the next `show`."""
        if causes.latest is not self._learnt_causes.latest and causes.latest:
            self._leave_the_mended(causes)
        self._learnt_causes = causes
        if history is self._history:
            return
        self._history = history
        self._urgency_of = partial(urgency_with_a_past, history.past) if history and history.past.runs else urgency_of
        if self.grouping == "category":
            self._groups = groups_for(self.grouping, history)
            self._anchor = None if self._anchor is not None and self._anchor < 0 else self._anchor

    def _leave_the_mended(self, causes: Causes) -> None:
        """When the selected test is mended along with others, go back to the top, where those that are left stand."""
        self._grouping_was_chosen = True
        newly_mended = np.setdiff1d(causes.mended, self._causes.mended)
        if len(newly_mended) > 1 and self._anchored_row() in newly_mended.tolist():
            self._anchor = None

    @property
    def _causes(self) -> Causes:
        return self._learnt_causes if self._learnt_causes.fits(self._view) else _NO_CAUSES

    def show(self, view: View, position: int, by_name: Numbers | None, flagged: Collection[Attempt] | None) -> None:
        if not view.has_the_order_of(self._view):
            self._carry_anchor_to(view)
        if view is not self._view:
            self._by_duration = None
        if flagged is not self._flagged:
            self._flagged = flagged
            self._is_flagged = lambda attempt: attempt in (flagged or ())  # a new function gets a new column
        self._view = view
        self._position = position
        self._by_name = by_name
        if self._should_open_by_cause():
            self._start_grouping("cause")
        self.refresh()

    def _should_open_by_cause(self) -> bool:
        """Return whether failures share a cause, and the user has not yet begun to work with the list."""
        view = self._view
        is_untouched = self._anchor is None and not self._grouping_was_chosen and self._groups is None
        if not is_untouched or view.live.loading or self._position < view.size:
            return False
        return self._causes.are_shared

    def filter_by(self, query: Query) -> None:
        if self._groups and bool(query.terms) != bool(self.query.terms):
            self._groups.forget_toggles()
        self.query = query
        self.filtering = True
        self.refresh()

    def sort_by(self, sort: str) -> None:
        self.sort = sort
        self.refresh()

    def group_by(self, grouping: str) -> None:
        self._grouping_was_chosen = True
        self._start_grouping(grouping)
        self.refresh()

    def _start_grouping(self, grouping: str) -> None:
        self.grouping = grouping
        self._groups = groups_for(grouping, self._history)
        was_on_a_heading = self._anchor is not None and self._anchor < 0
        if was_on_a_heading or self._starts_folded:
            self._anchor = None
        self.filtering = True

    @property
    def _starts_folded(self) -> bool:
        """Causes start folded so that all are in view, unless a filter shows that the user is looking for tests."""
        return self.grouping == "cause" and not self.query.terms

    def move_to(self, index: int) -> None:
        if len(self.rows):
            self.cursor = min(max(0, index), len(self.rows) - 1)
            self._anchor = int(self.rows[self.cursor])

    def select(self, arrival: int) -> None:
        self._anchor = arrival
        self.refresh()

    def toggle_fold(self) -> None:
        if self._groups and isinstance(self.selected, Heading):
            self._anchor = int(self.rows[self.cursor])
            self._groups.toggle(~self._anchor)
            self.refresh()

    def _carry_anchor_to(self, view: View) -> None:
        """Keep the selection on its attempt, which has another index in another order."""
        if self._anchor is None or self._anchor < 0:
            return
        attempt = self._view.run.store.attempts[self._anchor]
        self._anchor = view.run.store.arrival_of(attempt)

    def refresh(self) -> None:
        """Make the rows again. What is slow to work out counts as no match, until `slow_part` is done."""
        self._unfinished = []
        self.version += 1
        reads_files = any(term.reads_files for term in self.query.terms)
        self._deadline = 0 if reads_files else time.monotonic() + _INLINE_SECONDS
        urgency = self._column(self._urgency_of, "b", unknown=Urgency.PASSED)
        self._apply_reruns(urgency)
        shown = self._view.survivors(self._position)
        for term in self.query.terms:
            shown &= self._matches(term) != term.negated
        ranks = ranks_for(self.sort, self._view, self._position, urgency)
        rows = sorted_rows(shown, ranks, self._base_order())
        self.matching = len(rows)
        self._listed = rows
        self.rows = self._grouped(rows, urgency, self._groups) if self._groups else rows
        self.filtering = self.filtering and self.busy
        self._find_anchor()

    def _apply_reruns(self, urgency: Numbers) -> None:
        failing = self._causes.failing
        urgency[failing[urgency[failing] > Urgency.MUTED]] = Urgency.FAILED
        urgency[self._causes.mended] = Urgency.MENDED

    def _column(self, function: Callable[[Attempt], Any], typecode: str, unknown: int = 0) -> Numbers:
        size = self._view.size
        known = self._columns.numbers(self._view.run.store, function, typecode, self._deadline)[:size]
        if len(known) == size:
            return known
        self._unfinished.append((function, typecode))
        return np.pad(known, (0, size - len(known)), constant_values=unknown)

    def _matches(self, term: Term) -> Flags:
        """Flag each result whose test matches the term."""
        view = self._view
        if term.scope == "flipped":
            return view.flipped(self._position).take(view.test_of)
        if term.scope == "flaky":
            return view.flaky(self._position).take(view.test_of)
        if term.scope == "retried":
            return view.retried(self._position).take(view.test_of)
        if term.by_history:
            if not self._history:
                return np.zeros(view.size, bool)
            # Unlike partials, equal bound methods share a column.
            return self._column(MethodType(term.by_history, self._history), "b").view(np.bool_)
        flags = self._column(term.matches or self._is_flagged, "b").view(np.bool_)
        if term.matches and not term.reads_files:
            for arrival, now in self._causes.changed.items():
                if term.scope == "survivor":
                    flags[arrival] = term.matches(now)
                elif now.failing:
                    flags[arrival] |= term.matches(now)
        if term.scope == "survivor":
            return flags
        arrived = np.flatnonzero(flags[: self._position])
        return view.tests_of(arrived).take(view.test_of)

    def _base_order(self) -> Numbers:
        size = self._view.size
        if self.sort == "duration":
            return self._slowest_first()
        if self.sort == "reading order" or self._by_name is None:
            return np.arange(size)
        if len(self._by_name) == size:
            return self._by_name
        latecomers = np.arange(len(self._by_name), size)
        return np.append(self._by_name, latecomers)

    def _slowest_first(self) -> Numbers:
        if self._by_duration is not None:
            return self._by_duration
        order = np.argsort(-self._column(duration_of, "d"))
        if not self.busy:
            self._by_duration = order
        return order

    def _grouped(self, rows: Numbers, urgency: Numbers, groups: Groups) -> Numbers:
        """Return the rows under their headings. Groups with new failures come first, then those with most failures."""
        group_of = self._column(groups, "i")
        if isinstance(groups, CauseGroups):
            group_of[self._view.flaky(self._position).take(self._view.test_of)] = groups.number_of(FLAKY)
            groups.regroup(group_of, self._causes)
        group_of = self._group_of_listed = group_of.take(rows)
        count = groups.count
        is_failing = urgency.take(rows) <= Urgency.MUTED
        self._tests_in_group = np.bincount(group_of, minlength=count)
        self._failing_in_group = np.bincount(group_of[is_failing], minlength=count)
        self._new_in_group = np.bincount(group_of[urgency.take(rows) == Urgency.NEWLY_FAILING], minlength=count)

        ranked = np.lexsort((groups.places_by_name(count), -self._failing_in_group, self._new_in_group == 0))
        place_of = ranked.argsort().astype(np.min_scalar_type(count))  # small numbers sort in linear time

        selected_group = self._group_holding(self._anchored_row())
        if selected_group is not None and groups.folded(self._starts_folded, count)[selected_group]:
            groups.toggle(selected_group)  # the selected test stays in view, wherever it moves
        self._folded = groups.folded(self._starts_folded, count)
        is_open = ~self._folded.take(group_of)
        present = np.flatnonzero(self._tests_in_group)
        entries = np.append(~present, rows[is_open])
        places = place_of.take(np.append(present, group_of[is_open]))
        return entries.take(np.argsort(places, kind="stable"))

    def _find_anchor(self) -> None:
        row = self._anchored_row()
        found = np.flatnonzero(self.rows == row)
        self.cursor = int(found[0]) if len(found) else 0

    def _anchored_row(self) -> int | None:
        row = self._anchor
        store = self._view.run.store
        if row is not None and 0 <= row < self._view.size and store.test_of[row] < self._position:
            return store.test(row, self._position).survivor_arrival
        return row

    def _group_holding(self, row: int | None) -> int | None:
        if self._groups is None or row is None or row < 0:
            return None
        groups = self._group_of_listed[self._listed == row]
        return int(groups[0]) if len(groups) else None
