"""Findings about errors outside the tests, and about tests that have no outcome."""

import re
from collections import Counter
from collections.abc import Iterator

from allure_tui.formats.registry import read_detail
from allure_tui.formats.writers import writes_no_retries
from allure_tui.model import scan
from allure_tui.model.attempt import NEVER_RAN, Attempt
from allure_tui.model.errors import Unreadable
from allure_tui.model.signs import are_in_one_report, same_process
from allure_tui.model.text import brief, plural, shorten
from allure_tui.verdict.findings.finding import Case, Finding, consequence, way_out
from allure_tui.verdict.ledger import has_no_test_that_ran
from allure_tui.verdict.outside_errors import StandingError
from allure_tui.verdict.run import Run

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
_MOST_READ_FROM_DISK = 200


def error_outside_tests(run: Run) -> Iterator[Finding]:
    alike: dict[tuple[str | None, str], list[StandingError]] = {}
    for each in run.ledger.standing_errors:
        alike.setdefault((each.error.fixture, brief(each.error.message)), []).append(each)
    cases = [_case_of(fixture, message, times) for (fixture, message), times in alike.items()]
    if cases:
        cases.sort(key=lambda case: case.text)
        yield Finding(
            code="error-outside-tests",
            happened=f"{plural(len(cases), 'error')} happened outside the tests",
            effect="Allure does not count such errors, though they can stop tests or make a pass meaningless",
            fix="Repair the hook or the fixture",
            cases=cases,
            each_case_matters=True,
        )


def _case_of(fixture: str | None, message: str, times: list[StandingError]) -> Case:
    tests = list(dict.fromkeys(test for each in times for test in each.tests))
    message = message or "(no message)"
    how_often = f" {len(times):,} times" if len(times) > 1 else ""
    if fixture is None:
        text = f"{message} (a global error{how_often and ','}{how_often})"
    else:
        text = f"{fixture or 'A fixture'} failed{how_often} for {_described(tests)}: {message}"
    return Case(text, tests, times[0].file.shown, hides_failure=True)


def _described(tests: list[Attempt]) -> str:
    if len(tests) == 1:
        return f"{tests[0].full_title} ({tests[0].status})"
    statuses = " or ".join(sorted({test.status for test in tests}))
    return f"{len(tests):,} {statuses} tests" if tests else "no test"


def hook_outlives_retry(run: Run) -> Iterator[Finding]:
    hooks = list(filter(_is_hook, scan.survivors_with(run.store, "failed", "broken")))
    if not hooks:
        return
    by_suite: dict[str, list[Attempt]] = {_suite_of(hook): [] for hook in hooks}
    for attempt in scan.survivors_with(run.store, "passed", "failed", "broken"):
        for place in by_suite.keys() & _places_of(attempt):
            by_suite[place].append(attempt)
    retried = {test.survivor for test in scan.retried_tests(run.store)}
    cases = [case for hook in hooks if (case := _case_of_hook(hook, by_suite[_suite_of(hook)], retried))]
    if cases:
        yield Finding(
            code="hook-outlives-retry",
            happened=f"The adapter wrote {plural(len(cases), 'failed hook')} as a test, and the suite passed later",
            effect="A hook that passes leaves no result, so the failure stays in the counts and fails the gate",
            fix="Mute it with a resolution, or update the adapter so that it writes hooks as fixtures",
            cases=cases,
        )


def _is_hook(attempt: Attempt) -> bool:
    """Tell whether a result is really a hook. The JUnit Platform names a class's failed set-up after the class."""
    is_a_class = attempt.identity.full_name == attempt.label("testClass") != ""
    return is_a_class or bool(_HOOK.search(attempt.name))


def _suite_of(hook: Attempt) -> str:
    return hook.suite or hook.label("package")


def _places_of(attempt: Attempt) -> set[str]:
    return {attempt.suite, *(value for name, value in attempt.labels if name in _WHERE_A_TEST_LIES and value)} - {""}


