"""Results that Allure takes for attempts at one test, though they are probably different tests."""

from collections.abc import Iterator
from itertools import pairwise

from allure_tui.errors import Unreadable
from allure_tui.findings import scan
from allure_tui.findings.clues import retry_number, same_process
from allure_tui.findings.finding import Case, Finding, covers_a_failure
from allure_tui.formats.details import read_detail
from allure_tui.model.attempt import Attempt
from allure_tui.retries.dialects import Dialect
from allure_tui.retries.difference import parameter_differences
from allure_tui.retries.store import Test
from allure_tui.run.run import Run
from allure_tui.text import plural

_BACK_TO_BACK_MS = 1000
_MOST_PAIRS_READ_FROM_DISK = 10


def check(run: Run) -> Iterator[Finding]:
    cases = []
    for test in scan.retried_tests(run.store):
        reason = why_different(test, run.store.dialect)
        if reason:
            hides_failure = covers_a_failure(test.survivor, test.retries)
            cases.append(Case(f"{test.survivor.title}: {reason}", test.attempts, hides_failure=hides_failure))
    if cases:
        yield Finding(
            code="merged-different-tests",
            happened=f"What look like different tests share one key, in {plural(len(cases), 'group')}",
            effect="Only the newest of each group is counted, and the others pass for its retries",
            fix="Give each test its own title, Allure id or text parameter",
            cases=cases,
        )


def why_different(test: Test, dialect: Dialect) -> str:
    """The first sign that an attempt is not a retry of the one before it. Empty if there is none."""
    retries_are_numbered = any(map(retry_number, test.attempts))
    for number, (older, newer) in enumerate(pairwise(test.attempts)):
        reason = _names_or_parameters_differ(older, newer, dialect)
        if reason:
            return reason
        framework = newer.label("framework").lower()
        # Vitest writes one result for a test however often it is retried.
        retries_are_known = retries_are_numbered or framework == "vitest"
        if retries_are_known and retry_number(newer) == 0 and _back_to_back(older, newer):
            return "two tests in one run have this title"
        if framework.startswith("cucumber") and number < _MOST_PAIRS_READ_FROM_DISK and _steps_differ(older, newer):
            return "two scenarios with other steps have this name"
    return ""


def _names_or_parameters_differ(older: Attempt, newer: Attempt, dialect: Dialect) -> str:
    """What differs, and why the key is the same none the less. Empty if nothing does."""
    first = older.identity
    second = newer.identity
    if first.full_name and second.full_name and first.full_name != second.full_name:
        return f"{first.full_name} and {second.full_name} have {_shared_id(newer, dialect)}"
    differences = parameter_differences(older, newer)
    if differences:
        difference = differences[0]
        all_text = all(parameter.is_text for parameter in difference.right)
        if dialect.splits_environments and not all_text:
            return f"{difference}, but a value that is not text is not hashed"
        return f"{difference}, under one key"
    if first.name != second.name and _are_variants(first.name, second.name):
        return f"{first.name} and {second.name} have equal parameters"
    return ""


def _shared_id(attempt: Attempt, dialect: Dialect) -> str:
    field, value = dialect.case_of(attempt)
    if field == "Allure id":
        return f"the Allure id {value.removeprefix('ALLURE_ID=')}"
    return f"one {field}"


def _are_variants(first: str, second: str) -> bool:
    """Whether the names are like `pay[visa]` and `pay[amex]`."""
    if not (first.endswith("]") and second.endswith("]")):
        return False
    stem = first.partition("[")[0]
    return stem != "" and stem == second.partition("[")[0]


def _back_to_back(older: Attempt, newer: Attempt) -> bool:
    """Whether one process went straight from the one to the other."""
    if older.stop is None or newer.start is None:
        return False
    return newer.start - older.stop < _BACK_TO_BACK_MS and same_process(older, newer)


def _steps_differ(older: Attempt, newer: Attempt) -> bool:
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
