"""What is handed on about failing and flaky tests: a test plan to rerun them, and rules to mute them."""

import json
import os
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

from allure_tui.formats.writers import PYTEST
from allure_tui.history.past import Name
from allure_tui.history.trends import Trend, Trends
from allure_tui.model.attempt import Attempt
from allure_tui.model.text import plural, some
from allure_tui.run.destination import TEST_PLAN, replace_file, writing_to

_MOST_PARTS = 50

WHERE = "resolutions.rules of the allurerc"
_MOST_RULES = 5


def remove_stale_plan(file: Path) -> None:
    if TEST_PLAN.is_kind_of(file):
        file.resolve().unlink()


def plan_of(tests: Sequence[Attempt]) -> str:
    return json.dumps({"version": "1.0", "tests": _entries(tests)}, indent=2) + "\n"


def write_plan(file: Path, tests: Sequence[Attempt], what: str) -> str:
    """Write a plan of these tests, or none if it would be empty. Returns what to tell the user. Raises InputError.

    `what` is such as "failing test".
    """
    entries = _entries(tests)
    with writing_to(file):
        if entries:
            replace_file(file, plan_of(tests))
        else:
            remove_stale_plan(file)
    nameless = [test.title for test in tests if not _entry(test)]
    if entries:
        outcome = f"Wrote {file}, for {plural(len(tests) - len(nameless), what)}."
    else:
        outcome = f"There is no {what} to put in a plan, so none was written to {file}. With no plan, every test runs."
    if nameless:
        outcome += f" These tests are left out, because they have no full name: {some(nameless)}."
    if entries and any(test.shares_its_file and test.writer != PYTEST.name for test in tests):
        outcome += " Names from a report may not be those of the runner's Allure adapter, so check what the plan runs."
    if unknown := _modules_not_here(tests):
        outcome += (
            f" No file here holds {some(unknown)}. If pytest ran with --junit-prefix or from another root, "
            "the plan selects nothing."
        )
    return outcome


def _modules_not_here(tests: Iterable[Attempt]) -> list[str]:
    """Return the classes from pytest's reports that lead to no module under the working directory."""
    classes = {test.label("testClass") for test in tests if test.writer == PYTEST.name} - {""}
    return sorted(name for name in classes if not _names_a_module(name.split(".")))


def _names_a_module(parts: list[str]) -> bool:
    paths = accumulate(parts[:_MOST_PARTS], os.path.join)
    return any(os.path.isfile(f"{path}.py") for path in paths)


def _entries(tests: Iterable[Attempt]) -> list[dict[str, str]]:
    """Return the plan's entries for these tests. Variants share an entry, since a selector names a function."""
    distinct = {tuple(_entry(test).items()) for test in tests} - {()}
    return [dict(entry) for entry in sorted(distinct)]


def _entry(test: Attempt) -> dict[str, str]:
    allure_id = test.label("ALLURE_ID")
    entry = {"selector": _selector(test), "id": "" if allure_id == "-1" else allure_id}
    return {key: value for key, value in entry.items() if value}


def _selector(test: Attempt) -> str:
    """Return the test's selector.

    pytest's report has `module.function[variant]`, and a plan needs `module#function`.
    """
    identity = test.identity
    if test.writer == PYTEST.name and identity.full_name:
        return f"{test.label('testClass')}#{identity.name.partition('[')[0]}"
    return identity.full_name


def mute_rule(name: Name, why: str) -> dict[str, object] | None:
    """Return a resolution that mutes the test, or None if the test has no id.

    A retry hash is preferred, since it names one variant in one environment. A history file has only the test case.
    """
    comment = f"{name.title}: {why}"
    if name.retry_hash:
        return {"resolution": "muted", "retryHash": [name.retry_hash], "comment": comment}
    if name.case_id:
        return {"resolution": "muted", "testCaseId": [name.case_id], "comment": comment}
    return None


def pasteable(rule: dict[str, object]) -> str:
    """Return the rule in one line, which suits JSON, JavaScript and YAML."""
    return json.dumps(rule, ensure_ascii=False)


def mute_rule_for(trend: Trend) -> dict[str, object] | None:
    return mute_rule(trend.name, f"flaky in {trend.whole.flaky_share}" if trend.flakes else "muted for now")


def mute_rules(trends: Trends, resolved_ids: set[str]) -> list[str]:
    """Return the lines of a list of resolutions, for the flakiest tests that are worth muting and have none yet."""
    worth_it = filter(_is_worth_muting, trends.flaky)
    unresolved = [each for each in worth_it if resolved_ids.isdisjoint((each.name.retry_hash, each.name.case_id))]
    rules = [pasteable(rule) for rule in map(mute_rule_for, unresolved[:_MOST_RULES]) if rule]
    return [f"{rule}," for rule in rules[:-1]] + rules[-1:]


def _is_worth_muting(trend: Trend) -> bool:
    """Tell whether a flaky test has failed a build, and does not look broken now, when muting might hide a bug."""
    may_be_broken = trend.latest and trend.latest.failing and trend.latest not in trend.flakes
    return trend.red_builds > 0 and not may_be_broken
