"""What the writers of JUnit XML mean, and the quick way through their passes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from allure_tui.formats import junit
from allure_tui.formats.xml_stream import MAX_TAG_BYTES
from tests.support.commands import counts
from tests.support.inputs import gate
from tests.support.reports import FAILURE, case, save, suite

GRADLE = 'name="shop" tests="2" skipped="0" failures="1" errors="0" timestamp="2026-03-01T10:00:00"'
GO = '<properties><property name="go.version" value="1.24"/></properties>'


@pytest.mark.parametrize(
    ("attributes", "start", "name", "code"),
    [
        ('name="jest tests"', "", "pay", 1),
        ('name="Mocha Tests"', "", "pay", 1),
        ('name="shop"', GO, "TestPay", 0),
        (GRADLE, "", "pay()", 0),
        (GRADLE, "", "[1] visa", 1),
        (GRADLE, "", "pays by card", 3),
        ('name="shop"', "", "pay", 3),
    ],
)
def test_a_failure_and_then_a_pass_is_what_its_writer_means(attributes, start, name, code):
    save(suite(start, case(name, FAILURE), case(name), attributes=attributes))
    assert gate("results").code == code


@pytest.mark.parametrize(
    ("inside", "status"),
    [
        ('<skipped message="Unable to find executable"/>', "broken"),
        ('<skipped message="not today"/>', "skipped"),
        (f'<skipped message="TEST_CASE tagged with !mayfail"/>{FAILURE}', "skipped"),
        (f'<skipped type="todo"/>{FAILURE}', "skipped"),
        ('<error type="PHPUnit\\Framework\\RiskyTestError"/>', "passed"),
    ],
)
def test_an_element_may_mean_another_status_than_its_tag(inside, status):
    save(suite(case(inside=inside)))
    assert counts() == {status: 1}


def test_names_beyond_ascii_parse():
    save(suite(case(inside=f'<備考 größe="1"/>{FAILURE}')))
    assert counts() == {"failed": 1}


def test_a_huge_attribute_is_refused():
    save(suite(case(), case("x" * 2 * MAX_TAG_BYTES)))
    assert "limit of 4" in gate("results").findings["unreadable-file"]["message"]


NAMES = st.sampled_from(["pay", " pay ", "a &amp; b", "größe", "a > b", "", "a\tb", "\x1b[1mb"])
HIDDEN = case("hidden")
INSIDES = st.sampled_from(
    [
        "",
        " ",
        FAILURE,
        "<skipped/>",
        "<system-out>a &lt; b</system-out>",
        f"<system-err><![CDATA[{HIDDEN}]]></system-err>",
    ]
)
PIECES = st.one_of(
    st.builds(case, NAMES, INSIDES),
    st.sampled_from(["\r\n", f"<!-- {HIDDEN} -->", f"<system-out><![CDATA[{HIDDEN}]]></system-out>", suite(case())]),
)


@given(st.lists(PIECES, max_size=12))
def test_skimming_gives_what_the_parser_gives(pieces):
    path = str(save(suite(case("first"), *pieces)))
    skimmed, parsed = (junit._Reading(path).contents(skims).attempts for skims in (True, False))
    assert list(map(structs.astuple, skimmed)) == list(map(structs.astuple, parsed))
