"""Allure 1 XML: a suite of test cases in each `*-testsuite.xml`, with starts, labels, steps and attachments."""

import json

from allure_tui.formats.building import Budget, describe_error, raw_pairs, step
from allure_tui.formats.format import Contents, Format, KeyOf
from allure_tui.formats.xml_stream import Element, XmlFile, holds_records, start_tag_of
from allure_tui.model.attempt import (
    ACCEPTS_ITSELF,
    MARKED_FLAKY,
    MUTES_ITSELF,
    NO_START,
    Attempt,
    Identity,
    Status,
    pack_identity,
)
from allure_tui.model.detail import Attachment, Detail, Step
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import Link, allure_id, milliseconds
from allure_tui.model.losses import Loss, misread

_TEXTS = frozenset({"name", "title", "description", "message", "stack-trace"})
_STATUSES: dict[str, Status] = {
    "passed": "passed",
    "failed": "failed",
    "broken": "broken",
    "skipped": "skipped",
    "canceled": "skipped",
    "pending": "skipped",
}
_MARKS = {"flaky": MARKED_FLAKY, "muted": MUTES_ITSELF, "known": ACCEPTS_ITSELF}
_LINK_TYPES = {"issue": "issue", "testId": "tms"}
_NOT_KEPT_AS_LABELS = ("testClass", "testMethod", "testCaseId", "historyId", "status_details", *_LINK_TYPES)
_Pairs = list[tuple[str, str]]


def _is_a_suite(path: str) -> bool:
    return XmlFile(path).root_tag() == "test-suite"


def _read(path: str, key_of: KeyOf) -> Contents | None:
    """The suite's labels follow its tests, so a first pass gets the suite without them."""
    if not _is_a_suite(path):
        return None
    suite = XmlFile(path, _TEXTS, records=("test-case",)).whole()
    document = XmlFile(path, _TEXTS, records=("test-case",))
    budget = Budget()
    attempts = []
    for case, _ in document.records():
        attempts.append(_attempt_of(case, suite, document, key_of))
        budget.spend(attempts[-1])
        if document.is_wide:
            misread(attempts[-1], None, Loss.ENCODING)
    return Contents(attempts)


def _read_detail(path: str, place: int) -> Detail:
    document = XmlFile(path, _TEXTS)
    case = document.element_at(place)
    if case.tag != "test-case":
        raise Unreadable("it has changed")
    labels = _pairs(case.items("labels", "label"))
    return Detail(
        body=_step_of(case, document),
        description=document.plain(_raw_text(case, "description")),
        links=_links_among(labels, document),
        title_path=[],
        flaky=bool(_marks_among(labels) & MARKED_FLAKY),
        written_status=document.plain(case.attributes.get("status", "")),
    )


FORMAT = Format(
    claims=lambda name: name.endswith("-testsuite.xml"),
    hallmark=start_tag_of("test-suite"),
    read=_read,
    read_detail=_read_detail,
    holds_tests=lambda path: holds_records(path, ["test-suite"], ["test-case"]),
    allure3_claims=lambda name: True,
)


