"""The format that Allure's adapters write: one attempt in each `*-result.json`.

A file is first decoded straight into the few fields that an attempt keeps. One that does not fit them, by its encoding
or by the type of a field, is parsed whole and read leniently, which is several times slower.
"""

import json
import re
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Raw, Struct, structs

from allure_tui.formats import ctrf, cucumber
from allure_tui.formats.allure_detail import detail_of, is_harmless, secrets_in, status_of, step_of
from allure_tui.formats.building import describe_error
from allure_tui.formats.files import MAX_STEP_DEPTH, TOO_DEEP, parse_json, read_bytes, read_json
from allure_tui.formats.foreign import foreign_format
from allure_tui.formats.format import Contents, Format, KeyOf
from allure_tui.model.attempt import (
    ACCEPTS_ITSELF,
    BORROWED_MESSAGE,
    FAILED_AS_SKIP,
    MARKED_FLAKY,
    MESSAGE_KEPT,
    MUTES_ITSELF,
    NO_START,
    NOT_A_FAILURE,
    Attempt,
    Identity,
    pack_identity,
)
from allure_tui.model.detail import Detail, Step
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import LARGEST_EXACT_INTEGER, LARGEST_TIME, milliseconds, record, records, text, texts
from allure_tui.model.losses import Loss, misread
from allure_tui.model.secrets import masked
from allure_tui.model.text import first_line

_SUFFIX = "-result.json"
_INDEX_OF_A_DUMP = "index-fixtures-by-test-result.json"
_FIELD_TYPES = {"status": str, "labels": list, "parameters": list, "steps": list, "links": list, "attachments": list}
"""Allure 3 drops a file in which one of these has another type."""
_LIST_OR_NOTHING = {b"[", b"n", b""}
"""How the JSON of a list, a null and a missing field begins."""
_JAVA_EXCEPTION = re.compile(r"(?:\w+\.)+[A-Z][\w$]*(?::|$)|.*Assertion")
_ASKS_FOR_A_SKIP = re.compile(r"Skip(?:ped)?Exception|Assumption|TestAborted|Pending|Ignore|depends on not success")

_WholeTime = Annotated[int, Meta(gt=-LARGEST_EXACT_INTEGER, lt=LARGEST_EXACT_INTEGER)]
_FractionalTime = Annotated[float, Meta(gt=-LARGEST_TIME, lt=LARGEST_TIME)]


class _StatusDetails(Struct, gc=False):
    message: str | None = None
    muted: bool | None = None
    known: bool | None = None
    flaky: bool | None = None
    trace: str | list[str] | None = None


class _Step(Struct, gc=False):
    steps: "list[_Step] | None" = None
    parameters: list[Raw] | None = None


class _Result(Struct, rename="camel", gc=False):
    """A result as adapters write it."""

    uuid: str | None = None
    name: str | None = None
    full_name: str | None = None
    test_case_id: str | None = None
    history_id: str | None = None
    status: str | None = None
    status_details: _StatusDetails | None = None
    start: _WholeTime | _FractionalTime | None = None
    stop: _WholeTime | _FractionalTime | None = None
    labels: Raw = Raw()
    parameters: Raw = Raw()
    steps: list[_Step] | None = None
    links: list[Raw] | None = None
    attachments: list[Raw] | None = None


_decode_strictly = msgspec.json.Decoder(_Result).decode
_steps_in = attrgetter("steps")


def _has_parts(step: _Step) -> bool:
    return bool(step.steps or step.parameters)


def _claims(name: str) -> bool:
    return name.endswith(_SUFFIX) and name != _INDEX_OF_A_DUMP


def _read(path: str, key_of: KeyOf) -> Contents | None:
    """Read one result. Return None for a report that only has a result's name, such as `cucumber-result.json`."""
    try:
        contents = decode(read_bytes(path), key_of)
    except Unreadable:
        if cucumber.is_a_report(path):
            return None
        raise
    if contents.attempts[0].status == "unknown" and (ctrf.is_a_report(path) or foreign_format(path)):
        return None
    return contents


def _read_detail(path: str, place: int) -> Detail:
    return detail_of(record(read_json(path)))


FORMAT = Format(
    claims=_claims,
    hallmark=None,
    read=_read,
    read_detail=_read_detail,
    is_written_once=True,
    allure3_claims=lambda name: True,
    has_containers=True,
)


def decode(data: bytes, key_of: KeyOf) -> Contents:
    """Return the attempt in the bytes of a result file. Raises Unreadable."""
    why_skipped = None
    try:
        result = _decode_strictly(data)
        may_have_secrets = any(map(_has_parts, result.steps or ()))
        if not data.isascii():
            data.decode()  # msgspec does not check the text that it skips
    except (ValueError, RecursionError):
        result, why_skipped = _decode_leniently(data)
        may_have_secrets = True
    if result.steps and any(map(_steps_in, result.steps)) and data.count(b"[") > MAX_STEP_DEPTH:
        _limit_depth(result.steps, _steps_in)
    attempt = _attempt_of(result, key_of)
    if attempt.raw_labels[:1] not in _LIST_OR_NOTHING or attempt.raw_parameters[:1] not in _LIST_OR_NOTHING:
        _, why_skipped = _decode_leniently(data)
    if b"ucumber" in attempt.raw_labels and attempt.label("framework").lower().startswith("cucumber"):
        steps = tuple(step.name for step in _body_of(data).steps)
        attempt.packed_identity = pack_identity(structs.replace(attempt.identity, steps=steps))
    secrets = secrets_in(data) if may_have_secrets or b'"mode"' in attempt.raw_parameters else []
    if attempt.status != "passed":
        _look_into_the_error(attempt, result, data, secrets)
    elif attempt.message:
        attempt.message = masked(attempt.message, secrets)
    if why_skipped:
        misread(attempt, None, why_skipped)
    return Contents([attempt], secrets=secrets)


