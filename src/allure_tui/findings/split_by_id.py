"""Retries that Allure takes for separate tests, because the test case id changed."""

import re
from collections.abc import Hashable, Iterator
from itertools import pairwise

from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import IN_A_REPORT, Attempt
from allure_tui.model.fields import allure_id
from allure_tui.retries import scan
from allure_tui.retries.dialects import ALLURE3, Dialect
from allure_tui.retries.difference import parameter_differences
from allure_tui.retries.heuristics import ran_together
from allure_tui.retries.signals import changed_labels, same_process
from allure_tui.run.run import Run
from allure_tui.text import differing_parts, plural

_OF_THE_LAUNCH = {"parentSuite"}
"""Labels that differ when a test is started by itself, and not through a suite."""
_INVOCATION = re.compile(r"#\d+")


def check(run: Run) -> Iterator[Finding]:
    dialect = run.store.dialect
    cases = []
    for family in scan.families_with_a_failure(run.store, _family_key):
        for older, newer in pairwise(family):
            failure = older.survivor
            retry = newer.attempts[0]
            if failure.failing and _is_retry(failure, retry, dialect):
                cases.append(Case(f"{failure.full_title}: {_ids(failure, retry, dialect)}", [failure, retry]))
    if cases:
        yield Finding(
            code="split-by-id",
            happened=f"The likely retry of {plural(len(cases), 'failure')} has another test case id",
            effect="The failure is never retracted, and the test is counted twice",
            fix="Start the retry as the first attempt was started, or give the test an Allure id before it can fail",
            cases=cases,
        )


def _family_key(attempt: Attempt) -> Hashable:
    return attempt.title, ALLURE3.parameters(attempt.raw_parameters), attempt.environment.id


def _is_retry(failure: Attempt, candidate: Attempt, dialect: Dialect) -> bool:
    first_field, first_id = dialect.case_of(failure)
    second_field, second_id = dialect.case_of(candidate)
    if not (first_id and second_id) or first_id == second_id or parameter_differences(failure, candidate):
        return False
    if (failure.marks ^ candidate.marks) & IN_A_REPORT:  # that is counted-twice
        return False
    if ran_together(failure, candidate) or not _are_one_function(failure, candidate):
        return False
    have_an_id = [bool(allure_id(attempt.raw_labels)) for attempt in (failure, candidate)]
    if any(have_an_id) and dialect is ALLURE3:
        return not all(have_an_id)  # two ids of the user's own mean two tests
    are_rows = _INVOCATION.findall(first_id) != _INVOCATION.findall(second_id)
    return first_field != second_field or not (are_rows or same_process(failure, candidate))


def _are_one_function(first: Attempt, second: Attempt) -> bool:
    """pytest names a function from its root directory, which a rerun may find elsewhere."""
    shorter, longer = sorted((first.identity.full_name, second.identity.full_name), key=len)
    changed = changed_labels(first, second).keys() - _OF_THE_LAUNCH
    if shorter == longer:
        return bool(shorter) and not changed
    return (
        "#" in shorter and longer.endswith(f".{shorter}") and changed <= {"package"} and not same_process(first, second)
    )


def _ids(failure: Attempt, retry: Attempt, dialect: Dialect) -> str:
    first_field, first_id = dialect.case_of(failure)
    second_field, second_id = dialect.case_of(retry)
    if first_field != second_field:
        return f"it is known by its {first_field}, then by its {second_field}"
    before, after = differing_parts(first_id, second_id, 60)
    return f"{first_field} is {before}, then {after}"
