"""TRX, from `dotnet test` and Visual Studio. Results and the definitions of their tests lie in separate lists."""

import re
from typing import NamedTuple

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

_RESULTS = (
    *("UnitTestResult", "TestResult", "TestResultAggregation"),
    *("GenericTestResult", "WebTestResult", "ManualTestResult", "LoadTestResult"),
)
_TEXTS = ("Message", "StackTrace", "Text")
_OUTPUTS = {"StdOut": "Output", "StdErr": "Error output", "DebugTrace": "Debug trace"}
_STATUSES: dict[str, Status] = {
    **dict.fromkeys(("passed", "passedbutrunaborted", "warning", "completed"), "passed"),
    "failed": "failed",
    **dict.fromkeys(("error", "timeout", "aborted", "notrunnable", "disconnected"), "broken"),
    **dict.fromkeys(("notexecuted", "inconclusive"), "skipped"),
}
_NO_TEST_S_ERROR = re.compile(r"abort|crash|cleanup failure|catastrophic", re.IGNORECASE)


class _Definition(NamedTuple):
    test_class: str = ""
    assembly: str = ""
    labels: tuple[tuple[str, str], ...] = ()
    is_of_xunit: bool = False


def _read(path: str, key_of: KeyOf) -> Contents | None:
    if XmlFile(path).root_tag() != "TestRun":
        return None
    definitions = _definitions_in(path)
    document = XmlFile(path, _TEXTS, records=(*_RESULTS, "UnitTest", "TestEntry"))
    report = ReportBuilder(key_of)
    inner: dict[int, list[tuple[Description, Outcome]]] = {}
    for result, ancestors in document.records():
        if result.tag not in _RESULTS:
            continue
        report.start = start_of(document.attribute(ancestors[0].child("Times") or result, "start"))
        own = (_test_of(result, definitions, document), _outcome_of(result, document))
        is_of_xunit = definitions.get(document.attribute(result, "testId"), _Definition()).is_of_xunit
        if is_of_xunit and document.attribute(result, "outcome") == "NotRunnable":  # an explicit test, not asked for
            own[1].body.status = "skipped"
        parts = inner.pop(result.offset, [])
        if ancestors[-1].tag == "InnerResults":
            inner.setdefault(ancestors[-2].offset, []).extend(_rows_of(own, parts))
        elif parts and document.attribute(result, "resultType") == "Rerun":
            report.add(own[0], [outcome for _, outcome in parts])
        else:
            for test, outcome in _rows_of(own, parts):
                report.add(test, [outcome])
    assert document.root
    return report.contents(_add_errors_of_the_run(document.root.child("ResultSummary"), report, document))


def _rows_of(
    parent: tuple[Description, Outcome], rows: list[tuple[Description, Outcome]]
) -> list[tuple[Description, Outcome]]:
    """Return a result's data rows. The result itself only sums them up, and is kept if it fails and no row does."""
    fails_by_itself = parent[1].body.status in FAILING and not any(row.body.status in FAILING for _, row in rows)
    return [*rows, parent] if fails_by_itself or not rows else rows


def _definitions_in(path: str) -> dict[str, _Definition]:
    document = XmlFile(path, records=(*_RESULTS, "UnitTest", "TestEntry"))
    definitions = {}
    for test, _ in document.records():
        if test.tag != "UnitTest":
            continue
        method = test.child("TestMethod") or test
        labels = [
            ("tag", document.attribute(each, "TestCategory")) for each in test.items("TestCategory", "TestCategoryItem")
        ]
        labels += [("owner", document.attribute(each, "name")) for each in test.items("Owners", "Owner")]
        definitions[document.attribute(test, "id")] = _Definition(
            test_class=document.attribute(method, "className").partition(", ")[0],  # the assembly may follow
            assembly=document.attribute(method, "codeBase") or document.attribute(test, "storage"),
            labels=tuple(labels),
            is_of_xunit="xunit" in document.attribute(method, "adapterTypeName"),
        )
    return definitions


