"""Ordinary runs raise no finding, and several of them are counted rightly."""

from collections import Counter

import pytest

from allure_tui.verdict.findings.checks import find
from allure_tui.verdict.judge import judge
from tests.support.results import add, run_of
from tests.support.schedules import RERUNS, Schedule

SEEDS = range(60)


def findings_in(schedule):
    schedule.chance.shuffle(schedule.results)
    return {finding.code: finding.happened for finding in find(run_of(schedule.results))}


def leaves_a_pass_alone_on_each_host(schedule):
    """Where none is, the files cannot tell a rerun from another leg."""
    times = Counter(each["name"] for each in schedule.results)
    hosts = {each["name"]: each["labels"][1]["value"] for each in schedule.results if each["status"] == "passed"}
    return len({host for name, host in hosts.items() if times[name] == 1}) == schedule.hosts


def ordinary_runs(reruns):
    schedules = {seed: Schedule(seed, reruns).run() for seed in SEEDS}
    telling = {seed: each for seed, each in schedules.items() if leaves_a_pass_alone_on_each_host(each)}
    assert len(telling) >= 45
    return telling.items()


@pytest.mark.parametrize("reruns", RERUNS)
def test_an_ordinary_run_raises_no_finding(reruns):
    found = {seed: findings_in(schedule) for seed, schedule in ordinary_runs(reruns)}
    assert {seed: findings for seed, findings in found.items() if findings} == {}


@pytest.mark.parametrize("reruns", ["none", "at once", "at the end"])
@pytest.mark.parametrize("pause", [15, 1200, 86_400])
def test_runs_are_counted_whatever_lies_between_them(reruns, pause):
    wrong = {}
    for seed in SEEDS:
        schedule = Schedule(seed, reruns)
        if not schedule.has_thread_labels and sum(test.failures == 0 for test in schedule.tests) < 4:
            continue  # too little shows where each run begins
        runs = 2 + seed % 3
        for number in range(runs):
            schedule.run(host=f"runner-{number}" if seed % 2 else "ci")
            schedule.now += pause
        found = findings_in(schedule)
        if found != {"several-runs": f"The results come from {runs} runs"}:
            wrong[seed] = (runs, found)
    assert wrong == {}


@pytest.mark.parametrize("reruns", RERUNS)
@pytest.mark.parametrize("runs", [1, 2])
def test_no_failure_is_in_doubt_in_an_ordinary_run_or_in_the_night_before_it(reruns, runs):
    found = {}
    for seed, schedule in ordinary_runs(reruns):
        for number in range(1, runs):
            schedule.now += 86_400
            schedule.run(host=f"runner-{number}" if seed % 2 else "ci")
        if doubts := {fate.evidence for fate in run_of(schedule.results).doubts}:
            found[seed] = doubts
    assert found == {}


@pytest.mark.parametrize(
    "legs",
    [
        *("on two hosts at once", "in two folders at once", "in two folders in turn"),
        *("on two hosts in turn", "in one folder in turn", "in one folder at once"),
    ],
)
def test_a_pass_in_one_leg_never_forgives_a_failure_in_another(legs):
    passed = []
    for seed in SEEDS:
        first = Schedule(seed, "none")
        second = Schedule(seed, "none")
        first.tests = [test._replace(failures=number == seed % 5) for number, test in enumerate(first.tests)]
        second.tests = [test._replace(failures=0) for test in second.tests]
        first.run(host="linux")
        if "one folder" in legs and not first.has_thread_labels and (first.hosts > 1 or "at once" in legs):
            continue  # nothing then shows where one leg's shard ends
        second.now = first.now + 60 if legs.endswith("in turn") else 0.002
        second._pid = 900
        second.chance.shuffle(second.tests)
        second.run(host="windows" if "hosts" in legs else "linux")
        run = add(
            run_of(first.results, {"maxFailures": 0}), second.results, "other" if "two folders" in legs else "results"
        )
        if judge(run).word == "passed":
            passed.append(seed)
    assert passed == []
