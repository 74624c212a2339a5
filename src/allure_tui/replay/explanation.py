"""Everything that is known about how a gate depends on order."""

from functools import cached_property

import numpy as np

from allure_tui.model.store import Test
from allure_tui.replay.arrange import arranger_of
from allure_tui.replay.columns import Columns
from allure_tui.replay.contributions import moving_any
from allure_tui.replay.odds.bounds import Batches, Bounds
from allure_tui.replay.odds.command_odds import CommandOdds, RunOdds, odds_with_reports, quality_gate_odds, run_odds
from allure_tui.replay.odds.share import Odds
from allure_tui.replay.orders import ORDERS, Order
from allure_tui.replay.replay import Replay
from allure_tui.replay.stopping import Stop, stop_in
from allure_tui.verdict.judge import judge
from allure_tui.verdict.rules import Rule
from allure_tui.verdict.run import Run


class Explanation:
    """How Allure's gate on one run depends on order. Each part is worked out when it is first asked for."""

    def __init__(
        self, run: Run, order: Order, batch: int, arranged: Run | None = None, ran_the_tests: bool = False
    ) -> None:
        """`run` is in the order in which it was read. `arranged` is that run in `order`, if the caller has it.

        `ran_the_tests` says that we started the test command ourselves, so that Allure cannot have stopped it.
        """
        self._ran_the_tests = ran_the_tests
        self.order = order
        self.batch = batch
        columns = Columns()
        self.arranger = arranger_of(run, columns, batch)
        self._input_items = self.arranger.input_items
        self.run = arranged or self.arranger.arranged(order)
        self.verdict = judge(self.run)
        is_as_read = self.run.store.lineage is run.store.lineage
        self.replay = Replay(self.run, columns if is_as_read else Columns(), batch)
        self.odds = self.arranger.odds

    @property
    def final_passed(self) -> bool:
        """Whether the finished run breaches none of Allure's rules."""
        return not any(breach.rule.in_allure for breach in self.verdict.breaches)

    @cached_property
    def stop(self) -> Stop | None:
        """What shows that `allure run` stopped the tests, or may have."""
        return None if self._ran_the_tests else stop_in(self.arranger.run, self.verdict)

    @cached_property
    def finest_odds(self) -> Odds:
        """The odds if every result is judged by itself, as on a machine that is slow enough."""
        if self.batch == 1:
            return self.odds
        return self.arranger.odds_in_batches_of(1)

    @cached_property
    def _odds_in_one_batch(self) -> Odds:
        return self.arranger.odds_in_batches_of(self._input_items.size)

    @property
    def is_misread(self) -> bool:
        """Whether Allure's final pass can differ from the final verdict, which no change to fastFail would mend."""
        if not self.run.may_differ_in_allure:
            return False
        odds = self._odds_in_one_batch
        return (odds.red if self.final_passed else odds.green) is not None

    @property
    def is_falsely_green(self) -> bool:
        """Whether Allure's gate can pass this run, though ours does not."""
        if self.verdict.word == "passed" or self._has_unknown_rules:
            return False
        if self.final_passed or self.run.may_differ_in_allure or self.decided_by_a_tie:
            return self._odds_in_one_batch.green is not None
        return False

    @property
    def _has_unknown_rules(self) -> bool:
        """Whether Allure would judge by code that we have not run."""
        return any(gap.code in ("config-not-run", "rule-not-evaluated") for gap in self.verdict.gaps)

    @cached_property
    def _finest_bounds(self) -> Bounds:
        return Bounds(self._input_items, Batches.of_size(1, self._input_items.size))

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
    def real_odds(self) -> CommandOdds:
        """How likely Allure's two commands are to be red, whatever this replay's order and batch."""
        if self.run.has_reports:
            return odds_with_reports([self.finest_odds, self._odds_in_one_batch])
        quality_gate = quality_gate_odds(self._input_items)
        run = run_odds(self.arranger)
        if run.chance is None and not (self.decided_by_a_tie or self.is_misread):
            run = self._run_odds_without_times()
        return CommandOdds(quality_gate, run)

    def _run_odds_without_times(self) -> RunOdds:
        if not self.final_passed:
            return RunOdds("red", 1)
        if not self._input_items.fast_rules:
            return RunOdds("green", 0)
        # `allure run` meets several folders in any order, which the proofs do not cover.
        if len(self.run.folders) == 1 and not self.risky_rules:
            return RunOdds("green", 0)
        return RunOdds("uncertain", None)

    @cached_property
    def red_by_order(self) -> dict[Order, bool]:
        """Whether Allure exits 1 in each standard order. The one that is replayed keeps its seed."""
        found = {}
        for name in ORDERS:
            if name == self.order.name:
                found[self.order] = self.replay.red
            else:
                found[Order(name)] = self.arranger.is_red(Order(name))
        return found

    @cached_property
    def risky_rules(self) -> list[Rule]:
        """The fast rules that are not proved to hold while these results are read."""
        return [each.rule for each in self._input_items.fast_rules if not self._finest_bounds.while_reading(each)]

    def suspects(self, rules: list[Rule]) -> list[int]:
        """Return the arrivals, as read, of the retried attempts that could count against one of these rules."""
        input_items = self._input_items
        chosen = [each for each in input_items.rules if each.rule in rules]
        harmful = moving_any(chosen, harmful=True, size=input_items.size)
        found: list[int] = np.flatnonzero(harmful & ~input_items.sure_survivors).tolist()
        return found

    def test_of(self, suspect: int) -> Test:
        return self.arranger.run.store.test(suspect)

    @cached_property
    def decided_by_a_tie(self) -> bool:
        """Whether the final pass itself may depend on order."""
        if self.run.may_differ_in_allure:
            return self._odds_in_one_batch.outcome == "order-dependent"
        return any(self._finest_bounds.at_the_end(each) is None for each in self._input_items.rules)
