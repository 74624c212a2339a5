"""xUnit.net's XML, of version 1 and of version 2 and later."""

from collections.abc import Sequence
from functools import partial

from allure_tui.formats.building import (
    OUTSIDE_ITS_TESTS,
    Description,
    Outcome,
    ReportBuilder,
    assembly_name,
    from_base64,
    milliseconds_of,
    start_of,
    step,
    target_framework,
    total_of,
)
from allure_tui.formats.files import MAX_FILE_BYTES
from allure_tui.formats.format import Contents, Format, KeyOf, may_be_a_report
from allure_tui.formats.xml_stream import Element, XmlFile, holds_records, output_of, start_tag_of
from allure_tui.model.attempt import Origin, Status
from allure_tui.model.detail import Attachment, Detail, Step
from allure_tui.model.errors import Unreadable

_ROOTS = ("assemblies", "assembly")
_RECORDS = ("test", "error")
_TEXTS = ("message", "stack-trace", "reason")
_STATUSES: dict[str, Status] = {"pass": "passed", "fail": "failed", "skip": "skipped", "notrun": "skipped"}


def _is_a_report(path: str) -> bool:
    """Maven's descriptor of an archive is an `assembly` too, but has no totals."""
    document = XmlFile(path)
    tag = document.root_tag()
    return tag == "assemblies" or (
        tag == "assembly" and document.root is not None and "total" in document.root.attributes
    )


def _read(path: str, key_of: KeyOf) -> Contents | None:
    if not _is_a_report(path):
        return None
    document = XmlFile(path, _TEXTS, records=(*_RECORDS, "assembly"))
    report = ReportBuilder(key_of)
    counted = 0
    for element, ancestors in document.records():
        if element.tag == "assembly":
            counted += total_of(element.attributes, "failed", "errors")
            continue
        assembly = next((each for each in ancestors if each.tag == "assembly"), ancestors[0])
        day, time = (document.attribute(assembly, name) for name in ("run-date", "run-time"))
        report.start = start_of(document.attribute(assembly, "start-rtf") or f"{day}T{time}")
        outcome = Outcome(
            _body_of(element, document), element.offset, start_of(document.attribute(element, "start-rtf"))
        )
        report.add(_test_of(element, assembly, ancestors, document), [outcome])
    return report.contents(counted)


def _test_of(element: Element, assembly: Element, ancestors: Sequence[Element], document: XmlFile) -> Description:
    attribute = document.attribute
    file = attribute(assembly, "name")
    origin = Origin(
        attribute(ancestors[0], "computer"), target_framework(file) or attribute(assembly, "target-framework")
    )
    if element.tag == "error":
        return Description(OUTSIDE_ITS_TESTS, attribute(element, "name"), origin)
    test_class = attribute(element, "type")
    labels = [("testClass", test_class)]
    for trait in element.items("traits", "trait"):
        name = attribute(trait, "name")
        labels.append(("tag" if name == "Category" else name.lower(), attribute(trait, "value")))
    return Description(attribute(element, "name"), test_class, origin, labels, assembly_name(file))


def _body_of(element: Element, document: XmlFile) -> Step:
    failure = element.child("failure")
    kind = document.attribute(failure, "exception-type") if failure else ""
    texts = (element.text_at("failure", "message"), element.text_at("reason", "message"), element.text_at("reason"))
    message = next(filter(None, map(document.plain, texts)), kind)
    trace = document.plain(element.text_at("failure", "stack-trace"))
    result = document.attribute(element, "result").lower()
    return step(
        name=document.attribute(element, "name"),
        status="broken" if element.tag == "error" else _STATUSES.get(result, "unknown"),
        duration=milliseconds_of(document.attribute(element, "time")),
        message=message,
        trace=f"{kind}\n{trace}".strip(),
    )


def _read_detail(path: str, place: int) -> Detail:
    document = XmlFile(path, (*_TEXTS, "output", "attachment"), most_text=MAX_FILE_BYTES)
    element = document.element_at(place)
    if element.tag not in _RECORDS:
        raise Unreadable("it has changed")
    body = _body_of(element, document)
    body.attachments += output_of(element.child("output"), "Output", document)
    for attachment in element.items("attachments", "attachment"):
        text = document.plain(attachment.text)
        kind = document.attribute(attachment, "media-type")
        read = partial(from_base64, text) if kind else text.encode  # with a type, it is in Base64
        body.attachments.append(
            Attachment(document.attribute(attachment, "name"), kind or "text/plain", "", read, len(text))
        )
    return Detail(body, description="", links=[], title_path=[], flaky=False)


FORMAT = Format(
    claims=lambda name: may_be_a_report(name, ".xml"),
    hallmark=start_tag_of("assemblies"),
    read=_read,
    read_detail=_read_detail,
    holds_tests=lambda path: holds_records(path, _ROOTS, _RECORDS),
)
