from collections import Counter
from copy import copy

from hypothesis import given
from hypothesis import strategies as st

from allure_tui.model.dialects import DIALECTS
from allure_tui.model.store import Flip, RetryStore
from tests.support import model
from tests.support.results import false_red, result, run_of


@given(model.results(most=20))
def test_every_position_equals_a_regrouping_of_that_prefix(results):
    store = run_of(results).store
    for position in range(len(results) + 1):
        expected = model.regroup(results[:position])
        tests = list(store.tests(position))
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


@given(model.results(), st.sampled_from(list(DIALECTS.values())), st.integers(0, 13))
def test_a_snapshot_finds_its_own_attempts_and_no_later_ones(results, dialect, position):
    keyless = result(fullName=None, historyId=None)
    attempts = run_of([*results[:2], keyless, *results[2:]]).store.attempts
    store = RetryStore(dialect, rekey=True)
    for attempt in attempts[:position]:
        store.add(attempt)
    snapshot = store.snapshot()
    for attempt in attempts[position:]:
        store.add(attempt)
    expected = [arrival if arrival < position else None for arrival in range(len(attempts))]
    assert list(map(snapshot.arrival_of, attempts)) == expected
    assert store.keyless
    assert store.arrival_of(copy(attempts[0])) is None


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
