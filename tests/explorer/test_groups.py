import pytest

from allure_tui.explorer.sorting import Groups
from tests.support.results import result, run_of


@pytest.mark.parametrize("folded", [True, False])
def test_groups_are_numbered_as_they_are_met_and_fold_one_by_one(folded):
    attempts = run_of([result("b10"), result("b9"), result("b10")]).store.attempts
    groups = Groups(lambda attempt: attempt.name)
    assert [groups(attempt) for attempt in attempts] == [1, 2, 1]
    assert groups.places_by_name(3)[2] < groups.places_by_name(3)[1]
    groups.toggle(1)
    assert groups.folded(folded, 3).tolist()[1:] == [not folded, folded]
