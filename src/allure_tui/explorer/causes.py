"""How a run's failures stand now: which are mended, which are left, and under what cause each is listed."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from itertools import count
from weakref import ref

import numpy as np
from msgspec.structs import replace

from allure_tui.analysis.causes import Cause, causes_among, owners_among
from allure_tui.analysis.clusters import Clusters
from allure_tui.analysis.lanes import Lanes
from allure_tui.explorer.view import View
from allure_tui.model.attempt import Attempt
from allure_tui.model.pacing import paced
from allure_tui.model.store import RetryStore
from allure_tui.replay.columns import Numbers
from allure_tui.verdict.run import Run

SURELY_SHOWN = 12
"""A heading shows at least so many characters, so only headings that begin with the same ones can look alike."""
MOST_LOOKALIKES = 5
_NO_ANSWERS: Mapping[Attempt, str] = {}
_NO_ARRIVALS: Numbers = np.zeros(0, int)


class Causes(Mapping[str, Cause]):
    """Each cause, under its number as a string. A cause keeps its number when the failures are grouped again.

    A test is identified by its attempt in the run, even if the cause holds that of a rerun.
    """

    def __init__(self) -> None:
        self.latest: Mapping[Attempt, Attempt] = {}
        """The reruns that are taken into account."""
        self.answers: Mapping[Attempt, str] = _NO_ANSWERS
        """The answers of bisects that are taken into account."""
        self.left: list[Attempt] = []
        """The tests that fail now."""
        self.has_reruns = False
        """Whether any rerun is of this run. The test command may have made another since."""
        self.are_shared = False
        """Whether two of those have one cause."""
        self.failing = _NO_ARRIVALS
        """The arrivals that fail now, or that failed and were then retried."""
        self.numbers = _NO_ARRIVALS
        """The number of the cause of each of those."""
        self.mended = _NO_ARRIVALS
        """The arrivals that failed, and have passed on a rerun."""
        self.changed: dict[int, Attempt] = {}
        """For the filter: each arrival to which a rerun gave another status or message, with those in place."""
        self.places = _NO_ARRIVALS
        """The place of each number in the order of the summary."""
        self._lineage: object = None
        self._store: ref[RetryStore] | None = None
        """Weak, so that an old snapshot is freed."""
        self._past: object = None
        self._causes: dict[int, Cause] = {}
        self._tests: dict[int, list[Attempt]] = {}
        self._number_of: dict[Attempt, int] = {}
        self._texts: list[str] = []

    def __getitem__(self, key: str) -> Cause:
        if not key.isdecimal():
            raise KeyError(key)
        return self._causes[int(key)]

    def __iter__(self) -> Iterator[str]:
        return map(str, self._causes)

    def __len__(self) -> int:
        return len(self._causes)

    def of(self, test: Attempt) -> Cause | None:
        return self._causes.get(self._number_of.get(test, -1))

    def fits(self, view: View) -> bool:
        """Return whether the arrivals here mean the same attempts in the view."""
        return self._lineage is view.run.store.lineage

    def lookalikes_of(self, text: str) -> list[str]:
        """Return the texts of some other causes that begin as this one does."""
        middle = bisect_left(self._texts, text)
        nearest = self._texts[max(0, middle - MOST_LOOKALIKES) : middle + MOST_LOOKALIKES + 1]
        return [other for other in nearest if other != text and other.startswith(text[:SURELY_SHOWN])]

    def brought_up_to(
        self,
        view: View,
        latest: Mapping[Attempt, Attempt],
        lanes: Lanes | None,
        answers: Mapping[Attempt, str] = _NO_ANSWERS,
    ) -> "Causes":
        """Return the causes of this view after these reruns and bisects. This is slow for a large run."""
        run = copy(view.run)
        past = run.past
        has_the_results = self._store is not None and self._store() is run.store
        if has_the_results and latest is self.latest and answers == self.answers and past is self._past:
            causes = copy(self)
        else:
            causes = Causes()
            causes._lineage = run.store.lineage
            causes._store = ref(run.store)
            causes._past = past
            causes.latest = latest
            causes.answers = answers
            causes._group(run, before=self)
        if lanes:
            causes._add_clusters(Clusters(run, lanes))
        return causes

    def _now(self, test: Attempt) -> Attempt:
        return self.latest.get(test, test)

    def _has_changed(self, test: Attempt) -> bool:
        return self._now(test).cause != test.cause

    def _group(self, run: Run, before: "Causes") -> None:
        attempts = enumerate(paced(run.store.attempts[: len(run.store)]))
        arrival_of = {attempt: arrival for arrival, attempt in attempts if attempt.failing or attempt in self.latest}
        failing = [test for test in arrival_of if self._now(test).failing]
        survivors = set(run.store.survivors()) if arrival_of else set()
        self.has_reruns = not survivors.isdisjoint(self.latest)
        self.left = [test for test in failing if test in survivors]
        test_of = {self._now(test): test for test in failing}

        causes = self._causes_of_those_left(run)
        self.are_shared = len(causes) < len(self.left)
        groups = _with_the_retried(causes, [self._now(test) for test in failing if test not in survivors])
        tests = [[test_of[failure] for failure in failures] for _, failures in groups]
        numbers = before._numbers_for(tests)
        for number, (cause, _), members in zip(numbers, groups, tests, strict=True):
            is_new_here = any(map(self._has_changed, members))  # the earlier runs tell nothing of a rerun's error
            self._causes[number] = replace(cause, since=None) if is_new_here else cause
            self._tests[number] = members[: len(cause.failures)]
            self._number_of |= dict.fromkeys(members, number)

        self._texts = sorted(cause.text for cause in self._causes.values())
        self.places = np.zeros(max([len(before.places), *(number + 1 for number in numbers)]), int)
        self.places[numbers] = np.arange(len(numbers))
        self.failing = np.array([arrival_of[test] for test in failing], int)
        self.numbers = np.array([self._number_of[test] for test in failing], int)
        mended = (test for test in arrival_of if test in survivors and test.failing and not self._now(test).failing)
        self.mended = np.array([arrival_of[test] for test in mended], int)
        for test, now in self.latest.items():
            if test in arrival_of and (now.status, now.cause) != (test.status, test.cause):
                changed = replace(test, status=now.status, message=now.message, cause_lines=now.cause_lines)
                self.changed[arrival_of[test]] = changed

    def _causes_of_those_left(self, run: Run) -> list[Cause]:
        """Failures that one bisect explains are one cause, and come first. The others go as in the summary."""
        by_answer: dict[str, list[Attempt]] = {}
        for test in self.left:
            answer = "" if self._has_changed(test) else self.answers.get(test, "")
            by_answer.setdefault(answer, []).append(self._now(test))
        others = causes_among(by_answer.pop("", []), run)
        return [Cause(answer, failures, owners_among(failures)) for answer, failures in by_answer.items()] + others

    def _numbers_for(self, groups: Sequence[list[Attempt]]) -> list[int]:
        """Give each new group the number of the cause here with which it shares most tests, or else an unused one."""
        shared = Counter(
            (place, self._number_of[test])
            for place, tests in enumerate(groups)
            for test in tests
            if test in self._number_of
        )
        inherited: dict[int, int] = {}
        taken = set()
        for (place, number), _ in shared.most_common():
            if place not in inherited and number not in taken:
                inherited[place] = number
                taken.add(number)
        unused = count(len(self.places))
        return [inherited[place] if place in inherited else next(unused) for place in range(len(groups))]

    def _add_clusters(self, clusters: Clusters) -> None:
        """A rerun has no worker in the run, so a cluster is that of the tests' own attempts."""
        self._causes = self._causes.copy()
        for number, tests in paced(self._tests.items()):
            if not any(map(self._has_changed, tests)):
                self._causes[number] = replace(self._causes[number], cluster=clusters.of(tests))


def _with_the_retried(causes: list[Cause], retried: list[Attempt]) -> list[tuple[Cause, list[Attempt]]]:
    """Return each cause with all that may be listed under it, since a replay also shows failures that were retried.

    Such a failure joins a cause that has its message. The others get causes of their own.
    """
    groups = [(cause, cause.failures.copy()) for cause in causes]
    by_message = {failure.cause: listed for cause, listed in reversed(groups) for failure in cause.failures}
    others: list[Attempt] = []
    for failure in retried:
        by_message.get(failure.cause, others).append(failure)
    return groups + [(cause, cause.failures) for cause in causes_among(others)]
