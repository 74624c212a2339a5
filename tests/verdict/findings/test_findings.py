"""Each finding is raised by a case, and not by a near miss."""

import json
from pathlib import Path

import pytest
from hypothesis import given

from allure_tui.model.dialects import DIALECTS
from allure_tui.verdict.findings.split import versions_disagree
from tests.support import model
from tests.support.commands import call
from tests.support.results import false_red, result, run_of, write, write_config

HOURS = 3600
PYTEST = {"framework": "pytest", "host": "ci", "thread": "1"}
JEST = {"framework": "jest"}
KEYLESS = {"fullName": None, "historyId": None}
JUNIT = '<testsuite name="s"><testcase name="t"/></testsuite>'
CUCUMBER = json.dumps([{"keyword": "Feature", "elements": [{"name": "pay"}]}])


def findings(more=""):
    return call(f"summary results --json {more}").findings


def pair(first, second):
    """A failure, then a pass."""
    return [result(**{"status": "failed"} | first), result(**{"at": 1} | second)]


def again(labels, parameters=None):
    """A test passes, and is run again two seconds later."""
    return [result(labels=PYTEST), result(at=2, labels=PYTEST | labels, parameters=parameters)]


def labelled(name, *values):
    return [{"labels": {name: value}} for value in values]


def varied(name, *values, **fields):
    return [{"parameters": [{"name": name, "value": value, **fields}]} for value in values]


def named(*names):
    return [{"name": name, "fullName": "shop#test_a", "historyId": "a"} for name in names]


def attempts(*statuses):
    return [result(status=status, at=at) for at, status in enumerate(statuses)]


def numbered(*statuses):
    """As Playwright writes the retries of a serial group."""
    return [
        result(status=status, at=at, parameters=[{"name": "Retry", "value": str(at), "excluded": True}])
        for at, status in enumerate(statuses)
    ]


def on_two_lines(second_thread):
    first = {"fullName": "pay.feature:4", "testCaseId": "x", "labels": {"thread": "7@ci.main(1)"}}
    return pair(first, {"fullName": "pay.feature:9", "testCaseId": "x", "labels": {"thread": second_thread}})


def twice_over(thread, pause):
    starts = {0: "a", 0.01: "b", 0.02 + pause: "a", 0.03 + pause: "b"}
    return [result(name, at=at, labels={"thread": thread}) for at, name in starts.items()]


def around_hook(name, later_status):
    suite = {"suite": "checkout"}
    return [result(name, "broken", labels=suite), result(status=later_status, at=9, labels=suite)]


