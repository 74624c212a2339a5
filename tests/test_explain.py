from pathlib import Path

import pytest

from tests.support.commands import call, refusal
from tests.support.results import false_red, result, write, write_config


def test_the_json_names_the_breach_the_culprit_and_the_odds():
    write(*false_red())
    ended = call("explain results --json")
    document = ended.json
    failure, retry = "results/00002-result.json", "results/00004-result.json"
    red, green = document.pop("red_order"), document.pop("green_order")
    assert red.index(failure) < red.index(retry)
    assert green.index(failure) > green.index(retry)
    assert "is assumed" in ended.err
    assert document == {
        "schema": 1,
        "order": "name",
        "batch": 1,
        "final_passed": True,
        "first_breach": {"arrival": 2, "rule": "maxFailures", "actual": 1},
        "outcome": "order-dependent",
        "red_probability": {"value": 0.5, "low": 0.5, "high": 0.5, "exact": True},
        "culprits": [{"name": "test_pay", "file": failure, "arrival": 2, "retracted_by": retry, "retracted_at": 4}],
        "rules": [{"rule": "maxFailures", "fast_fail": True, "safe_to_fast_fail": False}],
        "findings": [],
    }


def test_the_text_leads_with_the_answer():
    write(*false_red())
    out = call("explain results").out
    assert out.splitlines()[:2] == [
        "FALSE RED  Allure stops at arrival 2 on test_pay; the run passes.",
        "Tripped by test_pay at 2, retracted at 4 by a retry that passed. Red in 50% of file orders.",
    ]
    assert "Counted if a batch ends at arrival 2 to 3" in out


def test_the_printed_fix_pastes_into_a_config_that_passes_the_check():
    write(*false_red())
    write_config({"maxFailures": 0, "minTestsCount": 3, "allTestsContainEnv": "default", "fastFail": True})
    code, out, _ = call("explain results --check")
    assert code == 1
    assert "although the finished run passes" in out
    Path("allurerc.json").write_text("{" + out[out.index('"qualityGate"') : out.rindex("]}") + 2] + "}")
    fixed = call("explain results --check --json")
    assert (fixed.code, fixed.json["outcome"]) == (0, "always-green")
    assert [rule["rule"] for rule in fixed.json["rules"] if rule["fast_fail"]] == ["fast/allTestsContainEnv"]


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


def test_the_answer_names_the_batch_size_when_the_real_one_gives_other_odds():
    write(*false_red())
    assert call("explain results").out.splitlines()[2].endswith("usual 300 or so, it is red in 0%.")
    assert "usual" not in call("explain results --batch 300").out


def test_no_fix_is_offered_for_a_config_that_was_not_run():
    write(*false_red())
    Path("allurerc.mjs").write_text("export default {}")
    code, out, _ = call("explain results --check")
    assert (code, "qualityGate" in out) == (3, False)
