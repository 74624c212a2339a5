"""Read an attempt's detail from its file."""

from typing import Any

from allure_tui.errors import Unreadable
from allure_tui.formats.allure_json import status_of
from allure_tui.formats.files import MAX_STEP_DEPTH, read_json
from allure_tui.model.attempt import MESSAGE_KEPT, Attempt
from allure_tui.model.detail import Attachment, Detail, Link, Step
from allure_tui.model.fields import milliseconds, parameter, record, records, text


def step_of(entry: dict[str, Any], depth: int = 0) -> Step:
    details = record(entry.get("statusDetails"))
    start, stop = milliseconds(entry.get("start")), milliseconds(entry.get("stop"))
    children = records(entry.get("steps")) if depth < MAX_STEP_DEPTH else []
    trace = details.get("trace")
    return Step(
        name=text(entry.get("name")),
        status=status_of(entry.get("status")),
        duration=None if start is None or stop is None else max(0, stop - start),
        message=text(details.get("message")),
        trace="\n".join(map(text, trace)) if isinstance(trace, list) else text(trace),
        expected=text(details.get("expected")),
        actual=text(details.get("actual")),
        parameters=[found for found in map(parameter, records(entry.get("parameters"))) if found.name],
        steps=[step_of(child, depth + 1) for child in children],
        attachments=attachments_of(entry),
    )


def attachments_of(entry: dict[str, Any]) -> list[Attachment]:
    entries = records(entry.get("attachments"))
    return [Attachment(text(a.get("name")), text(a.get("type")), text(a.get("source"))) for a in entries]


def read_detail(attempt: Attempt) -> Detail:
    """Raises Unreadable if the file has gone or changed."""
    document = record(read_json(attempt.folder.locate(attempt.file_name)))
    title_path = document.get("titlePath")
    return Detail(
        body=step_of(document),
        description=text(document.get("description")) or text(document.get("descriptionHtml")),
        links=[Link(*(text(link.get(n)) for n in ("name", "type", "url"))) for link in records(document.get("links"))],
        title_path=list(map(text, title_path)) if isinstance(title_path, list) else [],
        flaky=record(document.get("statusDetails")).get("flaky") is True,
    )


def full_message(attempt: Attempt) -> str:
    if len(attempt.message) < MESSAGE_KEPT:
        return attempt.message
    try:
        return read_detail(attempt).body.message
    except Unreadable:
        return attempt.message
