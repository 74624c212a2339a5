"""A result as a config's `filter` sees it, under Allure's own field names."""

from typing import Any

from allure_tui.errors import Unreadable
from allure_tui.formats.details import read_written_detail
from allure_tui.history.past import Past
from allure_tui.model.attempt import IN_A_REPORT, Attempt
from allure_tui.model.detail import Step
from allure_tui.model.fields import UNKNOWN_VALUE, Labels, Parameter, allure_id
from allure_tui.retries.dialects import ALLURE3, case_hash, hex_md5

View = dict[str, Any]
FIELDS_ON_DISK = ("description", "links", "steps", "titlePath", "error")
FIELDS_OF_THE_PAST = ("flaky", "transition")


def label_views(labels: Labels) -> list[View]:
    """The labels as JavaScript objects."""
    return [_defined({"name": name, "value": value}) for name, value in labels]


def result_view(attempt: Attempt, labels: Labels, brief: bool, past: Past | None) -> View:
    """The attempt as a JavaScript object. A `brief` one leaves out what would have to be read from disk."""
    identity = attempt.identity
    view = {
        "id": hex_md5(identity.uuid or f"{attempt.file}#{attempt.place}"),
        "name": attempt.written_name,
        "fullName": identity.full_name or None,
        "status": attempt.status,
        "start": None if attempt.marks & IN_A_REPORT else attempt.start,
        "stop": None if attempt.marks & IN_A_REPORT else attempt.stop,
        "duration": attempt.duration,
        "environment": attempt.environment.name,
        "testCase": _test_case_view(attempt),
        "retryHash": ALLURE3.retry_hash(attempt),
        "resolution": attempt.resolution,
        "muted": attempt.flag == "muted",
        "known": attempt.flag == "accepted",
        "isRetry": False,
        "labels": label_views(labels),
        "parameters": [_parameter_view(parameter) for parameter in attempt.parameters],
    }
    if past:
        record = past.record_of(attempt)
        view |= {"flaky": past.is_flaky_in_allure(attempt, record), "transition": past.transition(attempt, record)}
    if not brief:
        view |= _detail_view(attempt)
    return _defined(view)


def _defined(fields: View) -> View:
    """Leave out what is None, so that a script finds it undefined and not null."""
    return {name: value for name, value in fields.items() if value is not None}


def _test_case_view(attempt: Attempt) -> View | None:
    identity = attempt.identity
    _, case = ALLURE3.case(identity, attempt.raw_labels)
    if not case:
        return None
    view = {
        "id": case_hash(case),
        "allureId": allure_id(attempt.raw_labels) or None,
        "externalId": identity.test_case_id or None,
        "name": identity.name,
        "fullName": identity.full_name or None,
    }
    return _defined(view)


def _parameter_view(parameter: Parameter) -> View:
    return {
        "name": parameter.name,
        "value": parameter.value if parameter.is_text else UNKNOWN_VALUE,
        "excluded": parameter.excluded,
        "masked": parameter.mode == "masked",
        "hidden": parameter.mode == "hidden",
    }


def _detail_view(attempt: Attempt) -> View:
    try:
        detail = read_written_detail(attempt)
    except Unreadable:
        return {"error": {"message": attempt.message}, "links": [], "steps": [], "titlePath": []}
    return {
        "description": detail.description or None,
        "links": [{"name": link.name, "type": link.type, "url": link.url} for link in detail.links],
        "titlePath": detail.title_path,
        "error": _error_view(detail.body),
        "steps": [_step_view(step) for step in detail.body.steps],
    }


def _error_view(step: Step) -> View:
    view = {"message": step.message, "trace": step.trace, "expected": step.expected, "actual": step.actual}
    return {name: text for name, text in view.items() if text}


def _step_view(step: Step) -> View:
    view = {
        "type": "step",
        "name": step.name,
        "status": step.status,
        "duration": step.duration,
        "steps": [_step_view(inner) for inner in step.steps],
    }
    return _defined(view) | _error_view(step)
