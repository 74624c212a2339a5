"""What each attempt adds to a rule's totals when it is counted."""

from typing import NamedTuple

import numpy as np

from allure_tui.gate.rules import Rule, peers_of
from allure_tui.replay.columns import Columns, Flags, visible_through
from allure_tui.run.run import Run


class Inflow(NamedTuple):
    """One group's share of a rule's running total."""

    lag: int
    """1 for a group that Allure judges after the rule's own, whose share shows a batch later. Else 0."""
    seen: Flags
    counters: list[Flags]


class Weights:
    def __init__(self, rule: Rule, run: Run, columns: Columns) -> None:
        def inflow(peer: Rule) -> Inflow:
            seen = columns.flags(run.store, visible_through(peer.mask))
            counters = [seen & columns.flags(run.store, counter.counts) for counter in rule.counters_fed_by(peer)]
            return Inflow(int(peer.group > rule.group), seen, counters)

        peers = peers_of(rule, run.rules)
        self.rule = rule
        self.inflows = list(map(inflow, peers))
        self.own = self.inflows[peers.index(rule)]
        self.harmful = [counter.harmful for counter in rule.counters]

    def any(self, harmful: bool) -> Flags:
        """The attempts that move a running total in one direction."""
        found = np.zeros_like(self.own.seen)
        for inflow in self.inflows:
            for flags, direction in zip(inflow.counters, self.harmful, strict=True):
                if direction == harmful:
                    found |= flags
        return found
