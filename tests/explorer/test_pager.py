import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from allure_tui.explorer.pager import Pager

LINES = st.lists(
    st.tuples(st.sampled_from(["a", "é", "結"]), st.sampled_from([0, 1, 30, 5000])), min_size=1, max_size=6
)
HUNDRED_LINES = "".join(f"line {number:02}\n" for number in range(100))
LINE_BYTES = len("line 00\n")


def pager_of(text, width=80, height=3):
    pager = Pager(io.BytesIO(text.encode()))
    pager.resize(width, height)
    return pager


def text_of(lines):
    return "".join(letter * count + "\n" for letter, count in lines)


@given(LINES)
def test_the_pager_shows_every_character_once_in_either_direction(lines):
    text = text_of(lines)
    pager = pager_of(text, height=10_000)
    rows = pager.rows()
    assert "".join(rows) == text.replace("\n", "")
    pager.resize(80, 3)
    pager.to_end()
    assert pager.rows() == rows[-3:]
    pager.scroll(-len(rows))
    assert pager.rows() == rows[:3]


@given(LINES, st.integers(0, 300))
def test_the_offset_is_where_the_top_row_starts_and_a_jump_leads_back_there(lines, rows_down):
    text = text_of(lines)
    all_rows = pager_of(text, width=79, height=10_000).rows()
    pager = pager_of(text, width=79, height=1)
    pager.scroll(rows_down)
    top = pager.top
    offset = pager.offset
    rows_above = all_rows[: min(rows_down, len(all_rows) - 1)]
    text_above = text.encode()[:offset].decode(errors="ignore")
    assert text_above.replace("\n", "") in ("".join(rows_above), "".join(rows_above)[:-1])  # the grid may split one
    pager.to_start()
    pager.jump_to(offset)
    assert pager.top == top


@pytest.mark.parametrize(
    ("offset", "top_line"),
    [(-5, 0), (0, 0), (50 * LINE_BYTES - 1, 49), (50 * LINE_BYTES, 50), (99 * LINE_BYTES, 97), (10**9, 97)],
)
def test_a_jump_goes_to_the_row_of_that_byte_and_never_past_the_last_page(offset, top_line):
    pager = pager_of(HUNDRED_LINES)
    pager.jump_to(offset)
    assert pager.rows() == [f"line {number:02}" for number in range(top_line, top_line + 3)]
    assert pager.offset == top_line * LINE_BYTES


@pytest.mark.parametrize("text", ["", "short"])
def test_a_text_that_fits_stays_in_view(text):
    pager = pager_of(text)
    pager.jump_to(3)
    assert "".join(pager.rows()) == text
    assert pager.offset == 0
    assert pager.percent == 100


def test_resizing_keeps_the_place_in_a_long_line():
    pager = pager_of("".join(f"{number:04} " for number in range(500)), width=10)
    pager.scroll(20)
    assert pager.rows()[0] == "0040 0041 "
    pager.resize(20, 3)
    assert pager.rows()[0] == "0040 0041 0042 0043 "


def test_a_taller_last_page_is_filled_from_above():
    pager = pager_of(HUNDRED_LINES)
    pager.to_end()
    pager.resize(80, 10)
    assert pager.rows()[0] == "line 90"


def test_a_search_goes_on_from_its_match_and_wraps_round_even_after_a_resize():
    pager = pager_of(HUNDRED_LINES)
    assert any(pager.search("LINE 5"))
    assert pager.rows()[-1] == "line 50"
    pager.resize(40, 3)
    assert any(pager.search("line 5"))
    assert pager.rows()[-1] == "line 51"
    assert any(pager.search("line 7", backwards=True))
    assert pager.rows()[-1] == "line 79"
    assert not any(pager.search("absent"))
