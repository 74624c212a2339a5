"""Each sign of a retry, each doubt, and both sides of each constant that decides a verdict."""

import json
import shutil
import sys

import pytest

from allure_tui.verdict.judge import judge
from tests.support.commands import call
from tests.support.inputs import gate, make
from tests.support.reports import report
from tests.support.results import EPOCH, result, run_of, write
from tests.support.screen import explore

HOUR = 3600
YEAR = 365 * 24 * HOUR
SUITES = {"pay": "cart", "ship": "cart", "tax": "cart", "gift": "cart", "find": "search", "home": "home"}


def job(names, at=0, process=None, **labels):
    """A name that starts with ! fails."""
    labels |= {"thread": f"{process}-MainThread"} if process else {}
    return [
        result(name.lstrip("!"), "failed" if "!" in name else "passed", at + turn, labels=labels | _suite_of(name))
        for turn, name in enumerate(names.split())
    ]


def _suite_of(name):
    return {"suite": SUITES[name.lstrip("!")]}


def numbered(document, number):
    return document | {"parameters": [{"name": "Retry", "value": str(number), "excluded": True}]}


def fates(*results):
    return [(fate.kind, fate.code) for fate in run_of(results, env_label=None).ledger.fates]


RETRIED = [("retried", "")]
RAN_TWICE = [("in doubt", "several-runs")]


@pytest.mark.parametrize("second", [{"process": 2}, {"process": 1, "host": "b"}, {}])
@pytest.mark.parametrize(
    ("first", "again", "expected"),
    [
        ("!pay ship find home", "pay", RETRIED),
        ("!pay ship find home", "pay ship", RETRIED),
        ("!pay ship find home", "pay ship find", RAN_TWICE),
        ("!pay ship find home", "pay ship find home", RAN_TWICE),
        ("find home ship !pay", "pay ship home find", RAN_TWICE),
        ("!pay ship", "pay ship", RAN_TWICE),
        ("!pay find", "find pay", RAN_TWICE),
    ],
)
def test_only_what_failed_may_be_repeated_with_its_class(first, again, expected, second):
    labels = {"process": 1, "host": "a"} if second else {}
    assert fates(*job(first, **labels), *job(again, 60, **labels | second)) == expected


@pytest.mark.parametrize(("again", "expected"), [("pay ship", RETRIED), ("pay ship tax", RAN_TWICE)])
def test_a_part_of_a_class_may_be_taken_along_if_it_is_the_smaller(again, expected):
    assert fates(*job("!pay ship tax gift", process=1), *job(again, 60, process=2)) == expected


@pytest.mark.parametrize(("first", "again"), [("!pay !find", "pay find"), ("!pay", "pay find home")])
def test_a_leg_in_which_nothing_passed_is_not_forgiven_by_the_next(first, again):
    assert set(fates(*job(first, process=1), *job(again, 60, process=2))) == set(RAN_TWICE)


def test_a_container_gives_each_leg_the_same_process_id():
    assert fates(*job("!pay find home", process=1), *job("pay find home", 60, process=1)) == RAN_TWICE


def test_one_leg_s_rerun_does_not_mend_the_other():
    legs = [*job("!pay find", process=1), *job("!pay find", 0.5, process=2)]
    assert fates(*legs, *job("pay", 60, process=3)) == RAN_TWICE + RETRIED


def test_a_leg_that_stopped_at_its_first_failure_is_no_rerun_of_a_class():
    found = fates(*job("!pay ship tax find", process=1), *job("pay ship !tax", 60, process=2))
    assert sorted(found) == [("counted", ""), *RAN_TWICE]


def test_each_leg_keeps_its_own_retries():
    assert fates(*job("find !pay pay", process=1), *job("!pay pay find", 60, process=2)) == RETRIED * 2


def test_another_leg_s_retry_number_says_nothing_of_this_one():
    failure, retry, other = job("!pay pay find", 60, host="b")
    assert fates(*job("!pay find", host="a"), failure, numbered(retry, 1), other) == RAN_TWICE + RETRIED


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        ("e2e-attempt-1", "e2e-attempt-2", 0),
        ("e2e", "e2e_rerun1", 0),
        ("retry-9/out", "retry-10/out", 0),
        ("e2e-attempt-2", "e2e-attempt-1", 3),
        ("e2e-1", "e2e-2", 3),
        ("mac-attempt-1", "linux-attempt-2", 3),
    ],
)
def test_a_name_may_say_that_a_job_was_retried(first, second, code):
    write(*job("!pay find home"), folder=first)
    write(*job("pay find home", 60), folder=second)
    assert gate(first, second).code == code


