"""Orders built to make a gate red, or to keep it green.

Random orders would hardly ever meet a rare red or green one. These are guesses: each is believed only when the
simulator has judged it, so a poor guess can lose a witness and never give a wrong one.
"""

from collections.abc import Iterator

import numpy as np

from allure_tui.replay.columns import Flags, Numbers, count
from allure_tui.replay.contributions import moving_any
from allure_tui.replay.odds.items import Items


def harsh_orders(inventory: Items) -> Iterator[Numbers]:
    """Orders that are likely to be red, the plainest first."""
    harmless = ~moving_any(inventory.fast_rules, harmful=True, size=inventory.size)
    yield inventory.sorted_by(_retries_far_apart(inventory), harmless, metrics_last=True)
    for helps in _helpful_counters(inventory):
        # What a rule needs comes last, and what harms it comes first, before its retries.
        yield inventory.sorted_by(helps, harmless, -inventory.newer, metrics_last=True)
        # A test's attempts side by side fill a batch and count once.
        test_helps = inventory.in_same_test(helps & inventory.newest)
        keys = (test_helps, -inventory.siblings, inventory.test_of, inventory.newer)
        yield inventory.sorted_by(*keys, metrics_last=True)
    # Of tied attempts the one read last survives.
    yield inventory.sorted_by(-_merit(inventory), metrics_last=True)


def kind_orders(inventory: Items) -> Iterator[Numbers]:
    """Orders that are likely to be green, the plainest first."""
    harmful = moving_any(inventory.fast_rules, harmful=True, size=inventory.size)
    counters_helped = np.zeros(inventory.size, int)
    for helps in _helpful_counters(inventory):
        counters_helped[helps] += 1
    can_wait = ~_openers(inventory, harmful, counters_helped)
    # Newest first, so that no retry is ever counted.
    yield inventory.sorted_by(can_wait, inventory.newer, harmful, -counters_helped)
    # Oldest first among the harmless, so that every attempt that helps is counted.
    yield inventory.sorted_by(can_wait, harmful, -counters_helped, -inventory.newer)
    # Tied attempts side by side, with the best read last, so that it survives.
    tie = np.where(inventory.contenders, inventory.test_of + 1, 0)
    yield inventory.sorted_by(can_wait, inventory.newer, tie, _merit(inventory))


def _retries_far_apart(inventory: Items) -> Numbers:
    """A key from 0 to 1 that reads a test's oldest attempt first and its newest last, with the other tests between."""
    by_age = 1 - inventory.newer / np.maximum(inventory.siblings, 1)
    evenly = (np.arange(inventory.size) + 0.5) / inventory.size
    return np.where(inventory.siblings > 0, by_age, evenly)


def _openers(inventory: Items, harmful: Flags, counters_helped: Numbers) -> Flags:
    """The attempts to read first: one for each thing that a rule needs to have seen, the rarest thing first."""
    openers = np.zeros(inventory.size, bool)
    for helps in sorted(_helpful_counters(inventory), key=count):
        if not (helps & openers).any():
            preferences = (~helps, inventory.directory_of, inventory.newer, harmful, -counters_helped)
            best_first = np.lexsort(preferences[::-1])
            openers[best_first[0]] = True
    return openers


def _helpful_counters(inventory: Items) -> list[Flags]:
    """For each helpful counter of a fast rule, the attempts that add to it."""
    return [flags for each in inventory.fast_rules for flags in each.counters_of(each.own, harmful=False)]


def _merit(inventory: Items) -> Numbers:
    """Higher for an attempt that the final pass would rather have as the survivor. Harm outweighs help."""
    merit = np.zeros(inventory.size, int)
    merit[moving_any(inventory.rules, harmful=False, size=inventory.size)] += 1
    merit[moving_any(inventory.rules, harmful=True, size=inventory.size)] -= 2
    return merit
