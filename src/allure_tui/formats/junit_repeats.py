"""Decide whether the test cases that share a name in a JUnit report are separate tests or attempts at one."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from allure_tui.formats.building import NO_ERROR_KEPT, distinct_names, set_apart, variants_named
from allure_tui.formats.junit_case import CasePlace
from allure_tui.formats.writers import Repeat, Writer
from allure_tui.model.attempt import BORROWED_MESSAGE, FAILED_AS_SKIP, MESSAGE_KEPT, NO_SIGN_OF_A_RETRY, Attempt, Origin
from allure_tui.model.losses import Loss, loss_of, misread, status_in_allure

_NAME_OF_A_ROW = re.compile(r"\[\d+\]|repetition \d+ of")
_NAME_OF_A_METHOD = re.compile(r"[\w$]+\([\w$.,\[\] ]*\)$|.*\(\)$")
_BARE_NAME_OF_A_METHOD = re.compile(r"[a-z_][\w$]*$")


class Suite(Struct, eq=False):
    name: str
    file: str
    project: str
    writer: Writer
    origin: Origin
    start: int | None
    labels: tuple[tuple[str, str], ...]
    is_read_by_allure: bool
    tests_in_header: int
    classes: dict[str, tuple[str, str, bytes]] = {}
    """Each class's name, its name in Allure and its labels, by its raw name."""
    cases: int = 0


class Case(Struct, eq=False):
    suite: Suite
    attempts: list[Attempt]
    """Oldest first."""
    source: str = ""
    """Its file and line."""
    properties: str = ""

    @property
    def last(self) -> Attempt:
        return self.attempts[-1]


CasesOfOneTest = list[Case]


def sort_out(groups: Sequence[list[Case]]) -> list[list[Attempt]]:
    """Return the attempts of each group of namesakes in their new order, with their new keys and marks."""
    repeated_in: Counter[Suite] = Counter()
    for cases in groups:
        repeated_in.update({case.suite for case in cases})
    surplus = Counter(case.suite for cases in groups for case in cases) - repeated_in
    fewest: dict[Suite, int] = {}
    for cases in groups:
        for suite, times in Counter(case.suite for case in cases).items():
            fewest[suite] = min(times, fewest.get(suite, times))
    copies = {suite: _copies_of_each_test(suite, surplus[suite], repeated_in[suite], fewest[suite]) for suite in fewest}
    repeats_passes = _repeats_a_test_that_never_failed(groups)
    return [_sort_out(cases, copies, repeats_passes) for cases in groups]


def _copies_of_each_test(suite: Suite, surplus: int, repeated: int, fewest: int) -> int:
    """Return how often the header counts every test. pytest 9 counts subtests there too, which have no test case."""
    names = suite.cases - surplus
    copies, rest = divmod(suite.tests_in_header, names)
    return copies if repeated == names and not rest and 0 < copies <= fewest else 1


def _repeats_a_test_that_never_failed(groups: Sequence[list[Case]]) -> bool:
    """Whether a test that never failed ran twice. A rerun of `a/b` takes along all of `a`, so those count as one."""
    ran = [[case.last for case in cases if case.last.status != "skipped"] for cases in groups]
    roots = [
        (attempts, attempts[0].label("testClass"), attempts[0].name.partition("/")[0]) for attempts in ran if attempts
    ]
    failed = {(group, root) for attempts, group, root in roots if any(each.failing for each in attempts)}
    return any(len(attempts) > 1 and (group, root) not in failed for attempts, group, root in roots)


def _sort_out(cases: list[Case], copies: dict[Suite, int], repeats_passes: bool) -> list[Attempt]:
    by_place: dict[tuple[Suite, str], list[Case]] = {}
    for case in cases:
        by_place.setdefault((case.suite, case.source), []).append(case)
    tests: list[CasesOfOneTest] = []
    for (suite, _), repeats in by_place.items():
        tests += _tests_among(repeats, suite, copies[suite], repeats_passes)
    for test in tests:
        _keep_only_the_last_for_allure(test)
    if len(tests) > 1:
        _set_apart(tests)
    return [attempt for test in tests for case in test for attempt in case.attempts]


