"""Where Allure stops reading to judge what it has read."""

from functools import cached_property

import numpy as np

from allure_tui.replay.columns import Numbers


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
        """How many of them are judged while reading."""

    @classmethod
    def of_size(cls, size: int, results: int) -> "Batches":
        """Equal batches, as in a replay: each is judged, the last one too."""
        ends = np.minimum(np.arange(size, results + size, size), results)
        return cls(ends, last_is_judged=True, last_has_room=results % size > 0)

    @classmethod
    def cut_at(cls, positions: Numbers, results: int) -> "Batches":
        """Batches as the real commands have them: what follows the last cut is left to the final pass."""
        cuts = positions[(positions > 0) & (positions < results)]
        ends = np.append(np.unique(cuts), results).astype(int)
        return cls(ends, last_is_judged=False)

    @property
    def one_by_one(self) -> bool:
        """Whether every result is judged by itself."""
        return self.judged == int(self.ends[-1])

    def number_at(self, places: Numbers) -> Numbers:
        """The batch of the result at each place. A file after the last result joins the last batch if that has room."""
        numbers: Numbers = self._numbers.take(places)
        return numbers

    @cached_property
    def _numbers(self) -> Numbers:
        sizes = self.ends - self.starts
        after_the_last = len(sizes) - 1 if self._last_has_room else len(sizes)
        of_results = np.repeat(np.arange(len(sizes)), sizes)
        return np.append(of_results, after_the_last)
