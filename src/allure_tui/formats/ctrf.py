"""CTRF, the Common Test Report Format: JSON with a list of tests, each with its earlier attempts."""

import re
from functools import partial
from os.path import basename
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from allure_tui.formats.building import (
    NO_ERROR_KEPT,
    OUTSIDE_ITS_TESTS,
    Description,
    Outcome,
    ReportBuilder,
    from_base64,
    step,
)
from allure_tui.formats.files import Pieces, head_of, is_whole_json, parsed, pieces_at, place_of
from allure_tui.formats.format import Contents, Format, KeyOf, may_be_a_report
from allure_tui.model.attempt import Origin, Status
from allure_tui.model.detail import Attachment, Detail, Step
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import milliseconds, record, records, text, texts

_IS_CTRF = re.compile(
    r'"reportFormat"\s*:\s*"CTRF"|"results"\s*:\s*\{\s*"(?:tool|summary|tests)"\s*:(?s:.*)"(?:tool|passed|status)"'
)
_STATUSES: dict[str, Status] = {"passed": "passed", "failed": "failed", "skipped": "skipped", "pending": "skipped"}
_EXPECTED_TO_FAIL: dict[str, Status] = {"failed": "passed", "passed": "failed"}
_NOT_RUN = re.compile(r"todo|skip|pending|disabled|ignored|inconclusive|not.?(run|executed)", re.IGNORECASE)
_GENERATED_ID = re.compile(r"[0-9a-f-]{32,64}")
_OUTPUTS = {"stdout": "Output", "stderr": "Error output"}
_LATEST_IN_SECONDS = 10**11
_MOST_RETRIES = 100

_Json = dict[str, Any]


class _Results(Struct):
    tests: list[Raw]
    summary: Any = None
    environment: Any = None
    extra: Any = None


class _Report(Struct):
    results: _Results


class _Retries(Struct):
    attempts: list[Raw] | None = field(name="retryAttempts", default=None)


def is_a_report(path: str) -> bool:
    """Whether the file is a CTRF report. A damaged file counts if it has "ctrf" in its name."""
    try:
        if _IS_CTRF.search(head_of(path)):
            return True
    except Unreadable:
        return False
    return "ctrf" in basename(path).lower() and not is_whole_json(path)


def _holds_tests(path: str) -> bool:
    try:
        return is_a_report(path) and bool(Pieces(path).outline(_Report).results.tests)
    except Unreadable:
        return True


def _read(path: str, key_of: KeyOf) -> Contents | None:
    if not is_a_report(path):
        return None
    pieces = Pieces(path)
    results = pieces.outline(_Report).results
    summary = record(results.summary)
    environment = record(results.environment)
    origin = Origin(
        system=" ".join(filter(None, (text(environment.get(key)) for key in ("osPlatform", "testEnvironment"))))
    )
    report = ReportBuilder(key_of)
    report.start = _start_of(summary)
    failures_expected = 0
    for piece, (entry, start, end) in zip(results.tests, pieces.values(results.tests), strict=True):
        if not isinstance(entry, dict):
            raise Unreadable("one of its tests is not an object")
        last = Outcome(_body_of(entry), place_of(start, end), _start_of(entry))
        earlier = [] if last.body.status == "skipped" else _earlier_attempts(entry, piece, start)
        report.add(_test_of(entry, origin), [*earlier, last])
        failures_expected += entry.get("status") == "failed" and last.body.status == "passed"
    for suite in records(record(results.extra).get("suites")):  # xUnit.net v3 has its clean-up errors only here
        for error in records(suite.get("errors")):
            report.add(
                Description(OUTSIDE_ITS_TESTS, text(error.get("name")), origin), [Outcome(_error_of(error), place=0)]
            )
    return report.contents(int(milliseconds(summary.get("failed")) or 0) - failures_expected)


def _error_of(error: _Json) -> Step:
    message = text(error.get("message")) or text(error.get("type")) or "an error outside its tests"
    return step("", "broken", 0, message, text(error.get("trace")))


