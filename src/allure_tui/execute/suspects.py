"""What may have changed how a test ends: the tests that ran before it, those that should have, and other modules."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from allure_tui.analysis.lanes import Lanes, start_of
from allure_tui.execute.pytest_command import Collection, is_of_pytest, stand_in_for
from allure_tui.model.attempt import Attempt

MOST_PREDECESSORS = 1000
_MOST_OTHER_FAILURES = 200


class Module(NamedTuple):
    """A module of tests that is imported, though none of its tests runs."""

    path: str

    @property
    def name(self) -> str:
        return self.path

    @property
    def full_name(self) -> str:
        return self.path.removesuffix(".py").replace(os.sep, ".")


Suspect = Attempt | Module


def earlier_tests(failure: Attempt, lanes: Lanes) -> list[Attempt]:
    """Return the tests that ran before the failure on its worker, each once, in the order in which they last ran.

    If no worker is known, return all that may have run before it.
    """
    if lane := lanes.lane_of(failure):
        latest_first = list(lane.before(failure))
    else:
        is_in_a_report = failure.shares_its_file
        nearby = [each for each in lanes.current if each.folder == failure.folder or each is failure]
        nearby = [each for each in nearby if each.file_name == failure.file_name] if is_in_a_report else nearby
        in_order = nearby if is_in_a_report else sorted(nearby, key=start_of)
        latest_first = in_order[: in_order.index(failure)][::-1] if failure in in_order else []
    return _each_once(filter(_did_something, latest_first), beside=[failure])[::-1]


def predecessors(node_ids: list[str], whole: Collection) -> list[list[Attempt]]:
    """Return the tests before these in the suite: first those of their file, and then all, if that is more."""
    before = whole.suite[: whole.suite.index(node_ids[0])][-MOST_PREDECESSORS:]
    file = node_ids[0].partition("::")[0]
    tests = {node_id: stand_in_for(node_id) for node_id in before}
    of_its_file = [test for node_id, test in tests.items() if node_id.partition("::")[0] == file]
    lists = [of_its_file, list(tests.values())] if len(of_its_file) < len(tests) else [of_its_file]
    return list(filter(None, lists))


def tests_of_its_suite(failure: Attempt, lanes: Lanes) -> list[Attempt]:
    """Return the others of its outermost suite. Only pytest tells us its order, and other runners keep their own."""
    suite = _outermost_suite_of(failure)
    together = (each for each in lanes.current if _outermost_suite_of(each) == suite and _did_something(each))
    return _each_once(sorted(together, key=start_of), beside=[failure])[-MOST_PREDECESSORS:]


def imported_with(node_id: str, beside: str) -> list[Module]:
    """Return what pytest imports for one node id and not for the other, the outermost first."""
    file, other_file = (Path(each.partition("::")[0]) for each in (node_id, beside))
    conftests = [folder / "conftest.py" for folder in reversed(file.parents) if folder not in other_file.parents]
    return [Module(str(path)) for path in dict.fromkeys([*conftests, file]) if path.exists() and path != other_file]


def other_failures(survivors: list[Attempt], known: list[Attempt]) -> list[Attempt]:
    """Return the run's failures that one command can run beside the known tests, in the order in which they ran."""
    failures = sorted((each for each in survivors if each.failing), key=start_of)
    return _each_once(failures, beside=known)[:_MOST_OTHER_FAILURES]


def _each_once(attempts: Iterable[Attempt], beside: list[Attempt]) -> list[Attempt]:
    """Return the first attempt at each test that a trial can select, except the tests `beside` which it runs."""
    distinct = dict.fromkeys(map(_selector_of, beside), beside[0])
    taken = len(distinct)
    for attempt in attempts:
        if is_of_pytest(attempt) == is_of_pytest(beside[0]) and _can_be_selected(attempt):
            distinct.setdefault(_selector_of(attempt), attempt)
    return list(distinct.values())[taken:]


def _can_be_selected(test: Attempt) -> bool:
    return bool(test.identity.full_name) and (is_of_pytest(test) or not test.shares_its_file)


def _selector_of(test: Attempt) -> object:
    """Return what a trial selects the test by. Only pytest can select one variant, and a test plan cannot."""
    return (test.key or test) if is_of_pytest(test) else test.identity.full_name


def _outermost_suite_of(test: Attempt) -> str:
    """Return the file or the class in a full name such as `cart.test.js#Cart adds`, or else the suite."""
    file, hash_sign, _ = test.identity.full_name.partition("#")
    return file if hash_sign else test.label("parentSuite") or test.suite


def _did_something(attempt: Attempt) -> bool:
    """Tell whether the attempt may have run any code. In pytest a skip may be an expected failure, or come halfway."""
    return attempt.status != "skipped" or is_of_pytest(attempt)