CASES = [
    ("merged-different-tests", pair({"testCaseId": "x"}, {"name": "b", "testCaseId": "x"}), pair({}, {"name": "b"})),
    (
        "merged-different-tests",
        pair({"labels": {"ALLURE_ID": "1"}}, {"name": "b", "labels": {"ALLURE_ID": "1"}}),
        pair(*labelled("ALLURE_ID", "1", "1")),
    ),
    ("merged-different-tests", pair(*varied("n", 1, 2)), pair(*varied("n", "1", "2"))),
    ("merged-across-label", pair(*labelled("browser", "a", "b")), pair(*labelled("host", "a", "b"))),
    (
        "merged-across-label",
        pair({"took": 5000, "labels": {"host": "a"}}, {"labels": {"host": "b"}}),
        pair({"took": 1200, "labels": {"host": "a"}}, {"labels": {"host": "b"}}),
    ),
    ("merged-across-label", pair(*labelled("os", "mac", "win")), pair(*labelled("video", "9f8e7d6c5b", "1a2b3c4d5e"))),
    ("merged-different-tests", pair({"took": 5000}, {}), pair({"took": 5000, "labels": JEST}, {"labels": JEST})),
    ("merged-different-tests", pair(*named("[1] visa", "[2] amex")), pair(*named("test_a", "Pays by card"))),
    ("merged-different-tests", pair(*named("pays 1", "pays 2")), pair(*named("pays", "pays (retry 1)"))),
    (
        "merged-different-tests",
        pair(*labelled("package", "e2e.guest.feature", "e2e.member.feature")),
        pair(
            {"labels": {"package": ".ci.1.e2e.guest.feature", "host": "a"}},
            {"labels": {"package": ".ci.2.e2e.guest.feature", "host": "b"}},
        ),
    ),
    ("merged-different-tests", on_two_lines("7@ci.main(1)"), on_two_lines("8@ci.main(1)")),
    ("ran-after-passing", attempts("failed", "passed", "passed"), attempts("failed", "failed", "passed")),
    ("ran-after-passing", attempts("passed", "failed", "passed"), attempts("passed", "passed", "passed")),
    ("ran-after-passing", attempts("passed", "failed", "passed"), numbered("passed", "failed", "passed")),
    ("written-twice", [result(took=900), result(at=0.002, took=900)], attempts("passed", "passed")),
    (
        "split-by-id",
        pair({"testCaseId": "[suite:All]/[method:a]"}, {"testCaseId": "[method:a]"}),
        pair({"testCaseId": "[invocation:#1]"}, {"testCaseId": "[invocation:#2]"}),
    ),
    ("split-by-id", pair({}, {"labels": {"ALLURE_ID": "7"}}), pair(*labelled("ALLURE_ID", "7", "8"))),
    (
        "split-by-id",
        pair({"fullName": "test_x#test_a"}, {"fullName": "py.test_x#test_a"}),
        pair({"fullName": "api.test_x#test_a"}, {"fullName": "web.test_x#test_a"}),
    ),
    ("split-by-id", pair({"labels": PYTEST}, {"testCaseId": "x", "labels": PYTEST}), pair({}, {})),
    ("several-runs", twice_over("1", pause=0.7), [result(name, at=at) for at, name in enumerate("aabb")]),
    ("written-twice", [result(), result()], [each | {"start": 1, "stop": 2} for each in numbered("failed", "failed")]),
    ("unknown-status", [result("b"), result(status="error")], [result("b"), *pair({"status": None}, {})]),
    ("no-test-ran", [result(status="skipped")], [result(status="skipped"), result("b")]),
    ("hook-outlives-retry", around_hook('"before all" hook', "passed"), around_hook('"before all" hook', "failed")),
    ("hook-outlives-retry", around_hook("initializationError", "passed"), around_hook("before all else", "passed")),
    (
        "hook-outlives-retry",
        around_hook('"before each" hook for "test_a"', "passed"),
        around_hook('"before each" hook for "test_b"', "passed"),
    ),
    (
        "skip-hides-failure",
        pair({}, {"status": "skipped"}),
        [result("b"), *pair({"status": "passed"}, {"status": "skipped"})],
    ),
    ("split-by-parameter", pair(*varied("attempt", "1", "2")), pair(*varied("attempt", "1", "2", excluded=True))),
    ("split-by-parameter", pair(*varied("at", "10:00:01", "10:00:02")), pair(*varied("Project", "webkit", "edge"))),
    (
        "split-by-parameter",
        pair({"labels": PYTEST}, {"labels": PYTEST, "parameters": {"order": "7"}}),
        pair(*varied("card", "visa", "amex")),
    ),
    ("no-retry-key", pair(KEYLESS, KEYLESS), pair(KEYLESS, KEYLESS | {"name": "b"})),
    ("tied-start", pair({}, {"at": 0}), pair({"status": "passed", "took": 0}, {"at": 0})),
    ("missing-start", pair({"at": None}, {}), [result(at=None)]),
    (
        "several-runs",
        [result(), result("old"), result(at=7 * HOURS)],
        pair({"labels": {"host": "a"}}, {"at": 600, "labels": {"host": "b"}}),
    ),
    (
        "several-runs",
        again({"thread": "2"}),
        again({"thread": "2"}, [{"name": "Retry", "value": "1", "excluded": True}]),
    ),
    ("several-runs", again({"thread": "2"}), again({})),
    ("versions-disagree", pair({"historyId": "1"}, {"historyId": "2"}), pair({}, {})),
    ("duplicate-uuid", [result(uuid="same")] * 2, [result(uuid=None), result("b", uuid=None)]),
    ("allure3-skips-file", [result(score=float("nan"))], [result(score="NaN")]),
]


@pytest.mark.parametrize(("code", "case", "near_miss"), CASES, ids=[case[0] for case in CASES])
def test_findings_about_results(code, case, near_miss):
    write(*case)
    write(*near_miss, folder="near")
    files = findings()[code]["files"]
    assert files
    assert all(Path(file).is_file() for file in files)
    assert call("summary near --json").findings.keys() - {"versions-disagree"} == set()
    assert code not in call("summary near --json").findings


@pytest.mark.parametrize(
    ("code", "name", "near_name", "text"),
    [
        ("unreadable-file", "a-result.json", "a-result.json.tmp", "{"),
        ("unreadable-file", "TEST-a.xml", "a-attachment.xml", JUNIT[:-5]),
        ("unreadable-file", "cucumber.json", "a-attachment.json", CUCUMBER[:-5]),
        ("unread-format", "a.XML", "a-attachment.XML", '<testng-results><test-method a="" status="FAIL"/>'),
    ],
)
def test_findings_about_files_make_a_gate_incomplete(code, name, near_name, text):
    file = write(result()) / near_name
    file.write_text(text)
    assert findings() == {}
    file = file.rename(file.with_name(name))
    ended = call("gate results --json --max-failures 0")
    assert ended.json["verdict"] == "incomplete"
    assert ended.findings[code]["files"] == [str(file)]


@pytest.mark.parametrize(("class_name", "expected"), [("tests.shop", ["counted-twice"]), ("billing", [])])
def test_a_run_that_is_there_in_two_formats(class_name, expected):
    folder = write(result("test_pay", fullName="tests.shop#test_pay"))
    (folder / "junit.xml").write_text(f'<testsuite><testcase classname="{class_name}" name="test_pay"/></testsuite>')
    assert list(findings()) == expected


