"""Decide the fate of each failure that is not the last attempt at its test.

A failure is *retried* if a later attempt at the same test, in the same setting, really ran, and there is a sign of a
retry: the runner says so, only what failed was repeated, a name says so, or the test command repeated the suite and
exited 0. It is *of an earlier run* if its test ran again after a pause of six hours. Any other is *in doubt*.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Mapping
from functools import cached_property
from itertools import pairwise

from allure_tui.model import scan
from allure_tui.model.attempt import FAILS_AS_FLAKY, NO_SIGN_OF_A_RETRY, NO_START, RERUN, Attempt, File
from allure_tui.model.executions import Execution, Executions
from allure_tui.model.fate import Fate
from allure_tui.model.reruns import Reruns
from allure_tui.model.signs import (
    NAMESAKES,
    TWINS,
    Mismatch,
    are_in_one_report,
    groups_of,
    host_of,
    pause_between,
    retry_number,
    same_process,
)
from allure_tui.model.store import RetryStore, Test
from allure_tui.model.text import plain, strip

MOST_CANDIDATES = 50
"""How many later attempts are searched for a retry. This keeps a huge group linear, and leaves the rest in doubt."""
EARLIER_RUN = "it is from a run that ended more than six hours before the last one began"
BY_THE_COMMAND = "the command ran the suite again, and exited 0"
_ONLY_FAILURES = "only what had failed ran again"
_MOST_PAIRS_COMPARED = 200
_MOST_IN_STRIP = 12
_OF_THE_SAME_TEST = ("skip-hides-failure", "tied-start", "missing-start")


class Repeats:
    def __init__(self, store: RetryStore, stand_ins: Mapping[File, File] = {}, command_passed: bool = False) -> None:
        self._store = store
        self.command_passed = command_passed
        self.executions = Executions(store, stand_ins)
        self.reruns = Reruns(self.executions)

    @cached_property
    def fates(self) -> dict[Attempt, Fate]:
        tests = scan.retried_tests_whose(self._store, lambda attempts: any(each.may_have_failed for each in attempts))
        return {fate.failure: fate for test in tests for fate in self._fates_in(test)}

    @cached_property
    def flaky(self) -> dict[Attempt, Attempt]:
        """The first failure of each test that passed on a retry and has no failure in doubt, by the test's survivor."""
        doubted = {fate.survivor for fate in self.fates.values() if fate.kind == "in doubt"}
        flaky: dict[Attempt, Attempt] = {}
        for fate in self.fates.values():
            survivor = fate.survivor
            if not survivor or survivor in doubted or fate.kind != "retried" or not fate.failure.went_wrong:
                continue
            is_in_the_last_run = self.executions.run_of(fate.failure) == self.executions.run_of(survivor)
            if is_in_the_last_run and (survivor.status == "passed" or survivor.marks & FAILS_AS_FLAKY):
                flaky.setdefault(survivor, fate.failure)
        return flaky

    @cached_property
    def mismatches(self) -> list[tuple[Test, Mismatch]]:
        """Each test whose attempts in one run do not match, with the first reason, even if no failure is hidden."""
        found = []
        for test in scan.retried_tests_whose(self._store, lambda attempts: not are_in_one_report(attempts)):
            attempts = test.attempts[: _MOST_PAIRS_COMPARED + 1]
            is_numbered = any(map(retry_number, attempts))
            pairs = (pair for pair in pairwise(attempts) if len(set(map(self.executions.run_of, pair))) == 1)
            reasons = (self.executions.mismatches.between(*pair, is_numbered) for pair in pairs)
            if reason := next(filter(None, reasons), None):
                found.append((test, reason))
        return found

    def _fates_in(self, test: Test) -> list[Fate]:
        """Return the fates of a test's earlier failures.

        An attempt can be the retry of only one failure, and the newest failure gets it. Otherwise the rerun of one leg
        would mend every leg.
        """
        ran = [attempt for attempt in test.attempts if attempt.status == "passed" or attempt.may_have_failed]
        if any(attempt.marks & RERUN for attempt in ran):  # their times may not give their order
            ran.sort(key=lambda attempt: (not attempt.marks & RERUN, self.executions.of(attempt).order))
        is_numbered = any(map(retry_number, test.attempts))
        taken: set[Attempt | None] = set()
        fates = []
        for index, failure in reversed(list(enumerate(ran))):
            if failure.may_have_failed and failure is not test.survivor:
                nearby = ran[max(0, index - MOST_CANDIDATES) : index + 1 + MOST_CANDIDATES]
                fate = self._fate_of(failure, nearby, taken, is_numbered, test.survivor)
                fate.survivor = test.survivor
                fate.replaces_it = fate.code in _OF_THE_SAME_TEST
                taken.add(fate.retry if fate.kind == "retried" else None)
                fates.append(fate)
        return fates[::-1]

    def _fate_of(
        self, failure: Attempt, ran: list[Attempt], taken: set[Attempt | None], is_numbered: bool, survivor: Attempt
    ) -> Fate:
        """Decide a failure's fate by the first later attempt that is its retry.

        If there is none, the first doubt stands.
        """
        run_of = self.executions.run_of
        rows = self._ran_after_passing(failure, ran)
        doubts: list[Fate] = []
        for later in ran[ran.index(failure) + 1 :]:
            if run_of(later) > run_of(failure):
                break
            fate = self._weigh(failure, later, ran, is_numbered, rows)
            if fate.kind == "retried" and later in taken:
                fate = Fate(failure, "in doubt", "it failed in two places, but ran again in only one", "several-runs")
            follows_a_namesake = any(doubt.evidence == NAMESAKES.text for doubt in doubts)
            if fate.kind == "retried" and follows_a_namesake and not retry_number(later) > retry_number(failure):
                continue
            if fate.kind == "retried" and later is survivor and failure.failing and later.status != "passed":
                fate = fate if later.failing else _superseded_by(failure, later)
            if fate.kind != "in doubt":
                return fate
            doubts.append(fate)
        if run_of(failure) < run_of(survivor):
            return Fate(failure, "of an earlier run", EARLIER_RUN, "several-runs")
        return doubts[0] if doubts else _superseded_by(failure, survivor)

    def _weigh(
        self, failure: Attempt, later: Attempt, ran: list[Attempt], is_numbered: bool, rows: Mismatch | None
    ) -> Fate:
        """Return the fate that one later attempt gives the failure.

        `rows` is set if the test's attempts are data rows.
        """
        mismatch = self.executions.mismatches.between(failure, later, is_numbered)
        if mismatch and mismatch.code == TWINS:
            if (later.hidden_from, later.flag) == (failure.hidden_from, failure.flag):
                return Fate(failure, "excused", "it was written twice, and the other copy is counted", retry=later)
            mismatch = None
        if not mismatch and _is_numbered_as_its_retry(failure, later, ran):
            return Fate(
                failure, "retried", f"the runner calls the next attempt retry {retry_number(later)}", retry=later
            )
        if mismatch := mismatch or _doubt_about_order(failure, later) or rows:
            return Fate(failure, "in doubt", mismatch.text, mismatch.code, retry=later, label=mismatch.label)
        if are_in_one_report([failure, later]):
            return Fate(failure, "retried", "the report lists it as an earlier attempt", retry=later)
        return self.across_executions(failure, later)

    def across_executions(self, failure: Attempt, later: Attempt) -> Fate:
        """Look for a sign of a retry in what else ran. The two are attempts at one test, in one setting."""
        executions = self.executions
        if executions.are_plainly_one(failure, later):
            return Fate(failure, "retried", _ONLY_FAILURES, retry=later)
        first = executions.of(failure)
        second = executions.of(later)
        if first is second:
            is_a_rerun = not self.reruns.is_in_a_process_that_ran_more(failure, later)
        else:
            is_a_rerun = self.reruns.repeats_only_failures(first, second)
        if is_a_rerun:
            return Fate(failure, "retried", _ONLY_FAILURES, retry=later)
        where = later.file if later.shares_its_file else str(later.folder)
        if self.reruns.is_named_as_a_retry(failure, later):
            return Fate(failure, "retried", f"{where} is named as a later attempt", retry=later)
        if self.command_passed and not _ran_at_once(first, second, failure, later):
            return Fate(failure, "retried", BY_THE_COMMAND, "several-runs", retry=later)
        return self._doubt_between_executions(failure, later, where)

    def _doubt_between_executions(self, failure: Attempt, later: Attempt, where: str) -> Fate:
        first = self.executions.of(failure)
        second = self.executions.of(later)
        hosts = (first.place.host, second.place.host)
        on_two_hosts = all(hosts) and hosts[0] != hosts[1]
        if on_two_hosts and _ran_at_once(first, second, failure, later) and not first.steady.isdisjoint(second.ran):
            text = f"{hosts[0]} and {hosts[1]} ran the suite at once"
            return Fate(failure, "in doubt", text, "merged-across-label", None, later, "host", ("several-runs",))
        if later.shares_its_file and not 2 * len(first.ran & second.ran) > min(len(first.ran), len(second.ran)):
            text = f"{where} has a test of this name, but mostly different tests"
            return Fate(failure, "in doubt", text, "unconfirmed-retry", retry=later, other_codes=("several-runs",))
        place = (
            f" on {hosts[1]}" if on_two_hosts else f" in {where}" if first.place.folder != second.place.folder else ""
        )
        place = f" in {where}" if later.shares_its_file else place
        text = f"the suite ran again{place}, which may be a retried job or another leg of a matrix"
        other_codes = () if first.place == second.place else ("merged-across-label",)
        return Fate(failure, "in doubt", text, "several-runs", retry=later, other_codes=other_codes)

    def _ran_after_passing(self, failure: Attempt, ran: list[Attempt]) -> Mismatch | None:
        """Find a test that ran again after it passed, in one execution. No retry does that, but data rows do."""
        for passed, again in pairwise(ran):
            if passed.status != "passed" or pause_between(passed, again) is None:
                continue
            if passed.start == again.start or retry_number(again):
                continue
            execution = self.executions.of(failure)
            is_in_one = execution is self.executions.of(passed) is self.executions.of(again)
            is_in_one = is_in_one and execution.wave_of(passed) is execution.wave_of(again)
            is_the_same_test = is_in_one and not self.executions.mismatches.between(passed, again)
            if is_the_same_test and not self._is_taken_along(passed, again):
                glyphs = plain(strip(attempt.status for attempt in ran[:_MOST_IN_STRIP]))
                return Mismatch("ran-after-passing", glyphs + "…" * (len(ran) > _MOST_IN_STRIP))
        return None

    def _is_taken_along(self, passed: Attempt, again: Attempt) -> bool:
        """Whether another test of the group failed or was retried in between, which explains the repeat."""
        for group in groups_of(passed):
            steps = self._steps_of_retries.get(group, [])
            first = bisect_left(steps, passed.start or 0, key=lambda step: step.start or 0)
            last = bisect_right(steps, again.start or 0, key=lambda step: step.start or 0)
            between = steps[first : min(last, first + MOST_CANDIDATES)]
            if any(step.key != passed.key and same_process(step, passed) is not False for step in between):
                return True
        return False

    @cached_property
    def _steps_of_retries(self) -> dict[Hashable, list[Attempt]]:
        """For each group, the failures that another attempt followed and those attempts, sorted by their starts."""
        found: dict[Hashable, list[Attempt]] = {}
        for test in scan.retried_tests(self._store):
            for older, newer in pairwise(test.attempts):
                for group in groups_of(older) if older.went_wrong else ():
                    found.setdefault(group, []).extend((older, newer))
        for steps in found.values():
            steps.sort(key=lambda step: step.start or 0)
        return found


