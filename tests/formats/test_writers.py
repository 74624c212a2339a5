"""What the writers of JUnit XML mean, and the quick way through their passes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import structs

from allure_tui.formats import junit
from allure_tui.formats.xml_stream import MAX_TAG_BYTES
from tests.support.commands import call, counts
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


def go(*names):
    tests = (case(name.lstrip("!"), FAILURE if "!" in name else "") for name in names)
    return suite('<properties><property name="go.version" value="go1.19"/></properties>', *tests)


def gradle(*names):
    tests = (case(name.lstrip("!"), FAILURE if "!" in name else "") for name in names)
    return suite(*tests, attributes='name="shop" tests="4" skipped="0" failures="1" errors="0" hostname="ci"')


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (go("!Pay", "Add", "Pay"), 0),
        (go("!Pay", "Add", "Add", "Pay"), 3),
        (go("!Rate/eu", "!Rate", "Rate/us", "Rate/eu", "Rate", "Rate/eu", "Rate/us", "Rate"), 0),
        (gradle("!pays", "adds", "pays"), 0),
        (gradle("!visa", "amex", "visa", "amex"), 3),
        (gradle("!VISA", "AMEX", "VISA"), 3),
    ],
)
def test_a_repeated_name_is_a_retry_only_if_no_mere_pass_is_repeated(text, code):
    save(text)
    assert gate("results").code == code


def test_under_surefire_the_rows_of_testng_all_count_and_its_own_copy_is_no_unread_result():
    rows = (case("rate"), case("rate", FAILURE), case("pay", "<skipped/>"), case("pay"))
    save(suite(*rows, attributes='name="shop" schema="surefire-test-report.xsd"'), "TEST-shop.xml")
    save(suite(case("pay", FAILURE)), "junitreports/TEST-shop.xml")
    assert counts() == {"passed": 2, "failed": 1}
    assert call("gate results --max-failures 1").code == 0


@pytest.mark.parametrize(("reason", "code"), [("skip", 0), ("fixme", 0), ("slow", 3)])
def test_playwright_says_why_it_skips_unless_the_run_ended_first(reason, code):
    header = 'name="a" timestamp="" hostname="" tests="2" failures="0" skipped="1" time="1" errors="0"'
    skipped = case("pay", f'<properties><property name="{reason}" value=""/></properties><skipped/>')
    save(suite(case("cart"), skipped, attributes=header))
    assert (gate("results").code, counts()) == (code, {"passed": 1, "skipped": 1})


def test_a_test_that_nextest_fails_for_being_flaky_is_flaky_too():
    save(suite(case(inside=FAILURE + '<flakyFailure message="no answer"/>')))
    assert call("gate results --max-flaky 0").code == 1


@pytest.mark.parametrize(
    ("first", "last"), [("t/test_attempts/attempt_1.xml", "t/test.xml"), ("Retries/k3x/1/a.xml", "a.xml")]
)
def test_a_runner_s_own_folder_holds_attempts(first, last):
    unnamed = 'classname="shop.Cart"' if "attempts" in first else "nothing"
    save(suite(case("pay", FAILURE), case("cart")).replace(unnamed, ""), first)
    save(suite(case("pay"), case("cart")).replace(unnamed, ""), last)
    assert (gate("results/**").code, call("gate results/** --max-flaky 0").code) == (0, 1)


def test_the_subtests_in_the_header_of_pytest_9_hide_no_rerun():
    source = (
        "tries = []\ndef test_a(subtests):\n    tries.append(1)\n    with subtests.test(): pass\n    assert tries[1:]"
    )
    Path("test_a.py").write_text(source)
    subprocess.run([sys.executable, "-m", "pytest", "--reruns=1", "--junitxml=results/j.xml"], capture_output=True)
    assert [test["flaky"] for test in call("summary results --json").json["tests"]] == [True]


def of_xunit(suite_id, errors=()):
    test = {"name": "Shop.Cart.Pays", "status": "passed", "suite": suite_id * 32, "extra": {"type": "Shop.Cart"}}
    results = {"tests": [test], "extra": {"suites": [{"errors": list(errors)}]}}
    save(json.dumps({"reportFormat": "CTRF", "results": results}), "out.json")
    return call("summary results --json").json["tests"]


def test_xunit_s_ctrf_has_a_new_suite_in_each_run_and_its_clean_up_errors_apart():
    assert of_xunit("a")[0]["retry_hash"] == of_xunit("b")[0]["retry_hash"]
    assert [test["status"] for test in of_xunit("a", [{"type": "test-class-cleanup"}])] == ["passed", "broken"]


@pytest.mark.parametrize(("adapter", "status"), [("executor://1/xunit.v3/3.2", "skipped"), ("mstest", "broken")])
def test_an_explicit_test_of_xunit_is_not_runnable_and_no_failure(adapter, status):
    definition = f'<UnitTest id="1"><TestMethod className="Cart" adapterTypeName="{adapter}"/></UnitTest>'
    results = '<Results><UnitTestResult testId="1" testName="Manual" outcome="NotRunnable"/></Results>'
    save(f"<TestRun>{results}<TestDefinitions>{definition}</TestDefinitions></TestRun>", "a.trx")
    assert counts() == {status: 1}