def _look_into_the_error(attempt: Attempt, result: _Result, data: bytes, secrets: list[str]) -> None:
    """Find a failure's cause, its message where the result has none, and a failure that is written as a skip."""
    details = result.status_details or _StatusDetails()
    message = details.message or ""
    trace = "\n".join(details.trace) if isinstance(details.trace, list) else details.trace or ""
    if attempt.status == "unknown" and is_harmless(attempt, result.status or ""):
        attempt.marks |= NOT_A_FAILURE
    if attempt.status == "skipped" and _is_a_failure_to_retry(attempt, trace):
        attempt.marks |= FAILED_AS_SKIP
    elif attempt.status != "skipped" and not message.strip():
        body = _body_of(data)
        message = body.error_message
        trace = body.error_trace
        attempt.marks |= BORROWED_MESSAGE
    describe_error(attempt, attempt.identity, message, trace, _failed_steps_in(data), secrets)


def _failed_steps_in(data: bytes) -> Iterator[str]:
    """Yield the names of the failed steps. Nothing is parsed until the first name is asked for."""
    for step in _body_of(data).failed_steps:
        yield step.name


def _body_of(data: bytes) -> Step:
    return step_of(record(parse_json(data)))


def _is_a_failure_to_retry(skip: Attempt, trace: str) -> bool:
    """Whether a skip is really a failure that will be retried.

    TestNG gives such a skip the exception's trace. A real skip has no trace, or an exception that asks for a skip.
    """
    error = first_line(trace, 1000)
    is_an_exception = bool(_JAVA_EXCEPTION.match(error)) and not _ASKS_FOR_A_SKIP.search(error)
    return is_an_exception and skip.label("framework").lower() in ("testng", "")


def _attempt_of(result: _Result, key_of: KeyOf) -> Attempt:
    identity = Identity(
        result.uuid or "",
        result.name or "",
        result.full_name or "",
        result.test_case_id or "",
        result.history_id or "",
        b"[" + b",".join(result.links) + b"]" if result.links else b"",
    )
    labels = bytes(result.labels)
    parameters = bytes(result.parameters)
    key = key_of(identity, labels, parameters)

    start = result.start
    stop = result.stop
    marks = 0
    duration: float = 0
    if start is None:
        start = stop
        marks = NO_START
    elif stop is not None and stop >= start:
        duration = stop - start

    message = ""
    details = result.status_details
    if details is not None:
        message = (details.message or "")[:MESSAGE_KEPT]
        if details.muted:
            marks |= MUTES_ITSELF
        elif details.known:
            marks |= ACCEPTS_ITSELF
        if details.flaky:
            marks |= MARKED_FLAKY

    status = status_of(result.status)
    names = pack_identity(identity)
    return Attempt(status, start, duration, message, "", key, names, labels, parameters, marks)


def _limit_depth(steps: list[Any], children_of: Callable[[Any], list[Any] | None]) -> None:
    """Raises Unreadable if the steps nest too deep."""
    level = steps
    for _ in range(MAX_STEP_DEPTH):
        level = [child for step in level for child in children_of(step) or ()]
        if not level:
            return
    raise Unreadable(TOO_DEEP)


def _decode_leniently(data: bytes) -> tuple[_Result, Loss | None]:
    """Return the result with its odd fields left out, and why Allure 3 would skip the file, if it would."""
    document = parse_json(data)
    if not isinstance(document, dict):
        raise Unreadable("it is JSON, but not an object")
    _limit_depth(records(document.get("steps")), lambda step: records(step.get("steps")))
    try:
        return _result_of(document), _why_allure3_skips(data, document)
    except RecursionError:
        raise Unreadable(TOO_DEEP) from None


def _result_of(document: dict[str, Any]) -> _Result:
    details = record(document.get("statusDetails"))
    return _Result(
        uuid=text(document.get("uuid")),
        name=text(document.get("name")),
        full_name=text(document.get("fullName")),
        test_case_id=text(document.get("testCaseId")),
        history_id=text(document.get("historyId")),
        status=text(document.get("status")),
        status_details=_StatusDetails(
            message=text(details.get("message")),
            muted=details.get("muted") is True,
            known=details.get("known") is True,
            flaky=details.get("flaky") is True,
            trace=text(details.get("trace")) or texts(details.get("trace")),
        ),
        start=milliseconds(document.get("start")),
        stop=milliseconds(document.get("stop")),
        labels=_raw_list(document.get("labels")),
        parameters=_raw_list(document.get("parameters")),
        links=[Raw(json.dumps(link).encode()) for link in records(document.get("links"))],
    )


def _raw_list(value: object) -> Raw:
    return Raw(json.dumps(records(value)).encode())


def _why_allure3_skips(data: bytes, document: dict[str, Any]) -> Loss | None:
    constants: list[str] = []
    try:
        json.loads(data.decode(), parse_constant=constants.append)  # as strict as Node
    except ValueError:
        return Loss.NOT_PLAIN_UTF8
    if constants:
        return Loss.NOT_A_NUMBER
    for name, kind in _FIELD_TYPES.items():
        value = document.get(name)
        if value is not None and not isinstance(value, kind):
            return Loss.WRONG_TYPE
    return None
