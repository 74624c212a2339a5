"""Allure 1 XML, Cucumber JSON and dumps; and what holds for every report."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from allure_tui.formats.registry import read_detail
from tests.support.commands import call, counts
from tests.support.dotnet import ctrf, nunit, trx, xunit
from tests.support.effort import rounds
from tests.support.reports import (
    FAILURE,
    allure1,
    attempts_in,
    case,
    dump,
    dump_files,
    dumped,
    feature,
    save,
    scenario,
    suite,
)
from tests.support.results import result, write

FAILED_HOOK = [{"result": {"status": "failed", "error_message": "no browser"}}]


def test_allure1_retries_go_by_their_starts():
    save(allure1(("pay", "passed", 20), ("pay", "FAILED", 10), ("ship", "canceled", 30)), "a-testsuite.xml")
    assert counts() == {"passed": 1, "skipped": 1}
    body = read_detail(attempts_in("results")[1]).body
    assert (body.message, [step.name for step in body.steps]) == ("no stock", ["open"])


@pytest.mark.parametrize(
    "features",
    [
        [feature(scenario()), feature(scenario(status="failed"), name="later")],
        [feature(scenario(status="failed", line=3), scenario(line=4))],
        [feature(scenario("a"), scenario(after=FAILED_HOOK))],
        [feature(scenario("a"), scenario(status="failed"), keyword="Funktionalität")],
        [feature(scenario("a"), scenario("", "failed", type="background", keyword="Background"), scenario())],
    ],
)
def test_cucumber_loses_no_failure(features):
    save(json.dumps(features), "cucumber.json")
    assert counts() == {"passed": 1, "failed": 1}
    assert "allure3-loses-result" in call("summary results --json").findings


def test_a_scenario_has_its_steps_and_embeddings():
    failed = scenario(status="failed")
    failed["steps"][0]["embeddings"] = [{"mime_type": "text/plain", "data": "aGk="}]
    save(json.dumps([feature(failed)]), "cucumber.json")
    (step,) = read_detail(attempts_in("results")[0]).body.steps
    assert (step.name, step.attachments[0].embedded()) == ("When I pay", b"hi")


def test_dumps_join_retries_across_shards_and_not_across_environments():
    dump("1.zip", dumped("pay", "failed", 1), dumped("pay", "failed", 1, "arm"))
    dump("2.zip", dumped("pay", "passed", 2))
    assert counts("1.zip 2.zip") == {"passed": 1, "failed": 1}
    assert "and no dumps" in call("explain 1.zip 2.zip --max-failures 1").out


def test_a_dump_keeps_its_resolutions_and_shows_no_masked_value():
    secret = [{"name": "password", "value": "hunter2", "masked": True}]
    dump("1.zip", dumped("pay", "failed", 1, resolution="muted", parameters=secret))
    assert call("gate 1.zip --max-failures 0").code == 0
    for command in ("summary", "summary --json", "summary --markdown -"):
        assert "hunter2" not in call(f"{command} 1.zip").out


def test_a_damaged_dump_makes_a_gate_incomplete():
    write(result())
    dump("1.zip", **{"test-results.json": '{"a": {"name": '})
    assert call("gate results 1.zip --max-failures 0").code == 3


SAMPLES = {
    "run.trx": trx(),
    "nunit.xml": nunit(),
    "xunit.xml": xunit(),
    "ctrf.json": ctrf(retryAttempts=[{"status": "failed"}], steps=[{"name": "a"}]),
    "junit.xml": suite(case("a", '<flakyFailure message="x"/>'), case("b", FAILURE + "<system-out>c</system-out>")),
    "a-testsuite.xml": allure1(("pay", "failed", 10), ("pay", "passed", 20)),
    "cucumber.json": json.dumps([feature(scenario(after=FAILED_HOOK, tags=[{"name": "@a"}]), scenario("b", "failed"))]),
    "test-results.json": dump_files(dumped("pay", "failed", 1, labels=[{"name": "a"}], steps=[{}]))[
        "test-results.json"
    ],
}
SPLINTERS = st.sampled_from([b"", b"<", b">", b"&", b'"', b"[]", b"{}", b"null", b"1e999", b"\x1b[2J", b"\xff", b"\0"])


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=rounds(30, at_length=500))
@given(st.data())
def test_a_mutated_report_gives_an_answer_and_no_traceback(name, data):
    content = SAMPLES[name].encode()
    for _ in range(data.draw(st.integers(1, 3))):
        cut = data.draw(st.integers(0, len(content)))
        content = content[:cut] + data.draw(SPLINTERS) + content[cut + data.draw(st.integers(0, 12)) :]
    write().joinpath("whole-result.json").write_text(json.dumps(result()))
    Path("results", name).write_bytes(content)
    if name == "test-results.json":
        save("{}", "test-cases.json")
    for command in ("summary", "summary --json", "explain", "gate"):
        ended = call(f"{command} results --max-duration 50 --success-rate 1 --fast-fail")
        assert ended.code in (0, 1, 3)
        assert "\x1b" not in ended.out
    for attempt in attempts_in("results"):
        assert read_detail(attempt).body.status
