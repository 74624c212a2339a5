"""Encode JSON, and make the JSON of `gate` and `explain`. Programs rely on it: add keys, but never change one."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any

from allure_tui.formats.registry import full_message
from allure_tui.model.fate import Fate
from allure_tui.model.text.masking import SECRETS
from allure_tui.replay.advice import expected_of
from allure_tui.verdict.findings.finding import Finding
from allure_tui.verdict.judge import Judgement, Verdict
from allure_tui.verdict.run import Run

if TYPE_CHECKING:
    from allure_tui.replay.columns import Numbers
    from allure_tui.replay.explanation import Explanation

SCHEMA = 1
JsonObject = dict[str, Any]
"""A value that is an iterator is written as a list, so that the list is never held in memory."""
_ITEMS_AT_A_TIME = 1000
_NO_TEXT_OF_RESULTS = {
    *(
        "verdict",
        "status",
        "history",
        "outcome",
        "fate",
        "transition",
        "resolution",
        "code",
        "finding",
        "dialect",
        "rule",
    ),
    *("file", "files", "red_order", "green_order", "retracted_by", "uuid", "retry_hash"),
}
"""Programs go by these values, so they stay whole even if a hidden parameter happens to have the same."""


def encode(document: JsonObject, findings: Sequence[Finding]) -> Iterator[str]:
    """Yield a document as JSON, with the schema before it and the findings after it.

    It is in ASCII, so no control code reaches a terminal, and in pieces, so a million tests need not be held.
    """
    fields = document | {"findings": [_finding(finding) for finding in findings]}
    yield f'{{"schema": {SCHEMA}'
    for key, value in fields.items():
        yield f', "{key}": '
        if isinstance(value, Iterator):
            yield from _encode_list(value, key)
        else:
            yield json.dumps(_without_secrets(value, key))
    yield "}\n"


def _encode_list(items: Iterator[Any], key: str) -> Iterator[str]:
    yield "["
    separator = ""
    while part := list(islice(items, _ITEMS_AT_A_TIME)):
        without_brackets = json.dumps(_without_secrets(part, key))[1:-1]
        yield separator + without_brackets
        separator = ", "
    yield "]"


def _without_secrets(value: Any, key: str) -> Any:
    if not SECRETS or key in _NO_TEXT_OF_RESULTS:
        return value
    if isinstance(value, dict):
        return {name: _without_secrets(each, name) for name, each in value.items()}
    if isinstance(value, list | tuple):
        return [_without_secrets(each, key) for each in value]
    return SECRETS(value) if isinstance(value, str) else value


def _finding(finding: Finding) -> JsonObject:
    return {"code": finding.code, "message": finding.message, "files": finding.files}


def gate_document(run: Run, verdict: Verdict, left_out: Sequence[str]) -> JsonObject:
    """Return the verdict, and how each rule fared."""
    return {
        "verdict": verdict.word,
        "stopped_early": verdict.stopped_by is not None,
        "rules": [_judgement(judgement, run) for judgement in verdict.judgements],
        "gaps": [{"message": gap.text, "finding": gap.code or None} for gap in verdict.gaps],
        "hidden_failures": map(_hidden_failure, verdict.hidden),
        "ledger": map(_fate, run.ledger.fates),
        "findings_left_out": list(left_out),
    }


def _hidden_failure(hidden: Fate) -> JsonObject:
    failure = hidden.failure
    return {
        "name": failure.name,
        "file": failure.file,
        "message": full_message(failure) or None,
        "finding": hidden.code,
    }


def _fate(fate: Fate) -> JsonObject:
    return {
        "name": fate.failure.name,
        "file": fate.failure.file,
        "fate": fate.kind,
        "evidence": fate.evidence,
        "finding": fate.code or None,
    }


def _judgement(judgement: Judgement, run: Run) -> JsonObject:
    return {
        "rule": judgement.rule.name,
        "expected": expected_of(judgement.rule),
        "actual": judgement.actual,
        "passed": judgement.passed,
        "files": _files_behind(judgement, run) if judgement.passed is False else [],
    }


def _files_behind(judgement: Judgement, run: Run) -> list[str]:
    files = [metrics.file for metrics in judgement.rule.source_files(run.metrics)]
    files += [attempt.file for attempt in judgement.offenders]
    return list(dict.fromkeys(files))


def explain_document(explanation: "Explanation") -> JsonObject:
    """Return what Allure's streaming gate does in the chosen order, and in all others."""
    odds = explanation.odds
    run = explanation.run
    gate_odds, run_odds = explanation.real_odds
    culprits = explanation.replay.culprits.tolist()
    return {
        "order": str(explanation.order),
        "batch": explanation.batch,
        "final_passed": explanation.final_passed,
        "verdict": explanation.verdict.word,
        "false_green": explanation.is_falsely_green,
        "stopped_by_allure": _stop(explanation),
        "first_breach": _first_breach(explanation),
        "outcome": odds.outcome,
        "red_probability": {"value": odds.value, "low": odds.low, "high": odds.high, "exact": odds.exact},
        "real_odds": {"quality_gate": {"low": gate_odds.low, "high": gate_odds.high}, "run": run_odds.word},
        "red_order": _files_in_order(explanation, odds.red),
        "green_order": _files_in_order(explanation, odds.green),
        "culprits": (_culprit(explanation, arrival) for arrival in culprits),
        "rules": [
            {"rule": rule.name, "fast_fail": rule.fast, "safe_to_fast_fail": rule.safety(run).safe}
            for rule in run.rules
            if rule.in_allure
        ],
    }


def _stop(explanation: "Explanation") -> JsonObject | None:
    stop = explanation.stop
    if stop is None:
        return None
    return {"certain": stop.is_certain, "cut_off": [{"name": each.name, "file": each.file} for each in stop.cut_off]}


def _first_breach(explanation: "Explanation") -> JsonObject | None:
    breach = explanation.replay.breach
    if breach is None:
        return None
    return {"arrival": breach.position, "rule": breach.rule.name, "actual": breach.actual}


def _files_in_order(explanation: "Explanation", order: "Numbers | None") -> Iterator[str] | None:
    if order is None or explanation.run.generated_versions:
        return None
    files = (arrived.file for arrived in explanation.arranger.files(order))
    return (file for file, _ in groupby(files))


def _culprit(explanation: "Explanation", arrival: int) -> JsonObject:
    """Describe an attempt that tripped the gate, and the retry that replaced it. JSON counts results from 1."""
    attempts = explanation.run.store.attempts
    superseded_at = int(explanation.replay.superseded_at[arrival])
    return {
        "name": attempts[arrival].name,
        "file": attempts[arrival].file,
        "arrival": arrival + 1,
        "retracted_by": attempts[superseded_at].file,
        "retracted_at": superseded_at + 1,
    }
