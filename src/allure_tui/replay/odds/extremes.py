"""Orders built to make a gate red, or to keep it green.

Random orders would hardly ever meet a rare red or green one. These are guesses: each is believed only when the
simulator has judged it, so a poor guess can lose a witness and never give a wrong one.
"""

from collections.abc import Iterator

import numpy as np

from allure_tui.replay.columns import Flags, Numbers, count
from allure_tui.replay.contributions import moving_any
from allure_tui.replay.odds.items import InputItems


def harsh_orders(input_items: InputItems) -> Iterator[Numbers]:
    """Orders that are likely to be red, the plainest first."""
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
    """Orders that are likely to be green, the plainest first."""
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
    """A key from 0 to 1 that reads a test's oldest attempt first and its newest last, with the other tests between."""
    by_age = 1 - input_items.newer / np.maximum(input_items.siblings, 1)
    evenly = (np.arange(input_items.size) + 0.5) / input_items.size
    return np.where(input_items.siblings > 0, by_age, evenly)


def _openers(input_items: InputItems, harmful: Flags, counters_helped: Numbers) -> Flags:
    """The attempts to read first: one for each thing that a rule needs to have seen, the rarest thing first."""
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
    """Higher for an attempt that the final pass would rather have as the survivor. Harm outweighs help."""
    merit = np.zeros(input_items.size, int)
    merit[moving_any(input_items.rules, harmful=False, size=input_items.size)] += 1
    merit[moving_any(input_items.rules, harmful=True, size=input_items.size)] -= 2
    return merit