def _test_of(result: Element, definitions: dict[str, _Definition], document: XmlFile) -> Description:
    test_class, assembly, labels, _ = definitions.get(document.attribute(result, "testId"), _Definition())
    origin = Origin(document.attribute(result, "computerName"), target_framework(assembly))
    name = document.attribute(result, "testName")
    return Description(name, test_class, origin, (("testClass", test_class), *labels), assembly_name(assembly))


def _outcome_of(result: Element, document: XmlFile) -> Outcome:
    return Outcome(_body_of(result, document), result.offset, start_of(document.attribute(result, "startTime")))


def _status_of(element: Element, document: XmlFile) -> Status:
    """Return the status. Writers leave out the schema's default outcome, which is an error."""
    return _STATUSES.get(document.attribute(element, "outcome").lower() or "error", "unknown")


def _body_of(result: Element, document: XmlFile) -> Step:
    return step(
        name=document.attribute(result, "testName"),
        status=_status_of(result, document),
        duration=_duration_of(result, document),
        message=document.plain(result.text_at("Output", "ErrorInfo", "Message") or result.text_at("Text")),
        trace=document.plain(result.text_at("Output", "ErrorInfo", "StackTrace")),
    )


def _duration_of(result: Element, document: XmlFile) -> float:
    """Return the duration, which is written as `hours:minutes:seconds` or not at all."""
    parts = document.attribute(result, "duration").split(":")
    if len(parts) == 3:
        hours, minutes, seconds = map(milliseconds_of, parts)
        return (hours * 60 + minutes) * 60 + seconds
    start, stop = (start_of(document.attribute(result, name)) for name in ("startTime", "endTime"))
    return max(0, stop - start) if start and stop else 0


def _add_errors_of_the_run(summary: Element | None, report: ReportBuilder, document: XmlFile) -> int:
    """Add what no result shows, such as a crash of the test host. Return 1 if the summary tells of any failure.

    Its counters are no measure of how many, since some writers count a parent beside its data rows.
    """
    if summary is None:
        return 0
    has_failed = "outcome" in summary.attributes and _status_of(summary, document) in FAILING
    failures = report.failures
    for info in summary.items("RunInfos", "RunInfo") if has_failed else ():
        body = _body_of(info, document)
        is_news = not failures or _NO_TEST_S_ERROR.search(body.message)  # xUnit.net repeats each failure here
        if body.status in FAILING and is_news and not body.message.endswith("[FAIL]"):
            report.add(Description(OUTSIDE_ITS_TESTS, "", Origin()), [Outcome(body, info.offset)])
    counters = summary.child("Counters") or summary
    return int(has_failed or total_of(counters.attributes, "failed", "error", "timeout", "aborted") > 0)


def _read_detail(path: str, place: int) -> Detail:
    document = XmlFile(path, (*_TEXTS, *_OUTPUTS))
    result = document.element_at(place)
    if result.tag not in (*_RESULTS, "RunInfo"):
        raise Unreadable("it has changed")
    body = _body_of(result, document)
    output = result.child("Output") or result
    for tag, name in _OUTPUTS.items():
        body.attachments += output_of(output.child(tag), name, document)
    if files := result.items("ResultFiles", "ResultFile"):
        folder = f"{_deployment_root(path)}/In/{document.attribute(result, 'relativeResultsDirectory')}".lstrip("/")
        body.attachments += [attached_file(f"{folder}/{document.attribute(file, 'path')}") for file in files]
    return Detail(body, description="", links=[], title_path=[], flaky=False)


def _deployment_root(path: str) -> str:
    """Return the folder beside the report that holds the run's attachments."""
    document = XmlFile(path, records=("Deployment", *_RESULTS))
    first = next((element for element, _ in document.records()), None)
    return document.attribute(first, "runDeploymentRoot") if first else ""


FORMAT = Format(
    claims=lambda name: may_be_a_report(name, ".trx", ".xml"),
    hallmark=start_tag_of("TestRun"),
    read=_read,
    read_detail=_read_detail,
    holds_tests=lambda path: holds_records(path, ["TestRun"], (*_RESULTS, "RunInfo")),
)
