from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allure_tui.replay.advice import suggested_groups
from allure_tui.replay.columns import Columns
from allure_tui.replay.explanation import Explanation
from allure_tui.replay.odds import share as odds
from allure_tui.replay.odds.bounds import Batches
from allure_tui.replay.orders import ORDERS, Order
from allure_tui.replay.replay import Replay
from allure_tui.verdict.judge import judge
from tests.support import model
from tests.support.results import add, empty_run, result, run_of

FAST = {"maxFailures": 0, "fastFail": True}
BATCHES = st.integers(1, 3)


def explain(results, *gate, batch=1, order="name"):
    return Explanation(run_of(results, *gate), Order(order), batch)


def in_order(results, files):
    by_uuid = {each["uuid"]: each for each in results}
    return [by_uuid[file.file_name] for file in files]


def all_orders(directories):
    return [[each for part in parts for each in part] for parts in product(*map(permutations, directories))]


def split_in_two(results, at):
    return [part for part in (results[:at], results[at:]) if part]


def run_over(directories, gate):
    run = empty_run(*gate)
    for number, part in enumerate(directories):
        add(run, part, f"shard-{number}")
    return run


def share_by_brute_force(directories, gate, batch):
    orders = all_orders(directories)
    return sum(model.is_red(order, gate, batch) for order in orders) / len(orders)


def flaky_suite(tests, flaky):
    return [result(f"t{n}", at=1) for n in range(tests)] + [result(f"t{n}", "failed") for n in range(flaky)]


@given(model.results(), model.groups())
def test_the_final_verdict_judges_the_survivors(results, gate):
    assert (not judge(run_of(results, *gate)).breaches) == model.passes(results, gate)


@given(model.results(), model.groups(), BATCHES)
def test_the_replay_breaches_where_a_plain_streaming_gate_does(results, gate, batch):
    replay = Replay(run_of(results, *gate), Columns(), batch)
    cuts = model.cuts_every(batch, len(results))
    assert (replay.breach and replay.breach.position) == model.first_breach(results, gate, cuts)
    for position in range(1, len(results) + 1):
        assert replay.passes_at(position) == model.passes(results[:position], gate)


@settings(max_examples=400)
@given(model.results(most=5), model.groups(), BATCHES, st.integers(0, 5))
def test_outcome_odds_and_witnesses_equal_brute_force(results, gate, batch, cut):
    directories = split_in_two(results, cut)
    run = run_over(directories, gate)
    explanation = Explanation(run, Order(), batch)
    share = share_by_brute_force(directories, gate, batch)
    found = explanation.odds
    assert (found.exact, found.value) == (True, pytest.approx(share))
    assert found.outcome == {0: "always-green", 1: "always-red"}.get(share, "order-dependent")
    for witness, red in ((found.red, True), (found.green, False)):
        if witness is not None:
            files = explanation.arranger.files(witness)
            assert [file.folder for file in files] == [attempt.folder for attempt in run.store.attempts]
            assert len(set(files)) == len(results)
            assert model.is_red(in_order(results, files), gate, batch) == red


@settings(max_examples=400)
@given(model.results(most=5), model.groups(), st.sets(st.integers(1, 4)), st.integers(0, 5))
def test_the_odds_for_uneven_batches_equal_brute_force(results, gate, positions, split):
    cuts = sorted(position for position in positions if position < len(results))
    directories = split_in_two(results, split)
    arranger = Explanation(run_over(directories, gate), Order(), 1).arranger
    batches = Batches.cut_at(np.array(cuts, int), len(results))
    reds = [model.is_red_with_cuts(order, gate, cuts) for order in all_orders(directories)]
    assert odds.find_odds(arranger.input_items, batches).value == pytest.approx(sum(reds) / len(reds))
    backwards = np.arange(len(results))[::-1]
    assert arranger.red_in_each(backwards, [batches]) == [model.is_red_with_cuts(results[::-1], gate, cuts)]


@given(model.results(most=6, ties=False), st.integers(0, 2))
def test_the_formula_for_one_max_failures_rule_equals_brute_force(monkeypatch, results, limit):
    monkeypatch.setattr(odds, "MOST_ENUMERATED", 0.5)
    gate = [FAST | {"maxFailures": limit}]
    found = explain(results, *gate).odds
    assert (found.exact, found.value) == (True, pytest.approx(share_by_brute_force([results], gate, 1)))


@settings(max_examples=60)
@given(model.results(most=5), model.groups(), BATCHES)
def test_sampling_is_close_and_never_claims_always(monkeypatch, results, gate, batch):
    monkeypatch.setattr(odds, "MOST_ENUMERATED", 0.5)
    found = explain(results, *gate, batch=batch).odds
    share = share_by_brute_force([results], gate, batch)
    assert found.value == pytest.approx(share, abs=0.04)
    assert found.value - 0.02 <= found.low <= found.high <= found.value + 0.02
    assert found.exact or not found.outcome.startswith("always")


@given(model.results(), model.groups(), BATCHES, st.sampled_from(list(ORDERS)))
def test_the_verdict_shown_for_each_order_is_that_of_its_replay(results, gate, batch, order):
    arranged = explain(results, *gate, batch=batch, order=order).run.store.attempts
    shown = explain(results, *gate, batch=batch).red_by_order[Order(order)]
    assert shown == model.is_red(in_order(results, arranged), gate, batch)


@given(model.results(most=5, ties=False), model.groups(), BATCHES)
def test_the_suggested_config_is_red_only_when_the_run_fails(results, gate, batch):
    suggested = suggested_groups(run_of(results, *gate))
    assert len(model.rules_of(suggested)) == len(model.rules_of(gate))
    assert share_by_brute_force([results], suggested, batch) == (not model.passes(results, gate))


def test_two_flaky_tests_in_two_thousand():
    exact = explain(flaky_suite(2000, 2), FAST, batch=1).odds
    real = explain(flaky_suite(2000, 2), FAST, batch=300).odds
    assert (exact.value, exact.exact, exact.outcome) == (0.75, True, "order-dependent")
    assert (real.value, real.exact) == (pytest.approx(0.67, abs=0.02), False)


def test_a_rare_green_order_is_found_though_sampling_never_meets_one():
    found = explain(flaky_suite(300, 200), FAST, batch=2).odds
    assert (found.value, found.outcome) == (1, "order-dependent")


def test_always_red_although_the_run_passes():
    explanation = explain(flaky_suite(500, 0), {"minTestsCount": 400, "fastFail": True}, batch=300)
    assert (explanation.odds.outcome, explanation.final_passed, explanation.can_disagree) == ("always-red", True, True)
