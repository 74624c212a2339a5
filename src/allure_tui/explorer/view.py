"""A replay, with the facts about whole tests that the screen asks for at any position."""

from functools import cached_property

import numpy as np

from allure_tui.gate.rules import Rule
from allure_tui.replay.columns import Flags, Numbers
from allure_tui.replay.replay import Replay


class View(Replay):
    @cached_property
    def test_of(self) -> Numbers:
        return np.array(self.run.store.test_of)[: self.size]

    @cached_property
    def _repeats(self) -> Numbers:
        """Arrivals that are not the first of their test."""
        return np.flatnonzero(self.test_of != np.arange(self.size, dtype=self.test_of.dtype))

    @cached_property
    def with_siblings(self) -> Numbers:
        """Every arrival of a test that has more than one."""
        return np.append(np.flatnonzero(self.retried(self.size)), self._repeats)

    @cached_property
    def _flips(self) -> Numbers:
        store = self.run.store
        return np.array([flip.arrival for flip in store.flips[: store.flips_before(self.size)]], int)

    def survivors(self, position: int) -> Flags:
        alive: Flags = self.superseded_at >= position
        alive[position:] = False
        return alive

    def retried(self, position: int) -> Flags:
        return self.tests_of(self._repeats[self._repeats < position])

    def flipped(self, position: int) -> Flags:
        return self.tests_of(self._flips[self._flips < position])

    def retried_and_flipped(self, position: int) -> tuple[int, int]:
        return int(np.count_nonzero(self.retried(position))), int(np.count_nonzero(self.flipped(position)))

    def tests_of(self, arrivals: Numbers) -> Flags:
        """By test."""
        tests = np.zeros(self.size, bool)
        tests[self.test_of[arrivals]] = True
        return tests

    def retries_by_test(self, position: int) -> Numbers:
        return np.bincount(self.test_of[self._repeats[self._repeats < position]], minlength=self.size)

    def next_flip(self, position: int, backwards: bool) -> int | None:
        """The position at which it shows."""
        found = self._flips[self._flips + 1 < position][-1:] if backwards else self._flips[self._flips >= position]
        return int(found[0]) + 1 if len(found) else None

    def behind(self, rule: Rule, position: int) -> Numbers:
        """Arrivals that count against a rule, in either total. If none can, those that count for it."""
        if not (track := self.tracks.get(rule)):
            return np.zeros(0, int)
        harmful = any(track.weights.harmful)
        flags = track.weights.any(harmful) & self.survivors(position)
        flags[track.offenders(position)] = True
        return np.flatnonzero(flags)
