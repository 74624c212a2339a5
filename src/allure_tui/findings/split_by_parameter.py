"""Retries that Allure takes for separate tests, because a parameter changed.

A *family* is the tests that have a case, a name and an environment in common, and so differ only by parameters.
Most are the variants of a parametrized test. The check looks among them for one that is the retry of a failure.
"""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import Attempt
from allure_tui.retries import scan
from allure_tui.retries.dialects import Dialect
from allure_tui.retries.difference import Difference, parameter_differences
from allure_tui.retries.signals import is_new_each_time, retry_number, same_thread
from allure_tui.retries.store import Test
from allure_tui.run.run import Run
from allure_tui.text import plural

_NEIGHBOURS = 20
"""How many variants away a retry is looked for, which keeps a huge parametrized test linear."""


def check(run: Run) -> Iterator[Finding]:
    cases: list[Case] = []
    for family in scan.families_with_a_failure(run.store, lambda attempt: _family_key(attempt, run.store.dialect)):
        cases += _cases_in(family)
    if cases:
        yield Finding(
            code="split-by-parameter",
            happened=f"A parameter made the likely retry of {plural(len(cases), 'failure')} a separate test",
            effect="The failure is never retracted, and the test is counted twice",
            fix="Mark a parameter that changes as excluded, and set the others before the test can fail",
            cases=cases,
        )


def _family_key(attempt: Attempt, dialect: Dialect) -> tuple[str, ...] | None:
    """What the members of a family have in common. None for an attempt that names no test case."""
    identity = attempt.identity
    if dialect.hashes_parameters:
        _, case = dialect.case(identity, attempt.raw_labels)
    else:  # the oldest dialect's case has the parameters in it already
        case = identity.full_name
    if not case:
        return None
    return case, identity.name, attempt.environment.id


def _cases_in(family: list[Test]) -> Iterator[Case]:
    for index, test in enumerate(family):
        if test.survivor.failing and (case := _case_of_failure(family, index)):
            yield case


def _case_of_failure(family: list[Test], index: int) -> Case | None:
    """A case if one of the next tests in the family looks like a retry of the failure at `index`."""
    failure = family[index].survivor
    first_neighbour = max(0, index - _NEIGHBOURS)
    for later in range(index + 1, min(index + _NEIGHBOURS, len(family))):
        candidate = family[later].attempts[0]
        differences = parameter_differences(failure, candidate)
        neighbours = family[first_neighbour : later + _NEIGHBOURS]
        if differences and _is_retry(failure, candidate, differences, neighbours):
            return Case(f"{failure.full_title}: {differences[0]}", [failure, candidate])
    return None


def _is_retry(failure: Attempt, candidate: Attempt, differences: list[Difference], neighbours: list[Test]) -> bool:
    """Whether the candidate is a retry of the failure, and not another variant."""
    names = {difference.name for difference in differences}
    if "Project" in names:  # Playwright runs each project by itself
        return False
    started_too_soon = (candidate.start or 0) < (failure.stop or 0)
    if started_too_soon:
        return False
    if retry_number(candidate) == retry_number(failure) + 1 or _same_pytest_item(failure, candidate):
        return True
    if not all(_may_change_on_retry(difference) for difference in differences):
        return False
    # Retries stop at the first pass. Variants go on.
    series = [test.survivor for test in neighbours if _differ_only_in(names, candidate, test.survivor)]
    return all(attempt.failing for attempt in series[:-1])


def _differ_only_in(names: set[str], first: Attempt, second: Attempt) -> bool:
    return all(difference.name in names for difference in parameter_differences(first, second))


def _may_change_on_retry(difference: Difference) -> bool:
    """Whether the failure came before the parameter was set, or its name or values show it to be new each time."""
    if not difference.left:
        return True
    if not difference.right:
        return False
    return is_new_each_time(difference.name, [each.value or "" for each in difference.left + difference.right])


def _same_pytest_item(failure: Attempt, candidate: Attempt) -> bool:
    """Whether one pytest process ran the same item twice, which it does only to retry it.

    Both have one name, and pytest names each variant differently, unless a title takes the place of that name.
    """
    identity = failure.identity
    function = identity.full_name.rpartition("#")[2]
    has_title = identity.name.partition("[")[0] != function
    return not has_title and failure.label("framework") == "pytest" and same_thread(failure, candidate)
