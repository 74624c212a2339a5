"""Work on many groups at once, in an array where the members of each group stand side by side.

values               7  7  7  4  9  9
starts_of_segments  T  F  F  T  T  F
first_of_own         0  0  0  3  4  4
"""

import numpy as np

from allure_tui.replay.columns import Flags, Numbers


def starts_of_segments(*keys: Numbers) -> Flags:
    """Flags the first index, and each at which one of the keys changes."""
    starts = np.zeros(len(keys[0]), bool)
    starts[:1] = True
    for key in keys:
        starts[1:] |= key[1:] != key[:-1]
    return starts


def first_of_own(starts: Flags) -> Numbers:
    """Return, for each index, the index at which its segment starts."""
    indices = np.arange(len(starts))
    return np.maximum.accumulate(np.where(starts, indices, 0))


def running_minimum(values: Numbers, starts: Flags, above_all: int) -> Numbers:
    """The least value so far in each row, starting afresh with each segment. Values lie in `range(above_all)`."""
    # Each segment is lowered below all that come before it, which therefore cannot be its minimum.
    lowered_by = np.cumsum(starts) * above_all
    least: Numbers = np.minimum.accumulate(values - lowered_by, axis=-1)
    least += lowered_by
    return least