def test_a_file_s_name_counts_whatever_its_folder_is_called():
    report("attempt-2/e2e.xml", "!pay", "cart", at=0, attributes='hostname="a"')
    report("attempt-2/e2e-retry-1.xml", "pay", "cart", at=60, attributes='hostname="b"')
    assert gate("attempt-2").code == 0


def test_a_later_attempt_of_one_leg_mends_no_other_in_its_folder():
    for at, path, name in ((0, "attempt-1/mac", "!pay"), (1, "attempt-1/win", "!pay"), (60, "attempt-2/win", "pay")):
        report(f"{path}.xml", name, "cart", at=at, attributes=f'hostname="{at}"')
    assert gate("attempt-*").json["rules"][0]["files"] == ["attempt-1/mac.xml"]


@pytest.mark.parametrize(("at", "exit_code", "code"), [(60, 0, 0), (60, 1, 3), (0.5, 0, 3)])
def test_the_command_may_say_so_unless_both_ran_at_once(at, exit_code, code):
    write(*job("!pay find home", process=1), *job("pay find home", at, process=2), folder="made")
    script = f"import shutil, sys; shutil.copytree('made', 'out', copy_function=shutil.copy); sys.exit({exit_code})"
    assert call("gate out --max-failures 0 --", sys.executable, "-c", script).code == code


def test_a_doubt_names_both_readings_and_the_flags_that_settle_it():
    write(*job("!pay find home", host="a"), *job("pay find home", 60, host="b"))
    last = call("gate results --max-failures 0").out.partition("INCOMPLETE")[2]
    assert all(
        words in last for words in ("pay", "a retried job or another leg", "--allow several-runs", "--env-label")
    )
    assert [gate("results", "--allow", code).code for code in ("several-runs", "merged-across-label")] == [0, 0]
    assert gate("results", "--env-label", "host").code == 1


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        *((name, "in doubt") for name in ("runtime", "buildType", "workerImage", "dateFormat", "jobName")),
        *((name, "retried") for name in ("worker_id", "attempt", "shard", "buildNumber")),
    ],
)
@pytest.mark.parametrize("as_a_parameter", [False, True])
def test_whatever_differs_is_a_setting_unless_a_retry_changes_it(name, kind, as_a_parameter):
    def fields(value):
        excluded = [{"name": name, "value": value, "excluded": True}]
        return {"parameters": excluded} if as_a_parameter else {"labels": {name: value}}

    assert fates(result(status="failed", **fields("a")), result(at=1, **fields("b")))[0][0] == kind


@pytest.mark.parametrize(
    ("pause", "kind"),
    [
        (6 * HOUR - 1, "in doubt"),
        (6 * HOUR + 1, "of an earlier run"),
        (9.9 * YEAR, "of an earlier run"),
        (10.1 * YEAR, "in doubt"),
    ],
)
def test_a_run_is_an_earlier_one_after_six_hours_unless_its_time_is_a_placeholder(pause, kind):
    assert fates(*job("!pay find"), *job("pay find", 1 + pause))[0][0] == kind


@pytest.mark.parametrize(("apart", "kind"), [(0.1, "excused"), (0.101, "retried")])
def test_two_results_within_a_tenth_of_a_second_are_one_attempt(apart, kind):
    twins = (result(status="failed", at=at, took=900, labels={"thread": "1"}) for at in (0, apart))
    assert [each for each, _ in fates(*twins)] == ["counted", kind]


@pytest.mark.parametrize(("pause", "kind"), [(0.999, "in doubt"), (1, "retried")])
def test_vitest_goes_from_one_test_to_its_namesake_within_a_second(pause, kind):
    labels = {"framework": "vitest", "thread": "worker-1"}
    assert fates(result(status="failed", took=0, labels=labels), result(at=pause, labels=labels))[0][0] == kind


@pytest.mark.parametrize(("pause", "kind"), [(59, "in doubt"), (60, "retried")])
def test_a_scenario_may_move_to_another_line_within_a_minute(pause, kind):
    first, second = ({"fullName": f"pay.feature:{line}", "testCaseId": "x", "took": 0} for line in (4, 9))
    assert fates(result(status="failed", **first), result(at=pause, **second))[0][0] == kind


