"""The JSON of `summary`. Programs rely on every key here: add, never change."""

from collections.abc import Sequence
from functools import lru_cache

from allure_tui.analysis.causes import Cause, by_name
from allure_tui.analysis.past import HistoryAndCategories
from allure_tui.analysis.shards import shards_of
from allure_tui.formats.registry import full_message
from allure_tui.model.attempt import BORROWED_MESSAGE, Attempt
from allure_tui.model.fields import Labels
from allure_tui.model.store import Test
from allure_tui.report.documents import JsonObject
from allure_tui.report.shards import shard_document
from allure_tui.report.since import since_document
from allure_tui.verdict.run import Run


def summary_document(run: Run, causes: Sequence[Cause], history: HistoryAndCategories) -> JsonObject:
    """The counts, and every test with its retries."""
    store = run.store
    cause_of = {failure: cause.text for cause in causes for failure in cause.failures}
    tests = (
        _test(test, run, cause_of.get(test.survivor)) | _history_of(test.survivor, history) for test in store.tests()
    )
    return {
        "dialect": store.dialect.name,
        "attempts": len(store),
        "counts": store.counts(),
        "tests": tests,
        "causes": map(_cause, sorted(causes, key=lambda cause: (-len(cause.failures), cause.text))),
        "build": {"name": run.build.name or None, "url": run.build.url or None},
        "shards": map(shard_document, shards_of(run)),
    }


def _cause(cause: Cause) -> JsonObject:
    failures = sorted(cause.failures, key=by_name)
    return {
        "cause": cause.text,
        "files": list(dict.fromkeys(failure.file for failure in failures)),
        "owners": cause.owners,
        "since": since_document(cause.since),
    }


def _test(test: Test, run: Run, cause: str | None) -> JsonObject:
    survivor = test.survivor
    return {
        "name": survivor.name,
        "full_name": survivor.full_name or None,
        "status": survivor.status,
        "file": survivor.file,
        "retry_hash": run.store.dialect.retry_hash(survivor),
        "environment": survivor.environment.name,
        "resolution": survivor.resolution,
        "retries_count": test.retries_count,
        "retries_status_change": test.retries_status_change,
        "message": full_message(survivor) or None,
        "cause": cause,
        "start": survivor.start if survivor.has_start else None,
        "duration": survivor.duration,
        "labels": _labels(survivor.shown_labels),
        "links": [{"name": link.name or None, "url": link.url or None} for link in survivor.links],
        "flaky": survivor in run.flaky,
        "retries": list(map(_retry, test.retries)),
    }


def _history_of(survivor: Attempt, history: HistoryAndCategories) -> JsonObject:
    past = history.past
    record = past.record_of(survivor)
    return {
        "known_flaky": bool(record.flakes),
        "history": record.statuses,
        "since": since_document(history.since(survivor)),
        "transition": past.transition(survivor, record),
        "allure_flaky": past.is_flaky_in_allure(survivor, record),
        "category": history.categories.of(survivor),
    }


@lru_cache(4096)
def _labels(labels: Labels) -> list[JsonObject]:
    return [{"name": name, "value": value} for name, value in labels]


def _retry(attempt: Attempt) -> JsonObject:
    return {
        "uuid": attempt.uuid() or None,
        "file": attempt.file,
        "status": attempt.status,
        "message": None if attempt.marks & BORROWED_MESSAGE else full_message(attempt) or None,
        "start": attempt.start if attempt.has_start else None,
        "stop": attempt.stop if attempt.has_start or not attempt.shares_its_file else None,
    }
