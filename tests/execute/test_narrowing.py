import random
from collections import Counter
from itertools import combinations

import pytest

from allure_tui.execute.bisect import narrow_down

LANE = list(range(99))
MOST_RUNS = 29  # one more tries the command that is printed


def search(fails_after, lane=LANE):
    runs = []
    conclusion = narrow_down(lane, lambda before: runs.append(before) or fails_after(before))
    assert len(runs) <= MOST_RUNS
    return conclusion


def test_any_one_or_two_polluters_of_a_hundred_tests_are_found():
    for polluters in [*combinations(LANE, 1), *combinations(LANE, 2)]:
        assert search(set(polluters).issubset) == ("polluted", list(polluters), True)


def test_of_two_that_each_suffice_one_is_named():
    assert search(lambda before: 5 in before or 60 in before).before == [60]


def test_a_polluter_whose_harm_was_undone_is_passed_over():
    def fails_after(before):
        last_word = [test for test in before if test in (10, 40, 70)][-1:]
        return last_word in ([10], [70])

    assert search(fails_after).before == [70]


def test_three_are_named_in_a_short_lane_and_nobody_where_the_runs_do_not_suffice():
    assert search({1, 3, 5}.issubset, LANE[:8]) == ("polluted", [1, 3, 5], True)
    conclusion = search(lambda before: len(before) >= 50)
    assert (conclusion.outcome, len(conclusion.before), conclusion.is_narrowed) == ("polluted", 50, False)


@pytest.mark.parametrize("lane", [LANE, [0], []])
def test_a_test_that_always_or_never_fails(lane):
    assert search(lambda before: True, lane).outcome == "fails-alone"
    assert search(lambda before: False, lane).outcome == "not-reproduced"


@pytest.mark.parametrize("lane", [LANE, LANE[:3], [0]])
@pytest.mark.parametrize("chance", [0.2, 0.5, 0.8])
def test_chance_is_blamed_on_another_test_less_than_once_in_500(lane, chance):
    generator = random.Random(1)
    outcomes = Counter(search(lambda before: generator.random() < chance, lane).outcome for _ in range(5000))
    assert outcomes["polluted"] < 10
    assert outcomes["flaky"] > (4850 if chance == 0.5 else 3500)
