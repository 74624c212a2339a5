"""Put a run's files into one of the standard orders."""

import os
from collections.abc import Callable
from copy import copy
from functools import cached_property

import numpy as np

from allure_tui.gate.run import Run
from allure_tui.orders.bounds import Bounds
from allure_tui.orders.columns import Columns, Numbers
from allure_tui.orders.deck import Deck
from allure_tui.orders.extremes import harsh_orders, kind_orders
from allure_tui.orders.layout import Layout
from allure_tui.orders.names import Order
from allure_tui.orders.odds import Odds, find_odds
from allure_tui.results.attempt import Attempt
from allure_tui.results.metrics import MetricsFile


def modified(file: Attempt | MetricsFile) -> int:
    try:
        return os.stat(f"{file.folder.path}/{file.file_name}").st_mtime_ns
    except OSError:
        return 2**62


class Arranger:
    def __init__(self, run: Run, columns: Columns, batch: int, pause: Callable[[], None] = lambda: None) -> None:
        self.run, self.layout, self._columns, self._batch, self._pause = (
            run,
            Layout(run, columns),
            columns,
            batch,
            pause,
        )

    @cached_property
    def odds(self) -> Odds:
        return find_odds(self.layout, self._batch, self._pause)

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

    def is_red(self, order: Order, batch: int) -> bool:
        """Allure's exit in that order, without the cost of a second store."""
        # Some orders cross directories, so nothing that is proved for the others may be assumed.
        bounds = Bounds(self._as_one_directory, batch)
        weights = bounds.layout.weights
        at_the_end = {each: bounds.at_the_end(each) for each in weights}
        deck = Deck(bounds, [w for w in weights if w.rule.fast], [w for w in weights if at_the_end[w] is None])
        return False in at_the_end.values() or bool(deck.red(deck.deal_of(self.order(order))[None])[0])

    @cached_property
    def _as_one_directory(self) -> Layout:
        if len(self.run.folders) <= 1:
            return self.layout
        merged = copy(self.run)
        merged.folders = []
        return Layout(merged, self._columns)
