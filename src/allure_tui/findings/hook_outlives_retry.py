"""A failed hook that an adapter wrote as a test. When its suite is retried, no result takes its place."""

import re
from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import Attempt
from allure_tui.retries import scan
from allure_tui.retries.signals import same_process
from allure_tui.run.run import Run
from allure_tui.text import plural

_HOOK = re.compile(
    r"""
      \b (?:before|after) [ ]? (?P<scope>all|each) \W* hook \b            # Mocha, WebdriverIO, Cypress, CodeceptJS
    | ^ [@"\[]? (?:before|after) [ _]? (?:all|class|suite) ["\]]? (?:\(\))? $  # Jasmine, JUnit, TestNG
    | ^ (?: initializationError | executionError | classMethod              # JUnit and Gradle
          | (?:setUp|tearDown)Class | OneTime(?:SetUp|TearDown) ) $         # unittest and NUnit
    """,
    re.VERBOSE | re.IGNORECASE,
)
_WHERE_A_TEST_LIES = ("subSuite", "suite", "parentSuite", "testClass", "feature", "package")


def check(run: Run) -> Iterator[Finding]:
    hooks = list(filter(_is_hook, scan.survivors_with(run.store, "failed", "broken")))
    if not hooks:
        return
    by_suite: dict[str, list[Attempt]] = {_suite_of(hook): [] for hook in hooks}
    for attempt in scan.survivors_with(run.store, "passed", "failed", "broken"):
        for place in by_suite.keys() & _places_of(attempt):
            by_suite[place].append(attempt)
    cases = [case for hook in hooks if (case := _case_of(hook, by_suite[_suite_of(hook)]))]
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


def _case_of(hook: Attempt, suite: list[Attempt]) -> Case | None:
    """A case if tests of the hook's suite ran after it, and all of them passed."""
    if hook.stop is None:
        return None
    later = [test for test in suite if test is not hook and _is_later_alike(test, hook)]
    passed = [test for test in later if not test.failing]
    if not passed or any(test.failing and not _is_hook(test) for test in later):
        return None
    if not _was_retried(hook, passed):
        return None
    return Case(f"{hook.full_title}: {plural(len(passed), 'test')} of its suite passed later", [hook])


def _is_later_alike(test: Attempt, hook: Attempt) -> bool:
    return (test.start or 0) >= (hook.stop or 0) and test.environment == hook.environment


def _was_retried(hook: Attempt, passed: list[Attempt]) -> bool:
    """After the failure of a hook for one test, a runner may just go on to the next."""
    match = _HOOK.search(hook.name)
    if not match or (match["scope"] or "").lower() != "each":
        return True
    return any(test.name in hook.name or same_process(hook, test) is False for test in passed)
