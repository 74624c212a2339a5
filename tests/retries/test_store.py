from collections import Counter
from hashlib import md5

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allure_tui.retries.dialects import DIALECTS
from allure_tui.retries.store import Flip
from tests.support import model
from tests.support.results import false_red, result, run_of


def grouped(results, dialect="allure3"):
    """Each test's statuses, oldest first."""
    store = run_of(results, dialect=DIALECTS[dialect]).store
    return [[attempt.status for attempt in test.attempts] for test in store.tests()]


@given(model.results(most=20))
def test_every_position_equals_a_regrouping_of_that_prefix(results):
    store = run_of(results).store
    for position in range(len(results) + 1):
        expected, tests = model.regroup(results[:position]), list(store.tests(position))
        assert [[each.file_name for each in test.attempts] for test in tests] == [
            [each["uuid"] for each in attempts] for attempts in expected
        ]
        assert [test.survivor.file_name for test in tests] == [attempts[-1]["uuid"] for attempts in expected]
        assert [test.retries_status_change for test in tests] == [
            len({each["status"] for each in attempts}) > 1 for attempts in expected
        ]
        assert +Counter(store.counts(position)) == Counter(attempts[-1]["status"] for attempts in expected)


@given(model.results(ties=False), st.randoms())
def test_without_ties_the_counts_do_not_depend_on_order(results, random):
    assert run_of(random.sample(results, len(results))).store.counts() == run_of(results).store.counts()


@given(model.results(most=20))
def test_a_flip_is_exactly_an_arrival_that_changes_a_status(results):
    def statuses(position):
        return [attempts[-1]["status"] for attempts in model.regroup(results[:position])]

    changes = [
        (arrival, before, after)
        for arrival in range(len(results))
        for before, after in zip(statuses(arrival), statuses(arrival + 1), strict=False)
        if before != after
    ]
    assert [(flip.arrival, flip.before, flip.after) for flip in run_of(results).store.flips] == changes


def test_a_flip_names_the_attempt_that_it_retracted():
    assert run_of(false_red()).store.flips == [Flip(arrival=3, retracted=1, before="failed", after="passed")]


def test_retries_are_listed_newest_first():
    (test,) = run_of([result(status="broken", at=2), result(at=3), result(status="failed", at=1)]).store.tests()
    assert ([retry.status for retry in test.retries], test.retries_count) == (["broken", "failed"], 2)


def test_an_insert_ranks_two_attempts_however_many_the_test_has(monkeypatch):
    ranked = []
    monkeypatch.setattr(type(DIALECTS["allure3"]), "rank", lambda _, attempt: ranked.append(1) or attempt.start)
    run_of([result(at=number * 7 % 1000) for number in range(1000)])
    assert len(ranked) <= 2000


def test_the_retry_hash_is_spelled_as_allure_spells_it():
    def digest(text):
        return md5(text.encode()).hexdigest()

    attempt = run_of([result(testCaseId="case", historyId="old", parameters={"B": "2", "a": "1"})]).store.attempts[0]
    assert {name: dialect.retry_hash(attempt) for name, dialect in DIALECTS.items()} == {
        "allure3": digest(f"{digest('case')}:{digest('a:1,B:2')}:default"),
        "allure2": f"{digest('case')}.{digest('B:2,a:1')}",
        "allure2-legacy": "old",
    }


def twice(value):
    return [{"name": "n", "value": value}] * 2


@pytest.mark.parametrize(
    ("first", "second", "tests"),
    [
        ({}, {}, (1, 1, 1)),
        ({"parameters": {"n": 1}}, {"parameters": {"n": 2}}, (1, 2, 2)),
        ({"parameters": twice("x"), "historyId": "h"}, {"parameters": {"n": "x"}, "historyId": "h"}, (2, 1, 1)),
        ({"parameters": [{"name": "n", "value": "x", "excluded": True}]}, {}, (1, 1, 1)),
        ({"parameters": [{"name": "n", "value": "x", "mode": "hidden"}]}, {}, (2, 2, 2)),
        ({"labels": {"ALLURE_ID": "7"}}, {"name": "other", "labels": {"AS_ID": "7"}}, (1, 2, 2)),
        ({"labels": {"ALLURE_ID": "-1"}}, {"name": "other", "labels": {"ALLURE_ID": "-1"}}, (2, 2, 2)),
        ({"labels": {"tag": "@allure.id:7"}}, {"name": "other", "labels": {"tag": "@allure.id:7"}}, (2, 2, 2)),
        ({"testCaseId": "x"}, {"testCaseId": "y"}, (2, 2, 1)),
        ({"fullName": "", "historyId": ""}, {"fullName": "", "historyId": ""}, (2, 2, 2)),
        ({"labels": {"browser": "chrome"}}, {"labels": {"browser": "firefox"}}, (2, 1, 1)),
    ],
)
def test_what_each_dialect_merges(first, second, tests):
    assert tuple(len(grouped([result(**first), result(at=1, **second)], name)) for name in DIALECTS) == tests


@pytest.mark.parametrize(("dialect", "survivor"), [("allure3", "failed"), ("allure2", "passed")])
def test_an_attempt_with_no_time_is_newest_in_allure3_and_oldest_in_allure2(dialect, survivor):
    assert grouped([result(status="failed", at=None), result(at=5)], dialect)[0][-1] == survivor


def test_the_stop_stands_in_for_a_missing_start():
    assert grouped([result(at=5), result(status="failed", at=None, stop=1)]) == [["failed", "passed"]]
