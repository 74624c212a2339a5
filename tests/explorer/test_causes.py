from types import SimpleNamespace

from allure_tui.analysis.causes import causes_of
from allure_tui.explorer.causes import Causes
from tests.support.results import add, result, run_of


def grouped(run, before=None):
    return (Causes() if before is None else before).brought_up_to(SimpleNamespace(run=run.snapshot()), {}, None)


def failures(message, *names):
    return [result(name, "failed", message=message) for name in names]


def test_the_causes_are_the_summarys_and_keep_their_keys_as_results_arrive():
    run = run_of(failures("KeyError: price", "a", "b"))
    before = grouped(run)
    (key,) = before
    add(run, failures("OSError: no database", "c", "d", "e"))
    after = grouped(run, before)
    assert list(after.values()) == causes_of(run)
    assert after[key].text == "KeyError: price"
    assert after.places[int(key)] == 1


def test_a_retried_failure_has_a_cause_for_the_replay_but_is_not_left():
    retries = [result(name, at=100) for name in "bc"]
    run = run_of([*failures("KeyError: price", "a", "b"), *failures("OSError: no database", "c"), *retries])
    causes = grouped(run)
    a, b, c, *_ = run.store.attempts
    assert causes.left == [a]
    assert not causes.are_shared
    assert causes.of(b) is causes.of(a)
    assert causes.of(a).failures == [a]
    assert causes.of(c).text == "OSError: no database"
