"""Recognise tests in formats that we do not read, and whether any of them failed."""

import mmap
import re
from typing import NamedTuple

from allure_tui.formats.files import head_of, opened
from allure_tui.formats.format import COMMON_SUFFIXES, Contents, Format, KeyOf, may_be_a_report
from allure_tui.formats.xml_stream import MAX_REPORT_BYTES
from allure_tui.model.chunk import Problem
from allure_tui.model.detail import Detail
from allure_tui.model.errors import Unreadable


class _Foreign(NamedTuple):
    name: str
    start: str
    """A pattern for the start of such a file."""
    failure: bytes
    """A pattern that matches once for each failure, or whose group captures the number of failures."""


_XML = r"(?s)(?:<[?!][^>]*>\s*)*<"
_JSON = r"(?s)\{"
_FOREIGN = (
    _Foreign("TestNG XML", _XML + r"testng-results\b", rb'<test-method [^>]*status="FAIL"'),
    _Foreign("Robot Framework XML", _XML + r"robot [^>]*generat", rb'<stat [^>]*fail="([1-9][0-9]{0,5})'),
    _Foreign("Mocha JSON", _JSON + r'\s*"stats"\s*:\s*\{[^{}]*"passes"', rb'"failures"\s*:\s*([1-9][0-9]{0,5})'),
    _Foreign("Jest JSON", _JSON + r'.*"numFailedTestSuites"', rb'"numFailedTest(?:Suite)?s"\s*:\s*([1-9][0-9]{0,5})'),
    _Foreign("Playwright JSON", _JSON + r'\s*"config"\s*:.*"forbidOnly"', rb'"unexpected"\s*:\s*([1-9][0-9]{0,5})'),
    _Foreign("the JSON of go test", _JSON + r'(?:"Time":"[^"]*",)?"Action":"', rb'"Action":"fail"'),
    _Foreign(
        "Cucumber's messages",
        _JSON + r'\s*"(?:meta"\s*:.*"protocolVersion"|source"\s*:.*x\.cucumber\.gherkin|testRunStarted")',
        rb'"testRunFinished"[^\n]*"success"\s*:\s*false|\A(?![\s\S]*"testRunFinished")',
    ),
    _Foreign("Allure 1 JSON", _JSON + r'.*"testCases"\s*:\s*\[.*"status"', rb'(?i)"status"\s*:\s*"(?:failed|broken)"'),
)


def foreign_format(path: str) -> str:
    """Return the name of the file's format if we know it and do not read it, and otherwise an empty string."""
    found = _recognise(path)
    return found.name if found else ""


def _recognise(path: str) -> _Foreign | None:
    try:
        head = head_of(path)
    except Unreadable:
        return None
    return next((each for each in _FOREIGN if re.match(each.start, head)), None)


def _read(path: str, key_of: KeyOf) -> Contents | None:
    found = _recognise(path)
    if found is None:
        return None
    with opened(path, MAX_REPORT_BYTES) as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        matches = re.findall(found.failure, data)
        names = _failures_of_testng(data) if matches and found is _FOREIGN[0] else ()
    if not matches:
        return Contents([])
    count = max(map(int, matches)) if matches[0].isdigit() else len(matches)
    return Contents([], Problem("foreign-failures", "", f"{found.name}, with failures", names, count))


def _failures_of_testng(data: mmap.mmap) -> tuple[str, ...]:
    """Return the full names of the failed tests. Surefire leaves this file beside its own reports of the same tests."""
    names = []
    test_class = ""
    for tag, attributes in re.findall(rb"<(class|test-method)( [^>]*)>", data):
        found = re.search(rb' name="([^"]*)"', attributes)
        name = found[1].decode(errors="replace") if found else ""
        if tag == b"class":
            test_class = name
        elif b' status="FAIL"' in attributes:
            names.append(f"{test_class}.{name}")
    return tuple(dict.fromkeys(names))


def _read_detail(path: str, place: int) -> Detail:
    raise Unreadable("it is in a format that allure-tui does not read")


FORMAT = Format(
    claims=lambda name: may_be_a_report(name, *COMMON_SUFFIXES),
    hallmark=None,
    read=_read,
    read_detail=_read_detail,
    holds_tests=lambda path: False,
)