def _tests_among(cases: list[Case], suite: Suite, copies: int, repeats_passes: bool) -> list[CasesOfOneTest]:
    """Group repeats of one suite as its writer means them. `copies` is how often the header counts every test."""
    repeat = suite.writer.repeat
    name = cases[0].last.name
    if repeat is Repeat.UNCOUNTED_PASSES:
        return _of_pytest(cases, copies if suite.tests_in_header != suite.cases else len(cases))
    if suite.writer.repeats_load_errors and not suite.tests_in_header and cases[0].last.failing:
        misread(cases[0].last, status_in_allure(cases[-1].last), loss_of(cases[-1].last))
        return [cases[:1]]
    if repeat is Repeat.TESTS or _differ_in_properties(cases):
        return [[case] for case in cases]
    if repeat is Repeat.BY_NAME and _NAME_OF_A_ROW.match(name):
        return [[case] for case in cases]
    skips = [case for case in cases if case.last.status == "skipped"]
    ran = [case for case in cases if case.last.status != "skipped"]
    if repeat in (Repeat.SKIPS, Repeat.SKIPS_AND_ROWS):
        for skip in skips if ran else ():
            skip.last.marks |= FAILED_AS_SKIP
        has_two_passes = sum(case.last.status == "passed" for case in ran) > 1  # and no retry follows a pass
        if has_two_passes or (ran and repeat is Repeat.SKIPS_AND_ROWS):
            return [[*skips, ran[0]], *([case] for case in ran[1:])]
    may_be_attempts = repeat is Repeat.FAILURES_FIRST or (
        repeat is Repeat.BY_NAME and _BARE_NAME_OF_A_METHOD.match(name)
    )
    is_a_method = repeat is Repeat.BY_NAME and _NAME_OF_A_METHOD.match(name)
    are_attempts = is_a_method or (may_be_attempts and not repeats_passes)
    for case in () if are_attempts else ran[:-1]:
        case.last.marks |= NO_SIGN_OF_A_RETRY
    return [skips + ran]  # so that a real outcome stands


def _differ_in_properties(cases: list[Case]) -> bool:
    """Whether every case has different properties and one ran after a pass, which no retry does."""
    properties = {case.properties for case in cases} - {""}
    one_follows_a_pass = any(case.last.status == "passed" for case in cases[:-1])
    return len(properties) == len(cases) and one_follows_a_pass


def _of_pytest(cases: list[Case], copies: int) -> list[CasesOfOneTest]:
    """Group pytest's cases into tests.

    Under `--dist each`, every worker runs a copy of every test. Any passes beyond those copies are really attempts that
    failed.
    """
    cases = _with_tear_downs_joined(cases)
    passes = [case for case in cases[:-1] if case.last.status == "passed"]
    retried = passes[: max(0, len(cases) - copies)]
    for case in retried:
        case.last.status = "failed"
        case.last.marks |= BORROWED_MESSAGE
        case.last.message = case.last.cause_lines = NO_ERROR_KEPT
    others = set(cases).difference(retried)
    tests = [[case] for case in cases if case in others]
    first_failing = next((test for test in tests if test[0].last.failing), tests[-1])
    first_failing[:0] = retried
    return tests


def _with_tear_downs_joined(cases: list[Case]) -> list[Case]:
    """pytest writes a second test case for the tear-down of one that failed."""
    joined = cases[:1]
    for case in cases[1:]:
        before = joined[-1].last
        attempt = case.last
        if before.status != "failed" or not attempt.message.startswith("failed on teardown"):
            joined.append(case)
            continue
        before.message = f"{before.message}\n\n{attempt.message}"[:MESSAGE_KEPT]
        before.place = int(CasePlace(before.place, tear_down=attempt.place - before.place))
        misread(before, status_in_allure(attempt))
    return joined


def _keep_only_the_last_for_allure(test: CasesOfOneTest) -> None:
    """Allure knows no retry within a file: it counts the test case that is listed last, and never the others."""
    if len(test) == 1:
        return
    listed_last = max(test, key=lambda case: CasePlace.of(case.last.place).offset).last
    misread(test[-1].last, status_in_allure(listed_last), loss_of(listed_last) or Loss.SKIP_LAST)
    for case in test[:-1]:
        misread(case.last, None)


def _set_apart(tests: list[CasesOfOneTest]) -> None:
    cases = [test[-1] for test in tests]
    in_one_suite = len({case.suite for case in cases}) == 1
    names = distinct_names(
        [case.suite.origin.host for case in cases],
        [case.suite.name for case in cases],
        [case.suite.file for case in cases],
        [case.source for case in cases],
        [case.properties for case in cases],
        noun="test" if in_one_suite else "suite",
    )
    for test, variant in zip(tests, variants_named(names), strict=True):
        for case in test:
            for attempt in case.attempts:
                set_apart(attempt, variant.name, variant)
    listed_last = max(cases, key=lambda case: CasePlace.of(case.last.place).offset)
    for case in cases:
        if case is not listed_last and status_in_allure(case.last) and status_in_allure(listed_last.last):
            misread(case.last, None, Loss.NAMESAKE)
