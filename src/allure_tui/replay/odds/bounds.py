"""Batches, the least and the most that any order of them can add up to, and guesses at the extreme orders.

A rule gets no better as a harmful total rises or a helpful one falls. So if it holds with every harmful total at
its most and every helpful one at its least, it holds in every order. If it fails with each at the other extreme,
it fails in every order. No one order need reach these extremes: bounds that are too wide lose a proof, and never
give a wrong one.

Take `maxFailures: 1` and two failures in one directory. If both have a retry, the total ends between 0 and 2, which
proves nothing. If neither has, it ends at 2, and every order is red.

Random sampling would hardly ever meet a rare red or green order, so `harsh_orders` and `kind_orders` guess at them.
A guess is believed only when the simulator has judged it, so a poor one can miss an example but never give a wrong one.
"""

from collections.abc import Hashable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from allure_tui.replay.columns import Flags, Numbers, count
from allure_tui.replay.contributions import Contributions, moving_any
from allure_tui.replay.odds.items import InputItems
from allure_tui.verdict.rules import Rule, Samples

Proof = bool | None
"""True if a rule holds in every order, False if in none, and None if neither is proved."""


class Batches:
    """Cuts the results, in the order of reading, into the batches that Allure's gate judges.

    Five results in batches of two have the `starts` 0, 2, 4 and the `ends` 2, 4, 5. Batches are numbered from 0.
    """

    def __init__(self, ends: Numbers, last_is_judged: bool, last_has_room: bool = True) -> None:
        """`ends` holds the number of results read at the end of each batch. It rises, and ends with all of them."""
        self.ends = ends
        self._last_has_room = last_has_room
        self.starts = np.append(0, ends[:-1])
        self.judged = len(ends) if last_is_judged else len(ends) - 1
        """How many of the batches are judged while reading."""

    @classmethod
    def of_size(cls, size: int, results: int) -> "Batches":
        """Make equal batches, as in a replay. Each is judged, including the last."""
        ends = np.minimum(np.arange(size, results + size, size), results)
        return cls(ends, last_is_judged=True, last_has_room=results % size > 0)

    @classmethod
    def cut_at(cls, positions: Numbers, results: int) -> "Batches":
        """Make batches as the real commands do. What follows the last cut is left to the final pass."""
        cuts = positions[(positions > 0) & (positions < results)]
        ends = np.append(np.unique(cuts), results).astype(int)
        return cls(ends, last_is_judged=False)

    @property
    def one_by_one(self) -> bool:
        """Whether every result is judged by itself."""
        return self.judged == int(self.ends[-1])

    def number_at(self, places: Numbers) -> Numbers:
        """Return the batch of the result at each place.

        A file after the last result joins the last batch if it fits.
        """
        numbers: Numbers = self._numbers.take(places)
        return numbers

    @cached_property
    def _numbers(self) -> Numbers:
        sizes = self.ends - self.starts
        after_the_last = len(sizes) - 1 if self._last_has_room else len(sizes)
        of_results = np.repeat(np.arange(len(sizes)), sizes)
        return np.append(of_results, after_the_last)


class _Range(NamedTuple):
    """The bounds of one total. Each is a number, or an array with a number for each batch."""

    least: Numbers | int
    most: Numbers | int


