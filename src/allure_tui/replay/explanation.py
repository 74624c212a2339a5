"""Everything that is known about how a gate depends on order."""

from functools import cached_property

import numpy as np

from allure_tui.gate.rules import Rule
from allure_tui.gate.verdict import judge
from allure_tui.replay.arrange import Arranger
from allure_tui.replay.batches import Batches
from allure_tui.replay.bounds import Bounds
from allure_tui.replay.columns import Columns
from allure_tui.replay.odds import Odds, find_odds
from allure_tui.replay.orders import ORDERS, Order
from allure_tui.replay.real import RealOdds, RunOdds, quality_gate_odds, run_odds
from allure_tui.replay.replay import Replay
from allure_tui.retries.store import Test
from allure_tui.run.run import Run


class Explanation:
    """Each part is worked out when it is first asked for."""

    def __init__(self, run: Run, order: Order, batch: int, arranged: Run | None = None) -> None:
        """`arranged` is the run in that order, if the caller has it."""
        self.order, self.batch = order, batch
        self._columns = Columns()
        self.arranger = Arranger(run, self._columns, batch)
        self.run = arranged or self.arranger.arranged(order)
        self.verdict = judge(self.run)
        self.replay = Replay(
            self.run, self._columns if self.run.store.lineage is run.store.lineage else Columns(), batch
        )
        self.odds = self.arranger.odds

    @property
    def final_passed(self) -> bool:
        return not self.verdict.breaches

    @cached_property
    def finest_odds(self) -> Odds:
        """With every result judged by itself, as on a machine that is slow enough."""
        return self.odds if self.batch == 1 else find_odds(self.arranger.layout, self._finest.batches)

    @cached_property
    def _finest(self) -> Bounds:
        layout = self.arranger.layout
        return Bounds(layout, Batches.of_size(1, layout.size))

    @property
    def can_disagree(self) -> bool:
        """Whether Allure's exit is known to differ from the final verdict in some order and with some batches."""
        gate, run = self.real_odds
        if self.final_passed:
            in_a_replay = self.odds.red is not None or self.finest_odds.red is not None
            return in_a_replay or gate.high > 0 or bool(run.chance)
        in_a_replay = self.odds.green is not None or self.finest_odds.green is not None
        return in_a_replay or gate.low < 1 or run.word == "green"

    @property
    def undecided(self) -> bool:
        """Whether a disagreement is neither known nor ruled out."""
        return not self.can_disagree and "undecided" in (self.odds.outcome, self.finest_odds.outcome)

    @cached_property
    def real_odds(self) -> RealOdds:
        quality_gate = quality_gate_odds(self.arranger.layout)
        run = run_odds(self.arranger)
        if run.chance is None and not self.decided_by_a_tie:
            run = self._run_odds_without_times()
        return RealOdds(quality_gate, run)

    def _run_odds_without_times(self) -> RunOdds:
        if not self.final_passed:
            return RunOdds("red", 1)
        # `allure run` meets several folders in any order, which the odds do not cover.
        in_one_folder = len(self.run.folders) == 1
        if not any(rule.fast for rule in self.run.rules) or (in_one_folder and not self.risky_rules):
            return RunOdds("green", 0)
        return RunOdds("uncertain", None)

    @cached_property
    def red_by_order(self) -> dict[Order, bool]:
        orders = (self.order if name == self.order.name else Order(name) for name in ORDERS)
        return {order: self.replay.red if order == self.order else self.arranger.is_red(order) for order in orders}

    @cached_property
    def risky_rules(self) -> list[Rule]:
        """The fast rules that are not proved to hold while these results are read."""
        fast = (weights for weights in self.arranger.layout.weights if weights.rule.fast)
        return [weights.rule for weights in fast if not self._finest.while_reading(weights)]

    def suspects(self, rules: list[Rule]) -> list[int]:
        """Superseded attempts that one of these rules would hold against the run, by their arrival as read."""
        layout = self.arranger.layout
        harmful = np.zeros(layout.size, bool)
        for weights in layout.weights:
            if weights.rule in rules:
                harmful |= weights.any(harmful=True)
        superseded = np.array(layout.run.store.superseded_at) < layout.size
        found: list[int] = np.flatnonzero(harmful & (superseded | layout.tied)).tolist()
        return found

    def test_of(self, suspect: int) -> Test:
        return self.arranger.run.store.test(suspect)

    @cached_property
    def decided_by_a_tie(self) -> bool:
        """Whether the final pass itself may depend on order."""
        return any(self._finest.at_the_end(weights) is None for weights in self.arranger.layout.weights)
