"""Orders and odds for a run with reports, whose results move only together with the rest of their file."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, permutations, product

import numpy as np

from allure_tui.replay.arrange import Arranger
from allure_tui.replay.columns import Columns, Numbers
from allure_tui.replay.odds.batches import Batches
from allure_tui.replay.odds.bounds import Bounds
from allure_tui.replay.odds.extremes import harsh_orders, kind_orders
from allure_tui.replay.odds.share import Odds, wilson_interval
from allure_tui.replay.orders import Order
from allure_tui.replay.reports import ends_of_batches, file_of, files_of
from allure_tui.run.run import Run

_MOST_ORDERS = 720
_FEWEST_ORDERS = 20
_MOST_RESULTS_REPLAYED = 3_000_000


def arranger_of(run: Run, columns: Columns, batch: int) -> Arranger:
    return ReportArranger(run, columns, batch) if run.has_reports else Arranger(run, columns, batch)


class ReportArranger(Arranger):
    def __init__(self, run: Run, columns: Columns, batch: int) -> None:
        super().__init__(run, columns, batch)
        self._batch = batch
        of_metrics = np.array([file_of(file) for file in self.input_items.metrics], np.int64)
        files = np.append(files_of(run.store, columns), of_metrics)
        _, first_items, self._file_of = np.unique(files, return_index=True, return_inverse=True)
        # Hashes differ from one process to the next, and the answers must not.
        self._file_of = np.argsort(np.argsort(first_items))[self._file_of]
        self._directory_of_file = self.input_items.directory_of_item[np.sort(first_items)]

    @cached_property
    def odds(self) -> Odds:
        return self.odds_in_batches_of(self._batch)

    def odds_in_batches_of(self, batch: int) -> Odds:
        as_read = self._as_read()
        if self._simulator_for_any_order is None:
            return Odds(1, 1, 1, red=as_read)
        if self._holds_in_any_order:
            return Odds(0, 0, 0, green=as_read)
        affordable = int(np.clip(_MOST_RESULTS_REPLAYED // self.input_items.size, _FEWEST_ORDERS, _MOST_ORDERS))
        files_in = np.bincount(self._directory_of_file).tolist()
        if math.prod(math.factorial(min(files, _MOST_ORDERS)) for files in files_in) <= affordable:
            return self._judge(self._every_order(), batch)
        odds = self._judge(map(self._shuffled, range(affordable)), batch)
        odds.samples = affordable
        odds.low, odds.high = wilson_interval(round(odds.value * affordable), affordable)
        guesses = chain([as_read], harsh_orders(self.input_items), kind_orders(self.input_items))
        rare = self._judge(map(self._kept_whole, guesses), batch)
        odds.red = rare.red if odds.red is None else odds.red
        odds.green = rare.green if odds.green is None else odds.green
        return odds

    def order(self, order: Order) -> Numbers:
        return self._kept_whole(super().order(order))

    def is_red(self, order: Order) -> bool:
        return self._is_red(self.order(order), self._batch)

    @cached_property
    def _holds_in_any_order(self) -> bool:
        input_items = self.input_items
        bounds = Bounds(input_items, Batches.of_size(2, input_items.size))
        finest = Bounds(input_items, Batches.of_size(1, input_items.size))
        while_reading = (each.while_reading(rule) for each in (bounds, finest) for rule in input_items.fast_rules)
        return all(while_reading) and all(map(bounds.at_the_end, input_items.rules))

    def _judge(self, orders: Iterable[Numbers], batch: int) -> Odds:
        witnesses: dict[bool, Numbers] = {}
        verdicts = []
        for order in orders:
            verdicts.append(self._is_red(order, batch))
            witnesses.setdefault(verdicts[-1], order)
        share = sum(verdicts) / len(verdicts)
        return Odds(share, share, share, red=witnesses.get(True), green=witnesses.get(False))

    def _is_red(self, order: Numbers, batch: int) -> bool:
        files = self._file_of[order[order < self.input_items.size]]
        batches = Batches(ends_of_batches(files, batch), last_is_judged=True)
        return self.red_in_each(order, [batches])[0]

    def _every_order(self) -> Iterator[Numbers]:
        directories = self._directory_of_file
        by_directory = [np.flatnonzero(directories == number).tolist() for number in np.unique(directories)]
        for parts in product(*map(permutations, by_directory)):
            yield self._with_files_at(np.argsort(list(chain(*parts))))

    def _shuffled(self, seed: int) -> Numbers:
        names = np.random.default_rng(seed).random(len(self._directory_of_file))
        return self._with_files_at(self._directory_of_file + names)

    def _kept_whole(self, order: Numbers) -> Numbers:
        """Each file takes the place of its first item."""
        _, first_places = np.unique(self._file_of[order], return_index=True)
        return self._with_files_at(first_places)

    def _with_files_at(self, places: Numbers) -> Numbers:
        return np.argsort(places[self._file_of], kind="stable")
