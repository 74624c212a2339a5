"""The JSON of `summary`, `gate` and `explain`. Programs rely on every key here: add, never change."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any

from allure_tui.findings.finding import Finding
from allure_tui.formats.details import full_message
from allure_tui.gate.rules import MetricRule
from allure_tui.gate.verdict import Judgement, Verdict
from allure_tui.model.attempt import Attempt
from allure_tui.replay.advice import expected_of, safety
from allure_tui.retries.dialects import Dialect
from allure_tui.retries.store import Test
from allure_tui.run.run import Run

if TYPE_CHECKING:
    from allure_tui.replay.columns import Numbers
    from allure_tui.replay.explanation import Explanation

SCHEMA = 1
Document = dict[str, Any]


def encode(document: Document, findings: Sequence[Finding]) -> Iterator[str]:
    """In ASCII, so no control code reaches a terminal, and in pieces, so a million tests need not be held."""
    listed = [{"code": finding.code, "message": finding.message, "files": finding.files} for finding in findings]
    yield f'{{"schema": {SCHEMA}'
    for key, value in (document | {"findings": listed}).items():
        yield f', "{key}": '
        if isinstance(value, Iterator):
            yield "["
            separator = ""
            while part := list(islice(value, 1000)):
                yield separator + json.dumps(part)[1:-1]
                separator = ", "
            yield "]"
        else:
            yield json.dumps(value)
    yield "}\n"


def summary_document(run: Run) -> Document:
    store = run.store
    tests = (_test(test, store.dialect) for test in store.tests())
    return {"dialect": store.dialect.name, "attempts": len(store), "counts": store.counts(), "tests": tests}


def _test(test: Test, dialect: Dialect) -> Document:
    survivor = test.survivor
    return {
        "name": survivor.name,
        "full_name": survivor.identity.full_name or None,
        "status": survivor.status,
        "file": survivor.file,
        "retry_hash": dialect.retry_hash(survivor),
        "environment": survivor.environment.name,
        "resolution": survivor.resolution,
        "retries_count": test.retries_count,
        "retries_status_change": test.retries_status_change,
        "retries": list(map(_retry, test.retries)),
    }


def _retry(attempt: Attempt) -> Document:
    return {
        "uuid": attempt.uuid() or None,
        "file": attempt.file,
        "status": attempt.status,
        "message": full_message(attempt) or None,
        "start": attempt.start if attempt.has_start else None,
        "stop": attempt.stop,
    }


def gate_document(run: Run, verdict: Verdict) -> Document:
    rules = [
        {
            "rule": judgement.rule.name,
            "expected": expected_of(judgement.rule),
            "actual": judgement.actual,
            "passed": judgement.passed,
            "files": _files_behind(judgement, run) if judgement.passed is False else [],
        }
        for judgement in verdict.judgements
    ]
    return {"verdict": verdict.word, "stopped_early": verdict.stopped_by is not None, "rules": rules}


def _files_behind(judgement: Judgement, run: Run) -> list[str]:
    if isinstance(rule := judgement.rule, MetricRule):
        return [file.file for file in run.metrics if rule.metric in file.values]
    return [attempt.file for attempt in judgement.offenders]


def explain_document(explanation: "Explanation") -> Document:
    replay, odds, run = explanation.replay, explanation.odds, explanation.run
    breach = replay.breach
    gate, real_run = explanation.real_odds

    def files(order: "Numbers | None") -> Iterator[str] | None:
        return None if order is None else (file.file for file in explanation.arranger.files(order))

    def culprit(arrival: int) -> Document:
        attempt, retry = run.store.attempts[arrival], int(replay.superseded_at[arrival])
        retraction = {"retracted_by": run.store.attempts[retry].file, "retracted_at": retry + 1}
        return {"name": attempt.name, "file": attempt.file, "arrival": arrival + 1, **retraction}

    return {
        "order": str(explanation.order),
        "batch": explanation.batch,
        "final_passed": explanation.final_passed,
        "first_breach": breach and {"arrival": breach.position, "rule": breach.rule.name, "actual": breach.actual},
        "outcome": odds.outcome,
        "red_probability": {"value": odds.value, "low": odds.low, "high": odds.high, "exact": odds.exact},
        "real_odds": {"quality_gate": {"low": gate.low, "high": gate.high}, "run": real_run.word},
        "red_order": files(odds.red),
        "green_order": files(odds.green),
        "culprits": map(culprit, replay.culprits.tolist()),
        "rules": [
            {"rule": rule.name, "fast_fail": rule.fast, "safe_to_fast_fail": safety(rule, run).safe}
            for rule in run.rules
        ],
    }
