import pytest

from allure_tui.explorer.groups import Groups, cause_of
from tests.support.results import result, run_of


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ("no order 1234 after 2.5 s\nmore", "no order # after # s"),
        ("session 3f2a9c1e-77aa at 0x7f3a2b10", "session # at #"),
        ("expected 200 but was 503", "expected 200 but was 503"),
        (None, "(no message)"),
    ],
)
def test_a_cause_leaves_out_what_differs_from_test_to_test(message, cause):
    run = run_of([result(status="failed", message=message)])
    assert cause_of(run.store.attempts[0]) == cause


@pytest.mark.parametrize("folded", [True, False])
def test_groups_are_numbered_as_they_are_met_and_fold_one_by_one(folded):
    attempts = run_of([result("b"), result("a"), result("b")]).store.attempts
    groups = Groups(lambda attempt: attempt.name, folded)
    assert [groups(attempt) for attempt in attempts] == [1, 2, 1]
    groups.toggle(1)
    assert groups.is_folded(1) != folded
    assert groups.is_folded(2) == folded