class Bounds:
    """Proves, where it can, that a rule holds in every order or in none."""

    def __init__(self, input_items: InputItems, batches: Batches) -> None:
        self.input_items = input_items
        self.batches = batches
        self._judged_at = batches.ends[: batches.judged]
        self._counted: dict[Hashable, _Range] = {}
        """The ranges worked out so far, which groups that count the same attempts share."""

        # An attempt lies somewhere between the first and the last batch of its directory.
        last_place = np.maximum(input_items.results_before + input_items.results_in - 1, 0)
        first_batch = batches.number_at(input_items.results_before)
        last_batch = batches.number_at(last_place)
        can_come_first = first_batch[input_items.directory_of] < input_items.least_among_newer(last_batch)
        must_come_first = last_batch[input_items.directory_of] < input_items.least_among_newer(first_batch)

        self.can_count: Flags = input_items.newest | can_come_first
        """Every attempt that is counted in some order is among these."""
        self.must_count: Flags = input_items.newest | must_come_first
        """The attempts that are counted in every order."""
        if not batches.one_by_one:  # an equally new attempt may follow in the same batch
            self.must_count &= ~input_items.tied

    def while_reading(self, contributions: Contributions) -> Proof:
        """Whether the rule's running totals hold at every batch that is judged."""
        rule = contributions.rule
        if not self.batches.judged:
            return True
        if rule.samples:
            return self._samples_while_reading(rule, rule.samples)
        if rule.fewest_results > self._judged_at[0]:
            return False
        ranges = [self._running_range(contributions, counter) for counter in range(len(rule.counters))]
        return _prove(rule, ranges)

    def at_the_end(self, contributions: Contributions) -> Proof:
        """Prove whether the rule holds in the final pass. Only tied attempts can make that depend on order."""
        rule = contributions.rule
        if rule.samples:
            return self._samples_at_the_end(rule, rule.samples)
        ranges = [self._final_range(flags) for flags in contributions.own.by_counter]
        return _prove(rule, ranges)

    def _final_range(self, flags: Flags) -> _Range:
        """Return the fewest and the most survivors that can be flagged.

        A test with tied attempts surely counts if all of them are flagged, and may count if any is.
        """
        input_items = self.input_items

        def tests_with_a_contender(among: Flags) -> int:
            return len(np.unique(input_items.test_of[among & input_items.contenders]))

        sure = count(flags & input_items.sure_survivors)
        all_flagged = tests_with_a_contender(input_items.newest) - tests_with_a_contender(~flags)
        return _Range(sure + all_flagged, sure + tests_with_a_contender(flags))

    def _running_range(self, contributions: Contributions, counter: int) -> _Range:
        """Return the bounds of one running total at each judged batch, summed over the groups that add to it."""
        least = np.zeros_like(self._judged_at)
        most = np.zeros_like(self._judged_at)
        a_batch_earlier = self.batches.starts[: self.batches.judged]
        for share in contributions.shares:
            key = (share.kind, share.late, counter)
            if key not in self._counted:
                positions = a_batch_earlier if share.late else self._judged_at
                self._counted[key] = self._counted_by(positions, share.by_counter[counter])
            least += self._counted[key].least * share.groups
            most += self._counted[key].most * share.groups
        return _Range(least, most)

    def _counted_by(self, positions: Numbers, flags: Flags) -> _Range:
        """How many flagged attempts have been counted at each position.

        Some directories are read in full by then, and one in part. In that one, the most are counted if those that
        can count come first, and the fewest if those that must count come last.
        """
        input_items = self.input_items
        directory = np.searchsorted(np.cumsum(input_items.results_in), positions)
        read_in_it = positions - input_items.results_before[directory]

        can_before, can_in_it = self._before_and_in(directory, flags & self.can_count)
        most = can_before + np.minimum(read_in_it, can_in_it)

        must_before, must_in_it = self._before_and_in(directory, flags & self.must_count)
        others_in_it = input_items.results_in[directory] - must_in_it
        least = must_before + np.maximum(0, read_in_it - others_in_it)
        from_first_batch = np.where(positions > 0, self._least_in_first_batch(flags), 0)
        return _Range(np.maximum(least, from_first_batch), most)

    def _before_and_in(self, directories: Numbers, flags: Flags) -> tuple[Numbers, Numbers]:
        """For each of these directories, how many flagged attempts lie before it, and how many in it."""
        inside = np.bincount(self.input_items.directory_of[flags], minlength=len(self.input_items.results_in))
        before = np.cumsum(inside) - inside
        return before[directories], inside[directories]

    def _least_in_first_batch(self, flags: Flags) -> int:
        """The fewest flagged attempts that the first batch can count.

        It counts exactly one attempt of every test in it. To keep that low, fill it first with the tests that have
        an attempt with no flag. Each further test adds one, so take those with the most attempts.
        """
        input_items = self.input_items
        places = int(self._judged_at[0])
        within_reach = input_items.results_before[input_items.directory_of] < places
        may_add_nothing = within_reach & input_items.in_same_test(within_reach & ~flags)
        places_left = places - count(may_add_nothing)
        if places_left <= 0:
            return 0
        attempts_by_test = np.bincount(input_items.test_of[within_reach & ~may_add_nothing])
        places_filled = np.cumsum(np.sort(attempts_by_test)[::-1])
        return int(np.searchsorted(places_filled, places_left)) + 1

    def _samples_at_the_end(self, rule: Rule, samples: Samples) -> bool:
        by_file = [samples.totals([file]) for file in self.input_items.run.metrics]
        total = sum(amount for amount, _ in by_file)
        count_of_samples = sum(number for _, number in by_file)
        return bool(rule.holds([total, count_of_samples]))

    def _samples_while_reading(self, rule: Rule, samples: Samples) -> Proof:
        """Prove whether a rule on a metric holds at every judged batch.

        A mean can move either way, so it is known only at a batch where each file is surely read or surely unread.
        """
        input_items = self.input_items
        sums = np.zeros(self.batches.judged)
        numbers = np.zeros(self.batches.judged)
        known = np.ones(self.batches.judged, bool)
        for file, directory in zip(input_items.metrics, input_items.directory_of_item[input_items.size :], strict=True):
            amount, number = samples.totals([file])
            if not number:
                continue
            start = input_items.results_before[directory]
            end = start + input_items.results_in[directory]
            earliest, latest = self.batches.number_at(np.array([start, end]))
            known[earliest:latest] = False
            sums[latest:] += amount
            numbers[latest:] += number
        fails = ~rule.holds([sums, numbers])
        if (known & fails).any():
            return False
        return True if known.all() else None


