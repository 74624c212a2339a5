"""Ordinary runs raise no finding, and several of them are counted rightly."""

import pytest

from allure_tui.findings.checks import find
from allure_tui.gate.verdict import judge
from tests.support.results import add, run_of
from tests.support.schedules import RERUNS, Schedule

SEEDS = range(60)


def findings_in(schedule):
    schedule.chance.shuffle(schedule.results)
    return {finding.code: finding.happened for finding in find(run_of(schedule.results))}


@pytest.mark.parametrize("reruns", RERUNS)
def test_an_ordinary_run_raises_no_finding(reruns):
    found = {seed: findings_in(Schedule(seed, reruns).run()) for seed in SEEDS}
    assert {seed: findings for seed, findings in found.items() if findings} == {}


@pytest.mark.parametrize("reruns", ["none", "at once", "at the end"])
@pytest.mark.parametrize("pause", [15, 1200, 86_400])
def test_runs_are_counted_whatever_lies_between_them(reruns, pause):
    wrong = {}
    for seed in SEEDS:
        schedule = Schedule(seed, reruns)
        runs = 2 + seed % 3
        for number in range(runs):
            schedule.run(host=f"runner-{number}" if seed % 2 else "ci")
            schedule.now += pause
        found = findings_in(schedule)
        if found != {"several-runs": f"The results come from {runs} runs"}:
            wrong[seed] = (runs, found)
    assert wrong == {}


def hidden_in(results):
    return {(each.code, each.reason) for each in run_of(results).hidden_failures}


@pytest.mark.parametrize("reruns", RERUNS)
@pytest.mark.parametrize("runs", [1, 2])
def test_no_failure_is_hidden_in_an_ordinary_run_or_by_the_one_before_it(reruns, runs):
    found = {}
    for seed in SEEDS:
        schedule = Schedule(seed, reruns)
        for number in range(runs):
            schedule.run(host=f"runner-{number}" if seed % 2 else "ci")
            schedule.now += (15, 1200, 86_400)[seed % 3]
        if hidden := hidden_in(schedule.results):
            found[seed] = hidden
    assert found == {}


@pytest.mark.parametrize("legs", ["on two hosts at once", "in two folders at once", "in two folders in turn"])
def test_a_pass_in_one_leg_never_forgives_a_failure_in_another(legs):
    passed = []
    for seed in SEEDS:
        first = Schedule(seed, "none")
        second = Schedule(seed, "none")
        first.tests = [test._replace(failures=number == seed % 5) for number, test in enumerate(first.tests)]
        second.tests = [test._replace(failures=0) for test in second.tests]
        first.run(host="linux")
        second.now = first.now + 60 if legs.endswith("in turn") else 0.002
        second.run(host="windows" if "hosts" in legs else "linux")
        run = add(run_of(first.results, {"maxFailures": 0}), second.results, "results" if "hosts" in legs else "other")
        if judge(run).word == "passed":
            passed.append(seed)
    assert passed == []
