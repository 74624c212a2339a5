"""Turn the bytes of a result file into an Attempt."""

import json
from collections.abc import Callable
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct

from allure_tui.errors import Unreadable
from allure_tui.formats.files import MAX_STEP_DEPTH, TOO_DEEP, parse_json
from allure_tui.model.attempt import MESSAGE_KEPT, STATUSES, Attempt, Identity, Status
from allure_tui.model.fields import milliseconds, record, records, text

KeyOf = Callable[[Identity, bytes, bytes], bytes | None]
"""Derives the retry key from an identity, raw labels and raw parameters."""

_Time = Annotated[int, Meta(gt=-(2**53), lt=2**53)] | Annotated[float, Meta(gt=-1e300, lt=1e300)] | None
_LISTS = ("labels", "parameters", "steps", "links", "attachments")
_LIST_OR_NOTHING = {b"[", b"n", b""}
"""How the JSON of a list, a null and a missing field begins."""
_STATUS_OF: dict[str, Status] = {status: status for status in STATUSES}


class _Details(Struct, gc=False):
    message: str | None = None
    muted: bool | None = None
    known: bool | None = None


class _Step(Struct, gc=False):
    steps: "list[_Step] | None" = None


class _Result(Struct, rename="camel", gc=False):
    """A result as adapters write it. Anything else takes the slow road through `_tidy`."""

    uuid: str | None = None
    name: str | None = None
    full_name: str | None = None
    test_case_id: str | None = None
    history_id: str | None = None
    status: str | None = None
    status_details: _Details | None = None
    start: _Time = None
    stop: _Time = None
    labels: Raw = Raw()
    parameters: Raw = Raw()
    steps: list[_Step] | None = None
    links: list[Raw] | None = None
    attachments: list[Raw] | None = None


_decode = msgspec.json.Decoder(_Result).decode
_pack = msgspec.msgpack.Encoder().encode
_NO_DETAILS = _Details()


def status_of(value: object) -> Status:
    return _STATUS_OF.get(value.lower(), "unknown") if isinstance(value, str) else "unknown"


def decode_result(data: bytes, key_of: KeyOf) -> tuple[Attempt, str]:
    """The attempt, and why Allure 3 would drop its file, if it would. Raises Unreadable."""
    try:
        result, dropped = _decode(data), ""
        if not data.isascii():
            data.decode()  # msgspec does not check the text that it skips
    except (ValueError, RecursionError):
        result, dropped = _tidy(data)
    labels, parameters = bytes(result.labels), bytes(result.parameters)
    if labels[:1] not in _LIST_OR_NOTHING or parameters[:1] not in _LIST_OR_NOTHING:
        dropped = _tidy(data)[1]
    if len(data) > 12 * MAX_STEP_DEPTH and result.steps:  # a level takes at least 12 bytes
        _limit_depth(result.steps, lambda step: step.steps)

    identity = Identity(
        result.uuid or "", result.name or "", result.full_name or "", result.test_case_id or "", result.history_id or ""
    )
    details, start, stop = result.status_details or _NO_DETAILS, result.start, result.stop
    attempt = Attempt(
        status_of(result.status),
        stop if start is None else start,
        start is not None,
        0 if start is None or stop is None or stop < start else stop - start,
        (details.message or "")[:MESSAGE_KEPT],
        "muted" if details.muted else "accepted" if details.known else "",
        key_of(identity, labels, parameters),
        _pack(identity),
        labels,
        parameters,
    )
    return attempt, dropped


def _limit_depth(steps: list[Any], children: Callable[[Any], list[Any] | None]) -> None:
    for _ in range(MAX_STEP_DEPTH):
        steps = [child for step in steps for child in children(step) or ()]
        if not steps:
            return
    raise Unreadable(TOO_DEEP)


def _tidy(data: bytes) -> tuple[_Result, str]:
    document = parse_json(data)
    if not isinstance(document, dict):
        raise Unreadable("it is JSON, but not an object")
    _limit_depth(records(document.get("steps")), lambda step: records(step.get("steps")))
    details = record(document.get("statusDetails"))
    try:
        labels, parameters = (Raw(json.dumps(records(document.get(name))).encode()) for name in _LISTS[:2])
        dropped = _why_allure3_drops(data, document)
    except RecursionError:
        raise Unreadable(TOO_DEEP) from None
    result = _Result(
        uuid=text(document.get("uuid")),
        name=text(document.get("name")),
        full_name=text(document.get("fullName")),
        test_case_id=text(document.get("testCaseId")),
        history_id=text(document.get("historyId")),
        status=text(document.get("status")),
        status_details=_Details(
            text(details.get("message")), details.get("muted") is True, details.get("known") is True
        ),
        start=milliseconds(document.get("start")),
        stop=milliseconds(document.get("stop")),
        labels=labels,
        parameters=parameters,
    )
    return result, dropped


def _why_allure3_drops(data: bytes, document: dict[str, Any]) -> str:
    constants: list[str] = []
    try:
        json.loads(data.decode(), parse_constant=constants.append)  # as strict as Node
    except ValueError:
        return "it has a byte-order mark or is not in UTF-8"
    if constants:
        return f"it holds {constants[0]}, which JSON does not allow"
    for name, kind in (("status", str), *((name, list) for name in _LISTS)):
        if not isinstance(document.get(name), kind | None):
            return f"its {name} field has the wrong type"
    return ""
