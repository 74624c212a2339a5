"""Put a run's files into one of the standard orders, and tell whether Allure's gate is red in that order.

`Arranger` moves each result by itself. `ReportArranger` is for a run with reports, whose results move together.
"""

import math
import os
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property
from itertools import chain, permutations, product

import numpy as np

from allure_tui.model.attempt import Attempt
from allure_tui.model.chunk import MetricsFile
from allure_tui.replay.columns import Columns, Numbers, ends_of_batches, file_of, files_of
from allure_tui.replay.odds.bounds import Batches, Bounds, harsh_orders, kind_orders
from allure_tui.replay.odds.items import InputItems
from allure_tui.replay.odds.share import Odds, find_odds, wilson_interval
from allure_tui.replay.odds.simulator import Simulator
from allure_tui.replay.orders import Order
from allure_tui.verdict.run import Run

_AFTER_ANY_FILE = 2**62

_MOST_ORDERS = 720
_FEWEST_ORDERS = 20
_MOST_RESULTS_REPLAYED = 3_000_000


class Arranger:
    def __init__(self, run: Run, columns: Columns, batch: int) -> None:
        """`run` must be in the order in which it was read, by file name."""
        self.run = run
        self.input_items = InputItems(run, columns)
        self.batches = Batches.of_size(batch, self.input_items.size)
        self._columns = columns

    @cached_property
    def odds(self) -> Odds:
        return find_odds(self.input_items, self.batches)

    def odds_in_batches_of(self, batch: int) -> Odds:
        return find_odds(self.input_items, Batches.of_size(batch, self.input_items.size))

    def arranged(self, order: Order) -> Run:
        """Return the same run, read in that order."""
        if order.name == "name":
            return self.run
        # Metrics files whose place does not matter are no items, and come first.
        unplaced = [] if self.input_items.metrics else list(self.run.metrics)
        return self.run.arranged([*unplaced, *self.files(self.order(order))], self.run.store.dialect)

    def files(self, order: Numbers) -> list[Attempt | MetricsFile]:
        """Return the attempts and metrics files that an order's numbers stand for."""
        items = self.input_items.items
        return [items[number] for number in order.tolist()]

    def order(self, order: Order) -> Numbers:
        """Return the numbers of all items in that order. Only `written`, `oldest` and `newest` mix directories."""
        match order.name:
            case "name":
                return self._as_read()
            case "shuffle":
                return self._shuffled(order.seed)
            case "worst":
                return next(harsh_orders(self.input_items)) if self.odds.red is None else self.odds.red
            case "best":
                return next(kind_orders(self.input_items)) if self.odds.green is None else self.odds.green
            case "written":
                # File times are coarse, and in an archive all but equal, so the starts break ties.
                return np.lexsort((self._starts(), self._file_times()))
            case "oldest":
                return np.argsort(self._starts(), kind="stable")
            case _:
                return np.argsort(-self._starts(), kind="stable")

    def _as_read(self) -> Numbers:
        # A metrics file that was read at position n lies between the arrivals n - 1 and n.
        between_arrivals = [self.run.metrics[file] - 0.5 for file in self.input_items.metrics]
        read_at = np.append(np.arange(self.input_items.size), between_arrivals)
        return np.argsort(read_at, kind="stable")

    def _shuffled(self, seed: int) -> Numbers:
        names = np.random.default_rng(seed).random(len(self.input_items.items))
        return np.lexsort((names, self.input_items.directory_of_item))

    def _starts(self) -> Numbers:
        """Return the start of each item. A metrics file counts as newer than any attempt."""
        store = self.run.store
        of_attempts = self._columns.numbers(store, store.dialect.rank, "d")
        return np.append(of_attempts, np.full(len(self.input_items.metrics), np.inf))

    def _file_times(self) -> Numbers:
        of_attempts = self._columns.numbers(self.run.store, _modified, "q")
        of_metrics = np.array([_modified(file) for file in self.input_items.metrics], int)
        return np.append(of_attempts, of_metrics)

    def is_red(self, order: Order) -> bool:
        """Whether Allure exits 1 in that order, without the cost of a second store."""
        return self.red_in_each(self.order(order), [self.batches])[0]

    def red_in_each(self, order: Numbers, batchings: Iterable[Batches]) -> list[bool]:
        """Whether Allure exits 1 in one order, for each way of cutting it into batches."""
        simulator = self._simulator_for_any_order
        if simulator is None:
            return [True for _ in batchings]
        placement = simulator.placements.of_order(order)
        return [bool(simulator.red(placement, batches)[0]) for batches in batchings]

    @cached_property
    def _simulator_for_any_order(self) -> Simulator | None:
        """A simulator that is right for any order and any batches, or None if the final pass fails in every order."""
        input_items = self._as_one_directory()
        # With one directory and batches of two, only the sure survivors are taken to be always counted.
        bounds = Bounds(input_items, Batches.of_size(2, input_items.size))
        at_the_end = {each: bounds.at_the_end(each) for each in input_items.rules}
        if False in at_the_end.values():
            return None
        open_at_the_end = [each for each, proof in at_the_end.items() if proof is None]
        return Simulator(bounds, input_items.fast_rules, open_at_the_end)

    def _as_one_directory(self) -> InputItems:
        if len(self.run.folders) <= 1:
            return self.input_items
        merged = copy(self.run)
        merged.folders = []
        return InputItems(merged, self._columns)


def _modified(item: Attempt | MetricsFile) -> int:
    try:
        return os.stat(f"{item.folder.path}/{item.file_name}").st_mtime_ns
    except OSError:
        return _AFTER_ANY_FILE


def arranger_of(run: Run, columns: Columns, batch: int) -> Arranger:
    return ReportArranger(run, columns, batch) if run.has_reports else Arranger(run, columns, batch)


class ReportArranger(Arranger):
    """An arranger that keeps the results of each report together, and so finds its odds over orders of files."""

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
        """Return the order with all the items of each file moved up to the file's first item."""
        _, first_places = np.unique(self._file_of[order], return_index=True)
        return self._with_files_at(first_places)

    def _with_files_at(self, places: Numbers) -> Numbers:
        return np.argsort(places[self._file_of], kind="stable")
