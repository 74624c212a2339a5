import json
from pathlib import Path

import pytest

from tests.support.commands import call, refusal
from tests.support.results import false_red, result, write, write_config


def rules(more=""):
    return {
        rule["rule"]: (rule["actual"], rule["passed"]) for rule in call(f"gate results --json {more}").json["rules"]
    }


@pytest.mark.parametrize("command", ["gate", "quality-gate"])
def test_fast_fail_cannot_turn_a_green_run_red(command):
    write(*false_red())
    assert call(f"{command} results --max-failures 0 --fast-fail --json").json == {
        "schema": 1,
        "verdict": "passed",
        "stopped_early": False,
        "rules": [{"rule": "maxFailures", "expected": 0, "actual": 0, "passed": True, "files": []}],
        "gaps": [],
        "hidden_failures": [],
        "ledger": [
            {
                "name": "test_pay",
                "file": "results/00002-result.json",
                "fate": "retried",
                "evidence": "only what had failed ran again",
                "finding": None,
            }
        ],
        "findings_left_out": [],
        "findings": [],
    }


def test_the_text_has_every_rule_and_the_tests_behind_a_breach():
    muted = result("test_old", "failed", statusDetails={"muted": True})
    write(result(), result("test_b", "failed", message="boom"), result("test_c", "skipped"), muted)
    before = set(Path().rglob("*"))
    code, out, _ = call("gate results --success-rate 0.9 --min-tests-count 3 --known-issues known.json")
    assert code == 1
    assert "✓  minTestsCount  ≥ 3    3 " in out
    assert "✗  successRate    ≥ 90%  50%     1 of 2 passed; left out: 1 muted, 1 skipped" in out
    assert "Behind successRate\n  1 × boom\n    ✗ test_b" in out
    assert out.endswith("FAILED  Breached: successRate.\n")
    assert set(Path().rglob("*")) == before


def test_a_rate_of_nothing_is_zero():
    write(result(status="skipped"))
    assert rules("--success-rate 0.1") == {"successRate": (0, False)}


def test_a_failure_outranks_an_incomplete_run():
    write(result(status="failed")).joinpath("cut-result.json").touch()
    assert [call(f"gate results --max-failures {limit}").code for limit in (0, 1)] == [1, 3]


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("--success-rate 95", "Did you mean 0.95?"),
        ("--success-rate 95%", "Did you mean 0.95?"),
        ("--success-rate 0,95", "no comma"),
        ("--max-failures -1", "Did you mean 1?"),
        ("--max-failures none", "needs a number"),
        ("--max-duration 5s", "Did you mean 5000?"),
        ("--max-failure 0", "--max-failures"),
        ("--env a --env-label b --max-failures 0", "both set the environment"),
        ("", "No rules to judge by"),
    ],
)
def test_a_wrong_flag_says_what_was_meant(flags, advice):
    write(result())
    assert advice in refusal(f"gate results {flags}")


def test_environments_from_a_label_or_a_flag():
    write(result(status="failed", labels={"browser": "firefox"}), result(at=1, labels={"browser": "chrome"}))
    write_config({"maxFailures": 0, "allTestsContainEnv": "chrome", "environmentsTested": ["chrome", "firefox"]})
    assert list(rules("--env-label browser").values()) == [(1, False), (1, False), ([], True)]
    assert list(rules("--env chrome").values()) == [(0, True), (0, True), (["firefox"], False)]


def test_the_first_resolution_that_applies_wins():
    details = [{"message": "bug", "muted": True}, {"message": "slow", "known": True}, {"message": "slow"}, {}]
    write(*(result(f"t{number}", "failed", statusDetails=each) for number, each in enumerate(details)))
    resolutions = [
        {"resolution": "accepted", "messageRegexp": "slow"},
        {"resolution": "muted", "messageRegexp": "^(?<word>sl)[^]w$"},
        {"resolution": "issue", "messageRegexp": "bug"},
    ]
    write_config({"maxFailures": 0, "minTestsCount": 4}, resolutions={"rules": resolutions})
    tests = call("summary results --json").json["tests"]
    assert [test["resolution"] for test in tests] == ["issue", "accepted", "muted", None]
    assert rules() == {"maxFailures": (2, False), "minTestsCount": (2, False)}


@pytest.mark.parametrize(("pattern", "words"), [("(a+)+$", "was stopped"), ("(", "not a valid JavaScript")])
def test_a_bad_regular_expression_ends_in_an_error(pattern, words):
    write(result(status="failed", message="a" * 60 + "!"))
    write_config({"maxFailures": 0}, resolutions={"rules": [{"resolution": "muted", "messageRegexp": pattern}]})
    assert words in refusal("gate results")


@pytest.mark.parametrize(
    ("rule", "key", "limit", "better", "value", "passed"),
    [
        ("metricMax", "p95", 150, None, 150, True),
        ("metricMax", "absent", 150, None, None, False),
        ("metricMin", "p95", 151, None, 150, False),
        ("metricMaxDelta", "p95", 49, None, 50, False),
        ("metricMaxDelta", "p95", 49, "higher", 50, True),
        ("metricMaxDeltaPercent", "p95", 50, "lower", 50, True),
    ],
)
def test_rules_on_metrics(rule, key, limit, better, value, passed):
    samples = [{"id": str(n), "key": "p95", "value": n, "start": 1, "stop": 2} for n in (100, 200)]
    write(result()).joinpath("a-perf.json").write_text(json.dumps(samples))
    points = [{"timestamp": 2, "metrics": {"p95": 100}}, {"timestamp": 1, "metrics": {"p95": 1}}, {"timestamp": 3}]
    Path("history.jsonl").write_text("\n".join(map(json.dumps, points)))
    performance = {"metrics": {"p95": {"better": better}}}
    write_config({rule: {"key": key, "value": limit}}, historyPath="history.jsonl", performance=performance)
    assert rules() == {rule: ({"key": key, "value": value}, passed)}


@pytest.mark.parametrize(("words", "code"), [("", 3), ("--allow-unreadable", 0)])
def test_a_damaged_line_of_the_history_is_named_and_the_others_are_the_baseline(words, code):
    sample = {"id": "a", "key": "p95", "value": 110, "start": 1, "stop": 2}
    write(result()).joinpath("a-perf.json").write_text(json.dumps([sample]))
    Path("history.jsonl").write_text('{"timestamp": 1, "metrics": {"p95": 100}}\n{"timestamp": 2, "met')
    write_config({"metricMaxDelta": {"key": "p95", "value": 10}}, historyPath="history.jsonl")
    ended = call(f"gate results --json {words}")
    assert (ended.code, ended.json["rules"][0]["actual"]["value"]) == (code, 10)
    assert "history.jsonl: line 2 is cut off" in ended.findings["unreadable-file"]["message"]
    assert call("gate results --max-failures 0").code == 0


@pytest.mark.parametrize(
    ("words", "warning"), [("shard-*", "Nothing matches shard-*."), ("--env-label browsr", "the label browsr")]
)
def test_an_argument_with_no_effect_is_named(words, warning):
    write(result(labels={"browser": "chrome"}))
    assert warning in call(f"gate results {words} --max-failures 0").err
    assert call("gate result* --env-label browser --max-failures 0").err == ""


def test_ascii_keeps_the_meaning_of_a_limit():
    out = call("gate --demo --ascii").out
    assert ("<=0" in out, ">=95%" in out) == (True, True)


def test_a_command_that_does_not_come_first_is_recognised():
    write(result())
    assert "A command comes first" in refusal("--max-failures 0 gate results")
