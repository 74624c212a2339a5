"""Allure's test plan: the tests that an adapter should run. One that is empty or missing makes it run them all."""

import json
import os
from collections.abc import Iterable, Sequence
from itertools import accumulate
from pathlib import Path

from allure_tui.formats.writers import PYTEST
from allure_tui.model.attempt import IN_A_REPORT, Attempt
from allure_tui.text import plural, some
from allure_tui.triage.destination import TEST_PLAN, writing_to
from allure_tui.writing import replace_file

_MOST_PARTS = 50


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
        outcome += f" Left out, for want of a full name: {some(nameless)}."
    if entries and any(test.marks & IN_A_REPORT and test.writer != PYTEST.name for test in tests):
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
    """Variants share an entry, since a selector names a function."""
    distinct = {tuple(_entry(test).items()) for test in tests} - {()}
    return [dict(entry) for entry in sorted(distinct)]


def _entry(test: Attempt) -> dict[str, str]:
    allure_id = test.label("ALLURE_ID")
    entry = {"selector": _selector(test), "id": "" if allure_id == "-1" else allure_id}
    return {key: value for key, value in entry.items() if value}


def _selector(test: Attempt) -> str:
    """pytest's report has `module.function[variant]`, where its adapter has `module#function`."""
    identity = test.identity
    if test.writer == PYTEST.name and identity.full_name:
        return f"{test.label('testClass')}#{identity.name.partition('[')[0]}"
    return identity.full_name