def _test_of(entry: _Json, origin: Origin) -> Description:
    suite = " > ".join(texts(entry.get("suite"))) or text(entry.get("suite"))
    if _GENERATED_ID.fullmatch(suite):  # xUnit.net v3 makes a new one in each run
        suite = text(record(entry.get("extra")).get("type"))
    labels = [("tag", tag) for tag in texts(entry.get("tags"))]
    labels += [(name, text(entry.get(name))) for name in ("browser", "device")]
    labels += [("thread", text(entry.get("threadId")))]
    labels += [(text(name), text(value)) for name, value in record(entry.get("labels")).items()]
    project = text(entry.get("browser")) or text(entry.get("device")) or basename(text(entry.get("filePath")))
    return Description(text(entry.get("name")).removeprefix(f"{suite}::"), suite, origin, labels, project)


def _earlier_attempts(entry: _Json, piece: Raw, offset: int) -> list[Outcome]:
    """Return a test's earlier attempts. If the report only counts them, they become failures with no error."""
    retries = int(min(milliseconds(entry.get("retries")) or 0, _MOST_RETRIES))
    listed = records(entry.get("retryAttempts"))
    if not listed:
        count = max(retries, entry.get("flaky") is True)
        return [Outcome(_attempt_with_no_error(), place=0)] * count
    outcomes = []
    data = bytes(piece)
    end = 0
    for raw in _raw_attempts(data):
        start = data.index(raw, end)
        end = start + len(raw)
        attempt = record(parsed(raw))
        outcomes.append(Outcome(_body_of(attempt), place_of(offset + start, offset + end), _start_of(attempt)))
    lists_the_last_too = len(outcomes) == retries + 1 and listed[-1].get("status") == entry.get("status")
    return outcomes[:-1] if lists_the_last_too and "retries" in entry else outcomes


def _raw_attempts(test: bytes) -> list[Raw]:
    try:
        return msgspec.json.decode(test, type=_Retries).attempts or []
    except (ValueError, RecursionError):
        raise Unreadable("the retries of one of its tests are not valid") from None


def _attempt_with_no_error() -> Step:
    return step("", "failed", 0, NO_ERROR_KEPT)


def _start_of(entry: _Json) -> float | None:
    """Playwright's reporter writes seconds, against the schema."""
    start = milliseconds(entry.get("start"))
    return start * 1000 if start and 0 < start < _LATEST_IN_SECONDS else start


def _status_of(entry: _Json) -> Status:
    status = _STATUSES.get(text(entry.get("status")).strip().lower(), "unknown")
    if status == "unknown" and _NOT_RUN.search(text(entry.get("rawStatus"))):
        return "skipped"
    notes = records(record(entry.get("extra")).get("annotations"))
    if any(note.get("type") == "fail" for note in notes):  # Playwright's test.fail(), which some reporters ignore
        return _EXPECTED_TO_FAIL.get(text(entry.get("rawStatus")), status)
    return status


def _body_of(entry: _Json) -> Step:
    duration = max(0, milliseconds(entry.get("duration")) or 0)
    body = step(
        text(entry.get("name")), _status_of(entry), duration, text(entry.get("message")), text(entry.get("trace"))
    )
    body.steps = [step(text(each.get("name")), _status_of(each), None) for each in records(entry.get("steps"))]
    return body


def _read_detail(path: str, place: int) -> Detail:
    if not place:
        return Detail(_attempt_with_no_error(), description="", links=[], title_path=[], flaky=False)
    entry = record(pieces_at(path, place)[0])
    body = _body_of(entry)
    for key, name in _OUTPUTS.items():
        if output := "\n".join(line.removesuffix("\n") for line in texts(entry.get(key))):
            body.attachments.append(Attachment(name, "text/plain", "", output.encode, len(output)))
    for each in records(entry.get("attachments")):
        body.attachments.append(
            Attachment(text(each.get("name")), text(each.get("contentType")), text(each.get("path")))
        )
    if image := text(entry.get("screenshot")).rpartition(",")[2]:
        body.attachments.append(
            Attachment("Screenshot", "image/png", "", partial(from_base64, image), len(image) * 3 // 4)
        )
    return Detail(
        body, description="", links=[], title_path=[], flaky=False, written_status=text(entry.get("rawStatus"))
    )


FORMAT = Format(
    claims=lambda name: may_be_a_report(name, ".json"),
    hallmark=b'"CTRF"',
    read=_read,
    read_detail=_read_detail,
    holds_tests=_holds_tests,
)
