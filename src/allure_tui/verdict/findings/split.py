"""Findings about retries that are counted as separate tests, because their keys differ."""

import re
from collections.abc import Hashable, Iterator
from itertools import pairwise

from allure_tui.model import scan
from allure_tui.model.attempt import Attempt, Status
from allure_tui.model.dialects import ALLURE3, DIALECTS, Dialect
from allure_tui.model.fields import allure_id
from allure_tui.model.signs import (
    Difference,
    changed_labels,
    is_new_each_time,
    parameter_differences,
    ran_together,
    retry_number,
    same_process,
    same_thread,
)
from allure_tui.model.store import NEVER, RetryStore, Test
from allure_tui.model.text import differing_parts, plural
from allure_tui.verdict.findings.finding import Case, Finding
from allure_tui.verdict.run import Run

_OF_THE_LAUNCH = {"parentSuite"}
"""Labels that differ when a test is started by itself, and not through a suite."""
_INVOCATION = re.compile(r"#\d+")
_NEIGHBOURS = 20
"""How many variants away a retry is looked for. The limit keeps the search linear in a huge parametrized test."""
_Disagreements = dict[int, bool]
"""The arrivals that survive in only one of two dialects. True means the other dialect, and False means ours."""


def split_by_id(run: Run) -> Iterator[Finding]:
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
            effect="The test is counted twice, and its failure still counts after the retry",
            fix="Start the retry the same way as the first attempt, or give the test an Allure id before it can fail",
            cases=cases,
        )


def _family_key(attempt: Attempt) -> Hashable:
    return attempt.title, ALLURE3.parameters(attempt.raw_parameters), attempt.environment.id


def _is_retry(failure: Attempt, candidate: Attempt, dialect: Dialect) -> bool:
    first_field, first_id = dialect.case_of(failure)
    second_field, second_id = dialect.case_of(candidate)
    if not (first_id and second_id) or first_id == second_id or parameter_differences(failure, candidate):
        return False
    if failure.shares_its_file != candidate.shares_its_file:  # that is counted-twice
        return False
    if ran_together(failure, candidate) or not _are_one_function(failure, candidate):
        return False
    have_an_id = [bool(allure_id(attempt.raw_labels)) for attempt in (failure, candidate)]
    if any(have_an_id) and dialect is ALLURE3:
        return not all(have_an_id)  # two ids of the user's own mean two tests
    are_rows = _INVOCATION.findall(first_id) != _INVOCATION.findall(second_id)
    return first_field != second_field or not (are_rows or same_process(failure, candidate))


def _are_one_function(first: Attempt, second: Attempt) -> bool:
    """Tell whether two attempts ran the same test function.

    pytest names a function from its root directory, and a rerun may have a different root.
    """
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


def split_by_parameter(run: Run) -> Iterator[Finding]:
    cases: list[Case] = []
    for family in scan.families_with_a_failure(
        run.store, lambda attempt: _key_without_parameters(attempt, run.store.dialect)
    ):
        cases += _cases_in(family)
    if cases:
        yield Finding(
            code="split-by-parameter",
            happened=f"The likely retry of {plural(len(cases), 'failure')} has different parameters",
            effect="The test is counted twice, and its failure still counts after the retry",
            fix="Mark a parameter that changes as excluded, and set the others before the test can fail",
            cases=cases,
        )


def _key_without_parameters(attempt: Attempt, dialect: Dialect) -> tuple[str, ...] | None:
    """Return what all variants of a test have in common, or None if the attempt names no test case."""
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
    """Return a case if one of the next tests in the family looks like a retry of the failure at `index`."""
    failure = family[index].survivor
    first_neighbour = max(0, index - _NEIGHBOURS)
    for later in range(index + 1, min(index + _NEIGHBOURS, len(family))):
        candidate = family[later].attempts[0]
        differences = parameter_differences(failure, candidate)
        neighbours = family[first_neighbour : later + _NEIGHBOURS]
        if differences and _is_retry_despite(failure, candidate, differences, neighbours):
            return Case(f"{failure.full_title}: {differences[0]}", [failure, candidate])
    return None


def _is_retry_despite(
    failure: Attempt, candidate: Attempt, differences: list[Difference], neighbours: list[Test]
) -> bool:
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
    """Tell whether a retry could explain this difference in a parameter.

    It could if the failure came before the parameter was set, or if the parameter's value is new in every attempt.
    """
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


