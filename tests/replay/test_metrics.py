"""Rules on metrics over all orders, against the replay of each order in turn."""

from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Chunk, MetricsFile
from allure_tui.replay.columns import Columns
from allure_tui.replay.explanation import Explanation
from allure_tui.replay.orders import Order
from allure_tui.replay.replay import Replay
from tests.support.results import result, run_of

SAMPLES = st.lists(st.lists(st.sampled_from([1, 4, 9]), min_size=1, max_size=2), min_size=1, max_size=3)


@given(SAMPLES, st.sampled_from(["metricMax", "metricMin"]), st.integers(0, 10), st.integers(1, 2), st.integers(1, 2))
def test_the_outcome_and_the_odds_equal_brute_force(samples, rule, limit, tests, batch):
    run = run_of(
        [result(f"t{number}") for number in range(tests)], {rule: {"key": "p", "value": limit}, "fastFail": True}
    )
    folder = Folder("results", "results")
    files = [MetricsFile(folder, f"{number}-perf.json", {"p": each}, {}) for number, each in enumerate(samples)]
    run.add(Chunk(metrics=files))
    orders = permutations([*run.store.attempts, *files])
    reds = [Replay(run.arranged(order, run.store.dialect), Columns(), batch).red for order in orders]
    share = sum(reds) / len(reds)
    odds = Explanation(run, Order(), batch).odds
    assert odds.value == pytest.approx(share)
    assert odds.outcome == {0: "always-green", 1: "always-red"}.get(share, "order-dependent")
