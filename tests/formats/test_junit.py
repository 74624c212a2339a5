import subprocess
import sys
from pathlib import Path

import pytest

from allure_tui.formats.building import milliseconds_of
from allure_tui.formats.registry import read_detail
from tests.support.commands import call, counts
from tests.support.reports import FAILURE, attempts_in, case, save, suite, suites

LOST = {
    "a bare failure": suite(case(inside="<failure>wrong</failure>")),
    "two failures": suite(case(inside=FAILURE * 2)),
    "a nested suite": suites(suite(case("a"), suite(case(inside=FAILURE)))),
    "beside a bare suite": suites("<testsuite/>", suite(case(inside=FAILURE))),
    "an error in a suite": suite(case(), '<error message="no database"/>'),
    "a later skip": suite(case(inside=FAILURE), case(inside='<skipped message="x"/>')),
    "another project": suites(
        suite(case(inside=FAILURE), attributes='hostname="firefox"'), suite(case(), attributes='hostname="webkit"')
    ),
}


@pytest.mark.parametrize("report", LOST.values(), ids=LOST)
def test_a_failure_that_allure_loses_is_counted_and_explained(report):
    save(report)
    judged = call("gate results --max-failures 0 --json")
    assert (judged.code, list(judged.findings)) == (1, ["allure3-loses-result"])
    explained = call("explain results --max-failures 0 --fast-fail --check")
    assert explained.code == 1
    assert "FALSE GREEN" in explained.out
    assert call("explain results --max-failures 0 --json").json["outcome"] == "always-green"


@pytest.mark.parametrize(
    "cases",
    [
        case(inside='<flakyFailure message="wrong"/>'),
        case(inside='<flakyError message="wrong"><stackTrace>at a.B(B.java:1)</stackTrace></flakyError>'),
    ],
)
def test_retries_are_attempts_and_make_a_test_flaky(cases):
    save(suite(cases))
    summary = call("summary results --json")
    assert (summary.json["attempts"], counts(), summary.findings) == (2, {"passed": 1}, {})
    assert call("gate results --max-flaky 0").code == 1
    assert call("explain results --max-failures 0 --fast-fail --json").json["outcome"] == "always-green"


def test_rows_that_differ_in_their_properties_are_tests():
    rows = [f'<properties><property name="n" value="{n}"/></properties>' for n in (1, 2)]
    save(suite(case(inside=rows[0]), case(inside=rows[1] + FAILURE)))
    assert counts() == {"passed": 1, "failed": 1}


def test_of_two_reports_the_later_timestamp_wins():
    save(suite(case(inside=FAILURE), attributes='timestamp="2026-01-02T10:05:00"'), "a.xml")
    save(suite(case(), attributes='timestamp="2026-01-02T10:00:00"'), "b.xml")
    assert counts() == {"failed": 1}
    assert "allure3-loses-result" in call("summary results --json").findings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1", "windows-1252"])
def test_any_declared_encoding_gives_the_same_name(encoding):
    declaration = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?>\r\n'
    save(declaration + suite(case("café &amp; thé", FAILURE)), encoding=encoding)
    assert [(each.name, each.status) for each in attempts_in("results")] == [("café & thé", "failed")]


def test_colour_codes_and_cdata_stay_text():
    save(suite(case(inside='<failure message="\x1b[31mred\x1b[0m"><![CDATA[a <b> &amp; c]]></failure>')))
    assert read_detail(attempts_in("results")[0]).body.trace == "a <b> &amp; c"
    shown = call("summary results").out
    assert "1 × red" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize(("time", "expected"), [("1,234.5", 1_234_500), ("0,5", 500), ("-1", 0), ("soon", 0), ("", 0)])
def test_odd_times(time, expected):
    assert milliseconds_of(time) == expected


@pytest.mark.parametrize("text", ["", suite(case("b"), case("c"))[:-30]])
def test_an_empty_or_cut_off_report_makes_a_gate_incomplete(text):
    save(suite(case()), "a.xml")
    damaged = save(text, "TEST-b.xml")
    ended = call("gate results --max-failures 0")
    assert ended.code == 3
    assert str(damaged) in ended.out


def test_unrelated_files_are_ignored_without_a_word():
    save(suite(case()))
    save("<project><testcase/></project>", "pom.xml")
    save('{"name": "shop"}', "package.json")
    save("[1, 2]", "numbers.json")
    ended = call("gate results --max-failures 0 --json")
    assert (ended.code, ended.findings, ended.err) == (0, {}, "")


def test_no_entity_is_resolved():
    Path("secret.txt").write_text("hunter2")
    declared = f'<!DOCTYPE t [<!ENTITY a "hunter2"><!ENTITY b SYSTEM "file://{Path.cwd()}/secret.txt">]>'
    save(declared + suite(case(inside='<failure message="&a;">&b;</failure>')))
    ended = call("gate results --max-failures 0 --json")
    assert ended.code in (1, 3)
    assert "hunter2" not in ended.out + call("summary results --json").out


def test_endless_nesting_is_refused():
    save("<testsuite>" * 100_000 + case() + "</testsuite>" * 100_000, "deep.xml")
    save(suite(case()))
    assert call("gate results --max-failures 0 --json").findings["unreadable-file"]["files"] == ["results/deep.xml"]


def test_output_is_an_attachment_that_is_read_on_demand():
    save(suite(case("a"), case("b", FAILURE + "<system-out>paid 3 &lt; 4</system-out>")))
    (output,) = read_detail(attempts_in("results")[1]).body.attachments
    assert (output.name, output.embedded()) == ("Output", b"paid 3 < 4")


def test_a_report_named_by_itself_is_read_without_its_neighbours():
    one = save(suite(case("a")), "a.xml")
    other = save(suite(case("b", FAILURE)), "b.xml")
    assert counts(str(one)) == {"passed": 1}
    assert call("explain --json --max-failures 0", other, one).json["red_order"] == [str(other), str(one)]


def test_real_pytest_with_reruns():
    Path("test_shop.py").write_text(
        "import pytest\n"
        "tries = []\n"
        "def test_passes(): pass\n"
        "def test_fails(): assert 1 == 2\n"
        "def test_flaky(): tries.append(1); assert len(tries) > 1\n"
        "def test_skips(): pytest.skip('not today')\n"
    )
    command = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "--reruns=2", "--junitxml=results/junit.xml"]
    assert subprocess.run(command, capture_output=True, check=False).returncode == 1
    assert counts() == {"passed": 2, "failed": 1, "skipped": 1}
    tests = call("summary results/junit.xml --json").json["tests"]
    assert {test["name"]: test["retries_count"] for test in tests if test["retries_count"]} == {
        "test_fails": 2,
        "test_flaky": 1,
    }
    assert [test["name"] for test in tests if test["flaky"]] == ["test_flaky"]


@pytest.mark.parametrize(("again", "is_another_run"), [(["pay", "cart", "ship"], True), (["pay"], False)])
def test_the_report_of_another_run_is_told_from_that_of_a_rerun(again, is_another_run):
    first = [case("pay", FAILURE), case("cart"), case("ship")]
    save(suite(*first, attributes='name="shop" timestamp="2026-01-05T10:00:00"'), "first.xml")
    save(suite(*map(case, again), attributes='name="shop" timestamp="2026-01-05T10:00:09"'), "second.xml")
    assert ("several-runs" in call("summary results --json").findings) == is_another_run
