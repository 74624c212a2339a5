import itertools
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
from tests.support.inputs import make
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
        assert (case.tag, set(case.attrib) - {"file", "line"}) == ("testcase", {"name", "classname", "time"})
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


def written(results="results", options=""):
    """Return the test cases of the report."""
    assert call(f"summary {results} --junit out.xml {options}").code == 0
    return list(ElementTree.parse("out.xml").getroot())


def names_in(cases):
    return [(case.get("classname"), case.get("name")) for case in cases]


@pytest.mark.parametrize(
    ("name", "full_name", "labels", "expected"),
    [
        ("adds", "shop:cart.test.js#Cart empty adds", {}, ("shop:cart.test.js", "Cart empty adds")),
        ("fixes #12", "shop:cart.test.js#Cart fixes #12", {}, ("shop:cart.test.js", "Cart fixes #12")),
        ("adds", "cart.spec.js › Cart › adds", {"subSuite": "Cart"}, ("cart.spec.js › Cart", "adds")),
        ("Cart#total", "cart.spec.js › Cart#total", {}, ("cart.spec.js", "Cart#total")),
        ("adds", "cart.spec.js › bug #12 › adds", {}, ("cart.spec.js › bug #12", "adds")),
        ("adds", "shop:cart.js: Cart > empty > adds", {}, ("shop:cart.js: Cart > empty", "adds")),
        ("adds", "cart.spec.js:3:5", {"suite": "cart.spec.js", "subSuite": "Cart"}, ("cart.spec.js › Cart", "adds")),
        ("test_adds[1]", "tests.test_cart.TestCart#test_adds", {}, ("tests.test_cart.TestCart", "test_adds[1]")),
        ("It adds", "shop.CartTest.adds", {"testClass": "shop.CartTest"}, ("shop.CartTest", "It adds")),
    ],
)
def test_a_name_keeps_the_file_and_the_describe_blocks(name, full_name, labels, expected):
    write(result(name, fullName=full_name, labels=labels))
    assert names_in(written()) == [expected]
    Path("out.xml").rename("first.xml")
    assert names_in(written("first.xml")) == [expected]


def masked(value):
    return [{"name": "password", "value": value, "mode": "masked"}]


@pytest.mark.parametrize(
    ("one", "other", "names"),
    [
        (
            {"fullName": "a#x", "labels": {"suite": "Cart"}},
            {"fullName": "a#y", "labels": {"suite": "List"}},
            {"adds (Cart)", "adds (List)"},
        ),
        ({"fullName": "a#x"}, {"fullName": "a#y"}, {"adds (a#x)", "adds (a#y)"}),
        ({"parameters": masked("hunter2")}, {"parameters": masked("hunter3")}, {"adds", "adds #2"}),
    ],
)
def test_namesakes_keep_their_names_whatever_their_durations_statuses_and_order(one, other, names):
    names_of_one = set()
    for run, (took, status, step) in enumerate(itertools.product((1, 99), ("passed", "broken"), (1, -1))):
        tests = [result("adds", "failed", took=took, **one), result("adds", status, at=step, took=50, **other)]
        write(*tests[::step], folder=f"run-{run}")
        cases = written(f"run-{run}")
        assert {case.get("name") for case in cases} == names
        names_of_one |= {case.get("name") for case in cases if case.find("failure") is not None}
        names_of_one |= {case.get("name") for case in written(f"run-{run}", "--filter status:failed")}
    assert len(names_of_one) == 1


def test_the_error_is_the_last_attempt_s_also_when_it_is_read_back():
    write(*(result("pay", "failed", at, message=f"error {at}") for at in (1, 2, 3)))
    (case,) = written()
    assert [(child.tag, child.get("message")) for child in case] == [
        ("failure", "error 3"),
        ("rerunFailure", "error 1"),
        ("rerunFailure", "error 2"),
    ]
    (test,) = call("summary out.xml --json").json["tests"]
    assert [each["message"] for each in (test, *test["retries"])] == ["error 3", "error 2", "error 1"]


