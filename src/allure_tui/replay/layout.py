"""What stays the same in every order that Allure could meet: directories, siblings, weights."""

from functools import cached_property

import numpy as np

from allure_tui.gate.rules import CustomRule, MetricRule
from allure_tui.model.attempt import Attempt
from allure_tui.model.metrics import MetricsFile
from allure_tui.replay.columns import Columns, Flags, Numbers
from allure_tui.replay.weights import Weights
from allure_tui.run.run import Run


def starts_of_runs(values: Numbers) -> Flags:
    return np.concatenate([np.ones(min(1, len(values)), bool), values[1:] != values[:-1]])


class Layout:
    """An *order* is a permutation of the numbers of `files`. Attempts are numbered by their arrival in `run`."""

    def __init__(self, run: Run, columns: Columns) -> None:
        store = run.store
        self.run, self.size = run, len(store)
        self.weights = [Weights(rule, run, columns) for rule in run.rules if not isinstance(rule, CustomRule)]
        streamed = any(rule.fast and isinstance(rule, MetricRule) for rule in run.rules)
        self.metrics = list(run.metrics) if streamed else []
        """Where they come matters only to a fast rule on a metric."""
        self.files: list[Attempt | MetricsFile] = [*store.attempts, *self.metrics]

        number_of = {folder.path: number for number, folder in enumerate(run.folders)}
        self.home = np.zeros(len(self.files), int)
        if len(number_of) > 1:
            self.home[:] = [number_of[file.folder.path] for file in self.files]
        self.results_in = np.bincount(self.home[: self.size], minlength=max(1, len(number_of)))
        self.results_before = np.cumsum(self.results_in) - self.results_in

        self.test = np.array(store.test_of, int)
        self.attempts_at = np.bincount(self.test, minlength=self.size)
        """By test."""
        retried = np.flatnonzero(self.attempts_at[self.test] > 1)
        ranks = np.array([store.dialect.rank(store.attempts[arrival]) for arrival in retried.tolist()], float)
        by_age = np.lexsort((-ranks, self.test[retried]))
        self.siblings = retried[by_age]
        """The attempts of retried tests, test by test, newest first."""
        new_test = starts_of_runs(self.test[self.siblings])
        new_tier = new_test | starts_of_runs(ranks[by_age])
        places = np.arange(len(retried))
        self._test_start = np.maximum.accumulate(places * new_test)
        self._tier_start = np.maximum.accumulate(places * new_tier)
        self._test_number = np.cumsum(new_test)

        self.newer = np.zeros(self.size, int)
        """How many attempts at the same test are strictly newer."""
        self.newer[self.siblings] = self._tier_start - self._test_start
        self.tied = np.zeros(self.size, bool)
        self.tied[self.siblings] = np.bincount(self._tier_start, minlength=len(places))[self._tier_start] > 1

    def least_among_newer(self, by_directory: Numbers) -> Numbers:
        """For each attempt, the least value of a directory that holds a newer attempt. Huge if there is none."""
        huge = int(by_directory.max(initial=0)) + 1
        # Each test is shifted below the one before, so that one running minimum starts afresh for each.
        shift = self._test_number * huge
        running = np.minimum.accumulate(by_directory[self.home[self.siblings]] - shift)
        least = np.full(self.size, huge)
        has_newer = self._tier_start > self._test_start
        least[self.siblings] = np.where(has_newer, running[self._tier_start - 1] + shift, huge)
        return least

    def in_same_test(self, flags: Flags) -> Flags:
        """The flagged attempts and their siblings."""
        tests = np.zeros(self.size, bool)
        tests[self.test[flags]] = True
        return tests.take(self.test)

    @cached_property
    def contenders(self) -> Flags:
        """Attempts that survive in some orders only."""
        contenders: Flags = self.tied & (self.newer == 0)
        return contenders

    def sorted_by(self, *keys: Numbers, metrics_last: bool = False) -> Numbers:
        """The order that sorts each directory's results by these keys, the first one first."""
        is_metrics = np.arange(len(self.files)) >= self.size
        padded = [np.append(key, np.zeros(len(self.metrics), key.dtype)) for key in keys]
        return np.lexsort((*reversed(padded), is_metrics == metrics_last, self.home))
