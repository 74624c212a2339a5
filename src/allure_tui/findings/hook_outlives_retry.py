"""A failed hook that an adapter wrote as a test. When its suite is retried, no result takes its place."""

import re
from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.formats.writers import writes_no_retries
from allure_tui.model.attempt import Attempt
from allure_tui.retries import scan
from allure_tui.retries.signals import are_in_one_report, same_process
from allure_tui.run.run import Run
from allure_tui.text import plural

_HOOK = re.compile(
    r"""
      \b (?:before|after) [ ]? (?P<scope>all|each) \W* hook \b            # Mocha, WebdriverIO, Cypress, CodeceptJS
    | ^ [@"\[]? (?:before|after) [ _]? (?:all|class|suite) ["\]]? (?:\(\))? $  # Jasmine, JUnit, TestNG
    | ^ @? (?:before|after) (?P<method>method) \b | ^ @ (?:before|after) (?:class|suite|test) \b   # TestNG
    | ^ (?P<usual> setUp | tearDown ) $                                     # the usual names of its methods
    | ^ (?: initializationError | executionError | classMethod              # JUnit and Gradle
          | (?:setUp|tearDown)Class | OneTime(?:SetUp|TearDown) ) $         # unittest and NUnit
    """,
    re.VERBOSE | re.IGNORECASE,
)
_TEAR_DOWN = re.compile(r"^\W*after|\"after |tearDown|executionError", re.IGNORECASE)
_WHERE_A_TEST_LIES = ("subSuite", "suite", "parentSuite", "testClass", "feature", "package")


def check(run: Run) -> Iterator[Finding]:
    hooks = list(filter(_is_hook, scan.survivors_with(run.store, "failed", "broken")))
    if not hooks:
        return
    by_suite: dict[str, list[Attempt]] = {_suite_of(hook): [] for hook in hooks}
    for attempt in scan.survivors_with(run.store, "passed", "failed", "broken"):
        for place in by_suite.keys() & _places_of(attempt):
            by_suite[place].append(attempt)
    retried = {test.survivor for test in scan.retried_tests(run.store)}
    cases = [case for hook in hooks if (case := _case_of(hook, by_suite[_suite_of(hook)], retried))]
    if cases:
        yield Finding(
            code="hook-outlives-retry",
            happened=f"The adapter wrote {plural(len(cases), 'failed hook')} as a test, and the suite passed later",
            effect="A hook that passes leaves no result, so the failure stays in the counts and fails the gate",
            fix="Mute it with a resolution, or update the adapter so that it writes hooks as fixtures",
            cases=cases,
        )


def _is_hook(attempt: Attempt) -> bool:
    """The JUnit Platform names the failure of a class's set-up after the class."""
    is_a_class = attempt.identity.full_name == attempt.label("testClass") != ""
    return is_a_class or bool(_HOOK.search(attempt.name))


def _suite_of(hook: Attempt) -> str:
    return hook.suite or hook.label("package")


def _places_of(attempt: Attempt) -> set[str]:
    return {attempt.suite, *(value for name, value in attempt.labels if name in _WHERE_A_TEST_LIES and value)} - {""}


def _case_of(hook: Attempt, suite: list[Attempt], retried: set[Attempt]) -> Case | None:
    """A case if tests of the hook's suite ran after it, and all of them passed."""
    if writes_no_retries(hook.writer) and all(test.file == hook.file for test in suite):
        return None
    later = [test for test in suite if test is not hook and _is_later_alike(test, hook)]
    passed = [test for test in later if not test.failing]
    if not passed or any(test.failing and not _is_hook(test) for test in later):
        return None
    if not _was_retried(hook, passed, retried):
        return None
    return Case(f"{hook.full_title}: {plural(len(passed), 'test')} of its suite passed later", [hook])


def _is_later_alike(test: Attempt, hook: Attempt) -> bool:
    """The tests of one report share their start, so there their order has to tell. TestNG's means nothing."""
    if test.environment != hook.environment:
        return False
    if are_in_one_report([hook, test]):
        return test.place > hook.place or hook.writer == "TestNG"
    return hook.stop is not None and (test.start or 0) >= hook.stop and test.start != hook.start


def _was_retried(hook: Attempt, passed: list[Attempt], retried: set[Attempt]) -> bool:
    """No test follows the failed set-up of its suite, but for a retry. After any other hook, a runner may go on."""
    match = _HOOK.search(hook.name)
    is_for_each = match is not None and ((match["scope"] or "").lower() == "each" or match["method"] or match["usual"])
    if not is_for_each and not _TEAR_DOWN.search(hook.name):
        return True
    if is_for_each and any(test.name in hook.name for test in passed) and not _TEAR_DOWN.search(hook.name):
        return True
    return any(test in retried or same_process(hook, test) is False for test in passed)
