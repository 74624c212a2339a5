import json
from pathlib import Path

import pytest

from tests.support.commands import call, refusal
from tests.support.results import false_red, result, write, write_config


def test_the_json_names_the_breach_the_culprit_and_the_odds():
    write(*false_red())
    ended = call("explain results --json")
    document = ended.json
    failure = "results/00002-result.json"
    retry = "results/00004-result.json"
    red = document.pop("red_order")
    green = document.pop("green_order")
    assert red.index(failure) < red.index(retry)
    assert green.index(failure) > green.index(retry)
    assert "is assumed" in ended.err
    assert document == {
        "schema": 1,
        "order": "name",
        "batch": 1,
        "final_passed": True,
        "verdict": "passed",
        "false_green": False,
        "stopped_by_allure": None,
        "first_breach": {"arrival": 2, "rule": "maxFailures", "actual": 1},
        "outcome": "order-dependent",
        "red_probability": {"value": 0.5, "low": 0.5, "high": 0.5, "exact": True},
        "real_odds": {"quality_gate": {"low": 0, "high": 0}, "run": "red"},
        "culprits": [{"name": "test_pay", "file": failure, "arrival": 2, "retracted_by": retry, "retracted_at": 4}],
        "rules": [{"rule": "maxFailures", "fast_fail": True, "safe_to_fast_fail": False}],
        "findings": [],
    }


def test_the_text_leads_with_what_the_real_commands_do():
    write(*false_red())
    lines = call("explain results --max-failures 0 --fast-fail").out.splitlines()
    assert lines[0] == (
        "FALSE RED RISK  All tests passed in the end. Allure counts a failure before it sees the retry, "
        "so allure run will usually fail this run."
    )
    assert "  ✗ test_pay  passed 2.0 s later" in lines


def test_the_headline_does_not_depend_on_the_replay():
    write(*false_red())
    write_config({"maxFailures": 0, "fastFail": True})
    replays = ("", "--batch 300", "--order best", "--order worst --batch 2")
    outs = [call(f"explain results {flags}").out for flags in replays]
    assert len({out.splitlines()[0] for out in outs}) == 1
    assert [out for out in outs if "Allure stops" in out or "always green" in out.lower()] == []


def test_with_no_rules_the_headline_is_the_run_s_own_result():
    write(*false_red())
    lines = call("explain results").out.splitlines()
    assert lines[0] == "PASSED  3 of 3 tests passed, and none fails."
    assert "What if" in lines[2]
    write(result("test_tax", "broken"))
    assert call("explain results").out.splitlines()[0] == "FAILED  1 test fails: test_tax."


def test_a_run_that_really_fails_is_headed_by_its_failures_and_not_by_a_flaky_test():
    write(*false_red(), result("test_tax", "failed"))
    out = call("explain results --max-failures 0 --fast-fail").out
    assert out.splitlines()[0] == "FAILED  1 test fails: test_tax. Breached: maxFailures."
    assert "test_pay" not in out.partition("Replayed")[0]


@pytest.mark.parametrize("batch", [1, 4, 300])
def test_check_refuses_a_gate_that_can_trip_whatever_the_batch(batch):
    write(*false_red())
    write_config({"maxFailures": 0, "fastFail": True})
    assert call(f"explain results --check --batch {batch}").code == 1
    write_config({"maxFailures": 0})
    assert call(f"explain results --check --batch {batch}").code == 0


def test_the_fix_keeps_the_groups_and_what_is_safe_to_fast_fail():
    write(*false_red())
    write_config({"id": "a", "maxFailures": 0, "minTestsCount": 3, "allTestsContainEnv": "default", "fastFail": True})
    code, out, _ = call("explain results --check")
    assert code == 1
    Path("allurerc.json").write_text("{" + out[out.index('"qualityGate"') : out.rindex("]}") + 2] + "}")
    fixed = call("explain results --check --json")
    assert (fixed.code, fixed.json["outcome"]) == (0, "always-green")
    fast = {rule["rule"]: rule["fast_fail"] for rule in fixed.json["rules"]}
    assert fast == {"a/maxFailures": False, "a/minTestsCount": False, "a/allTestsContainEnv": True}


def test_check_passes_when_allure_is_rightly_red_in_every_order():
    write(result(status="failed"))
    assert call("explain results --check").code == 0


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"minTestsCount": 2}, "judged after only 1 result"),
        ({"successRate": 1}, "which makes the rate 0"),
        ({"environmentsTested": ["chrome"]}, "no test in chrome is among the first 1 result"),
    ],
)
def test_a_breach_with_no_retry_behind_it_has_its_cause(rule, cause):
    write(result(status="skipped"), result("test_b", labels={"browser": "chrome"}))
    write_config(rule | {"fastFail": True})
    assert cause in call("explain results --env-label browser").out


@pytest.mark.parametrize(
    ("flags", "red"),
    [("--order oldest", True), ("--order newest", False), ("--order best", False), ("--batch 4", False)],
)
def test_order_and_batch_change_the_replay(flags, red):
    write(*false_red())
    assert bool(call(f"explain results --json {flags}").json["first_breach"]) == red


def test_a_wrong_order_is_refused():
    assert "Did you mean shuffle?" in refusal("explain results --order shufle")


def test_a_config_that_was_not_run_is_named_first_and_gets_its_fix():
    write(*false_red())
    Path("allurerc.mjs").write_text("export default {}")
    code, out, _ = call("explain results --check")
    assert code == 3
    assert out.startswith("RULES UNKNOWN  The rules in allurerc.mjs were not seen")
    assert "PASSED" not in out
    assert "Take fastFail out of allurerc.mjs" in out


@pytest.mark.parametrize("rule", ["maxFailures", "maxDuration", "minTestsCount"])
def test_an_infinite_limit_is_explained_in_strict_json(rule):
    write(*false_red())
    Path("allurerc.yml").write_text(f"qualityGate: {{rules: [{{{rule}: .inf, successRate: 1, fastFail: true}}]}}")
    assert "Infinity" not in call("explain results --json").out + call("gate results --json").out
    assert call("explain results").code == 0


def test_the_fix_for_a_json_config_leaves_its_custom_rule_alone():
    write(*false_red())
    gate = {"use": ["few"], "rules": [{"few": "s3cret", "maxFailures": 0, "fastFail": True}]}
    Path("allurerc.json").write_text(json.dumps({"qualityGate": gate}))
    code, out, _ = call("explain results")
    assert code == 0
    assert "Take fastFail out of allurerc.json." in out
    assert "s3cret" not in out