def _attempt_of(case: Element, suite: Element, document: XmlFile, key_of: KeyOf) -> Attempt:
    own_labels = _pairs(case.items("labels", "label"))
    all_labels = _pairs(suite.items("labels", "label")) + own_labels
    suite_name = _raw_text(suite, "name")
    suite_title = _raw_text(suite, "title")
    test_class = _first(own_labels + all_labels, "testClass") or suite_name or suite_title
    method = _first(own_labels, "testMethod") or _raw_text(case, "name") or _raw_text(case, "title")

    labels = [label for label in all_labels if label[0] not in _NOT_KEPT_AS_LABELS]
    labels += [("testClass", test_class), ("testMethod", method)]
    if not _first(labels, "suite"):
        labels.append(("suite", suite_title or suite_name))
    raw_labels = raw_pairs(tuple((document.plain(name), document.plain(value)) for name, value in labels if value))
    raw_parameters = _raw_parameters(case, document)

    full_name = f"{test_class}.{method}" if test_class and method else ""
    label_id = allure_id(raw_labels)
    case_id = f"ALLURE_ID={label_id}" if label_id else document.written(_first(all_labels, "testCaseId") or full_name)
    body = _step_of(case, document)
    links = [link._asdict() for link in _links_among(all_labels, document)]
    identity = Identity(
        uuid="",
        name=body.name,
        full_name=document.plain(full_name),
        test_case_id=case_id,
        history_id=case_id and case_id + raw_parameters.decode(),
        raw_links=json.dumps(links).encode() if links else b"",
    )

    start = milliseconds(case.attributes.get("start"))
    attempt = Attempt(
        status=body.status,
        start=milliseconds(case.attributes.get("stop")) if start is None else start,
        duration=body.duration or 0,
        message="",
        cause_lines="",
        key=key_of(identity, raw_labels, raw_parameters),
        packed_identity=pack_identity(identity),
        raw_labels=raw_labels,
        raw_parameters=raw_parameters,
        marks=_marks_among(all_labels) | (NO_START if start is None else 0),
        place=case.offset,
    )
    if body.status != "passed":
        describe_error(attempt, identity, body.message, body.trace, (each.name for each in body.failed_steps))
    return attempt


def _raw_parameters(case: Element, document: XmlFile) -> bytes:
    """Only arguments count. A key is made from a value as it is written, and people see it unescaped."""
    entries = []
    for parameter in case.items("parameters", "parameter"):
        attributes = parameter.attributes
        if attributes.get("kind", "").lower() in ("", "argument"):
            entry = {"name": document.written(attributes.get("name", ""))}
            if "value" in attributes:
                entry["value"] = document.written(attributes["value"])
                entry["unescaped"] = document.plain(attributes["value"])
            entries.append(entry)
    return json.dumps(entries).encode() if entries else b""


def _step_of(element: Element, document: XmlFile) -> Step:
    """Convert a step, or the body of a test case."""
    start = milliseconds(element.attributes.get("start"))
    stop = milliseconds(element.attributes.get("stop"))
    failure = element.child("failure") or element
    found = step(
        name=document.plain(_raw_text(element, "title") or _raw_text(element, "name")),
        status=_STATUSES.get(element.attributes.get("status", "").strip().lower(), "unknown"),
        duration=None if start is None or stop is None else max(0, stop - start),
        message=document.plain(_raw_text(failure, "message")),
        trace=document.plain(_raw_text(failure, "stack-trace")),
    )
    found.steps = [_step_of(inner, document) for inner in element.items("steps", "step")]
    for attachment in element.items("attachments", "attachment"):
        title, kind, source = (
            document.plain(attachment.attributes.get(key, "")) for key in ("title", "type", "source")
        )
        found.attachments.append(Attachment(title, kind, source))
    return found


def _raw_text(element: Element, name: str) -> str:
    """Return the raw text of the child or the attribute with this name. Allure accepts either."""
    child = element.child(name)
    return (child.text if child else element.attributes.get(name, "")).strip(" \t\r\n")


def _pairs(labels: list[Element]) -> _Pairs:
    return [(label.attributes.get("name", ""), label.attributes.get("value", "")) for label in labels]


def _first(labels: _Pairs, name: str) -> str:
    return next((value for label, value in labels if label == name), "")


def _marks_among(labels: _Pairs) -> int:
    return sum({_MARKS.get(value.lower(), 0) for name, value in labels if name == "status_details"})


def _links_among(labels: _Pairs, document: XmlFile) -> list[Link]:
    found = [(_LINK_TYPES[name], document.plain(value)) for name, value in labels if name in _LINK_TYPES]
    return [Link(value, kind, value) for kind, value in found if value]
