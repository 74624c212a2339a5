"""Put a run's files into one of the standard orders."""

import os
from collections.abc import Iterable
from copy import copy
from functools import cached_property

import numpy as np

from allure_tui.model.attempt import Attempt
from allure_tui.model.metrics import MetricsFile
from allure_tui.replay.batches import Batches
from allure_tui.replay.bounds import Bounds
from allure_tui.replay.columns import Columns, Numbers
from allure_tui.replay.extremes import harsh_orders, kind_orders
from allure_tui.replay.layout import Layout
from allure_tui.replay.odds import Odds, find_odds
from allure_tui.replay.orders import Order
from allure_tui.replay.simulator import Simulator
from allure_tui.run.run import Run


def modified(file: Attempt | MetricsFile) -> int:
    try:
        return os.stat(f"{file.folder.path}/{file.file_name}").st_mtime_ns
    except OSError:
        return 2**62


class Arranger:
    def __init__(self, run: Run, columns: Columns, batch: int) -> None:
        self.run = run
        self.layout = Layout(run, columns)
        self.batches = Batches.of_size(batch, self.layout.size)
        self._columns = columns

    @cached_property
    def odds(self) -> Odds:
        return find_odds(self.layout, self.batches)

    def order(self, order: Order) -> Numbers:
        """`written`, `oldest` and `newest` cross directories; the others keep them in turn."""
        layout, store = self.layout, self.run.store
        if order.name == "name":
            position = np.append(np.arange(layout.size), [self.run.metrics[file] - 0.5 for file in layout.metrics])
            return np.argsort(position, kind="stable")
        if order.name == "shuffle":
            return np.lexsort((np.random.default_rng(order.seed).random(len(layout.files)), layout.home))
        if order.name == "worst":
            return next(harsh_orders(layout)) if self.odds.red is None else self.odds.red
        if order.name == "best":
            return next(kind_orders(layout)) if self.odds.green is None else self.odds.green
        ranks = np.append(self._columns.numbers(store, store.dialect.rank, "d"), [np.inf] * len(layout.metrics))
        if order.name == "written":
            times = np.append(
                self._columns.numbers(store, modified, "q"), np.array([*map(modified, layout.metrics)], int)
            )
            return np.lexsort((ranks, times))  # file times are coarse, and in an archive all but equal
        return np.argsort(ranks if order.name == "oldest" else -ranks, kind="stable")

    def files(self, order: Numbers) -> list[Attempt | MetricsFile]:
        return list(map(self.layout.files.__getitem__, order.tolist()))

    def arranged(self, order: Order) -> Run:
        if order.name == "name":
            return self.run
        unplaced = [] if self.layout.metrics else list(self.run.metrics)
        return self.run.arranged([*unplaced, *self.files(self.order(order))], self.run.store.dialect)

    def is_red(self, order: Order) -> bool:
        """Allure's exit in that order, without the cost of a second store."""
        return self.red_in_each(self.order(order), [self.batches])[0]

    def red_in_each(self, order: Numbers, batchings: Iterable[Batches]) -> list[bool]:
        """Allure's exit in one order, for each way of cutting it into batches."""
        deck, fails_at_the_end = self._deck_for_any_order
        deal = deck.deal_of(order)[None]
        return [fails_at_the_end or bool(deck.red(deal, batches)[0]) for batches in batchings]

    @cached_property
    def _deck_for_any_order(self) -> tuple[Simulator, bool]:
        """Some orders cross directories, so nothing that is proved for the others may be assumed."""
        layout = self._as_one_directory
        bounds = Bounds(layout, Batches.of_size(2, layout.size))
        at_the_end = {each: bounds.at_the_end(each) for each in layout.weights}
        fast = [each for each in layout.weights if each.rule.fast]
        undecided = [each for each in layout.weights if at_the_end[each] is None]
        return Simulator(bounds, fast, undecided), False in at_the_end.values()

    @cached_property
    def _as_one_directory(self) -> Layout:
        if len(self.run.folders) <= 1:
            return self.layout
        merged = copy(self.run)
        merged.folders = []
        return Layout(merged, self._columns)
