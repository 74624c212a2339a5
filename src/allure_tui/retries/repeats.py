"""Tell retries from what only looks like them.

A failure is forgiven if it is left over from an earlier run, or if a later attempt is a true retry of it: one that ran,
that is surely later, and that is of the same test in the same setting. Every other superseded failure is `unretried`.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from allure_tui.model.attempt import IN_A_REPORT, NO_SIGN_OF_A_RETRY, NO_START, PARENT_TEST, RERUN, Attempt
from allure_tui.retries import scan
from allure_tui.retries.heuristics import RetryHeuristics, are_twins, ran_together, steps_differ
from allure_tui.retries.places import Places
from allure_tui.retries.runs import Runs
from allure_tui.retries.signals import (
    are_in_one_report,
    changed_labels,
    pause_between,
    retry_number,
    same_process,
    same_thread,
)
from allure_tui.retries.store import RetryStore, Test
from allure_tui.text import differing_parts, plain, strip

_BACK_TO_BACK_MS = 1000
_MOST_PAIRS_COMPARED = 200
"""For a test's finding. A failure is always compared with what follows it."""
_MOST_CANDIDATES = 50
"""How many attempts further on a retry is looked for, which keeps a huge group linear."""
_MOST_IN_STRIP = 12


class Oddity(NamedTuple):
    """Why an attempt is not simply a retry of another."""

    code: str
    """That of the finding."""
    text: str
    label: str = ""
    """For another setting, the label that names it."""


class Unretried(NamedTuple):
    failure: Attempt
    test: Test
    oddity: Oddity


_NAMESAKES = Oddity("merged-different-tests", "two tests in one run have this title")
_TWINS = "written-twice"


class Repeats:
    def __init__(self, store: RetryStore) -> None:
        self._store = store
        self._heuristics = RetryHeuristics(store)
        self.runs = Runs(store, self._heuristics)
        self._places = Places(store, self._heuristics, self.runs)

    @cached_property
    def oddities(self) -> list[tuple[Test, Oddity]]:
        """The first oddity of each test that has one, whether or not it hides a failure."""
        return [(test, oddity) for test in self._doubtful if (oddity := self._oddity_of(test))]

    @cached_property
    def unretried(self) -> list[Unretried]:
        """The superseded failures that no true retry follows."""
        return [each for test in self._doubtful for each in self._unretried_in(test)]

    @cached_property
    def _doubtful(self) -> list[Test]:
        return list(scan.retried_tests_whose(self._store, lambda attempts: not _is_a_declared_retry(attempts)))

    def _oddity_of(self, test: Test) -> Oddity | None:
        """Attempts in different runs may differ in any way, so only neighbours within one run are compared."""
        attempts = test.attempts[: _MOST_PAIRS_COMPARED + 1]
        if are_in_one_report(attempts):
            return None
        numbered = any(map(retry_number, attempts))
        pairs = (pair for pair in pairwise(attempts) if self.runs.are_in_one(*pair))
        return next(filter(None, (self._difference(older, newer, numbered) for older, newer in pairs)), None)

    def _unretried_in(self, test: Test) -> Iterator[Unretried]:
        if not any(attempt.may_have_failed for attempt in test.attempts[:-1]):
            return
        attempts = [attempt for attempt in test.attempts if not self.runs.is_left_over(attempt)]
        ran = [attempt for attempt in attempts if attempt.status == "passed" or attempt.may_have_failed]
        numbered = any(map(retry_number, attempts))
        rows = self._ran_after_passing(ran, numbered)
        for index, failure in enumerate(ran):
            if failure.may_have_failed and failure is not test.survivor:
                later = ran[index + 1 : index + 1 + _MOST_CANDIDATES]
                if oddity := self._why_unretried(failure, later, numbered, rows, test.survivor):
                    yield Unretried(failure, test, oddity)

    def _why_unretried(
        self, failure: Attempt, later: list[Attempt], numbered: bool, rows: Oddity | None, survivor: Attempt
    ) -> Oddity | None:
        """Return None if one of the later attempts is its retry, or else why the first is not."""
        reasons: list[Oddity] = []
        for candidate in later:
            reason = self._difference(failure, candidate, numbered)
            if reason and reason.code == _TWINS:  # the twin stands for it, unless only the twin is muted
                if (candidate.hidden_from, candidate.flag) == (failure.hidden_from, failure.flag):
                    return None
                reason = None
            if retry_number(candidate) <= retry_number(failure):
                reason = reason or self._doubt_about_order(failure, candidate)
                reason = reason or (None if failure.marks & (RERUN | PARENT_TEST) else rows)
                reason = reason or (_NAMESAKES if _NAMESAKES in reasons else None)
            if reason is None and candidate.may_have_failed and not candidate.failing:
                reason = _superseded_by(failure, candidate) if failure.failing and candidate is survivor else None
            if reason is None:
                return None
            reasons.append(reason)
        return reasons[0] if reasons else _superseded_by(failure, survivor)

    def _difference(self, older: Attempt, newer: Attempt, numbered: bool) -> Oddity | None:
        """Return what shows the two not to be attempts at one test, in one setting, one after the other."""
        if older.marks & RERUN or are_in_one_report([older, newer]):
            return None
        if reason := self._heuristics.why_different(older, newer):
            return Oddity("merged-different-tests", reason)
        return self._other_setting(older, newer) or _written_twice(older, newer) or _namesakes(older, newer, numbered)

    def _other_setting(self, older: Attempt, newer: Attempt) -> Oddity | None:
        if older.raw_labels == newer.raw_labels and older.folder is newer.folder:
            return None
        if label := self._heuristics.setting_changed(older, newer):
            before, after = differing_parts(*changed_labels(older, newer)[label])
            return Oddity("merged-across-label", f"label {label} is {before}, then {after}", label)
        if older.marks & IN_A_REPORT:  # the legs among reports have been set apart
            return None
        one, other = differing_parts(older.label("host"), newer.label("host"))
        on_two_hosts = bool(one and other) and one != other
        if on_two_hosts and _overlap_beyond_doubt(older, newer):
            return Oddity("merged-across-label", f"it ran on {one} and {other} at once", "host")
        if not self._places.are_legs(older, newer):
            return None
        if on_two_hosts:
            return Oddity("merged-across-label", f"{one} and {other} each ran the suite", "host")
        return Oddity("merged-across-label", f"{older.folder} and {newer.folder} each hold the suite")

    def _doubt_about_order(self, failure: Attempt, later: Attempt) -> Oddity | None:
        if failure.marks & RERUN:
            return None
        if failure.marks & NO_SIGN_OF_A_RETRY:
            return Oddity("unconfirmed-retry", f"{failure.status}, and then {later.status} under the same name")
        if are_in_one_report([failure, later]):
            return None
        if later.failing and later.hidden_from == failure.hidden_from:  # whichever is newer, a failure is counted
            return None
        timeless = [each for each in (failure, later) if each.start is None or each.marks & NO_START]
        both_lack_a_timestamp = len(timeless) == 2 and failure.marks & later.marks & IN_A_REPORT
        if timeless and not both_lack_a_timestamp:
            return Oddity("missing-start", f"a {timeless[0].status} attempt has no start, and {later.status} is shown")
        if failure.start == later.start:
            return Oddity("tied-start", f"{later.status} was read after {failure.status}")
        return None

    def _ran_after_passing(self, attempts: list[Attempt], numbered: bool) -> Oddity | None:
        """A retry never follows a pass, so attempts that do are data rows, instances or repeats."""
        for passed, again in pairwise(attempts):
            on_one_host = passed.label("host") == again.label("host")
            if passed.status != "passed" or not on_one_host or self._difference(passed, again, numbered):
                continue
            if are_in_one_report([passed, again]) or not self._heuristics.had_reason_to_repeat(passed, again):
                glyphs = plain(strip(attempt.status for attempt in attempts[:_MOST_IN_STRIP]))
                return Oddity("ran-after-passing", glyphs + "…" * (len(attempts) > _MOST_IN_STRIP))
        return None