def test_groups_without_an_id_share_a_total():
    write(result())
    write_config({"maxFailures": 1, "fastFail": True}, {"maxFailures": 5})
    assert list(findings()) == ["shared-rule-total"]
    write_config({"maxFailures": 1, "fastFail": True}, {"maxFailures": 5, "id": "end"})
    assert findings() == {}


@pytest.mark.parametrize("flags", ["--fast-fail", "--max-failures 3"])
def test_flags_replace_rules_only_where_a_config_has_some(flags):
    write(result())
    assert findings(flags) == {}
    write_config({"maxFailures": 0})
    assert list(findings(flags)) == ["flags-replace-rules"]
    assert findings() == {}


def test_ordinary_retries_are_no_finding(adapter_results):
    write(*false_red())
    assert findings() == {}
    assert call("summary --json", adapter_results).findings == {}


def test_different_tests_are_not_also_said_to_be_merged_across_a_label():
    first = {"testCaseId": "x", "labels": {"browser": "a"}}
    second = {"name": "b", "testCaseId": "x", "labels": {"browser": "b"}}
    write(*pair(first, second))
    assert "merged-different-tests" in findings()
    assert "merged-across-label" not in findings()


def test_missing_starts_are_not_also_a_tie():
    write(*pair({"at": None}, {"at": None}))
    assert "missing-start" in findings()
    assert "tied-start" not in findings()


def test_a_copy_counts_once_and_namesakes_stay_apart():
    write(*[result(status="failed", uuid="same")] * 2, result("test_b", uuid="same"))
    assert call("summary results --json").json["attempts"] == 2


def test_many_of_a_kind_are_one_finding_and_hidden_failures_come_first():
    for number in range(500):
        write(*pair(*[KEYLESS | {"name": f"t{number}"}] * 2))
    write(*pair({}, {"status": "skipped"}))
    found = findings()
    assert list(found) == ["skip-hides-failure", "no-retry-key"]
    assert found["no-retry-key"]["message"].startswith("The likely retries of 500 tests cannot be matched up")
    assert len(call("summary results").out.partition("Findings")[2].splitlines()) < 20


@pytest.mark.parametrize("mode", ["masked", "hidden"])
@pytest.mark.parametrize("command", ["summary", "gate --json", "explain"])
def test_a_secret_is_said_to_differ_and_never_shown(mode, command):
    write(*pair(*varied("session", "s3cret-1", "s3cret-2", mode=mode)))
    out = call(f"{command} results --max-failures 0").out
    assert "differs" in out
    assert "s3cret" not in out


@given(model.results())
def test_the_other_dialects_are_counted_as_they_would_count(results):
    stores = [run_of(results, dialect=dialect).store for dialect in DIALECTS.values()]
    found = list(versions_disagree(run_of(results)))
    survivors = {frozenset(attempt.file for attempt in store.survivors()) for store in stores}
    assert bool(found) == (len(survivors) > 1)
    for finding in found:
        for note, store in zip(finding.notes, stores, strict=True):
            assert note.endswith(", ".join(f"{count} {status}" for status, count in store.counts().items() if count))


def test_a_label_is_named_only_where_the_flag_would_help():
    write(*pair(*labelled("browser", "a", "b")))
    assert "--env-label browser" in findings()["merged-across-label"]["message"]
    assert "merged-across-label" not in findings("--env-label browser")
    assert "--env-label" not in findings("--dialect allure2")["merged-across-label"]["message"]


def test_a_label_that_no_two_tests_share_is_no_setting():
    write(*pair(*labelled("user", "ann", "bob")), result("b", labels={"user": "cy"}))
    assert findings() == {}
    write(result("c", labels={"user": "cy"}))
    assert list(findings()) == ["merged-across-label"]


def test_a_case_shows_its_parameters_and_the_part_of_a_value_that_differs():
    path = "home.builder.projects.shop.e2e.features.regression.{}.feature"
    files = labelled("package", path.format("guest"), path.format("member"))
    write(*pair(*(file | {"parameters": {"card": "visa"}} for file in files)))
    message = findings()["merged-different-tests"]["message"]
    assert "test_a (visa): one is in …s.regression.guest.feature, and one in …s.regression.member.feature" in message


def test_a_large_gate_says_which_finding_it_left_out(monkeypatch):
    write(*pair({"historyId": "1"}, {"historyId": "2"}), *around_hook("classMethod", "passed")[:1])
    small = call("gate results --max-failures 0 --json")
    monkeypatch.setattr("allure_tui.cli.gate.COSTLY_FINDINGS_UP_TO", 1)
    large = call("gate results --max-failures 0 --json")
    assert small.json["findings_left_out"] == []
    assert large.json["findings_left_out"] == ["versions-disagree"]
    assert {*large.findings, "versions-disagree"} == set(small.findings)
