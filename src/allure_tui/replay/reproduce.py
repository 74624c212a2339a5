"""Write a small run on which the real `allure quality-gate` is falsely red every time.

It has the user's kind of rule and the same cause, and nothing else of theirs. The results that trip the gate are
read first and those that repair it last. Between them lie containers, which take long enough to end a batch.
"""

import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct

from allure_tui.errors import InputError
from allure_tui.gate.rules import Rule, peers_of
from allure_tui.model.attempt import Attempt
from allure_tui.replay.advice import unsafe_fast_rules
from allure_tui.replay.columns import Columns
from allure_tui.replay.explanation import Explanation
from allure_tui.replay.orders import Order
from allure_tui.replay.replay import Replay

Document = dict[str, Any]
_FILLER_FILES = 400
_FIXTURES_IN_EACH = 150
"""Together about ten batches' worth of reading, so that a much quicker machine still ends one."""
_MOST_TESTS = 50
"""A larger limit is scaled down to this, so that the first results fit into the first batch."""
_BEGAN = 1_700_000_000_000


class Reproduction(Struct):
    groups: list[Document]
    first: list[Document]
    last: list[Document]
    metrics: list[Document] = []
    environment: str = ""


class _Cause(Struct):
    rule: Rule
    survivor: Attempt | None
    """The attempt that took the place of one that tripped the rule, if a retry is to blame."""
    shares_its_total: bool


def check_destination(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise InputError(f"--reproduce needs a new or empty folder, and {folder} is neither.")


def reproduction_of(explanation: Explanation) -> Reproduction | None:
    """None if Allure's gate cannot be falsely red on this run."""
    if not (explanation.final_passed and explanation.can_disagree) or not (rule := _tripped_rule(explanation)):
        return None
    suspects = explanation.suspects([rule])
    survivor = explanation.test_of(suspects[0]).survivor if suspects else None
    cause = _Cause(rule, survivor, len(peers_of(rule, explanation.run.rules)) > 1)
    return _BY_RULE.get(rule.key, _late_metric)(cause)


def _tripped_rule(explanation: Explanation) -> Rule | None:
    """The rule that stops the replay, or else one that stops it in another order."""
    arranger = explanation.arranger
    if breach := explanation.replay.breach or Replay(arranger.arranged(Order("worst")), Columns(), 1).breach:
        return breach.rule
    if explanation.decided_by_a_tie and not explanation.risky_rules:
        return None
    return next(iter(explanation.risky_rules or unsafe_fast_rules(explanation.run)), None)


def write(reproduction: Reproduction, folder: Path) -> None:
    results = folder / "allure-results"
    results.mkdir(parents=True)
    config: Document = {"qualityGate": {"rules": reproduction.groups}}
    if reproduction.environment:
        config["environment"] = reproduction.environment
    (folder / "allurerc.json").write_text(json.dumps(config, indent=2) + "\n")

    for prefix, documents in (("1-first", reproduction.first), ("3-last", reproduction.last)):
        for number, document in enumerate(documents):
            name = f"{prefix}-{number:03}"
            (results / f"{name}-result.json").write_text(json.dumps({"uuid": name} | document, indent=2) + "\n")
    filler = json.dumps({"children": ["filler"], "befores": [{}] * _FIXTURES_IN_EACH}, separators=(",", ":"))
    for number in range(_FILLER_FILES):
        (results / f"2-filler-{number:03}-container.json").write_text(filler)
    if reproduction.metrics:
        (results / "3-last-perf.json").write_text(json.dumps(reproduction.metrics, indent=2) + "\n")


def _result(test: int, status: str, attempt: int = 1, took: float = 10, muted: bool = False) -> Document:
    start = _BEGAN + attempt * 10**8
    name = f"test_{test + 1}"
    result = {"name": name, "fullName": f"example#{name}", "status": status, "start": start, "stop": start + took}
    return result | {"statusDetails": {"muted": True}} if muted else result


def _retry(test: int, cause: _Cause) -> Document:
    """One that passes or, if that is how the user's run passes, is muted."""
    if cause.survivor and cause.survivor.failing:
        return _result(test, "failed", attempt=2, muted=True)
    return _result(test, "passed", attempt=2)


def _fast(rule: Rule, limit: object) -> Document:
    return {rule.key: limit, "fastFail": True}


def _too_many_failures(cause: _Cause) -> Reproduction:
    limit = int(min(cause.rule.limit, _MOST_TESTS - 1))
    if cause.shares_its_total and not cause.survivor:
        limit = max(1, limit)
        failures = [_result(test, "failed") for test in range(limit)]
        return Reproduction([{cause.rule.key: limit}, _fast(cause.rule, limit)], failures, [_result(limit, "passed")])
    tests = range(limit + 1)
    failures = [_result(test, "failed") for test in tests]
    return Reproduction([_fast(cause.rule, limit)], failures, [_retry(test, cause) for test in tests])


def _bad_start(cause: _Cause) -> Reproduction:
    rate = cause.rule.limit
    groups = [_fast(cause.rule, rate)]
    if cause.survivor:
        return Reproduction(groups, [_result(0, "failed")], [_retry(0, cause), _result(1, "passed")])
    if rate >= 1 - 1 / _MOST_TESTS:  # one failure would need too many passes
        return Reproduction(groups, [_result(0, "skipped")], [_result(1, "passed")])
    passes = math.floor(rate / (1 - rate)) + 1
    return Reproduction(groups, [_result(0, "failed")], [_result(1 + test, "passed") for test in range(passes)])


def _slow_attempt(cause: _Cause) -> Reproduction:
    limit = min(cause.rule.limit, 10**7)
    slow = _result(0, "failed", took=math.floor(limit) + 1000)
    return Reproduction([_fast(cause.rule, limit)], [slow], [_result(0, "passed", attempt=2, took=0)])


def _too_few_tests(cause: _Cause) -> Reproduction:
    limit = max(2, math.ceil(min(cause.rule.limit, _MOST_TESTS)))
    first, *others = (_result(test, "passed") for test in range(limit))
    return Reproduction([_fast(cause.rule, limit)], [first], others)


def _muted_retry_elsewhere(cause: _Cause) -> Reproduction:
    muted_retry = _result(0, "failed", attempt=2, muted=True)
    return Reproduction([_fast(cause.rule, "wanted")], [_result(0, "failed")], [muted_retry])


def _late_environment(cause: _Cause) -> Reproduction:
    """A JSON config has one environment for all results, so the first batch holds only a muted one."""
    muted = _result(0, "failed", muted=True)
    return Reproduction([_fast(cause.rule, ["wanted"])], [muted], [_result(1, "passed")], environment="wanted")


def _late_metric(cause: _Cause) -> Reproduction:
    sample = {"id": "sample", "key": "metric", "value": 1, "start": _BEGAN, "stop": _BEGAN + 1}
    groups = [_fast(cause.rule, {"key": "metric", "value": 1})]
    return Reproduction(groups, [_result(0, "passed")], [], [sample])


_BY_RULE: dict[str, Callable[[_Cause], Reproduction]] = {
    "maxFailures": _too_many_failures,
    "successRate": _bad_start,
    "maxDuration": _slow_attempt,
    "minTestsCount": _too_few_tests,
    "allTestsContainEnv": _muted_retry_elsewhere,
    "environmentsTested": _late_environment,
}
