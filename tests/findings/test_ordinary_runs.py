"""Ordinary runs raise no finding, and several of them are counted rightly."""

import pytest

from allure_tui.findings.checks import find
from tests.support.results import run_of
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
