"""Decide whether one execution reruns the failures of another, by their names or by what it repeated."""

import math
import re
from collections import Counter
from collections.abc import Hashable
from functools import cached_property
from itertools import filterfalse

from allure_tui.model.attempt import Attempt, Folder
from allure_tui.model.executions import Execution, Executions, Name, TestId
from allure_tui.model.pacing import paced
from allure_tui.model.signs import Function, groups_of, process_of, same_process

_SETS_UP_THE_OTHERS = re.compile(r"\b(setup|teardown)\b")


class Reruns:
    def __init__(self, executions: Executions) -> None:
        self.executions = executions
        self._known: dict[tuple[Execution, Execution], bool] = {}
        self._failing_groups: dict[Execution, set[Hashable]] = {}
        self._group_sizes: dict[Execution, Counter[Hashable]] = {}

    def is_named_as_a_retry(self, earlier: Attempt, later: Attempt) -> bool:
        """Whether the paths of the two attempts differ only by an attempt's number.

        A number in a folder's name counts for a report only if that folder has the test just once.
        """
        first, second = map(self.executions.file_of, (earlier, later))
        if earlier.shares_its_file and Name.of(first.shown).precedes(Name.of(second.shown)):
            return True
        if not Name.of(first.folder.shown).precedes(Name.of(second.folder.shown)):
            return False
        holders = self.executions.holders[self.executions.test_of(earlier)]
        return not earlier.shares_its_file or sum(each.place.folder == first.folder for each in holders) == 1

    def repeats_only_failures(self, earlier: Execution, later: Execution) -> bool:
        """Whether `later` ran again only what had failed, with its group, and left some other pass alone.

        `later` may be a part of `earlier`.
        """
        if (earlier, later) not in self._known:
            self._known[earlier, later] = False  # for a question that comes back to itself
            self._known[earlier, later] = (
                self._may_follow(earlier, later)
                and (self._leaves_a_pass(earlier, later) or self._goes_on_with_a_rerun(earlier, later))
                and self._takes_along_only_groups(earlier, later)
                and self._repeats_no_other_shard(earlier, later)
            )
        return self._known[earlier, later]

    def passes_repeated(self, earlier: Execution, later: Execution) -> list[TestId]:
        """Return the tests that never failed in `earlier`, and that `later` ran too."""
        return [test for test in later.ran & earlier.steady if _began_outside(earlier, later, test)]

    def _may_follow(self, earlier: Execution, later: Execution) -> bool:
        """Whether `later` can be a rerun at all.

        A report that has a new test cannot. With no times to go by, only a smaller report can.
        """
        if not later.is_of_reports:
            return True
        holders = self.executions.holders
        is_later = earlier.start < later.start < math.inf or len(later.ran) < len(earlier.ran)
        return is_later and all(holders[test][0] is not later for test in later.ran)

    def _takes_along_only_groups(self, earlier: Execution, later: Execution) -> bool:
        """Whether each repeated pass is in a failure's group, and all or less than half of that group ran again."""
        repeated = [earlier.tests[test][0] for test in self.passes_repeated(earlier, later)]
        if not repeated:
            return True
        if earlier not in self._group_sizes:
            steady = (earlier.tests[test][0] for test in paced(earlier.steady))
            self._group_sizes[earlier] = Counter(group for attempt in steady for group in groups_of(attempt))
        sizes = self._group_sizes[earlier]
        again = [
            earlier.tests[test][0] for test in earlier.steady if len(earlier.tests[test]) > 1
        ]  # by other parts too
        times = Counter(group for attempt in paced({*repeated, *again}) for group in groups_of(attempt))
        taken = {
            group
            for group in self._groups_with_a_failure_before(later)
            if times[group] == sizes[group] or 2 * times[group] < sizes[group]
        }
        for test in later.failed:  # it may be a leg that stopped at its first failure, as with pytest -x
            attempts = earlier.tests.get(test, later.tests[test])
            is_new = min(attempts, key=lambda attempt: attempt.start or 0).status == "passed"
            classes = (group for group in groups_of(attempts[0]) if not isinstance(group, Function))
            taken -= {group for group in classes if is_new or times[group] < sizes[group]}
        return all(not taken.isdisjoint(groups_of(attempt)) or _sets_up(attempt) for attempt in repeated)

    def _repeats_no_other_shard(self, earlier: Execution, later: Execution) -> bool:
        """Whether `later` leaves the passes of other shards alone.

        Another leg may have split the suite differently, so that one of its shards repeats passes from a different one.
        """
        holders = self.executions.holders
        for test in paced(later.ran):
            if test in earlier.tests and _began_outside(earlier, later, test):
                continue
            others = [each for each in holders[test] if each not in (earlier, later)]
            others = [each for each in others if each.place.run == later.place.run and each.start <= later.last_start]
            if others and all(test in each.steady for each in others):
                first = later.tests[test][0]
                if self._groups_with_a_failure_before(later).isdisjoint(groups_of(first)) and not _sets_up(first):
                    return False
        return True

    def _groups_with_a_failure_before(self, later: Execution) -> set[Hashable]:
        """Return the groups in `later` that had a failure before. A class may span shards, and have failed in any."""
        if later not in self._failing_groups:
            failed = (test for test in paced(later.ran) if self._failed_before(test, later))
            self._failing_groups[later] = {group for test in failed for group in groups_of(later.tests[test][0])}
        return self._failing_groups[later]

    def _failed_before(self, test: TestId, later: Execution) -> bool:
        failed_in = (each for each in self.executions.holders[test] if test in each.failed)
        return any(each is not later or len(each.tests[test]) > 1 for each in failed_in)

    def _leaves_a_pass(self, earlier: Execution, later: Execution) -> bool:
        holders = self.executions.holders

        def is_left_alone(test: TestId) -> bool:
            others = (each for each in holders[test] if each is not earlier and each.place == later.place)
            return len(earlier.tests[test]) == 1 and not any(each.start >= later.start for each in others)

        if any(map(is_left_alone, filterfalse(later.tests.__contains__, earlier.steady))):
            return True
        if later.is_of_reports:  # a rerun may list what it left out as skipped
            return not earlier.steady <= later.ran and not earlier.steady.isdisjoint(later.tests)
        goes_on = earlier.place == later.place and earlier.by_process.keys() == later.by_process.keys()
        return goes_on and any(len(holders[test]) == 1 for test in later.steady - earlier.ran)

    def _goes_on_with_a_rerun(self, earlier: Execution, later: Execution) -> bool:
        """Whether `later` is a rerun though it left no pass alone.

        That is so if `earlier` is a rerun itself, or if `later` ran a single test.
        """
        test = next(iter(earlier.failed & later.ran), None)
        if test is None:
            return False
        if later.ran == {test} and (earlier.place == later.place or not later.is_of_reports):
            return True
        holders = self.executions.holders[test]
        before = holders[: holders.index(earlier)][-1:]
        return any(test in each.failed and self.repeats_only_failures(each, earlier) for each in before)

    def is_in_a_process_that_ran_more(self, failure: Attempt, later: Attempt) -> bool:
        """Whether the later of two attempts in one execution ran in a process of its own that was not just a rerun."""
        if same_process(failure, later) is not False or not process_of(later):
            return False
        execution = self.executions.of(failure)
        wave = execution.wave_of(later)
        part = execution.by_process[process_of(later)] if wave is execution.wave_of(failure) else wave
        return not self.repeats_only_failures(execution, part)

    @cached_property
    def repeated_by(self) -> dict[Execution, Execution]:
        """Maps each execution whose passes mostly ran again in its folder to the next one that ran any of them."""
        found: dict[Execution, Execution] = {}
        times: Counter[Execution] = Counter()
        holders = self.executions.holders.items() if self.executions.may_be_several else ()
        for test, executions in paced(holders):
            last_in: dict[tuple[int, Folder], Execution] = {}
            for later in executions if len(executions) > 1 else ():
                earlier = last_in.get(later.place[:2])
                last_in[later.place[:2]] = later
                is_after = earlier and test in earlier.steady and earlier.last_start < later.start < math.inf
                if earlier and is_after and not self.repeats_only_failures(earlier, later):
                    found.setdefault(earlier, later)
                    times[earlier] += 1
        return {earlier: later for earlier, later in found.items() if 2 * times[earlier] > len(earlier.steady)}

    def is_left_over(self, attempt: Attempt) -> bool:
        """Whether the attempt belongs to an earlier run, or to an execution whose suite ran again in its folder."""
        executions = self.executions
        is_of_an_earlier_run = executions.run_of(attempt) < len(executions.run_starts)
        return is_of_an_earlier_run or (bool(self.repeated_by) and executions.of(attempt) in self.repeated_by)


def _began_outside(earlier: Execution, later: Execution, test: TestId) -> bool:
    """Whether the test has an attempt that is no part of `later`, and that did not come after it."""
    last = later.last_start if later.place == earlier.place and not later.is_of_reports else math.inf
    outside = (attempt for attempt in earlier.tests[test] if attempt not in later.tests[test])
    return any((attempt.start or 0) <= last for attempt in outside)


def _sets_up(attempt: Attempt) -> bool:
    """Playwright runs the projects that a failed test depends on again."""
    is_playwright = attempt.label("framework") == "playwright" or attempt.writer == "Playwright"
    return is_playwright and bool(_SETS_UP_THE_OTHERS.search(f"{attempt.identity.full_name} {attempt.variant}"))
