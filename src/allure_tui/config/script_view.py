"""A result as a config's `filter` sees it, under Allure's own field names."""

from typing import Any

from allure_tui.errors import Unreadable
from allure_tui.formats.details import read_detail
from allure_tui.model.attempt import Attempt
from allure_tui.model.detail import Step
from allure_tui.model.fields import UNKNOWN_VALUE, Labels, allure_id
from allure_tui.retries.dialects import ALLURE3, hex_md5


def label_views(labels: Labels) -> list[dict[str, str]]:
    return [{"name": name} if value is None else {"name": name, "value": value} for name, value in labels]


def result_view(attempt: Attempt, labels: Labels, brief: bool) -> dict[str, Any]:
    identity, case = attempt.identity, ALLURE3.case_of(attempt)[1]
    test_case = {
        "id": hex_md5(case),
        "allureId": allure_id(attempt.raw_labels) or None,
        "externalId": identity.test_case_id or None,
        "name": identity.name,
        "fullName": identity.full_name or None,
    }
    view = {
        "id": hex_md5(identity.uuid or attempt.file),
        "name": attempt.name,
        "fullName": identity.full_name or None,
        "status": attempt.status,
        "start": attempt.start,
        "stop": attempt.stop,
        "duration": attempt.duration,
        "environment": attempt.environment.name,
        "testCase": _defined(test_case) if case else None,
        "retryHash": ALLURE3.retry_hash(attempt),
        "resolution": attempt.resolution,
        "muted": attempt.flag == "muted",
        "known": attempt.flag == "accepted",
        "isRetry": False,
        "labels": label_views(labels),
        "parameters": [
            {
                "name": parameter.name,
                "value": parameter.value if parameter.is_text else UNKNOWN_VALUE,
                "excluded": parameter.excluded,
                "masked": parameter.mode == "masked",
                "hidden": parameter.mode == "hidden",
            }
            for parameter in attempt.parameters
        ],
    }
    return _defined(view if brief else view | _detail_view(attempt))


def _defined(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def _detail_view(attempt: Attempt) -> dict[str, Any]:
    try:
        detail = read_detail(attempt)
    except Unreadable:
        return {"error": {"message": attempt.message}, "links": [], "steps": [], "titlePath": [], "flaky": False}
    return {
        "description": detail.description or None,
        "links": [{"name": link.name, "type": link.type, "url": link.url} for link in detail.links],
        "titlePath": detail.title_path,
        "flaky": detail.flaky,
        "error": _error_view(detail.body),
        "steps": list(map(_step_view, detail.body.steps)),
    }


def _error_view(step: Step) -> dict[str, Any]:
    return _defined({name: getattr(step, name) or None for name in ("message", "trace", "expected", "actual")})


def _step_view(step: Step) -> dict[str, Any]:
    steps = list(map(_step_view, step.steps))
    view = {"type": "step", "name": step.name, "status": step.status, "duration": step.duration, "steps": steps}
    return _defined(view) | _error_view(step)