@pytest.mark.parametrize(("at", "kind"), [(4.9, "in doubt"), (5, "retried")])
def test_a_retry_may_begin_in_the_second_half_of_its_failure(at, kind):
    assert fates(result(status="failed", took=10_000), result(at=at))[0][0] == kind


@pytest.mark.parametrize(("between", "kind"), [(49, "retried"), (50, "in doubt")])
def test_the_search_for_a_retry_gives_up_with_a_doubt(between, kind):
    others = [result(status="failed", at=1 + at, labels={"os": "mac"}) for at in range(between)]
    linux = {"labels": {"os": "linux"}}
    assert fates(result(status="failed", **linux), *others, result(at=99, **linux))[0][0] == kind


@pytest.mark.parametrize(("seconds", "code"), [(61, 3), (61.001, 1)])
def test_reports_ran_at_once_if_they_overlap_by_more_than_a_second(seconds, code):
    report("r/a.xml", "!pay", "cart", at=0, attributes=f'time="{seconds}"')
    report("r/b.xml", "pay", "cart", at=60)
    assert gate("r").code == code


@pytest.mark.parametrize(("after_ms", "code"), [(5000, 0), (5001, 3)])
def test_a_global_error_is_a_test_s_own_within_five_seconds(after_ms, code):
    write(result(status="failed", took=0, message="no database"), result(at=9))
    make("results/1-globals.json", json.dumps({"errors": [{"message": "no database", "timestamp": EPOCH + after_ms}]}))
    assert gate("results").code == code


@pytest.mark.parametrize(
    ("limit", "value", "code"),
    [("MAX_RESULTS", 2, 0), ("MAX_RESULTS", 1, 3), ("MAX_REPORT_BYTES", 999, 0), ("MAX_REPORT_BYTES", 9, 3)],
)
def test_what_is_too_large_to_look_into_is_a_doubt(limit, value, code, monkeypatch):
    monkeypatch.setattr(f"allure_tui.inputs.unread.{limit}", value)
    write(result())
    write(result("a"), result("b"), folder="results/more")
    report("results/unit/j.xml", "pay")
    assert gate("results").code == code


def test_a_tear_down_that_failed_in_one_leg_is_not_forgiven_by_the_next():
    first = job("pay find", host="a")
    write(*first, *job("pay find", 60, host="b"))
    fixture = {"name": "basket", "status": "broken", "statusDetails": {"message": "no database"}}
    make("results/1-container.json", json.dumps({"children": [first[0]["uuid"]], "afters": [fixture]}))
    assert gate("results").code == 3


def test_a_copy_of_a_report_counts_once():
    report("a/j.xml", "!pay", "cart", at=0)
    shutil.copytree("a", "b")
    assert "2 tests" in call("gate a b --max-failures 1").out


def test_a_failure_in_doubt_is_not_flaky_and_counts_against_no_limit_on_flaky_tests():
    run = run_of([*job("!pay find"), *job("pay find", 60)], {"maxFailures": 1})
    assert (run.flaky, judge(run).word) == ({}, "passed")


async def test_a_test_s_detail_says_why_its_failure_was_forgiven():
    write(*job("!pay pay"))
    why = "Retried: only what had failed ran again."
    assert why in call("show pay results").out
    async with explore() as screen:
        await screen.press("slash", *"pay", "enter", "enter")
        if why not in screen.text:
            await screen.press("left")
        assert why in screen.text


def test_a_green_gate_is_quiet_and_the_summary_is_not():
    for at, leg in enumerate(("py311", "py312")):
        report(f"{leg}/j.xml", "pay", "cart", at=60 * at)
    assert "⚑" not in call("gate py311 py312 --max-failures 0").out
    assert list(call("summary py311 py312 --json").findings) == ["allure3-loses-result"]


def test_a_red_run_names_the_shard_that_gave_nothing():
    write(result(status="failed"), folder="s/1")
    make("s/2/log.txt")
    assert "s/2 gave no results" in call("gate s/* --max-failures 0").out.partition("FAILED")[2]
    assert "no results" in call("summary s/*").out.partition("Shards")[2].partition("Failures")[0]