def failure(name, trace="", message="no", **fields):
    return result(name, "failed", statusDetails={"message": message, "trace": trace}, **fields)


def test_the_last_attempts_get_their_traces_before_any_earlier_one(monkeypatch):
    monkeypatch.setattr(junit, "MOST_TRACES", 2)
    write(*(failure(name, f"trace of {name}{at}", at=at) for name in "ab" for at in (1, 2)))
    written()
    assert re.findall(r"trace of (\w+)", Path("out.xml").read_text()) == ["a2", "b2"]


@pytest.mark.parametrize("variable", ["GITHUB_WORKSPACE", "CI_PROJECT_DIR"])
def test_a_file_is_named_from_the_root_of_the_checkout(variable, tmp_path, monkeypatch):
    make("api/tests/test_pay.py", "\n" * 9)
    monkeypatch.setenv(variable, str(tmp_path))
    monkeypatch.chdir("api")
    write(failure("a", "tests/test_pay.py:7: ValueError"), result("b", fullName="tests.test_pay#b"), result("c"))
    places = {case.get("name"): (case.get("file"), case.get("line")) for case in written()}
    assert places == {"a": ("api/tests/test_pay.py", "7"), "b": ("api/tests/test_pay.py", None), "c": (None, None)}


def squeezed(monkeypatch, most):
    """Write the report under a limit, and return the warnings and each test's failure."""
    monkeypatch.setattr(junit, "MOST_BYTES", most)
    warnings = " ".join(call("summary results --junit out.xml").err.split())
    return warnings, {case.get("name"): case.find("failure") for case in ElementTree.parse("out.xml").getroot()}


@pytest.mark.parametrize("letter", ["x", "&", "界"])
def test_the_longest_traces_give_way_first_and_equally(letter, monkeypatch):
    write(failure("a", "short"), *(failure(name, f"top{letter * n}end") for name, n in (("b", 9000), ("c", 20000))))
    warnings, failures = squeezed(monkeypatch, 8000)
    assert 7500 < Path("out.xml").stat().st_size < 8000
    assert "out.xml has 2 shortened traces, to stay under GitLab's limit" in warnings
    assert failures["a"].text == "no\n\nshort"
    assert all(re.fullmatch(r"no\n\ntop.+….+end", failures[name].text) for name in "bc")
    assert abs(len(failures["b"].text) - len(failures["c"].text)) < 10


def test_messages_are_shortened_only_when_the_traces_are_gone(monkeypatch):
    write(failure("a", "trace"), failure("b", "trace", message='"long"\n' * 2000))
    warnings, failures = squeezed(monkeypatch, 3000)
    assert Path("out.xml").stat().st_size < 3000
    assert "leaves out 2 traces and has 1 shortened message" in warnings
    assert (failures["a"].text, "…" in failures["b"].get("message")) == ("no", True)


def test_files_go_before_gitlab_loses_the_report(monkeypatch):
    make(f"{'long' * 50}/test_pay.py")
    write(*(result(f"t{n}", fullName=f"test_pay#t{n}") for n in range(10)))
    warnings, _ = squeezed(monkeypatch, 1500)
    assert Path("out.xml").stat().st_size < 1500
    assert "names no source files" in warnings


def test_when_the_bare_tests_cannot_fit_the_report_is_whole_and_we_say_so(monkeypatch):
    write(*(failure(f"t{n}", "trace") for n in range(10)))
    warnings, failures = squeezed(monkeypatch, 500)
    assert "GitLab will not read it. Its 10 tests would not fit" in warnings
    assert [each.text for each in failures.values()] == ["no\n\ntrace"] * 10


@pytest.mark.parametrize("most", range(1100, 4000, 331))
def test_a_shortened_report_fits_and_reads_back_the_same(most, monkeypatch):
    text = "<é&\n" * 100
    write(failure("a", text, text), failure("a", text, at=1), failure("b", text), result("b", at=1))
    write(result("c", "skipped", message=text))
    squeezed(monkeypatch, most)
    assert Path("out.xml").stat().st_size < most
    assert outcomes("out.xml") == outcomes("results")
