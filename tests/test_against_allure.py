"""Seeded random runs, judged by allure-tui and by the real Allure 3 engine."""

import json
import os
import random
from pathlib import Path

import pytest

from tests.support import peer
from tests.support.commands import call
from tests.support.effort import rounds
from tests.support.model import LIMITS, STATUSES
from tests.support.past import attempts, history_line
from tests.support.results import result, write

pytestmark = pytest.mark.skipif(
    not peer.INSTALLED, reason="the comparison with the real Allure needs Node: run tests/support/install-allure first"
)
ROUNDS = rounds(1, at_length=8)
RUNS_PER_ROUND = rounds(40, at_length=65)
PARAMETERS = [
    {"name": "n", "value": "1"},
    {"name": "n", "value": 2},
    {"name": "N", "value": "x", "mode": "masked"},
    {"name": "_z", "value": ""},
    {"name": "try", "value": "3", "excluded": True},
]
RESOLUTIONS = [
    {"resolution": "muted", "messageRegexp": r"^time(?<what>out)\b", "comment": "slow"},
    {"resolution": "accepted", "testCaseId": ["case-a", "7"], "comment": "known"},
    {"resolution": "issue", "messageRegexp": "50[0-9]", "issue": {"id": "X-1", "type": "bug"}},
    {"resolution": "muted", "environment": ["firefox"], "comment": "unsupported"},
]
SCRIPT = """
const config = %s;
const is = (value) => ({ labels }) => labels.some((label) => label.name === "browser" && label.value === value);
config.environments = { c: { name: "chrome", matcher: is("chrome") }, firefox: { matcher: is("firefox") } };
for (const group of config.qualityGate.rules) if (group.filter) group.filter = (test) => test.name !== "b";
export default config;
"""


def random_result(dice):
    name = dice.choice("aabc")
    fields = dice.choice([{}] * 6 + [{"start": None}, {"start": None, "stop": None}, {"fullName": None}])
    labels = dice.choice([{"browser": "chrome"}] * 3 + [{"browser": "firefox"}, {"ALLURE_ID": "7"}, {}])
    details = dice.choice([{}] * 5 + [{"muted": True}, {"known": True}])
    return result(
        name,
        dice.choice([*STATUSES, "passed", "PASSED", "odd"]),
        at=dice.randrange(5),
        took=dice.choice([10, 10, 20, 90]),
        labels=labels,
        parameters=dice.choices(PARAMETERS, k=dice.choice([0, 0, 0, 0, 1, 3])),
        testCaseId="case-a" if name == "a" else None,
        statusDetails=details | {"message": dice.choice(["timeout here", "got 503", "other"])},
        **fields,
    )


def random_case(seed):
    dice, folder = random.Random(seed), Path(str(seed)).absolute()
    write(*(random_result(dice) for _ in range(dice.randint(1, 10))), folder=folder / "results")
    scripted = seed % 3 == 0
    groups = [
        {key: dice.choice(LIMITS[key]) for key in dice.sample(list(LIMITS)[: 6 if scripted else 4], dice.randint(1, 2))}
        | {"fastFail": dice.random() < 0.7}
        | dice.choice([{}, {"id": f"g{number}"}])
        | dice.choice([{}, {}, {"filter": True}] if scripted else [{}])
        for number in range(dice.randint(1, 3))
    ]
    rules = dice.sample(RESOLUTIONS, dice.choice([0, 0, 0, 1, 3]))
    config = {"qualityGate": {"rules": groups}, "defaultLabels": dice.choice([{}, {"browser": "chrome"}])}
    config["resolutions"] = {"links": {"bug": {"urlTemplate": "https://bugs.example/%s"}}, "rules": rules}
    path = folder / ("allurerc.mjs" if scripted else "allurerc.json")
    path.write_text(SCRIPT % json.dumps(config) if scripted else json.dumps(config))
    files = sorted(map(str, (folder / "results").iterdir()))
    return {"files": files, "config": str(path), "batch": dice.choice([1, 1, 2, 3])}


