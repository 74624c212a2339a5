"""Tell the legs of a matrix from shards and reruns, among results that have starts of their own.

A *place* is a host and a folder. Nothing gives a runner a reason to repeat most of the passes of one place in another,
so two places that do so each ran the suite for itself, and neither retries the other's failures.
"""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from allure_tui.model.attempt import Attempt
from allure_tui.retries import scan
from allure_tui.retries.heuristics import RetryHeuristics
from allure_tui.retries.runs import Runs
from allure_tui.retries.signals import Place, Spans, place_of
from allure_tui.retries.store import RetryStore

_MOST_PLACES_OF_A_TEST = 50


class Places:
    def __init__(self, store: RetryStore, heuristics: RetryHeuristics, runs: Runs) -> None:
        self._store = store
        self._heuristics = heuristics
        self._runs = runs

    def are_legs(self, one: Attempt, other: Attempt) -> bool:
        """Whether the two attempts ran in different legs."""
        places = frozenset((place_of(one), place_of(other)))
        return len(places) == 2 and places in self._legs

    @cached_property
    def _legs(self) -> set[frozenset[Place]]:
        pairs: set[frozenset[Place]] = set()
        repeated: Counter[Place] = Counter()
        for test in scan.retried_tests(self._store):
            repeats = list(self._passes_repeated_elsewhere(test.attempts))
            repeated.update({place_of(attempt) for pair in repeats for attempt in pair})
            pairs.update(frozenset(map(place_of, pair)) for pair in repeats if not self._may_be_a_rerun(*pair))
        if not pairs:
            return pairs
        passes = Counter(place_of(attempt) for attempt in self._current if attempt.status == "passed")
        mostly_repeated = {place for place in repeated if 2 * repeated[place] >= passes[place]}
        return {pair for pair in pairs if pair <= mostly_repeated}

    def _passes_repeated_elsewhere(self, attempts: list[Attempt]) -> Iterator[tuple[Attempt, Attempt]]:
        passes: dict[Place, Attempt] = {}
        for attempt in attempts:
            if attempt.status == "skipped" or self._runs.is_left_over(attempt):
                continue
            place = place_of(attempt)
            yield from ((passed, attempt) for elsewhere, passed in passes.items() if elsewhere != place)
            if attempt.status == "passed" and len(passes) < _MOST_PLACES_OF_A_TEST:
                passes[place] = attempt

    def _may_be_a_rerun(self, passed: Attempt, again: Attempt) -> bool:
        """A rerun begins only once the first place has ended, and is less than a whole run."""
        if not self._runs.are_in_one(passed, again):
            return False
        at_once = self._spans.overlap(place_of(passed), place_of(again))
        return not at_once and self._heuristics.had_reason_to_repeat(passed, again)

    @cached_property
    def _spans(self) -> Spans:
        return Spans(self._current)

    @cached_property
    def _current(self) -> list[Attempt]:
        return [attempt for attempt in scan.all_attempts(self._store) if not self._runs.is_left_over(attempt)]
