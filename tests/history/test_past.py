import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.commands import call, refusal
from tests.support.inputs import pack
from tests.support.past import attempts, history_line, write_history, write_runs
from tests.support.reports import FAILURE, case, suite
from tests.support.results import result, write, write_config

PAST = "--past past/*"


def listed(words=PAST):
    return {test["name"]: test for test in call(f"summary results --json {words}").json["tests"]}


@pytest.mark.parametrize(
    ("letters", "is_known"),
    [
        ("prpp", True),
        ("pfpfpp", True),
        ("pfspbpp", True),
        ("pfppp", False),
        ("pffpffpp", False),
        ("pppr", False),
        ("fpfppffpp", True),
        ("pfpffpp", True),
        ("pfpffffpp", False),
        ("pfppfp", False),
        ("r" + "p" * 20, True),
        ("r" + "p" * 21, False),
    ],
)
def test_known_flaky(letters, is_known):
    write_runs(pay=letters)
    assert listed()["pay"]["known_flaky"] == is_known


@pytest.mark.parametrize(
    ("letters", "words"),
    [("ppf", "new"), ("--f", "new"), ("frf", "new"), ("fsf", "failing for 2 runs"), ("bff", "failing for 3 runs")],
)
def test_a_failure_is_new_unless_it_failed_the_last_time_that_it_ran(letters, words):
    write_runs(pay=letters, other="ppp")
    assert f"✗ pay  {words}" in call(f"summary results {PAST}").out
    assert f"✗ `pay` · {words}" in call(f"summary results {PAST} --markdown -").out
    assert call(f"gate results {PAST} --max-new-failures 0").code == (words == "new")


def test_new_failures_come_first():
    write_runs(a="ff", b="ff", c="ff", d="ff", z="pf")
    text = call(f"summary results {PAST}").out
    assert "5 tests, 1 cause; 1 new" in text
    assert text.index("✗ z") < text.index("✗ a")


def test_runs_go_by_their_times_in_any_format_and_this_one_is_left_out():
    write_runs(pay="fpsb")
    pack("past/zipped.zip", "past/99")
    Path("past/log.txt").write_text("no run")
    assert listed(f"{PAST} --past results")["pay"]["history"] == ["skipped", "passed", "failed"]
    assert call(f"summary past/98 --json {PAST}").json["tests"][0]["history"] == ["failed"]


def test_reports_have_a_past():
    for name, day in (("old", 1), ("new", 2)):
        Path(f"{name}.xml").write_text(suite(case(inside=FAILURE), attributes=f'timestamp="2026-01-0{day}T10:00:00"'))
    assert call("gate new.xml --past old.xml --max-new-failures 0").code == 0
    assert call("gate old.xml --past *.xml --max-new-failures 0").code == 1


@pytest.mark.parametrize("past", ["", "--past none/*", "--history none.jsonl", "--past results"])
def test_with_no_past_the_rule_does_not_pass(past):
    write(result())
    ended = call(f"gate results --max-new-failures 0 {past}")
    assert ended.code == 3
    assert "no earlier run to compare with" in ended.out


def test_the_rule_adds_to_the_config_s():
    write_history(pay="ff")
    write_config({"minTestsCount": 2}, historyPath="history.jsonl")
    rules = call("gate results --max-new-failures 0 --json").json["rules"]
    assert [(rule["rule"], rule["passed"]) for rule in rules] == [("minTestsCount", False), ("maxNewFailures", True)]


def test_a_settled_new_failure_stops_the_tests():
    write(result("old", "failed"), result("pay"), folder="past/1")
    documents = [json.dumps(result(name, "failed", at=9000)) for name in ("old", "pay")]
    script = f"import time; [open(f'results/{{n}}-result.json', 'w').write(d) for n, d in enumerate({documents})]"
    Path("results").mkdir()
    rule = "--max-new-failures 0 --fast-fail --max-attempts 1 --json"
    ours = [sys.executable, "-m", "allure_tui", *f"gate results {PAST} {rule} --".split()]
    printed = subprocess.run(
        [*ours, sys.executable, "-c", f"{script}; time.sleep(60)"], capture_output=True, check=False
    )
    verdict = json.loads(printed.stdout)
    assert (verdict["stopped_early"], verdict["rules"][0]["files"]) == (True, ["results/1-result.json"])


