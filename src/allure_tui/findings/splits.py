"""Retries that Allure takes for separate tests."""

import re
from collections.abc import Iterator

from allure_tui.background import paced
from allure_tui.findings.clues import retry_number, same_process
from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import Attempt
from allure_tui.retries.difference import Difference, parameter_differences
from allure_tui.retries.store import NEVER, RetryStore, Test
from allure_tui.run.run import Run
from allure_tui.text import plural

_VOLATILE_NAME = re.compile(
    r"(^|[\W_])(attempt|retry|rerun|session|timestamp|nonce|pid|(request|run|trace|correlation|worker).?id)"
    r"(.?(id|no|num|number|count|index))?$",
    re.I,
)
_GENERATED_VALUE = re.compile(
    r"\b(?=[0-9a-f]*[a-f])(?=[0-9a-f]*\d)[0-9a-f]{8,}\b|\b1\d{9}(\d{3})?\b|\d\d:\d\d:\d\d|0x[0-9a-f]{6,}|/te?mp/", re.I
)
_NEIGHBOURS = 20
"""How many variants away a retry is looked for, which keeps a huge parametrized test linear."""


def no_retry_key(run: Run) -> Iterator[Finding]:
    store = run.store
    if keyless := [attempt for attempt in paced(store.attempts) if store.key_of(attempt) is None]:
        yield Finding(
            "no-retry-key",
            f"{plural(len(keyless), 'result')} cannot be grouped, for want of any {store.dialect.needs}",
            "Each counts as a test of its own, so no retry can retract a failure",
            "Update the adapter, or pass the --dialect of the Allure that it was written for",
            [Case(attempt.title, [attempt]) for attempt in keyless],
        )


def split_by_parameter(run: Run) -> Iterator[Finding]:
    cases = [case for family in _families(run.store) for case in _splits(family)]
    if cases:
        yield Finding(
            "split-by-parameter",
            f"A parameter made the likely retry of {plural(len(cases), 'failure')} a separate test",
            "The failure is never retracted, and the test is counted twice",
            "Mark a parameter that changes as excluded, and set the others before the test can fail",
            cases,
        )


def _families(store: RetryStore) -> Iterator[list[Test]]:
    """Tests that have a case, a name and an environment in common with a failure, oldest first."""
    dialect = store.dialect

    def family(attempt: Attempt) -> tuple[str, str, str]:
        identity = attempt.identity
        case = dialect.case(identity, attempt.raw_labels)[1]
        # The oldest dialect's key has the parameters in it already.
        return case if dialect.hashes_parameters else identity.full_name, identity.name, attempt.environment.id

    leaders = [arrival for arrival, at in enumerate(paced(store.superseded_at)) if at == NEVER]
    families: dict[tuple[str, str, str], list[int]] = {
        key: []
        for arrival in paced(leaders)
        if store.attempts[arrival].failing and (key := family(store.attempts[arrival]))[0]
    }
    for arrival in paced(leaders if families else ()):
        if (members := families.get(family(store.attempts[arrival]))) is not None:
            members.append(arrival)
    for members in families.values():
        if len(members) > 1:
            yield sorted(map(store.test, members), key=lambda test: dialect.rank(test.attempts[0]))


def _splits(family: list[Test]) -> Iterator[Case]:
    for index, test in enumerate(family):
        if (failure := test.survivor).failing:
            for place, later in enumerate(family[index + 1 : index + _NEIGHBOURS], index + 1):
                retry = later.attempts[0]
                differences = parameter_differences(failure, retry)
                others = family[max(0, index - _NEIGHBOURS) : place + _NEIGHBOURS]
                if differences and _is_retry(failure, retry, differences, others):
                    yield Case(f"{failure.title}: {differences[0]}", [failure, retry])
                    break


def _is_retry(failure: Attempt, retry: Attempt, differences: list[Difference], family: list[Test]) -> bool:
    names = {difference.name for difference in differences}
    if "Project" in names or (retry.start or 0) < (failure.stop or 0):  # Playwright runs each project by itself
        return False
    if retry_number(retry) == retry_number(failure) + 1 or _same_pytest_item(failure, retry):
        return True
    if not all(not each.left or (each.right and _is_volatile(each)) for each in differences):
        return False
    # Retries stop at the first pass. Variants go on.
    chain = [t.survivor for t in family if {each.name for each in parameter_differences(retry, t.survivor)} <= names]
    return all(attempt.failing for attempt in chain[:-1])


def _is_volatile(difference: Difference) -> bool:
    values = (parameter.value or "" for parameter in difference.left + difference.right)
    return bool(_VOLATILE_NAME.search(difference.name)) or all(_GENERATED_VALUE.search(v[:200]) for v in values)


def _same_pytest_item(failure: Attempt, retry: Attempt) -> bool:
    """Unless a title hides it, pytest names each variant differently, and runs one twice only to retry it."""
    identity = failure.identity
    untitled = identity.name.partition("[")[0] == identity.full_name.rpartition("#")[2]
    return untitled and failure.label("framework") == "pytest" and same_process(failure, retry)
