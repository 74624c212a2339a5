"""Sort out the tests that several reports hold: the legs of a matrix are separate tests, and a rerun is newer.

A test is in another leg if it ran in another folder, on another host or system, or at the same time, unless something
says that the one execution is a rerun of the other.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import zip_longest
from operator import attrgetter

from msgspec import structs

from allure_tui.model import scan
from allure_tui.model.attempt import (
    KEY_BYTES,
    RERUN,
    Attempt,
    File,
    Origin,
    Variant,
    key_in_allure,
    key_in_leg,
    pack_identity,
)
from allure_tui.model.executions import Execution, Executions, TestId
from allure_tui.model.pacing import paced
from allure_tui.model.reruns import Reruns
from allure_tui.model.signs import are_in_one_report
from allure_tui.model.store import RetryStore
from allure_tui.model.text.names import differing_words
from allure_tui.model.text.wording import shared_length

PRECISION_MS = 1000
"""Many timestamps are in whole seconds."""
_MOST_LEGS_COMPARED = 100


def has_namesakes(store: RetryStore) -> bool:
    """Whether we tell apart some tests that Allure takes for one."""
    return max(map(len, filter(None, map(attrgetter("key"), store.attempts))), default=0) > KEY_BYTES


def namesakes_in(store: RetryStore) -> list[list[int]]:
    """Return the arrivals of each set of tests that Allure takes for one, such as the legs of a matrix."""
    found: dict[tuple[bytes, str], list[int]] = {}
    for arrival, attempt in enumerate(scan.all_attempts(store)):
        if attempt.key and len(attempt.key) > KEY_BYTES:
            found.setdefault((key_in_allure(attempt.key), attempt.environment.id), []).append(arrival)
    return list(found.values())


def _is_in_a_leg(attempt: Attempt) -> bool:
    return attempt.key is not None and len(attempt.key) > KEY_BYTES and key_in_leg(attempt.key, None) != attempt.key


def sort_out_reports(store: RetryStore, stand_ins: Mapping[File, File], again: bool = False) -> dict[Attempt, Attempt]:
    """Return a corrected copy of each attempt whose leg or marks do not fit what the reports now show.

    `again` says that some attempts are already such copies, whose corrections may have to be undone.
    """
    if not again and not _repeats_across_reports(store):
        return {}
    executions = Executions(store, stand_ins)
    sorter = _Legs(Reruns(executions))
    corrections: dict[Attempt, Attempt] = {}
    for test, holders in paced(executions.holders.items()):
        legs = sorter.legs_of(test, [each for each in holders if each.is_of_reports])
        for leg, variant in zip(legs, _variants_of(test, legs), strict=True):
            for execution, following in zip_longest(leg, leg[1:]):
                marks = RERUN if following and sorter.precedes_whatever_the_times(test, execution, following) else 0
                for attempt in execution.tests[test]:
                    if copy := _corrected(attempt, variant, marks):
                        corrections[attempt] = copy
    return corrections


def _repeats_across_reports(store: RetryStore) -> bool:
    for test in scan.retried_tests_whose(store, lambda attempts: not are_in_one_report(attempts)):
        if any(attempt.shares_its_file for attempt in test.as_they_arrived):
            return True
    return False


class _Legs:
    def __init__(self, reruns: Reruns) -> None:
        self._reruns = reruns
        self._spans: dict[Execution, dict[str, tuple[float, float]]] = {}
        self._may_be_a_rerun: dict[tuple[Execution, Execution], bool] = {}

    def legs_of(self, test: TestId, holders: list[Execution]) -> list[list[Execution]]:
        """Group the executions that hold the test into legs. Each leg has them in the order in which they ran."""
        legs: list[list[Execution]] = []
        for later in holders:
            possible = [leg for leg in legs[-_MOST_LEGS_COMPARED:] if self._goes_on_in(test, leg[-1], later)]
            if possible:
                max(possible, key=lambda leg: self._nearness(test, leg[-1], later)).append(later)
            else:
                legs.append([later])
        return sorted(legs, key=lambda leg: leg[0].tests[test][0].file)

    def precedes_whatever_the_times(self, test: TestId, earlier: Execution, later: Execution) -> bool:
        is_named = self._reruns.is_named_as_a_retry(earlier.tests[test][0], later.tests[test][0])
        return test in later.ran and (is_named or self._is_a_part_with_a_failure(earlier, later))

    def _goes_on_in(self, test: TestId, earlier: Execution, later: Execution) -> bool:
        if len({earlier.place.system, later.place.system} - {""}) > 1:
            return False
        is_named = self._reruns.is_named_as_a_retry(earlier.tests[test][0], later.tests[test][0])
        if is_named or earlier.place.run < later.place.run:
            return True
        is_after = not self._overlap(test, earlier, later)
        if self._reruns.repeats_only_failures(earlier, later) and not earlier.failed.isdisjoint(later.ran):
            return is_after or len(later.ran) < len(earlier.ran)
        return is_after and (earlier.place == later.place or self._is_a_part_with_a_failure(earlier, later))

    def _is_a_part_with_a_failure(self, earlier: Execution, later: Execution) -> bool:
        """Whether `later` is a part of `earlier` that includes a failure.

        Such a report may be a rerun or a smaller leg. It is kept in the same leg, where the ledger weighs it.
        """
        if (earlier, later) not in self._may_be_a_rerun:
            is_smaller = later.ran < earlier.ran or self._reruns.repeats_only_failures(earlier, later)
            self._may_be_a_rerun[earlier, later] = is_smaller and not earlier.failed.isdisjoint(later.ran)
        return self._may_be_a_rerun[earlier, later]

    def _nearness(self, test: TestId, earlier: Execution, later: Execution) -> tuple[bool, bool, int]:
        first = earlier.tests[test][0]
        second = later.tests[test][0]
        is_named = self._reruns.is_named_as_a_retry(first, second)
        return is_named, earlier.place.host == later.place.host, shared_length(first.file, second.file)

    def _overlap(self, test: TestId, earlier: Execution, later: Execution) -> bool:
        """Whether the two reports that hold the test ran at the same time."""
        for execution in {earlier, later} - self._spans.keys():
            self._spans[execution] = _spans_of_reports(execution)
        _, stop = self._spans[earlier][earlier.tests[test][0].file_name]
        start, _ = self._spans[later][later.tests[test][0].file_name]
        return start < stop - PRECISION_MS


def _spans_of_reports(execution: Execution) -> dict[str, tuple[float, float]]:
    """Return each report's start and stop. A suite lasts as long as it says, or else as long as its tests together."""
    suites: dict[tuple[str, float], Attempt] = {}
    times: Counter[tuple[str, float]] = Counter()
    for attempt in paced(execution.attempts):
        suite = (attempt.file_name, attempt.start or 0)
        suites[suite] = attempt
        times[suite] += round(attempt.duration)
    spans = dict.fromkeys((file for file, _ in suites), (math.inf, -math.inf))
    for (file, start), attempt in suites.items():
        if start >= execution.start:
            stop = start + ((attempt.identity.origin or Origin()).duration or times[file, start])
            spans[file] = (min(start, spans[file][0]), max(stop, spans[file][1]))
    return spans