def test_a_damaged_line_is_named_and_matters_only_to_a_gate_that_needs_it():
    write_history(pay="pff")
    with Path("history.jsonl").open("a") as file:
        file.write('{"uuid": "cut')
    assert listed("--history history.jsonl")["pay"]["history"] == ["failed", "passed"]
    ended = call("gate results --history history.jsonl --max-new-failures 0")
    assert (ended.code, "line 3 is cut off" in ended.out) == (3, True)
    unneeded = call("gate results --history history.jsonl --max-failures 1 --json")
    assert (unneeded.code, unneeded.findings) == (0, {})


def test_a_damaged_run_is_named_and_the_rest_is_used():
    write_runs(pay="ff")
    Path("past/cut.zip").write_bytes(b"PK\x03\x04")
    ended = call(f"gate results {PAST} --max-new-failures 0 --allow-unreadable --json")
    assert (ended.code, ended.findings["unreadable-file"]["files"]) == (0, ["past/cut.zip"])


def test_a_run_is_not_its_own_past():
    current = write_history(pay="pf")
    with Path("history.jsonl").open("a") as file:
        file.write(history_line(current, 9) * 2)
    ended = call("gate results --history history.jsonl --max-new-failures 0 --json")
    assert (ended.code, list(ended.findings)) == (1, ["own-run-in-history"])


def test_another_environment_is_no_past():
    Path("history.jsonl").write_text(history_line(attempts("pay", "f", 0), 1, "windows"))
    write(*attempts("pay", "f", 1))
    words = "gate results --history history.jsonl --max-new-failures 0 --json"
    assert (call(words).code, list(call(words).findings)) == (1, ["history-mixes-environments"])
    assert (call(f"{words} --env windows").code, call(f"{words} --env windows").findings) == (0, {})


def test_allure2_s_history_lies_among_the_results():
    write(result("pay", "failed", at=5, historyId="h"))
    items = [{"status": status, "time": {"start": 1}} for status in ("passed", "failed")]
    Path("results/history").mkdir()
    Path("results/history/history.json").write_text(json.dumps({"h": {"items": items}}))
    for dialect in ("allure2", "allure2-legacy"):
        pay = listed(f"--dialect {dialect}")["pay"]
        assert (pay["history"], pay["transition"], pay["allure_flaky"]) == (["passed", "failed"], "regressed", True)
    assert listed("")["pay"]["transition"] is None


def test_an_unquoted_pattern_is_refused():
    write_runs(pay="fppf")
    assert "Quote the pattern" in refusal("gate results --max-new-failures 0 --past past/97 past/98 past/99")
    assert call("gate --max-new-failures 0 --past past/98 past/97").code == 0


def test_a_pattern_that_matches_nothing_beside_another_is_named():
    write_runs(pay="pp")
    ended = call(f"gate results {PAST} --past psat/* --max-new-failures 0")
    assert (ended.code, "psat/*: it matches nothing" in ended.out) == (3, True)


def test_later_runs_are_no_past_to_pass_by():
    write_runs(pay="ppp")
    assert call(f"gate past/99 {PAST} --max-new-failures 0").code == 3


def test_with_only_later_runs_no_failure_is_called_new():
    write_runs(pay="fff")
    words = "past/99 --past past/98 --past results"
    judged = call(f"gate {words} --max-new-failures 0")
    assert (judged.code, "with no earlier run, every failure counts" in judged.out) == (1, True)
    summed = call(f"summary {words}")
    assert ("new" in summed.out, "gives no earlier run" in summed.err) == (False, True)