def ours(command, job, *more):
    return call(f"{command} --json --config", job["config"], os.path.dirname(job["files"][0]), *more).json


def comparable(tests, file_of_retry):
    same = ("status", "retry_hash", "environment", "resolution")
    return {
        os.path.basename(test["file"]): ([test[key] for key in same], list(map(file_of_retry, test["retries"])))
        for test in tests
    }


@pytest.mark.parametrize("first_seed", range(0, ROUNDS * RUNS_PER_ROUND, RUNS_PER_ROUND))
def test_groups_rules_breaches_and_witnesses_agree(first_seed):
    jobs, witnesses = list(map(random_case, range(first_seed, first_seed + RUNS_PER_ROUND))), []
    for job, theirs in zip(jobs, peer.ask(jobs), strict=True):
        assert "error" not in theirs, job
        tests = comparable(ours("summary", job)["tests"], lambda retry: os.path.basename(retry["file"]))
        assert tests == comparable(theirs["tests"], str), job
        rules = [{key: rule[key] for key in ("rule", "actual", "passed")} for rule in ours("gate", job)["rules"]]
        # Allure lists no rule after a fast one that fails.
        assert (rules if theirs["rules"][-1]["passed"] else rules[: len(theirs["rules"])]) == theirs["rules"], job
        explained = ours("explain", job, "--batch", job["batch"])
        breach = explained["first_breach"]
        assert (breach and breach | {"passed": False}) == theirs["first_breach"], job
        orders = ((explained["red_order"], True), (explained["green_order"], False))
        witnesses += [(job | {"files": files}, red) for files, red in orders if files]

    assert {red for _, red in witnesses} == {True, False}
    for (job, red), theirs in zip(witnesses, peer.ask([job for job, _ in witnesses]), strict=True):
        assert (bool(theirs["first_breach"]) or not theirs["passed"]) == red, job


HISTORY_SCRIPT = """
const filters = [(tr) => tr.transition === "regressed", (tr) => tr.transition !== "new", (tr) => !tr.flaky,
                 (tr) => tr.transition === undefined, ({ transition }) => transition === "fixed"];
const rules = filters.flatMap((filter, n) => [
  { id: `f${n}`, filter, maxFailures: 0 },
  { id: `n${n}`, filter, minTestsCount: 99 },
]);
export default { ...%s, qualityGate: { rules } };
"""


def random_history_case(seed):
    dice, folder = random.Random(seed), Path(f"h{seed}").absolute()

    def random_run(day):
        return [each for name in "abcd" for each in attempts(name, dice.choice("ppffbsr-"), day)]

    days = dice.randrange(9)
    write(*random_run(days), result("marked", "failed", statusDetails={"flaky": True}), folder=folder / "results")
    lines = [history_line(random_run(day), day + 1) for day in range(days)]
    (folder / "history.jsonl").write_text("".join(dice.sample(lines, days)))
    config = {"historyPath": str(folder / "history.jsonl")} | dice.choice([{}, {}, {"historyLimit": 3}])
    (folder / "allurerc.mjs").write_text(HISTORY_SCRIPT % json.dumps(config if seed % 10 else {}))
    return {"files": sorted(map(str, (folder / "results").iterdir())), "config": str(folder / "allurerc.mjs")}


def test_histories_and_the_filters_on_them_agree():
    jobs = list(map(random_history_case, range(rounds(20, at_length=120))))
    for job, theirs in zip(jobs, peer.ask(jobs), strict=True):
        assert "error" not in theirs, job
        keys = ("history", "transition", "allure_flaky")
        tests = {test["name"]: [test[key] for key in keys] for test in ours("summary", job)["tests"]}
        assert tests == {test["name"]: [test[key] for key in keys] for test in theirs["tests"]}, job
        rules = [{key: rule[key] for key in ("rule", "actual", "passed")} for rule in ours("gate", job)["rules"]]
        assert rules == theirs["rules"], job
