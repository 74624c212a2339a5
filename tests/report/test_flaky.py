"""Flaky tests, in the store, the summary and the gate."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import model
from tests.support.commands import call
from tests.support.results import EPOCH, false_red, result, run_of, write, write_config

TESTNG = {"framework": "testng"}


def flaky_names():
    return [test["name"] for test in call("summary results --json").json["tests"] if test["flaky"]]


@given(model.results(), st.randoms(use_true_random=False))
def test_a_flaky_test_is_so_once_its_failure_and_its_pass_have_come_in_any_order(results, chance):
    before = {test.survivor.uuid() for test in run_of(results).flaky_tests()}
    chance.shuffle(results)
    run = run_of(results)
    if all(len(test.contenders) == 1 for test in run.store.tests()):
        assert {test.survivor.uuid() for test in run.flaky_tests()} == before
    for position in range(len(run.store) + 1):
        arrived = run.store.attempts[:position]
        expected = {survivor for survivor, failure in run.flaky.items() if survivor in arrived and failure in arrived}
        assert {test.survivor for test in run.flaky_tests(position)} == expected
        assert run.flaky_count(position) == len(expected)
        assert all(survivor.status == "passed" and run.flaky[survivor].failing for survivor in expected)


@pytest.mark.parametrize(
    ("trace", "is_flaky"),
    [
        ("java.lang.AssertionError: expected 200\n\tat shop.PayTest.pay(PayTest.java:9)", True),
        ("org.openqa.selenium.TimeoutException", True),
        ("org.testng.SkipException: no stock\n\tat shop.PayTest.pay(PayTest.java:9)", False),
        ("java.lang.Throwable: Method PayTest.pay() depends on not successfully finished methods", False),
        ("", False),
    ],
)
def test_testng_writes_a_failure_that_it_retries_as_skipped(trace, is_flaky):
    details = {"message": "why", "trace": trace}
    write(result(status="skipped", labels=TESTNG, statusDetails=details), result(at=1, labels=TESTNG))
    assert bool(flaky_names()) == is_flaky


def test_the_summary_has_each_first_error_and_the_time_lost():
    write(result("quick", "failed", took=100, message="first"), result("quick", "broken", at=1, message="second"))
    write(result("quick", at=2), result("slow", "failed", took=4000, message="timed out"), result("slow", at=5))
    write(*(result(f"steady_{number}", at=10 + 2 * number + again) for number in range(9) for again in (0, 1)))
    lines = call("summary results").out.splitlines()
    assert "≈ 2 flaky" in lines[1]
    assert lines[3:8] == [
        "Flaky  failed and then passed; 4.1 s lost",
        "  ✗✓ slow  4.0 s lost",
        "    timed out",
        "  ✗!✓ quick",
        "    first",
    ]
    assert "↻ 11 retried" in lines[1]
    assert not any("steady" in line for line in lines)


def test_an_adapter_s_own_mark_is_only_a_mark():
    write(result(status="failed", statusDetails={"flaky": True}))
    assert "marked flaky" in call("summary results").out
    assert flaky_names() == []


def test_max_flaky_adds_to_the_config_s_rules():
    write(*false_red())
    write_config({"maxFailures": 0, "fastFail": True})
    assert call("gate results --max-flaky 1").code == 0
    ended = call("gate results --max-flaky 0 --json")
    assert ended.code == 1
    assert [(rule["rule"], rule["actual"]) for rule in ended.json["rules"]] == [("maxFailures", 0), ("maxFlaky", 1)]
    assert ended.findings == {}
    assert "expected 200, got 503" in call("gate results --max-flaky 0").out


def test_max_flaky_does_not_see_muted_failures():
    write(result(status="failed", statusDetails={"muted": True}), result(at=1))
    ended = call("gate results --max-flaky 0")
    assert ended.code == 0
    assert "left out: 1 muted" in ended.out


@pytest.mark.parametrize("flags", ["--max-failures 0", "--max-failures 0 --fast-fail"])
def test_the_replay_leaves_max_flaky_out(flags):
    write(*false_red())
    without = call(f"explain results --json --check {flags}")
    with_it = call(f"explain results --json --check {flags} --max-flaky 0")
    assert with_it.code == without.code
    assert with_it.json == without.json | {"verdict": "failed", "false_green": True}
    assert "Allure has no maxFlaky" in call(f"explain results {flags} --max-flaky 0").out


def test_old_results_do_not_look_fresh():
    write(result(at=time.time() - EPOCH / 1000 - 7.5 * 86_400))
    assert "ran 7 days ago" in call("gate results --max-failures 0").out
