"""What is the same in every order of a run's files: the directories, the tests and which attempt is newer.

One array operation serves many tests if their attempts are lined up in *segments*, which are runs of equal values:

    values              7  7  7  4  9  9
    starts_of_segments  T  F  F  T  T  F
    first_of_own        0  0  0  3  4  4
"""

from functools import cached_property, partial

import numpy as np

from allure_tui.model.attempt import Attempt
from allure_tui.model.chunk import MetricsFile
from allure_tui.replay.columns import Columns, Flags, Numbers, rank_in_allure, tests_in_allure
from allure_tui.replay.contributions import Contributions
from allure_tui.verdict.run import Run


def starts_of_segments(*keys: Numbers) -> Flags:
    """Flag the first index, and each index at which one of the keys changes."""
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


class InputItems:
    """The *items* that Allure reads: the attempts, numbered by their arrival in `run`, and then the metrics files.

    An *order* lists the numbers of all items as they are read. Allure takes the directories in turn, so its orders
    differ only within each. Every item is taken to move by itself; `ReportArranger` keeps those of a report together.

    Of one test's attempts that started at 30, 20, 20 and 10, `newer` is 0, 1, 1 and 3, and the middle two are `tied`.
    """

    def __init__(self, run: Run, columns: Columns) -> None:
        self.run = run
        self.size = len(run.store)
        """The number of attempts."""
        self.rules = [Contributions(rule, run, columns) for rule in run.rules if rule.evaluated and rule.in_allure]
        self.fast_rules = [each for each in self.rules if each.rule.fast]
        streams_metrics = any(each.rule.samples for each in self.fast_rules)
        self.metrics = list(run.metrics) if streams_metrics else []
        """The metrics files, which are items only if their place can matter."""
        self.items: list[Attempt | MetricsFile] = [*run.store.attempts, *self.metrics]

        self.directory_of_item = self._number_directories()
        self.directory_of = self.directory_of_item[: self.size]
        """The number of each attempt's directory."""
        self.results_in = np.bincount(self.directory_of, minlength=max(1, len(run.folders)))
        """The number of results in each directory."""
        self.results_before = np.cumsum(self.results_in) - self.results_in
        """For each directory, the results in those that are read before it."""

        self.test_of = tests_in_allure(run)
        self.siblings = np.bincount(self.test_of, minlength=self.size)[self.test_of] - 1
        """For each attempt, how many others its test has."""
        self.newer = np.zeros(self.size, int)
        """For each attempt, how many at the same test are strictly newer."""
        self.tied = np.zeros(self.size, bool)
        """For each attempt, whether another at the same test is equally new."""
        self._compare_siblings()

    def _number_directories(self) -> Numbers:
        if len(self.run.folders) <= 1:
            return np.zeros(len(self.items), int)
        number_of = {folder: number for number, folder in enumerate(self.run.folders)}
        return np.array([number_of[item.folder] for item in self.items], int)

    def _compare_siblings(self) -> None:
        """Fill in `newer` and `tied`, by lining up the attempts of retried tests: test by test, newest first."""
        store = self.run.store
        retried = np.flatnonzero(self.siblings)
        rank = partial(rank_in_allure, store) if self.run.may_differ_in_allure else store.dialect.rank
        ranks = np.array([rank(store.attempts[arrival]) for arrival in retried.tolist()], float)
        newest_first = np.lexsort((-ranks, self.test_of[retried]))
        self._lined_up = retried[newest_first]
        tests = self.test_of[self._lined_up]

        self._starts_a_test = starts_of_segments(tests)
        self._first_equally_new = first_of_own(starts_of_segments(tests, ranks[newest_first]))
        self.newer[self._lined_up] = self._first_equally_new - first_of_own(self._starts_a_test)
        equally_new = np.bincount(self._first_equally_new)[self._first_equally_new]
        self.tied[self._lined_up] = equally_new > 1

    @cached_property
    def newest(self) -> Flags:
        """The attempts that have no newer one. Each test's survivor is among them."""
        newest: Flags = self.newer == 0
        return newest

    @cached_property
    def sure_survivors(self) -> Flags:
        """The attempts that survive in every order."""
        return self.newest & ~self.tied

    @cached_property
    def contenders(self) -> Flags:
        """The attempts that survive in some orders only."""
        return self.newest & self.tied

    def least_among_newer(self, by_directory: Numbers) -> Numbers:
        """Given a value for each directory, return for each attempt the least among those that hold a newer attempt.

        An attempt that has no newer one gets a value above all others.
        """
        above_all = int(by_directory.max(initial=0)) + 1
        values = by_directory[self.directory_of[self._lined_up]]
        least_so_far = running_minimum(values, self._starts_a_test, above_all)
        last_newer = self._first_equally_new - 1
        least = np.full(self.size, above_all)
        least[self._lined_up] = least_so_far[last_newer]
        least[self.newest] = above_all
        return least

    def in_same_test(self, flags: Flags) -> Flags:
        """Flag every attempt of the tests that have a flagged attempt."""
        tests = np.zeros(self.size, bool)
        tests[self.test_of[flags]] = True
        return tests.take(self.test_of)

    def sorted_by(self, *keys: Numbers, metrics_last: bool = False) -> Numbers:
        """The order that sorts each directory's attempts by these keys, the first key first. False comes before True.

        A directory's metrics files come before its attempts, or after them.
        """
        is_metrics = np.arange(len(self.items)) >= self.size
        comes_later = is_metrics if metrics_last else ~is_metrics
        padded = [np.pad(key, (0, len(self.metrics))) for key in keys]
        return np.lexsort((*reversed(padded), comes_later, self.directory_of_item))
