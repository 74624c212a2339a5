from hypothesis import given
from hypothesis import strategies as st

from allure_tui.model.text import plain
from allure_tui.model.text.wrap import fit, spread, unwrapped, width_of, wrap

SPANS = st.tuples(st.text("ab 結-", max_size=30), st.sampled_from(["text", "dim"]))
LINES = st.lists(SPANS, max_size=4)


@given(LINES, st.integers(0, 40))
def test_a_fitted_line_has_exactly_the_width(line, width):
    assert width_of(fit(line, width)) == width


@given(LINES, st.integers(4, 40))
def test_wrapping_stays_within_the_width_and_loses_only_spaces(line, width):
    rows = wrap(line, width)
    assert max(width_of(row) for row in rows) <= width
    assert "".join(plain(row) for row in rows).replace(" ", "") == plain(line).replace(" ", "")


@given(LINES, st.integers(4, 40))
def test_wrapping_can_be_undone(line, width):
    assert unwrapped(wrap(line, width), 0, None) == plain(line).rstrip()


def test_an_item_wraps_under_its_first_word():
    rows = wrap([("  - one two three", "text")], 12)
    assert [plain(row).rstrip() for row in rows] == ["  - one two", "    three"]


def test_the_left_part_gives_way_but_not_what_is_kept():
    line = spread([("a very long title", "text")], [("2 s", "dim")], 16, kept=[(" new ", "warning")])
    assert plain(line) == "a very … new 2 s"