def _is_a_declared_retry(attempts: list[Attempt]) -> bool:
    """Whether one report lists failures and then a pass as attempts, which needs no further look."""
    *before, last = attempts
    are_retried = all(
        each.failing and each.start == last.start and not each.marks & NO_SIGN_OF_A_RETRY for each in before
    )
    return last.status == "passed" and are_in_one_report(attempts) and are_retried


def _superseded_by(failure: Attempt, survivor: Attempt) -> Oddity:
    return Oddity("skip-hides-failure", f"{failure.status}, then {survivor.status}")


def _overlap_beyond_doubt(older: Attempt, newer: Attempt) -> bool:
    """The clocks of two hosts may disagree a little, and a retry may be started before the failure is written."""
    return ran_together(older, newer) and -(pause_between(older, newer) or 0) > older.duration / 2


def _written_twice(older: Attempt, newer: Attempt) -> Oddity | None:
    overlap = (pause_between(older, newer) or 0) < 0
    if overlap and are_twins(older, newer):
        return Oddity(_TWINS, f"two results, {(newer.start or 0) - (older.start or 0):g} ms apart")
    return None


def _namesakes(older: Attempt, newer: Attempt, numbered: bool) -> Oddity | None:
    """Find different tests that nothing in their names tells apart. `numbered` is whether their retries are."""
    is_no_retry = (numbered or _tells_of_retries(newer)) and retry_number(newer) == 0
    may_be_swapped = older.start == newer.start and retry_number(older) > 0
    if is_no_retry and not may_be_swapped and _in_one_go(older, newer):
        return _NAMESAKES
    if newer.label("framework").lower().startswith("cucumber") and steps_differ(older, newer):
        return Oddity("merged-different-tests", "two scenarios with other steps have this name")
    if _overlap_beyond_doubt(older, newer) and not same_thread(older, newer) and not retry_number(newer):
        return Oddity("merged-different-tests", "two of its attempts ran at the same time")
    return None


def _tells_of_retries(attempt: Attempt) -> bool:
    """Vitest writes one result however often it retries. Adapters for Mocha that have this label number retries."""
    framework = attempt.label("framework").lower()
    return framework == "vitest" or (framework == "mocha" and bool(attempt.label("_fallbackTestCaseId")))


def _in_one_go(older: Attempt, newer: Attempt) -> bool:
    """Whether one process ran both, or one thread went straight from the one to the other."""
    pause = pause_between(older, newer)
    if pause is None:
        return False
    return bool(same_process(older, newer)) or (pause < _BACK_TO_BACK_MS and same_thread(older, newer))
