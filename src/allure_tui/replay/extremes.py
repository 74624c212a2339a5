"""Orders built to make a gate red, or to keep it green. They are guesses until a deck has judged them."""

from collections.abc import Iterator

import numpy as np

from allure_tui.replay.columns import Flags, Numbers
from allure_tui.replay.layout import Layout


def _direction(layout: Layout, harmful: bool, fast_only: bool = True) -> Flags:
    found = np.zeros(layout.size, bool)
    for weights in layout.weights:
        if weights.rule.fast or not fast_only:
            found |= weights.any(harmful)
    return found


def _good_counters(layout: Layout) -> list[Flags]:
    fast = (weights for weights in layout.weights if weights.rule.fast)
    return [flags for w in fast for flags, harmful in zip(w.own.counters, w.harmful, strict=True) if not harmful]


def _merit(layout: Layout) -> Numbers:
    """Higher for an attempt that the final pass would rather have as the survivor."""
    merit: Numbers = _direction(layout, False, fast_only=False) - 2 * _direction(layout, True, fast_only=False)
    return merit


def harsh_orders(layout: Layout) -> Iterator[Numbers]:
    harmful, siblings = _direction(layout, harmful=True), layout.attempts_at[layout.test] - 1
    # Oldest first, with the other tests spread between one attempt and the next.
    spread = np.where(
        siblings, 1 - layout.newer / np.maximum(siblings, 1), (np.arange(layout.size) + 0.5) / layout.size
    )
    yield layout.sorted_by(spread, ~harmful, metrics_last=True)
    for good in _good_counters(layout):
        yield layout.sorted_by(good, ~harmful, -layout.newer, metrics_last=True)
        # A test's attempts side by side fill a batch and count once.
        has_good = layout.in_same_test(good & (layout.newer == 0))
        yield layout.sorted_by(has_good, -siblings, layout.test, layout.newer, metrics_last=True)
    yield layout.sorted_by(-_merit(layout), metrics_last=True)


def kind_orders(layout: Layout) -> Iterator[Numbers]:
    harmful, good = _direction(layout, harmful=True), _good_counters(layout)
    helps = np.sum(good, axis=0, dtype=int) if good else np.zeros(layout.size, int)
    leads = np.zeros(layout.size, bool)
    """One attempt for each thing that a rule needs to have seen."""
    for flags in sorted(good, key=lambda flags: int(np.count_nonzero(flags))):
        if not (flags & leads).any():
            leads[np.lexsort((-helps, harmful, layout.newer, layout.home[: layout.size], ~flags))[0]] = True
    yield layout.sorted_by(~leads, layout.newer, harmful, -helps)
    yield layout.sorted_by(~leads, harmful, -helps, -layout.newer)
    # Of tied attempts the one read last survives.
    yield layout.sorted_by(~leads, layout.newer, layout.contenders * (layout.test + 1), _merit(layout))
