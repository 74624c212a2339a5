"""Everything that is known about how a gate depends on order."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from allure_tui.gate.run import Run
from allure_tui.gate.verdict import judge
from allure_tui.orders.arrange import Arranger
from allure_tui.orders.bounds import Bounds
from allure_tui.orders.columns import Columns
from allure_tui.orders.names import ORDERS, REAL_BATCH, Order
from allure_tui.orders.odds import Odds, find_odds
from allure_tui.orders.replay import Replay
from allure_tui.results.attempt import Attempt


class Explanation:
    """Each part is worked out when it is first asked for."""

    def __init__(
        self, run: Run, order: Order, batch: int, pause: Callable[[], None] = lambda: None, arranged: Run | None = None
    ) -> None:
        """`arranged` is the run in that order, if the caller has it."""
        self.order, self.batch, self._pause = order, batch, pause
        self._columns = Columns(pause)
        self.arranger = Arranger(run, self._columns, batch, pause)
        self.run = arranged or self.arranger.arranged(order)
        self.verdict = judge(self.run)
        self.replay = Replay(
            self.run, self._columns if self.run.store.lineage is run.store.lineage else Columns(pause), batch
        )
        self.odds = self.arranger.odds

    @property
    def final_passed(self) -> bool:
        return not self.verdict.breaches

    @property
    def can_disagree(self) -> bool:
        """Whether some order is known in which Allure's exit is not the final verdict."""
        return (self.odds.red if self.final_passed else self.odds.green) is not None

    @cached_property
    def real_odds(self) -> Odds:
        """At the batch size that `allure quality-gate` usually reaches."""
        return self.odds if self.batch == REAL_BATCH else find_odds(self.arranger.layout, REAL_BATCH, self._pause)

    @cached_property
    def red_when_written(self) -> bool:
        return self.arranger.is_red(Order("written"), batch=1)

    @cached_property
    def red_by_order(self) -> dict[Order, bool]:
        orders = (self.order if name == self.order.name else Order(name) for name in ORDERS)
        return {
            order: self.replay.red if order == self.order else self.arranger.is_red(order, self.batch)
            for order in orders
        }

    @cached_property
    def suspects(self) -> list[Attempt]:
        """Superseded attempts that a fast rule would count in some order."""
        layout = self.arranger.layout
        harmful = np.zeros(layout.size, bool)
        for weights in layout.weights:
            if weights.rule.fast:
                harmful |= weights.any(harmful=True)
        found = harmful & Bounds(layout, self.batch).can_count & ((layout.newer > 0) | layout.tied)
        return [layout.run.store.attempts[arrival] for arrival in np.flatnonzero(found).tolist()]

    @cached_property
    def decided_by_a_tie(self) -> bool:
        """Whether the final pass itself may depend on order."""
        bounds = Bounds(self.arranger.layout, self.batch)
        return any(bounds.at_the_end(weights) is None for weights in bounds.layout.weights)
