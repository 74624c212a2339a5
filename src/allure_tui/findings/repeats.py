"""Tell retries from what only looks like them. Each test with several attempts gets at most one explanation."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from allure_tui.findings import scan
from allure_tui.findings.clues import are_in_one_report, changed_labels, pause_between, retry_number, same_thread
from allure_tui.findings.finding import Case, covers_a_failure
from allure_tui.findings.kinship import Kinship, are_twins, ran_together, steps_differ
from allure_tui.findings.runs import split_into_runs
from allure_tui.model.attempt import UNTIMED, Attempt
from allure_tui.retries.store import Test
from allure_tui.run.run import Run
from allure_tui.text import differing_parts, plain, strip

Kind = Literal["different tests", "other setting", "written twice", "ran after passing"]
_Pairs = list[tuple[Attempt, Attempt]]
_BACK_TO_BACK_MS = 1000
_MOST_PAIRS_READ_FROM_DISK = 10
_MOST_IN_STRIP = 12


class Oddity(NamedTuple):
    """Why a test's attempts are not simply retries."""

    kind: Kind
    text: str
    label: str = ""
    """For another setting, the label that names it."""


class Repeats:
    """What the checks on repeated tests share, worked out once."""

    def __init__(self, run: Run) -> None:
        self.run = run
        store = run.store
        self._kinship = Kinship(store)
        self.runs = split_into_runs(store, self._kinship)
        """The arrivals of each run, if there are several."""
        self._run_of = {store.attempts[arrival]: number for number, each in enumerate(self.runs) for arrival in each}
        self._oddities = [(test, odd) for test in scan.retried_tests(store) if (odd := self._oddity_of(test))]

    def oddities(self, kind: Kind) -> Iterator[tuple[Test, Oddity]]:
        return ((test, oddity) for test, oddity in self._oddities if oddity.kind == kind)

    def cases(self, kind: Kind) -> list[Case]:
        cases = []
        for test, oddity in self.oddities(kind):
            hides_failure = kind != "written twice" and covers_a_failure(test.survivor, test.retries)
            cases.append(Case(f"{test.survivor.full_title}: {oddity.text}", test.attempts, hides_failure=hides_failure))
        return cases

    def _oddity_of(self, test: Test) -> Oddity | None:
        """Attempts in different runs may differ in any way, so only neighbours within one run are compared."""
        if _is_retried_in_one_report(test):
            return None
        run_of = self._run_of.get
        pairs = [(older, newer) for older, newer in pairwise(test.attempts) if run_of(older) == run_of(newer)]
        return (
            self._different_tests(pairs)
            or self._other_setting(pairs)
            or _written_twice(pairs)
            or _namesakes(pairs)
            or self._ran_after_passing(test, pairs)
        )

    def _different_tests(self, pairs: _Pairs) -> Oddity | None:
        for older, newer in pairs:
            if reason := self._kinship.why_different(older, newer):
                return Oddity("different tests", reason)
        return None

    def _other_setting(self, pairs: _Pairs) -> Oddity | None:
        for older, newer in pairs:
            if older.raw_labels == newer.raw_labels:
                continue
            if label := self._kinship.setting_changed(older, newer):
                before, after = differing_parts(*changed_labels(older, newer)[label])
                return Oddity("other setting", f"label {label} is {before}, then {after}", label)
            hosts = (older.label("host"), newer.label("host"))
            if all(hosts) and hosts[0] != hosts[1] and _overlap_beyond_doubt(older, newer):
                return Oddity("other setting", "it ran on {} and {} at once".format(*differing_parts(*hosts)), "host")
        return None

    def _ran_after_passing(self, test: Test, pairs: _Pairs) -> Oddity | None:
        last_run = self._run_of.get(test.survivor)
        attempts = [attempt for attempt in test.attempts if self._run_of.get(attempt) == last_run]
        if not covers_a_failure(test.survivor, attempts):
            return None
        for older, newer in pairs:
            if self._run_of.get(newer) == last_run and older.status == "passed" and not self._had_reason(older, newer):
                glyphs = plain(strip(attempt.status for attempt in attempts[:_MOST_IN_STRIP]))
                return Oddity("ran after passing", glyphs + "…" * (len(attempts) > _MOST_IN_STRIP))
        return None

    def _had_reason(self, passed: Attempt, again: Attempt) -> bool:
        """Whether the runner repeated a pass because another test failed. Without times, the order is not known."""
        if passed.marks & UNTIMED and passed.file == again.file:
            return False
        if retry_number(again) or pause_between(passed, again) is None or passed.start == again.start:
            return True
        kinship = self._kinship
        return kinship.is_rerun_with_a_variant(passed, again) or kinship.is_rerun_with_its_suite(passed, again)


def _overlap_beyond_doubt(older: Attempt, newer: Attempt) -> bool:
    """The clocks of two hosts may disagree a little, and a retry may be started before the failure is written."""
    return ran_together(older, newer) and -(pause_between(older, newer) or 0) > older.duration / 2


def _written_twice(pairs: _Pairs) -> Oddity | None:
    for older, newer in pairs:
        overlap = (pause_between(older, newer) or 0) < 0
        if overlap and are_twins(older, newer):
            return Oddity("written twice", f"two results, {(newer.start or 0) - (older.start or 0):g} ms apart")
    return None


def _namesakes(pairs: _Pairs) -> Oddity | None:
    """Different tests that nothing in their names tells apart."""
    retries_are_numbered = any(retry_number(attempt) for pair in pairs for attempt in pair)
    for number, (older, newer) in enumerate(pairs):
        framework = newer.label("framework").lower()
        is_no_retry = (retries_are_numbered or _tells_of_retries(newer)) and retry_number(newer) == 0
        may_be_swapped = older.start == newer.start and retry_number(older) > 0
        if is_no_retry and not may_be_swapped and _back_to_back(older, newer):
            return Oddity("different tests", "two tests in one run have this title")
        if framework.startswith("cucumber") and number < _MOST_PAIRS_READ_FROM_DISK and steps_differ(older, newer):
            return Oddity("different tests", "two scenarios with other steps have this name")
        if _overlap_beyond_doubt(older, newer) and not same_thread(older, newer) and not retry_number(newer):
            return Oddity("different tests", "two of its attempts ran at the same time")
    return None


def _tells_of_retries(attempt: Attempt) -> bool:
    """Vitest writes one result however often it retries. Adapters for Mocha that have this label number retries."""
    framework = attempt.label("framework").lower()
    return framework == "vitest" or (framework == "mocha" and bool(attempt.label("_fallbackTestCaseId")))


def _back_to_back(older: Attempt, newer: Attempt) -> bool:
    """Whether one thread went straight from the one to the other."""
    pause = pause_between(older, newer)
    return pause is not None and pause < _BACK_TO_BACK_MS and same_thread(older, newer)


def _is_retried_in_one_report(test: Test) -> bool:
    """Such attempts share all their names and labels, so only a repeated pass could be odd."""
    attempts = test.as_they_arrived
    return are_in_one_report(attempts) and all(each.went_wrong for each in attempts[:-1])