def _ran_at_once(first: Execution, second: Execution, failure: Attempt, later: Attempt) -> bool:
    """Whether the runner of the later attempt began before that of the failure had started its last test."""
    one = first.wave_of(failure)
    other = second.wave_of(later)
    return one is other or other.start < one.last_start


def _is_numbered_as_its_retry(failure: Attempt, later: Attempt, ran: list[Attempt]) -> bool:
    """Whether the runner numbers `later` as a retry of this failure.

    Each leg has its own numbers, so the failure must be the one that `later` follows in its folder and on its host.
    """
    if retry_number(later) <= retry_number(failure):
        return False
    before = [each for each in ran[: ran.index(later)] if each.written_name == failure.written_name]
    nearby = [each for each in before if (each.folder, host_of(each)) == (later.folder, host_of(later))]
    if failure in nearby:
        following = nearby[nearby.index(failure) + 1 :]
        return all(retry_number(each) > retry_number(failure) or each.status == "passed" for each in following)
    return not nearby and before[-1] is failure


def _doubt_about_order(failure: Attempt, later: Attempt) -> Mismatch | None:
    if are_in_one_report([failure, later]):
        has_no_sign = failure.marks & NO_SIGN_OF_A_RETRY
        text = f"{failure.status}, and then {later.status} under the same name"
        return Mismatch("unconfirmed-retry", text) if has_no_sign else None
    if failure.marks & RERUN:
        return None
    if later.failing and later.hidden_from == failure.hidden_from:  # whichever is newer, a failure is counted
        return None
    timeless = [each for each in (failure, later) if each.start is None or each.marks & NO_START]
    both_lack_a_timestamp = len(timeless) == 2 and failure.shares_its_file and later.shares_its_file
    if timeless and not both_lack_a_timestamp:
        return Mismatch("missing-start", f"a {timeless[0].status} attempt has no start, and {later.status} is shown")
    if failure.start == later.start:
        return Mismatch("tied-start", f"{later.status} was read after {failure.status}")
    return None


def _superseded_by(failure: Attempt, survivor: Attempt) -> Fate:
    return Fate(failure, "in doubt", f"{failure.status}, then {survivor.status}", "skip-hides-failure", retry=survivor)
