"""Reports that real runners wrote for small suites of ours, beside what each suite did."""

from pathlib import Path

import pytest

from allure_tui.formats.registry import read_detail
from allure_tui.model.attempt import BORROWED_MESSAGE
from tests.support.commands import call
from tests.support.reports import attempts_in

RECORDED = Path(__file__).with_name("recorded")
WHAT_HAPPENED = {  # passed, failing, skipped, flaky, and a part of one cause
    "behave-deselected.json": (1, 0, 1, 0, ""),
    "behave-deselected.xml": (1, 0, 1, 0, ""),
    "jest-ctrf.json": (2, 1, 2, 0, "total is wrong"),
    "jest.trx": (2, 1, 2, 0, "total is wrong"),
    "jest.xml": (1, 2, 1, 0, "Cannot find module"),
    "node.xml": (1, 1, 1, 0, "total is wrong"),
    "nunit2.xml": (4, 5, 2, 0, "mail is down"),
    "phpunit-warning.xml": (1, 1, 0, 0, "the cache is stale"),
    "playwright-ctrf.json": (5, 1, 0, 2, "button is hidden"),
    "pytest-ctrf.json": (2, 1, 1, 1, "total is wrong"),
    "pytest-each-reruns.xml": (3, 1, 0, 0, "wrong worker"),
    "pytest-each.xml": (3, 1, 0, 0, "wrong worker"),
    "pytest-prefix.xml": (2, 1, 1, 1, "total is wrong"),
    "robot.xml": (2, 1, 1, 0, "total is wrong"),
    "rspec.xml": (2, 1, 1, 0, "expected: 4 got: 3"),
    "vitest.xml": (2, 1, 2, 0, "total is wrong"),
}


@pytest.mark.parametrize("name", sorted(path.name for path in RECORDED.iterdir()))
def test_a_report_is_read_as_its_runner_means_it(name):
    *numbers, cause = WHAT_HAPPENED[name]
    summary = call("summary --json", str(RECORDED / name)).json
    counts = summary["counts"]
    flaky = sum(test["flaky"] for test in summary["tests"])
    assert [counts["passed"], counts["failed"] + counts["broken"], counts["skipped"], flaky] == numbers
    assert cause in " ".join(each["cause"] for each in summary["causes"])
    assert call("gate --max-failures 0", str(RECORDED / name)).code == (1 if numbers[1] else 0)
    for attempt in attempts_in(str(RECORDED / name)):
        assert read_detail(attempt).body.status == attempt.status or attempt.marks & BORROWED_MESSAGE


def test_a_plan_that_would_select_nothing_says_so():
    ended = call("summary --testplan plan.json", str(RECORDED / "pytest-prefix.xml"))
    assert "--junit-prefix" in ended.err
