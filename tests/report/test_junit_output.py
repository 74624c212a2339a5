import os
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from junitparser import JUnitXml

from allure_tui.report import junit
from tests.support.commands import call, counts, refusal
from tests.support.effort import rounds
from tests.support.reports import report
from tests.support.results import result, write

SUREFIRE_S_ORDER = re.compile(
    r"(failure )*(rerunFailure )*(flakyFailure )*(skipped )?(error )?(rerunError )*(flakyError )*"
)
NASTY = ["pay", "pay ", "pay #2", "a.b", "<&>\"'", "\x00\x1b[31m\uffff", "é\n✓", "Failed to start docker", "]]>"]


def cases_in(file="out.xml"):
    """Check the form of Surefire's reports, and return each case's tags by its name."""
    suite = ElementTree.parse(file).getroot()
    assert (suite.tag, set(suite.attrib)) == ("testsuite", {"name", "time", "tests", "errors", "skipped", "failures"})
    for case in suite:
        assert (case.tag, set(case.attrib)) == ("testcase", {"name", "classname", "time"})
        assert re.fullmatch(r"\d+\.\d{3}", case.get("time"))
        assert SUREFIRE_S_ORDER.fullmatch("".join(f"{child.tag} " for child in case))
        for child in case:
            assert ("type" in child.attrib) == (child.tag != "skipped")
            assert [each.tag for each in child] == ["stackTrace"] * child.tag.startswith(("rerun", "flaky"))
    return {case.get("name"): [child.tag for child in case] for case in suite}


def outcomes(path):
    tests = call("summary --json", path).json["tests"]
    return sorted((test["status"], test["flaky"], test["retries_count"]) for test in tests)


TEST = st.tuples(
    st.sampled_from(NASTY),
    st.sampled_from(NASTY),
    st.lists(st.sampled_from(["failed", "broken"]), max_size=3),
    st.sampled_from(["passed", "failed", "broken", "skipped"]),
)


@settings(max_examples=rounds(40, 1000))
@given(st.lists(TEST, min_size=1, max_size=6))
def test_any_run_reads_back_the_same(tests):
    with TemporaryDirectory() as folder:
        for number, (name, message, failures, last) in enumerate(tests):
            statuses = [last] if last == "skipped" else [*failures, last]
            identity = {"fullName": f"shop#{number}", "historyId": str(number)}
            attempts = [result(name, status, at, message=message, **identity) for at, status in enumerate(statuses)]
            write(*attempts, folder=f"{folder}/results")
        ours = call(f"summary {folder}/results --json --junit {folder}/out.xml").json["counts"]
        assert len(cases_in(f"{folder}/out.xml")) == len(tests)
        assert outcomes(f"{folder}/out.xml") == outcomes(f"{folder}/results")
        (suite,) = JUnitXml.fromfile(f"{folder}/out.xml")
        suite.update_statistics()
        assert (suite.failures, suite.errors, suite.skipped) == (ours["failed"], ours["broken"], ours["skipped"])


def test_shards_and_legs_are_merged_and_retries_have_surefire_s_form():
    failure = {"statusDetails": {"message": "no stock", "trace": "at shop.Pay.run(Pay.java:4)"}}
    write(result("pay", "failed", 1, **failure), result("cart", "broken", 1), result("cart", "broken", 2), folder="a")
    write(result("pay", at=2), folder="b")
    Path("legs").mkdir()
    report("legs/linux.xml", "find", attributes='hostname="linux"')
    report("legs/mac.xml", "!find", attributes='hostname="mac"')
    assert call("gate a b legs --max-failures 0 --junit out.xml").code == 1
    assert cases_in() == {
        "cart": ["error", "rerunError"],
        "find (linux.xml)": [],
        "find (mac.xml)": ["failure"],
        "pay": ["flakyFailure"],
    }
    assert "✗ shop.Cart › find" in call("summary out.xml").out
    assert "no stock\n\nat shop.Pay.run(Pay.java:4)" in Path("out.xml").read_text()


def test_hidden_failures_are_errors_unless_they_are_allowed():
    write(result("pay", "failed", 1), result("pay", "skipped", 2), result("cut", "unknown"), result("cart"))
    Path("results/1-globals.json").write_text('{"errors": [{"message": "no database"}]}')
    assert call("gate results --max-failures 0 --junit out.xml").code == 3
    outside = "(outside any test) (error-outside-tests)"
    assert cases_in() == {"cart": [], "cut": ["error"], "pay": ["error"], outside: ["error"]}
    call(
        "summary results --junit out.xml --allow error-outside-tests --allow skip-hides-failure --allow unknown-status"
    )
    assert counts("out.xml") == {"passed": 1, "skipped": 2}


@pytest.mark.parametrize("mode", ["masked", "hidden"])
def test_masked_values_are_left_out_wherever_they_stand(mode):
    for secret in ("hunter2", "hunter3"):
        parameters = [{"name": "password", "value": f"'{secret}'", "mode": mode}]
        details = {"message": f"{secret} is wrong", "trace": f"password = '{secret}'"}
        write(result(f"sign_in[{secret}]", "failed", parameters=parameters, statusDetails=details, fullName="a#b"))
    call("summary results --junit out.xml")
    assert "hunter" not in Path("out.xml").read_text()
    assert counts("out.xml") == {"failed": 2}


def test_a_run_that_lost_results_does_not_look_green():
    write(result("pay"))
    Path("results/cut-result.json").write_text("{")
    assert call("gate results --max-failures 0 --junit out.xml").code == 3
    assert cases_in() == {"pay": [], "unreadable-file": ["error"]}
    call("gate results --max-failures 0 --junit out.xml --allow-unreadable")
    assert cases_in() == {"pay": []}


def test_the_guard():
    write(result())
    report("runner.xml", "pay")
    assert "among the results" in refusal("summary results --junit results/out.xml")
    assert "is not a JUnit report from allure-tui" in refusal("summary results --junit runner.xml")
    assert "both name" in refusal("summary results --junit out --markdown out")
    assert [call("summary results --junit out.xml").code for _ in range(2)] == [0, 0]
    assert "among the results" in refusal("summary out.xml --junit out.xml")


def test_a_pipe_gets_no_log_command():
    write(result("pay", "failed", message="one\n::stop-commands::x\n##vso[task.complete]"))
    reading, writing = os.pipe()
    call(f"summary results --junit /dev/fd/{writing}")
    os.close(writing)
    with open(reading) as pipe:
        text = pipe.read()
    assert ("<failure" in text, "\n::" in text, "##vso" in text) == (True, False, False)


def test_the_failures_get_the_traces_and_what_is_left_out_is_said(monkeypatch):
    monkeypatch.setattr(junit, "MOST_TRACES", 1)
    for name in ("flaky", "pay"):
        write(result(name, "failed", statusDetails={"message": "no", "trace": f"trace of {name}"}))
    write(result("flaky", at=1))
    assert "1 more have only a message" in call("summary results --junit out.xml").err
    assert re.findall(r"trace of \w+", Path("out.xml").read_text()) == ["trace of pay"]
