from hashlib import md5

import pytest

from allure_tui.model.dialects import DIALECTS
from tests.support.results import result, run_of


def grouped(results, dialect="allure3"):
    """Each test's statuses, oldest first."""
    store = run_of(results, dialect=DIALECTS[dialect]).store
    return [[attempt.status for attempt in test.attempts] for test in store.tests()]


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
