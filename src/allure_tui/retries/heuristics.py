"""How two attempts under one key are related, as far as they themselves and the rest of the run show."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise

from allure_tui.errors import Unreadable
from allure_tui.formats.details import read_detail
from allure_tui.model.attempt import Attempt
from allure_tui.model.fields import labels_of
from allure_tui.retries import scan
from allure_tui.retries.difference import parameter_differences
from allure_tui.retries.signals import (
    changed_labels,
    is_new_each_time,
    pause_between,
    retry_number,
    same_process,
    same_thread,
)
from allure_tui.retries.store import RetryStore
from allure_tui.text import differing_parts
from allure_tui.text.wording import MINUTE, SECOND

_NAMES_THE_SOURCE = ("package", "testClass", "testMethod")
_FOLLOWS_ANOTHER_LABEL = ("titlePath",)
_NAMES_THE_RUN = re.compile(r"build|commit|revision|pipeline|job|^run|date|time", re.IGNORECASE)
_LINE_NUMBER = re.compile(r":\d+(:\d+)?$")
_RETRY_IN_A_NAME = re.compile(r"[\W_]*(retry|attempt|rerun|try)\W*\d+\W*", re.IGNORECASE)
_TWINS_WITHIN_MS = 100
_PARTS_OF_A_FILE_NAME = 3
_MOST_LOOKED_AT = 20


class RetryHeuristics:
    def __init__(self, store: RetryStore) -> None:
        self._store = store
        self._is_setting: dict[str, bool] = {}

    def why_different(self, older: Attempt, newer: Attempt) -> str:
        """What in their names, parameters or places shows them to be different tests. Empty if nothing does."""
        first = older.identity
        second = newer.identity
        if first.full_name and second.full_name and first.full_name != second.full_name and not _moved(older, newer):
            one, other = differing_parts(first.full_name, second.full_name, 80)
            return f"{one} and {other} have {self._shared_id(newer)}"
        if differences := parameter_differences(older, newer):
            all_text = all(parameter.is_text for parameter in differences[0].right)
            if self._store.dialect.splits_environments and not all_text:
                return f"{differences[0]}, but a value that is not text is not hashed"
            return f"{differences[0]}, under one key"
        if first.name != second.name and not _was_renamed(older, newer):
            one, other = differing_parts(older.name, newer.name, 60)
            return f"{one} and {other} differ only by name"
        for name, values in changed_labels(older, newer).items():
            if name in _NAMES_THE_SOURCE and not _is_another_checkout(values, older, newer):
                one, other = differing_parts(*values)
                return f"one is in {one}, and one in {other}"
        return ""

    def _shared_id(self, attempt: Attempt) -> str:
        field, value = self._store.dialect.case_of(attempt)
        if field == "Allure id":
            return f"the Allure id {value.removeprefix('ALLURE_ID=')}"
        return f"one {field}"

    def setting_changed(self, older: Attempt, newer: Attempt) -> str:
        """A label by whose value --env-label would part the two, and leave real retries together. Empty if none."""
        return next(filter(self._names_a_setting, changed_labels(older, newer)), "")

    def _names_a_setting(self, label: str) -> bool:
        if label in _NAMES_THE_SOURCE + _FOLLOWS_ANOTHER_LABEL or _NAMES_THE_RUN.search(label):
            return False
        if label not in self._is_setting:
            self._is_setting[label] = self._tests_share_a_value(label)
        return self._is_setting[label]

    def _tests_share_a_value(self, label: str) -> bool:
        """Whether two tests have one value of it. It also counts if only one test has the label."""
        first_test_with: dict[str | None, int] = {}
        for attempt, test in zip(scan.all_attempts(self._store), self._store.test_of, strict=False):
            for name, value in labels_of(attempt.raw_labels):
                if name == label and first_test_with.setdefault(value, test) != test:
                    return True
        return len(set(first_test_with.values())) == 1

    def had_reason_to_repeat(self, passed: Attempt, again: Attempt) -> bool:
        """Whether the runner repeated a pass because another test failed. Without times, the order is not known."""
        if retry_number(again) or pause_between(passed, again) is None or passed.start == again.start:
            return True
        return self.is_rerun_with_a_variant(passed, again) or self._is_rerun_with_its_suite(passed, again)

    def is_rerun_with_a_variant(self, passed: Attempt, again: Attempt) -> bool:
        """Whether a rerun of failures took this test along: a test plan names a function, with all its variants."""
        return self._follows_a_failure(passed, again, self._failures_by_function.get(passed.identity.full_name, []))

    def _is_rerun_with_its_suite(self, passed: Attempt, again: Attempt) -> bool:
        """Whether a runner that retries whole files or classes took it along."""
        failures = (each for each in self._failures_by_suite.get(passed.suite, []) if each.folder == passed.folder)
        if not self._follows_a_failure(passed, again, failures):
            return False
        return self._may_be_a_rerun(passed, again) or self.has_a_retry_between(passed, again)

    def has_a_retry_between(self, passed: Attempt, again: Attempt) -> bool:
        """Whether another test of the suite failed or was retried between the two, as no data row's neighbour is."""
        steps = self._retry_steps.get(_worker_and_suite(again), [])
        first = bisect_left(steps, passed.start or 0, key=lambda step: step.start or 0)
        last = bisect_right(steps, again.start or 0, key=lambda step: step.start or 0)
        between = steps[first : min(last, first + _MOST_LOOKED_AT)]
        return any(step.key != passed.key for step in between)

    @cached_property
    def _retry_steps(self) -> dict[tuple[str, ...], list[Attempt]]:
        """Each failure that was followed by another attempt, and that attempt, by their starts."""
        found: dict[tuple[str, ...], list[Attempt]] = {}
        for test in scan.retried_tests(self._store):
            for older, newer in pairwise(test.attempts):
                if older.went_wrong:
                    found.setdefault(_worker_and_suite(older), []).append(older)
                    found.setdefault(_worker_and_suite(newer), []).append(newer)
        for steps in found.values():
            steps.sort(key=lambda step: step.start or 0)
        return found

    def _may_be_a_rerun(self, passed: Attempt, again: Attempt) -> bool:
        """A rerun has a process of its own, which takes a while to start."""
        one_process = same_process(passed, again)
        return (pause_between(passed, again) or 0) > 2 * SECOND if one_process is None else not one_process

    def _follows_a_failure(self, passed: Attempt, again: Attempt, failures: Iterable[Attempt]) -> bool:
        key = self._store.key_of(passed)
        of_others = (failure for failure in failures if self._store.key_of(failure) != key)
        return any((failure.start or 0) < (again.start or 0) for failure in of_others)

    @cached_property
    def _retried_failures(self) -> list[Attempt]:
        """Of each test that was run again after failing, the first failure."""
        tests = scan.retried_tests(self._store)
        return [test.failures[0] for test in tests if any(attempt.went_wrong for attempt in test.retries)]

    @cached_property
    def _failures_by_function(self) -> dict[str, list[Attempt]]:
        found: dict[str, list[Attempt]] = {}
        for failure in self._retried_failures:
            if full_name := failure.identity.full_name:
                found.setdefault(full_name, []).append(failure)
        return found

    @cached_property
    def _failures_by_suite(self) -> dict[str, list[Attempt]]:
        found: dict[str, list[Attempt]] = {}
        for failure in self._retried_failures:
            found.setdefault(failure.suite, []).append(failure)
        return found


