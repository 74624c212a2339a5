"""NUnit's XML, of version 2 and of version 3 and later. Pester and Unity write it too."""

from collections.abc import Sequence

from allure_tui.formats.building import (
    OUTSIDE_ITS_TESTS,
    Description,
    Outcome,
    ReportBuilder,
    assembly_name,
    milliseconds_of,
    start_of,
    step,
    target_framework,
    total_of,
)
from allure_tui.formats.format import Contents, Format, KeyOf, may_be_a_report
from allure_tui.formats.xml_stream import Element, XmlFile, attached_file, holds_records, output_of, start_tag_of
from allure_tui.model.attempt import FAILING, Origin, Status
from allure_tui.model.detail import Detail, Step
from allure_tui.model.errors import Unreadable

_ROOTS = ("test-run", "test-results")
_RECORDS = ("test-case", "test-suite")
_TEXTS = ("message", "stack-trace")
_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("passed", "success", "warning"), "passed"),
    **dict.fromkeys(("failed", "failure"), "failed"),
    **dict.fromkeys(("error", "notrunnable", "invalid", "cancelled"), "broken"),
    **dict.fromkeys(("skipped", "ignored", "explicit", "inconclusive"), "skipped"),
}
_NO_REASON = "The fixture failed outside its tests, as in a tear-down, and the report keeps no error"
_LABELS = {"Category": "tag", "Author": "owner"}


def _read(path: str, key_of: KeyOf) -> Contents | None:
    if XmlFile(path).root_tag() not in _ROOTS:
        return None
    document = XmlFile(path, _TEXTS, records=_RECORDS)
    report = ReportBuilder(key_of)
    with_a_failure: set[int] = set()
    for element, ancestors in document.records():
        body = _body_of(element, document)
        is_a_case = element.tag == "test-case"
        fails_by_itself = element.offset not in with_a_failure or document.attribute(element, "site") == "TearDown"
        if is_a_case or (body.status in FAILING and fails_by_itself):
            report.start = _start_of_the_run(ancestors[0], document)
            _borrow_the_error_of_a_set_up(body, ancestors, document)
            outcome = Outcome(body, element.offset, start_of(document.attribute(element, "start-time")))
            report.add(_test_of(element, ancestors, document), [outcome])
        if body.status in FAILING:
            with_a_failure.update(each.offset for each in ancestors)
    assert document.root
    counted = total_of(document.root.attributes, "failed", "failures", "errors")
    return report.contents(counted or document.attribute(document.root, "result").startswith("Failed"))


def _start_of_the_run(root: Element, document: XmlFile) -> int | None:
    in_version_2 = f"{document.attribute(root, 'date')}T{document.attribute(root, 'time')}"
    return start_of(document.attribute(root, "start-time") or in_version_2)


def _borrow_the_error_of_a_set_up(body: Step, ancestors: Sequence[Element], document: XmlFile) -> None:
    """In version 2, a test behind a failed set-up only says so, and its fixture has the error."""
    fixture = next((each for each in reversed(ancestors) if each.child("failure")), None)
    if fixture and body.message.startswith("TestFixtureSetUp failed"):
        error = _body_of(fixture, document)
        body.message = error.message
        body.trace = error.trace


def _test_of(element: Element, ancestors: Sequence[Element], document: XmlFile) -> Description:
    attribute = document.attribute
    full_name = attribute(element, "fullname") or attribute(element, "name")
    if element.tag == "test-suite":
        suite = full_name
        name = OUTSIDE_ITS_TESTS
    elif "fullname" in element.attributes:
        name = attribute(element, "name")
        suite = (
            full_name.removesuffix(name).rstrip(".") if full_name.endswith(name) else attribute(element, "classname")
        )
    else:  # version 2 has only a full name, and the arguments in it may have dots
        suite = full_name.partition("(")[0].rpartition(".")[0]
        name = full_name
    assembly = next((each for each in ancestors if attribute(each, "type") == "Assembly"), element)
    file = attribute(assembly, "fullname") or attribute(assembly, "name")
    environment = assembly.child("environment") or ancestors[0].child("environment") or assembly
    system = f"{attribute(environment, 'platform')} {target_framework(file)}".strip()
    origin = Origin(attribute(environment, "machine-name"), system)
    labels = [label for each in (*ancestors, element) for label in _labels_of(each, document)]
    return Description(name, suite, origin, [("testClass", suite), *labels], assembly_name(file))


def _labels_of(element: Element, document: XmlFile) -> list[tuple[str, str]]:
    labels = [("tag", document.attribute(each, "name")) for each in element.items("categories", "category")]
    for each in element.items("properties", "property"):
        if label := _LABELS.get(document.attribute(each, "name")):
            labels.append((label, document.attribute(each, "value")))
    return labels


def _body_of(element: Element, document: XmlFile) -> Step:
    message = document.plain(element.text_at("failure", "message") or element.text_at("reason", "message"))
    return step(
        name=document.attribute(element, "name"),
        status=_status_of(element, document),
        duration=milliseconds_of(document.attribute(element, "duration") or document.attribute(element, "time")),
        message=message or (_NO_REASON if element.tag == "test-suite" else ""),
        trace=document.plain(element.text_at("failure", "stack-trace")),
    )


def _status_of(element: Element, document: XmlFile) -> Status:
    """A label says how a test failed. Before 2.5 there was no result, but only `executed` and `success`."""
    result, label, executed, success = (
        document.attribute(element, name).lower() for name in ("result", "label", "executed", "success")
    )
    if _STATUSES.get(label) == "broken":
        return "broken"
    if result:
        return _STATUSES.get(result.partition("(")[0], "unknown")
    if executed == "false":
        return "skipped"
    return _STATUSES.get({"true": "success", "false": "failure"}.get(success, ""), "unknown")


def _read_detail(path: str, place: int) -> Detail:
    document = XmlFile(path, (*_TEXTS, "output", "filePath", "description"))
    element = document.element_at(place)
    if element.tag not in _RECORDS:
        raise Unreadable("it has changed")
    body = _body_of(element, document)
    body.attachments += output_of(element.child("output"), "Output", document)
    for attachment in element.items("attachments", "attachment"):
        file, name = (document.plain(attachment.text_at(tag)) for tag in ("filePath", "description"))
        body.attachments.append(attached_file(file, name))
    return Detail(body, document.attribute(element, "description"), links=[], title_path=[], flaky=False)


FORMAT = Format(
    claims=lambda name: may_be_a_report(name, ".xml"),
    hallmark=start_tag_of(*_ROOTS),
    read=_read,
    read_detail=_read_detail,
    holds_tests=lambda path: holds_records(path, _ROOTS, _RECORDS),
)
