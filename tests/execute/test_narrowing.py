import random
from itertools import combinations

import pytest

from allure_tui.execute.narrowing import is_confirmed, narrow_down

LANE = list(range(99))
MOST_RUNS = 29


def search(fails_after, lane=LANE):
    """Return the polluters, or None if none can be blamed. The first two runs are those that a bisect starts with."""
    runs = []

    def tried(before):
        runs.append(before)
        return fails_after(before)

    found = None if tried([]) or not tried(lane) else narrow_down(lane, tried)
    found = found if found and is_confirmed(found, tried) else None
    assert len(runs) <= MOST_RUNS
    return found


def test_any_one_or_two_polluters_of_a_hundred_tests_are_found():
    for polluters in [*combinations(LANE, 1), *combinations(LANE, 2)]:
        assert search(set(polluters).issubset) == (list(polluters), True)


def test_of_two_that_each_suffice_one_is_named():
    assert search(lambda before: 5 in before or 60 in before).needed == [60]


def test_a_polluter_whose_harm_was_undone_is_passed_over():
    def fails_after(before):
        last_word = [test for test in before if test in (10, 40, 70)][-1:]
        return last_word in ([10], [70])

    assert search(fails_after).needed == [70]


def test_three_are_named_in_a_short_lane_and_nobody_where_the_runs_do_not_suffice():
    assert search({1, 3, 5}.issubset, LANE[:8]) == ([1, 3, 5], True)
    found = search(lambda before: len(before) >= 50)
    assert (len(found.needed), found.is_least) == (50, False)


@pytest.mark.parametrize("lane", [LANE, LANE[:3], [0]])
@pytest.mark.parametrize("chance", [0.2, 0.5, 0.8])
def test_chance_is_blamed_on_another_test_less_than_once_in_500(lane, chance):
    generator = random.Random(1)
    blamed = [search(lambda before: generator.random() < chance, lane) for _ in range(5000)]
    assert sum(found is not None for found in blamed) < 10