def _worker_and_suite(attempt: Attempt) -> tuple[str, ...]:
    return attempt.label("host"), attempt.label("thread"), attempt.suite


def are_twins(older: Attempt, newer: Attempt) -> bool:
    """Whether the two tell of the same thing, at nearly the same time and in the same thread."""
    if older.status != newer.status or not (older.has_start and newer.has_start):
        return False
    starts_apart = (newer.start or 0) - (older.start or 0)
    stops_apart = abs((newer.stop or 0) - (older.stop or 0))
    if max(starts_apart, stops_apart) > _TWINS_WITHIN_MS or _is_jest(newer):
        return False
    in_one_thread = older.raw_labels == newer.raw_labels or same_thread(older, newer)
    return in_one_thread and older.raw_parameters == newer.raw_parameters


def ran_together(older: Attempt, newer: Attempt) -> bool:
    """Whether the newer one started while the older one ran. Jest adds the first attempt's time to the next ones'."""
    return (pause_between(older, newer) or 0) < 0 and older.start != newer.start and not _is_jest(newer)


def _is_jest(attempt: Attempt) -> bool:
    return attempt.label("framework").lower() == "jest"


def _moved(older: Attempt, newer: Attempt) -> bool:
    """Whether it is one test, on another line of its file in a later run."""
    first, second = (_LINE_NUMBER.sub("", attempt.identity.full_name) for attempt in (older, newer))
    if first != second or older.written_name != newer.written_name:
        return False
    pause = pause_between(older, newer) or 0
    return pause >= MINUTE if same_process(older, newer) is None else pause > 0 and not same_process(older, newer)


def _was_renamed(older: Attempt, newer: Attempt) -> bool:
    """Whether one test may have both names: a failure came before it set its title, or that is new each time."""
    names = [older.written_name, newer.written_name]
    if older.identity.history_id != newer.identity.history_id or not older.went_wrong:
        return False
    if _RETRY_IN_A_NAME.sub("", names[0]) == _RETRY_IN_A_NAME.sub("", names[1]) or is_new_each_time("", names):
        return True
    first, second = (re.split(r"[\[(]", name)[0] for name in names)
    full_name = older.identity.full_name
    return first != second and any(name and full_name.endswith(name) for name in (first, second))


def _is_another_checkout(paths: tuple[str, str], older: Attempt, newer: Attempt) -> bool:
    """Some adapters put the whole path into `package`, and that differs from host to host."""
    first, second = (re.split(r"[./\\]", path)[-_PARTS_OF_A_FILE_NAME:] for path in paths)
    return first == second and same_process(older, newer) is False


def steps_differ(older: Attempt, newer: Attempt) -> bool:
    """Whether two scenarios have other steps, as far as both got. A retry would have the same ones."""
    try:
        older_steps = read_detail(older).body.steps
        newer_steps = read_detail(newer).body.steps
    except Unreadable:
        return False
    for first, second in zip(older_steps, newer_steps, strict=False):
        if first.name != second.name and _is_gherkin(first.name) and _is_gherkin(second.name):
            return True
    return False


def _is_gherkin(name: str) -> bool:
    """Whether a step reads like a scenario's own. Attachments that a hook adds on failure are written as steps too."""
    return " " in name and name[0].isalpha() and not name[0].islower()
