"""What the rest of the program relies on in every rule, and in one that is new."""

import json
from pathlib import Path

import pytest

from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import MetricsFile
from allure_tui.model.errors import InputError
from allure_tui.replay.advice import suggested_groups
from allure_tui.replay.explanation import Explanation
from allure_tui.replay.orders import Order
from allure_tui.verdict.config.setup import Options, open_setup
from allure_tui.verdict.judge import judge
from allure_tui.verdict.rules import FLAGS, RULES, Flag, addable_rules, limit_text, with_limit
from allure_tui.verdict.rules.base import Ceiling, Counter, Scale
from allure_tui.verdict.run import Run
from tests.support.commands import call, refusal
from tests.support.results import add, empty_run, result, write, write_config

SKIPS = Counter(lambda attempt: attempt.status == "skipped", harmful=True)


class MaxSkipped(Ceiling, frozen=True):
    key = "maxSkipped"
    flag = Flag("--max-skipped", "N", "Allow at most N skipped tests.")
    scale = Scale("skips")
    risk = "a skip stays in the total after its retry"

    @property
    def counters(self):
        return (SKIPS,)


class OurMaxSkipped(MaxSkipped, frozen=True):
    in_allure = False


def metrics_file(name, **values):
    return MetricsFile(Folder("results", "results"), name, values, {})


def test_a_new_rule_needs_only_to_be_registered(monkeypatch):
    monkeypatch.setitem(RULES, "maxSkipped", MaxSkipped)
    write(result(status="skipped"), result(at=1))
    write_config({"maxSkipped": 0, "fastFail": True})
    assert call("gate results").code == 0
    assert call("explain results --json").json["red_probability"]["value"] == 0.5
    assert "maxSkipped fast-fails, and a skip stays in the total" in call("explain results").out
    write(result("test_b", "skipped"))
    assert "Behind maxSkipped" in call("gate results").out


def test_a_rule_that_allure_lacks_adds_to_the_config_and_stays_out_of_its_gate(monkeypatch):
    monkeypatch.setitem(RULES, "maxSkipped", OurMaxSkipped)
    write_config({"maxFailures": 0})
    with open_setup(Options(limits={"maxSkipped": "0"}, fast_fail=True)) as setup:
        run = add(Run(setup), [result(status="skipped")])
    assert {each.rule.key: each.passed for each in judge(run).judgements} == {"maxFailures": True, "maxSkipped": False}
    explanation = Explanation(run, Order(), 1)
    assert explanation.odds.outcome == "always-green"
    assert not explanation.replay.red
    assert suggested_groups(run) == [{"maxFailures": 0}]


def test_a_config_cannot_name_a_rule_that_allure_lacks(monkeypatch):
    monkeypatch.setitem(RULES, "maxSkipped", OurMaxSkipped)
    write(result())
    write_config({"maxSkipped": 0})
    assert "maxSkipped is not a rule" in refusal("gate results")


@pytest.mark.parametrize("flag", FLAGS.values(), ids=FLAGS)
def test_the_help_has_each_rule_s_flag(flag):
    assert f"{flag.name} {flag.metavar} {flag.help}" in " ".join(call("gate --help").out.split())


def test_labels_and_source_files():
    gate = {"use": ["few"], "rules": [{"id": "a", "maxFailures": 0, "metricMin": {"key": "p95", "value": 1}, "few": 1}]}
    Path("allurerc.json").write_text(json.dumps({"qualityGate": gate}))
    files = [metrics_file("a-perf.json", p50=[1]), metrics_file("b-perf.json", p95=[2])]
    with open_setup(Options()) as setup:
        found = [(rule.label, rule.evaluated, rule.source_files(files)) for rule in setup.rules]
    assert found == [("maxFailures", True, []), ("metricMin p95", True, files[1:]), ("few", False, [])]


def test_each_rule_on_offer_takes_its_own_limit_back():
    run = empty_run({"maxFailures": 0})
    run.metrics[metrics_file("a-perf.json", p95=[2])] = 0
    offered = addable_rules(run)
    assert [rule.name for rule in offered[:2]] == ["added-1/maxFailures", "minTestsCount"]
    assert [rule.label for rule in offered[-2:]] == ["metricMax p95", "metricMin p95"]
    for index, rule in enumerate(offered):
        assert with_limit(offered, index, limit_text(rule)) == offered


@pytest.mark.parametrize(
    ("key", "typed", "limit"),
    [
        ("successRate", "95%", 0.95),
        ("maxDuration", "1.5 s", 1500),
        ("maxFailures", "inf", float("inf")),
        ("metricMin", "-2", -2),
        ("allTestsContainEnv", " inf ", "inf"),
        ("environmentsTested", "chrome, firefox,", ("chrome", "firefox")),
    ],
)
def test_a_typed_limit_is_read_as_its_rule_needs(key, typed, limit):
    assert RULES[key].limit_kind.from_text(typed) == limit


@pytest.mark.parametrize(("key", "typed"), [("maxFailures", "5 s"), ("successRate", "101%"), ("maxDuration", "-1 s")])
def test_a_typed_limit_that_does_not_fit_its_rule_is_refused(key, typed):
    with pytest.raises(InputError, match="The limit"):
        RULES[key].limit_kind.from_text(typed)
