"""Allure's streaming gate over one order, beside a true recount, at any position."""

from functools import cached_property
from typing import Any, NamedTuple

from allure_tui.model.store import NEVER
from allure_tui.replay.columns import Columns, Numbers
from allure_tui.replay.contributions import moving_any
from allure_tui.replay.track import Batching, track_of
from allure_tui.verdict.rules import Rule
from allure_tui.verdict.run import Run


class Breach(NamedTuple):
    position: int
    rule: Rule
    actual: Any


class Replay(Batching):
    def __init__(self, run: Run, columns: Columns, batch: int, finished: bool = True) -> None:
        super().__init__(run, columns, batch, finished)
        self.tracks = {rule: track_of(rule, self) for rule in run.rules if rule.evaluated}
        self._tracks_in_allure = [track for track in self.tracks.values() if track.rule.in_allure]
        self._fast_tracks = [track for track in self._tracks_in_allure if track.rule.fast]

    @cached_property
    def breach(self) -> Breach | None:
        """Where Allure would stop, and on which rule. If several fail at the same position, the first is named."""
        positions = {track: track.first_breach for track in self._fast_tracks if track.first_breach}
        if not positions:
            return None
        track = min(positions, key=positions.__getitem__)
        position = positions[track]
        return Breach(position, track.rule, track.running(position).actual)

    @cached_property
    def trigger(self) -> int | None:
        """The arrival to blame for the stop: the last offender that was counted.

        If the rule holds in the end, an offender that was later retried is preferred.
        """
        if not self.breach:
            return None
        track = self.tracks[self.breach.rule]
        offenders = track.offenders(self.breach.position)
        retracted = offenders[self.superseded_at[offenders] != NEVER]
        if len(retracted) and track.now(self.size).passed:
            return int(retracted[-1])
        return int(offenders[-1]) if len(offenders) else None

    def passes_at(self, position: int) -> bool:
        """Whether a run that ended at this position would pass."""
        return all(track.now(position).passed for track in self.tracks.values())

    @property
    def red(self) -> bool:
        """Whether Allure exits 1."""
        return bool(self.breach) or not self.passes_in_allure

    @property
    def passes_in_allure(self) -> bool:
        """Whether Allure's final pass is green. Only where it misreads results can that differ from a true recount."""
        return all(track.passes_in_allure for track in self._tracks_in_allure)

    @cached_property
    def culprits(self) -> Numbers:
        """The arrivals that counted against a fast-fail rule, though a retry later replaced them."""
        fast_rules = [track.contributions for track in self._fast_tracks]
        harmful = moving_any(fast_rules, harmful=True, size=self.size)
        return self.counted(harmful & (self.superseded_at != NEVER)).arrivals