def no_retry_key(run: Run) -> Iterator[Finding]:
    store = run.store
    alike: dict[Hashable, list[Attempt]] = {}
    for attempt in scan.keyless_attempts(store):
        alike.setdefault(_likeness(attempt), []).append(attempt)
    cases = []
    for attempts in alike.values():
        attempts.sort(key=store.dialect.rank)
        if _look_retried(attempts):
            cases.append(Case(f"{attempts[0].full_title}: {len(attempts):,} results", attempts))
    if cases:
        tests = plural(len(cases), "test")
        yield Finding(
            code="no-retry-key",
            happened=f"The likely retries of {tests} cannot be matched up, because they have no {store.dialect.needs}",
            effect="Each attempt counts as a test of its own, so a failure still counts after its retry passes",
            fix="Update the adapter, or pass the --dialect of the Allure that it was written for",
            cases=cases,
        )


def _likeness(attempt: Attempt) -> Hashable:
    identity = attempt.identity
    parameters = frozenset((each.name, each.value) for each in attempt.parameters if not each.excluded)
    return attempt.title, identity.full_name, identity.history_id, parameters, attempt.environment.id


def _look_retried(oldest_first: list[Attempt]) -> bool:
    """Tell whether an attempt followed a failure. If some have no start, any of them may have come last."""
    is_ordered = all(attempt.has_start for attempt in oldest_first)
    followed = oldest_first[:-1] if is_ordered else oldest_first
    return len(oldest_first) > 1 and any(attempt.went_wrong for attempt in followed)


def versions_disagree(run: Run) -> Iterator[Finding]:
    if run.generated_versions:  # a report has been grouped for good
        return
    store = run.store
    retried = {arrival for test in scan.retried_tests(store) for arrival in test.arrivals}
    disagreements = {dialect: _disagreements(store, retried, dialect) for dialect in DIALECTS.values()}
    cases = _cases(store, disagreements)
    if cases:
        yield Finding(
            code="versions-disagree",
            happened="Another version of Allure groups these results differently",
            effect="A report built by that version has different counts, or shows different attempts",
            fix="Pass the --dialect of the Allure that builds your report",
            cases=cases,
            notes=[_describe(dialect, _counts_there(store, found)) for dialect, found in disagreements.items()],
        )


def _disagreements(ours: RetryStore, retried: set[int], dialect: Dialect) -> _Disagreements:
    """Group the attempts again as `dialect` does, and compare. `retried` has the arrivals of our retried tests."""
    if dialect is ours.dialect:
        return {}
    theirs = RetryStore(dialect, rekey=True)
    # Any other attempt is alone in its test, both here and there.
    arrivals = sorted(retried.union(scan.may_share(ours, theirs.key_of)))
    for _, attempt in scan.attempts_at(ours, arrivals):
        theirs.add(attempt)
    disagreements = {}
    for (arrival, _), superseded_there in zip(scan.attempts_at(ours, arrivals), theirs.superseded_at, strict=True):
        survives_here = ours.superseded_at[arrival] == NEVER
        survives_there = superseded_there == NEVER
        if survives_here != survives_there:
            disagreements[arrival] = survives_there
    return disagreements


def _cases(store: RetryStore, disagreements: dict[Dialect, _Disagreements]) -> list[Case]:
    """Return one case for each disputed test, and prefer a case that hides a failure."""
    by_test: dict[int, Case] = {}
    for dialect, survives_there in disagreements.items():
        for arrival, attempt in scan.attempts_at(store, survives_there):
            test = store.test_of[arrival]
            hides_failure = survives_there[arrival] and attempt.failing and not store.test(test).survivor.failing
            known = by_test.get(test)
            if known is None or (hides_failure and not known.hides_failure):
                role = "counted" if survives_there[arrival] else "a retry"
                text = f"{attempt.full_title}: a {attempt.status} result is {role} in {dialect.name}"
                by_test[test] = Case(text, [attempt], hides_failure=hides_failure)
    return list(by_test.values())


def _counts_there(store: RetryStore, disagreements: _Disagreements) -> dict[Status, int]:
    counts = store.counts()
    for arrival, survives_there in disagreements.items():
        counts[store.attempts[arrival].status] += 1 if survives_there else -1
    return counts


def _describe(dialect: Dialect, counts: dict[Status, int]) -> str:
    """Return a line with a dialect's counts, padded to line up with the other dialects."""
    longest_name = max(len(name) for name in DIALECTS)
    name = f"{dialect.name}:".ljust(longest_name + 1)
    by_status = ", ".join(f"{count:,} {status}" for status, count in counts.items() if count)
    return f"{name} {sum(counts.values()):,} in all, {by_status}"
