"""Steps, attachments, links and masked values, as Allure's JSON spells them in results, containers and globals."""

import re
from contextlib import suppress
from typing import Any

from allure_tui.formats.files import MAX_STEP_DEPTH, parse_json
from allure_tui.model.attempt import STATUSES, Attempt, Status
from allure_tui.model.detail import Attachment, Detail, Step
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import link_of, milliseconds, named_parameters, record, records, text, texts
from allure_tui.model.secrets import masked_values

_STATUS_OF: dict[str, Status] = {status: status for status in STATUSES}
_HARMLESS_STATUS = re.compile(r"ok|pass|success|skip|pending|todo|ignored|disabled|excluded|not.?run", re.IGNORECASE)

_HAS_ONE = re.compile(rb'"mode"\s*:\s*"(?i:masked|hidden)"')


def status_of(value: object) -> Status:
    """Return the status that a value names, in upper or lower case."""
    if not isinstance(value, str):
        return "unknown"
    return _STATUS_OF.get(value) or _STATUS_OF.get(value.lower(), "unknown")


def is_harmless(unknown: Attempt, written_status: str) -> bool:
    """Whether an unknown status is another word for a pass or a skip, or is Vitest's result for a `test.todo`."""
    if _HARMLESS_STATUS.fullmatch(written_status):
        return True
    did_nothing = not (unknown.duration or unknown.message)
    return did_nothing and written_status in ("", "unknown") and unknown.label("framework") == "vitest"


def detail_of(result: dict[str, Any]) -> Detail:
    details = record(result.get("statusDetails"))
    return Detail(
        body=step_of(result),
        description=text(result.get("description")) or text(result.get("descriptionHtml")),
        links=[link_of(entry) for entry in records(result.get("links"))],
        title_path=texts(result.get("titlePath")),
        flaky=details.get("flaky") is True,
        written_status=text(result.get("status")),
    )


def step_of(entry: dict[str, Any], depth: int = 0) -> Step:
    """Convert a step, a fixture or the body of a result, with its inner steps down to the limit of depth."""
    details = record(entry.get("statusDetails"))
    children = records(entry.get("steps")) if depth < MAX_STEP_DEPTH else []
    return Step(
        name=text(entry.get("name")),
        status=status_of(entry.get("status")),
        duration=_duration_of(entry),
        message=text(details.get("message")),
        trace=_trace_of(details),
        expected=text(details.get("expected")),
        actual=text(details.get("actual")),
        parameters=named_parameters(records(entry.get("parameters"))),
        steps=[step_of(child, depth + 1) for child in children],
        attachments=attachments_of(entry),
    )


def attachments_of(owner: dict[str, Any]) -> list[Attachment]:
    return [_attachment_of(entry) for entry in records(owner.get("attachments"))]


def _attachment_of(entry: dict[str, Any]) -> Attachment:
    return Attachment(
        name=text(entry.get("name")),
        type=text(entry.get("type")),
        source=text(entry.get("source")),
    )


def _duration_of(entry: dict[str, Any]) -> float | None:
    start = milliseconds(entry.get("start"))
    stop = milliseconds(entry.get("stop"))
    if start is None or stop is None:
        return None
    return max(0, stop - start)


def _trace_of(details: dict[str, Any]) -> str:
    trace = details.get("trace")
    if isinstance(trace, list):
        return "\n".join(texts(trace))
    return text(trace)


def secrets_in(data: bytes) -> list[str]:
    is_utf8 = b"\0" not in data[:4]
    if is_utf8 and not (b'"mode"' in data and _HAS_ONE.search(data)):
        return []
    secrets = []
    with suppress(Unreadable):
        owners = records([parse_json(data)])
        while owners:
            owner = owners.pop()
            secrets += masked_values(named_parameters(records(owner.get("parameters"))))
            for name in ("steps", "befores", "afters"):
                owners += records(owner.get(name))
    return secrets