def _case_of_hook(hook: Attempt, suite: list[Attempt], retried: set[Attempt]) -> Case | None:
    """Return a case if tests of the hook's suite ran after the hook failed, and all of them passed."""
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
    """Tell whether the test ran after the hook, in the same environment.

    The tests of one report share their start, so their order in the report decides. In TestNG's reports the order means
    nothing, and any test may be later.
    """
    if test.environment != hook.environment:
        return False
    if are_in_one_report([hook, test]):
        return test.place > hook.place or hook.writer == "TestNG"
    return hook.stop is not None and (test.start or 0) >= hook.stop and test.start != hook.start


def _runs_for_each_test(hook: Attempt) -> bool:
    match = _HOOK.search(hook.name)
    if match is None:
        return False
    scope = (match["scope"] or "").lower()
    return scope == "each" or bool(match["method"] or match["usual"])


def _was_retried(hook: Attempt, passed: list[Attempt], retried: set[Attempt]) -> bool:
    """Tell whether the tests that passed after a failed hook belong to a retry.

    After a suite's set-up fails, only a retry can run its tests. After any other hook the runner may simply go on, so
    there must be another sign of a retry.
    """
    if not _TEAR_DOWN.search(hook.name):
        names_a_test_that_passed = any(test.name in hook.name for test in passed)
        if names_a_test_that_passed or not _runs_for_each_test(hook):
            return True
    return any(test in retried or same_process(hook, test) is False for test in passed)


def unknown_status(run: Run) -> Iterator[Finding]:
    others = scan.survivors_with(run.store, "unknown", "skipped")
    survivors = [each for each in others if each.status == "unknown" or each.marks & NEVER_RAN]
    survivors.sort(key=lambda attempt: not attempt.message)
    hidden = {each.survivor for each in run.ledger.hidden if each.code == "unknown-status"}
    cases = [
        Case(_describe(attempt, number < _MOST_READ_FROM_DISK), [attempt], hides_failure=attempt in hidden)
        for number, attempt in enumerate(survivors)
    ]
    if cases:
        yield Finding(
            code="unknown-status",
            happened=f"{plural(len(cases), 'test')} did not finish, or gave a status that Allure does not know",
            effect="Allure does not count that as a failure",
            fix="Find out why the test did not end as passed, failed, broken or skipped",
            cases=cases,
        )


def _describe(attempt: Attempt, may_read: bool) -> str:
    if attempt.marks & NEVER_RAN:
        return f"{attempt.full_title}: the run ended before it did"
    word = _written_status(attempt) if may_read else "unknown"
    status = f"its status is {shorten(word, 40)}" if word else "it has no status"
    if not word and not attempt.duration and attempt.label("framework") == "vitest":
        status += ", as with test.todo"
    error = brief(attempt.message)
    return f"{attempt.full_title}: {status}, after {error}" if error else f"{attempt.full_title}: {status}"


def _written_status(attempt: Attempt) -> str:
    try:
        return read_detail(attempt).written_status
    except Unreadable:
        return "unknown"


def no_test_ran(run: Run) -> Iterator[Finding]:
    if not has_no_test_that_ran(run.store):
        return
    survivors = scan.survivors_with(run.store, "skipped", "unknown")
    reasons = {attempt: f"{attempt.status}: {brief(attempt.message) or 'no reason is given'}" for attempt in survivors}
    examples = {reason: attempt for attempt, reason in reasons.items()}
    commonest = Counter(sorted(reasons.values())).most_common()
    yield Finding(
        code="no-test-ran",
        happened="Every test was skipped, or has no status",
        effect="Nothing was tested" + consequence(run, "no-test-ran"),
        fix="Find out why no test ran" + way_out(run, "no-test-ran"),
        cases=[Case(f"{plural(tests, 'test')} {reason}", [examples[reason]]) for reason, tests in commonest],
    )


def unreadable_fixtures(run: Run) -> Iterator[Finding]:
    problems = sorted(run.problems_of("unreadable-sidecar"), key=lambda problem: problem.file)
    if problems:
        yield Finding(
            code="unreadable-fixtures",
            happened=f"{plural(len(problems), 'file')} of fixtures or global errors could not be read",
            effect="An error outside the tests may go unreported" + consequence(run, "unreadable-fixtures"),
            fix="Find out what cut the file short" + way_out(run, "unreadable-fixtures"),
            cases=[Case.of_problem(problem) for problem in problems],
        )