def _variants_of(test: TestId, legs: list[list[Execution]]) -> Iterable[Variant | None]:
    if len(legs) < 2:
        return [None] * len(legs)
    names = _names_of(tuple((leg[0].tests[test][0].file, leg[0].place.system) for leg in legs))
    return [Variant(name, number, len(legs)) for number, name in enumerate(names)]


@lru_cache(64)
def _names_of(files_and_systems: tuple[tuple[str, str], ...]) -> list[str]:
    """Name each leg by its folder, else by its system, else by its file. A host's name seldom lasts."""
    paths = [file.split("/") for file, _ in files_and_systems]
    folders = differing_words([path[:-1] for path in paths], "/")
    systems = differing_words([system.split() for _, system in files_and_systems], " ")
    for names in (folders, systems):
        if all(names) and len(set(names)) == len(names):
            return names
    return differing_words(paths, "/")


def _corrected(attempt: Attempt, leg: Variant | None, marks: int) -> Attempt | None:
    marks |= attempt.marks & ~RERUN
    if marks == attempt.marks and not leg and not _is_in_a_leg(attempt):
        return None
    identity = attempt.identity
    if marks == attempt.marks and identity.leg == leg:
        return None
    identity.leg = leg
    key = key_in_leg(attempt.key or b"", leg.number if leg else None)
    return structs.replace(attempt, key=key, packed_identity=pack_identity(identity), marks=marks)
