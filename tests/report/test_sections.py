"""A section is built once, and text and Markdown both draw it."""

import pytest
from markdown_it import MarkdownIt

from allure_tui.model.text import Linked, plain
from allure_tui.report import summary
from allure_tui.report.markup import MOST_BYTES, document, inline
from allure_tui.report.section import Item, Listing, Quoted, Section, Table, section_lines
from tests.support.commands import call
from tests.support.results import result, write


def test_text_indents_each_level_counts_what_is_left_out_and_keeps_the_links():
    item = Item(Linked([("pay", "text")], "its target"), [[("no stock", "dim")]])
    lines = list(section_lines(None, Section("Slow", [Listing([item], 3, "test")], "by time")))
    assert list(map(plain, lines)) == ["", "Slow  by time", "  pay", "    no stock", "  and 2 more tests"]
    assert lines[2].target == "its target"


def test_a_section_in_the_list_shows_in_text_and_in_markdown(monkeypatch):
    section = Section("Slow", [Table(["Test"], "<", [[(Quoted("a|b"), "text")]], 2, "test")])
    monkeypatch.setattr(summary, "SECTIONS", [lambda _: section])
    write(result())
    assert call("summary results").out.endswith("Slow\n  a|b\n  and 1 more test\n")
    assert (
        "### Slow\n\n| Test |\n| --- |\n| `a¦b` |\n\n*1 more test left out.*"
        in call("summary results --markdown -").out
    )


@pytest.mark.parametrize("kind", [str, Quoted])
@pytest.mark.parametrize("pieces", [["www", ".a.test"], ["!", "[a](https://a.test)"], ["`", "@all"], ["<b", ">"]])
def test_spans_never_combine_into_markup_even_if_nobody_marked_them_as_quoted(kind, pieces):
    first, second = pieces
    (_, paragraph, _) = MarkdownIt("gfm-like").parse(inline([(kind(first), "text"), (second, "dim")]))
    assert {child.type for child in paragraph.children} <= {"text", "code_inline"}
    assert not any("@" in child.content for child in paragraph.children if child.type == "text")


def test_only_the_longest_section_is_cut_to_fit():
    long = Listing([[(Quoted("結" * 400), "text")]] * 100, 100, "cause")
    short = Listing([[("shard", "text")]] * 60, 60, "shard")
    text = document("Title", [Section("Short", [short]), Section("Long", [long])])
    assert len(text.encode()) < MOST_BYTES
    assert (text.count("- shard"), "75 more causes left out" in text) == (60, True)


@pytest.mark.parametrize("output", ["", "--markdown -"])
def test_an_incomplete_gate_names_each_test_once(output):
    write(result("test_pay", "failed"), result("test_pay", "skipped", at=1), result("test_cart"))
    ended = call(f"gate results --max-failures 0 {output}")
    assert (ended.code, ended.out.count("test_pay"), "⚑ skip-hides-failure" in ended.out) == (3, 1, True)