def _prove(rule: Rule, ranges: list[_Range]) -> Proof:
    worst = []
    best = []
    for counter, (least, most) in zip(rule.counters, ranges, strict=True):
        worst.append(most if counter.harmful else least)
        best.append(least if counter.harmful else most)
    if np.all(rule.holds(worst)):
        return True
    if not np.all(rule.holds(best)):
        return False
    return None


def harsh_orders(input_items: InputItems) -> Iterator[Numbers]:
    """Yield orders that are likely to be red, the simplest first."""
    harmless = ~moving_any(input_items.fast_rules, harmful=True, size=input_items.size)
    yield input_items.sorted_by(_retries_far_apart(input_items), harmless, metrics_last=True)
    for helps in _helpful_counters(input_items):
        # What a rule needs comes last, and what harms it comes first, before its retries.
        yield input_items.sorted_by(helps, harmless, -input_items.newer, metrics_last=True)
        # A test's attempts side by side fill a batch and count once.
        test_helps = input_items.in_same_test(helps & input_items.newest)
        keys = (test_helps, -input_items.siblings, input_items.test_of, input_items.newer)
        yield input_items.sorted_by(*keys, metrics_last=True)
    # Of tied attempts the one read last survives.
    yield input_items.sorted_by(-_merit(input_items), metrics_last=True)


def kind_orders(input_items: InputItems) -> Iterator[Numbers]:
    """Yield orders that are likely to be green, the simplest first."""
    harmful = moving_any(input_items.fast_rules, harmful=True, size=input_items.size)
    counters_helped = np.zeros(input_items.size, int)
    for helps in _helpful_counters(input_items):
        counters_helped[helps] += 1
    can_wait = ~_openers(input_items, harmful, counters_helped)
    # Newest first, so that no retry is ever counted.
    yield input_items.sorted_by(can_wait, input_items.newer, harmful, -counters_helped)
    # Oldest first among the harmless, so that every attempt that helps is counted.
    yield input_items.sorted_by(can_wait, harmful, -counters_helped, -input_items.newer)
    # Tied attempts side by side, with the best read last, so that it survives.
    tie = np.where(input_items.contenders, input_items.test_of + 1, 0)
    yield input_items.sorted_by(can_wait, input_items.newer, tie, _merit(input_items))


def _retries_far_apart(input_items: InputItems) -> Numbers:
    """Return a sort key that puts each test's oldest attempt first and its newest last, with other tests between."""
    by_age = 1 - input_items.newer / np.maximum(input_items.siblings, 1)
    evenly = (np.arange(input_items.size) + 0.5) / input_items.size
    return np.where(input_items.siblings > 0, by_age, evenly)


def _openers(input_items: InputItems, harmful: Flags, counters_helped: Numbers) -> Flags:
    """Flag the attempts to read first: one for each thing that a rule needs to have seen, the rarest thing first."""
    openers = np.zeros(input_items.size, bool)
    for helps in sorted(_helpful_counters(input_items), key=count):
        if not (helps & openers).any():
            preferences = (~helps, input_items.directory_of, input_items.newer, harmful, -counters_helped)
            best_first = np.lexsort(preferences[::-1])
            openers[best_first[0]] = True
    return openers


def _helpful_counters(input_items: InputItems) -> list[Flags]:
    """For each helpful counter of a fast rule, the attempts that add to it."""
    return [flags for each in input_items.fast_rules for flags in each.counters_of(each.own, harmful=False)]


def _merit(input_items: InputItems) -> Numbers:
    """Score each attempt by how much it would help the final pass as a survivor. Harm outweighs help."""
    merit = np.zeros(input_items.size, int)
    merit[moving_any(input_items.rules, harmful=False, size=input_items.size)] += 1
    merit[moving_any(input_items.rules, harmful=True, size=input_items.size)] -= 2
    return merit
