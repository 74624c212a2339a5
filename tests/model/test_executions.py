from hypothesis import given
from hypothesis import strategies as st

from allure_tui.model.executions import PAUSE_BETWEEN_RUNS, Executions
from tests.support.results import result, run_of

HOUR = 3600


@given(st.lists(st.tuples(st.integers(0, 60), st.sampled_from((0, 0, 1, 7))), min_size=1, max_size=12))
def test_a_run_starts_wherever_nothing_has_run_for_six_hours(hours):
    store = run_of([result(at=at * HOUR, took=took * HOUR * 1000) for at, took in hours]).store

    def follows_a_pause(start):
        stops = [each.stop for each in store.attempts if each.start < start]
        return stops and start - max(stops) > PAUSE_BETWEEN_RUNS

    starts = sorted({each.start for each in store.attempts})
    assert Executions(store).run_starts == list(filter(follows_a_pause, starts))
