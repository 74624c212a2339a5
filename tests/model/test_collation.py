import pytest

from allure_tui.model.dialects import sort_names


@pytest.mark.parametrize("expected", [["10", "9", "a", "A", "a_1", "a-1", "B"], ["e", "E", "é", "É", "f"]])
def test_names_sort_as_in_javascript(expected):
    names = sorted(expected, reverse=True)
    sort_names(names)
    assert names == expected
