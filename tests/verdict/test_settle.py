import pytest
from hypothesis import given
from hypothesis import strategies as st

from allure_tui.verdict.settle import Settlement
from tests.support import model
from tests.support.results import add, empty_run, result

FAST = {"maxFailures": 0, "fastFail": True}


def stop_arrival(results, *gate, budget):
    run = empty_run(*gate, max_attempts=budget)
    settlement = Settlement(run)
    for arrival, document in enumerate(results, 1):
        if settlement.follow(add(run, [document])).stopping_rule():
            return arrival
    return None


def within(results, budget):
    kept = [each for attempts in model.regroup(results) for each in attempts[:budget]]
    return [each for each in results if each in kept]


def is_certain(read, gate, budget):
    spent = [attempts for attempts in model.regroup(read) if sum(map(model.is_failing, attempts)) == budget]
    settled = [each for attempts in spent for each in attempts]
    counted = {"maxFailures": model.judged(settled), "maxDuration": model.judged(settled), "allTestsContainEnv": read}
    fast_rules = [(key, limit) for group, key, limit in model.rules_of(gate) if group["fastFail"] and key in counted]
    return not all(model.holds(key, limit, counted[key]) for key, limit in fast_rules)


@given(model.results(most=15, ties=False, mutes=False), model.groups(), st.integers(1, 3))
def test_the_exit_comes_at_the_first_certain_arrival(results, gate, budget):
    results = within(results, budget)
    certain = (n for n in range(1, len(results) + 1) if is_certain(results[:n], gate, budget))
    assert stop_arrival(results, *gate, budget=budget) == next(certain, None)


@given(model.results(most=15), model.groups(), st.integers(1, 3), st.randoms())
def test_an_exit_never_contradicts_the_final_verdict(results, gate, budget, random):
    # A mute that only a later result brings cannot be foreseen; see the test below.
    gate = [{key: limit for key, limit in group.items() if key != "allTestsContainEnv"} for group in gate]
    results = within(results, budget)
    if stop_arrival(results, *gate, budget=budget):
        assert not model.passes(random.sample(results, len(results)), gate)


@given(st.data(), model.groups(), st.integers(1, 3))
def test_rows_under_one_key_never_stop_a_run_that_passes(data, gate, budget):
    results = data.draw(model.runner_output(budget))
    if stop_arrival(results, *gate, budget=budget):
        assert not model.passes(results, gate)
    run = add(empty_run(*gate, max_attempts=budget), results)
    assert Settlement(run).follow(run).warning() == ""


def attempts(marks, **fields):
    statuses = {"✓": "passed", "✗": "failed", "!": "broken", "○": "skipped", "?": "unknown"}
    return [result(status=statuses[mark], at=number, **fields) for number, mark in enumerate(marks)]


@pytest.mark.parametrize(("marks", "stop"), [("✓✗✓", None), ("✓✗✗✓", None), ("○✗✓", None), ("?✗✓", None), ("!✗", 2)])
def test_only_failures_spend_the_budget(marks, stop):
    assert stop_arrival(attempts(marks), FAST, budget=2) == stop


def test_testng_spends_its_budget_on_skips():
    assert stop_arrival(attempts("○○✗", labels={"framework": "testng"}), FAST, budget=3) == 3


@pytest.mark.parametrize(("marks", "stop"), [("✓", None), ("✗", 1)])
def test_a_slow_pass_may_yet_be_superseded(marks, stop):
    assert stop_arrival(attempts(marks, took=90), {"maxDuration": 50, "fastFail": True}, budget=1) == stop


@pytest.mark.parametrize(
    ("first", "second", "stop"),
    [
        ({"parameters": {"n": 1}}, {"parameters": {"n": 1}}, None),
        ({"parameters": {"n": "1"}}, {"parameters": {"n": "1"}}, 2),
        ({"fullName": "x", "name": "row 1"}, {"fullName": "x", "name": "row 2"}, None),
        ({"labels": {"os": "mac"}}, {"labels": {"os": "linux"}}, None),
        ({"labels": {"thread": "1", "host": "a"}}, {"labels": {"thread": "2", "host": "b"}}, 2),
    ],
)
def test_failures_of_different_tests_under_one_key_settle_nothing(first, second, stop):
    results = [result(status="failed", at=1, **first), result(status="failed", at=2, **second)]
    assert stop_arrival(results, FAST, budget=2) == stop


def test_a_late_pass_takes_back_a_settled_test():
    early, *failures = attempts("✓✗✗")
    others = [result("b", "failed", at=n) for n in range(2)]
    assert stop_arrival([*failures, early, *others], FAST | {"maxFailures": 1}, budget=2) is None


def test_a_foreign_environment_fires_at_once_unless_results_are_seen_to_be_muted():
    gate = {"allTestsContainEnv": "chrome", "fastFail": True}
    foreign = result("b", labels={"browser": "firefox"})
    muted = result("a", "failed", labels={"browser": "chrome"}, statusDetails={"muted": True})
    assert stop_arrival([foreign], gate, budget=None) == 1
    assert stop_arrival([muted, foreign], gate, budget=None) is None


def test_without_a_budget_no_failure_is_settled():
    assert stop_arrival([result(status="failed", at=n) for n in range(5)], FAST, budget=None) is None


def test_a_test_over_its_budget_ends_early_exits():
    results = [result("a", "failed", at=n) for n in range(3)] + [result("b", "failed", at=n) for n in range(2)]
    run = add(empty_run(FAST, max_attempts=2), results)
    settlement = Settlement(run).follow(run)
    assert settlement.stopping_rule() is None
    assert "a has more attempts than --max-attempts 2" in settlement.warning()
