"""Read one `<testcase>` of JUnit XML: its attempts, their errors, and its detail.

Most cases pass, and a regular expression reads those faster than the parser does. The expression is made from the
attributes of one case that the parser has read. It matches only well-formed cases that hold nothing but output, and
leaves all others to the parser.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from allure_tui.formats.building import milliseconds_of, step
from allure_tui.formats.writers import DISGUISES
from allure_tui.formats.xml_stream import Element, XmlFile, output_of
from allure_tui.model.attempt import FAILING, Status
from allure_tui.model.detail import Detail
from allure_tui.model.errors import Unreadable
from allure_tui.model.losses import Loss
from allure_tui.model.telling import is_useless, message_in

OUTCOMES: dict[str, Status] = {"failure": "failed", "error": "broken", "skipped": "skipped"}
"""Of these children, the first that a test case has decides its status."""
BEFORE_A_PASS: dict[str, Status] = {"flakyFailure": "failed", "flakyError": "broken"}
AFTER_A_FAILURE: dict[str, Status] = {"rerunFailure": "failed", "rerunError": "broken"}
OTHER_ATTEMPTS = BEFORE_A_PASS | AFTER_A_FAILURE
OUTPUTS = {"system-out": "Output", "system-err": "Error output"}
TEXTS = frozenset({*OUTCOMES, *OTHER_ATTEMPTS, "stackTrace", "warning"})
UNFINISHED = "The run was interrupted before this test had a result"

_STATUS_WORDS: dict[str, Status] = {
    **dict.fromkeys(("fail", "failed", "failure"), "failed"),
    **dict.fromkeys(("error", "errored", "broken", "timeout", "timedout", "hook_error", "undefined"), "broken"),
    **dict.fromkeys(("notrun", "disabled", "skip", "skipped", "suppressed", "ignored", "untested"), "skipped"),
}
_MOST_ATTEMPTS = 2**10
_MOST_BYTES_TO_A_TEAR_DOWN = 2**20
_OFFSETS = 2**33

_OUTPUT = r"(?:[^<]++|<!\[CDATA\[(?:[^\]]++|\](?!\]>))*+\]\]>)*+"
_OUTPUTS = rf"(?:<system-(?:out>{_OUTPUT}</system-out|err>{_OUTPUT}</system-err|out\s*/|err\s*/)>\s*+)*+"
_VALUE = r'[^"<\t\r\n]*+'
_PLAIN_VALUE = r"[!#-;=-~][ !#-;=-~]*+(?<! )"
"""Matches a value that needs no decoding: it is ASCII, and has no entity and no space around it."""
_SPACE = r"[ \t\r\n]"
_CAPTURED = ("name", "classname", "time")
_SAY_THE_STATUS = ("status", "result")


class CasePlace(NamedTuple):
    """Where an attempt lies in its file."""

    offset: int
    number: int = 0
    """Which of the test case's other attempts it is, counted from 1. The test case itself is 0."""
    tear_down: int = 0
    """The distance in bytes to a second test case that holds the error of this one's tear-down."""

    def __int__(self) -> int:
        tear_down = self.tear_down if self.tear_down < _MOST_BYTES_TO_A_TEAR_DOWN else 0
        return (tear_down * _MOST_ATTEMPTS + self.number) * _OFFSETS + self.offset

    @classmethod
    def of(cls, place: int) -> "CasePlace":
        rest, offset = divmod(place, _OFFSETS)
        tear_down, number = divmod(rest, _MOST_ATTEMPTS)
        return cls(offset, number, tear_down)


class Error(NamedTuple):
    message: str
    trace: str
    is_borrowed: bool
    """Whether the message is not the element's own."""


def status_of(case: Element, document: XmlFile) -> Status:
    """Return what the runner means, which is not always what its element is called."""
    if case.tag != "testcase":  # another attempt, or an error that lies directly in a suite
        return (OUTCOMES | OTHER_ATTEMPTS)[case.tag]
    tags = {child.tag for child in case.children}
    if disguised := _disguised_status(case, tags, document):
        return disguised
    for tag, status in OUTCOMES.items():
        if tag in tags:
            return status
    if "name" not in case.attributes and "classname" not in case.attributes:
        return "unknown"
    words = (case.attributes.get(name, "").strip().lower() for name in ("result", "status"))
    return next((_STATUS_WORDS[word] for word in words if word in _STATUS_WORDS), "passed")


def _disguised_status(case: Element, tags: set[str], document: XmlFile) -> Status | None:
    for tag, attribute, pattern, means in DISGUISES:
        if tag not in tags:
            continue
        alike = [child for child in case.children if child.tag == tag]
        decides = tag == "skipped" or tags.isdisjoint({"failure", "error"} - {tag})  # only a skip excuses a failure
        if decides and all(re.fullmatch(pattern, document.attribute(child, attribute), re.DOTALL) for child in alike):
            return means
    return None


def failures_shown(case: Element, status: Status) -> int:
    """Return how many failures a header may count for this test case."""
    elements = sum(child.tag in ("failure", "error", *OTHER_ATTEMPTS) for child in case.children)
    return elements or status in FAILING


def status_in_allure(case: Element) -> tuple[Status, Loss]:
    """Return the status that Allure gives a test case, and the reason to report if that status is wrong."""
    loss = Loss.DISGUISE if case.children or "name" not in case.attributes else Loss.NOT_RUN
    for tag, status in OUTCOMES.items():
        found = [child for child in case.children if child.tag == tag]
        if len(found) + (tag in case.attributes) > 1:
            loss = Loss.REPEATED
        elif found and not found[0].attributes and not found[0].children and found[0].text.strip():
            loss = Loss.BARE
        elif found:
            return status, loss
    return "passed", loss


def other_attempts(case: Element) -> list[Element]:
    return [child for child in case.children if child.tag in OTHER_ATTEMPTS][: _MOST_ATTEMPTS - 1]


def error_of(element: Element, name: str, document: XmlFile) -> Error:
    """Return the error of a test case, or of an element that is itself an error."""
    if element.tag in TEXTS:
        found = [element]
    else:
        found = [child for tag in (*OUTCOMES, "warning") for child in element.children if child.tag == tag]
    if not found and "name" not in element.attributes:
        return Error(UNFINISHED, "", is_borrowed=True)
    traces = (document.plain((each.child("stackTrace") or each).text) for each in found)
    trace = "\n\n".join(dict.fromkeys(filter(None, traces)))
    message = document.attribute(found[0], "message") if found else ""
    kind = document.attribute(found[0], "type") if found else ""
    if not is_useless(message):
        return Error(message, trace or (f"{kind}: {message}" if "." in kind else ""), is_borrowed=False)
    outputs = [document.plain(element.text_at(tag)) for tag in reversed(OUTPUTS)]
    return Error(message_in(trace, outputs, name) or kind or message, trace, is_borrowed=True)


def read_case(path: str, offset: int) -> tuple[Element, XmlFile]:
    """Read an element again, with its output. Raises Unreadable."""
    document = XmlFile(path, TEXTS | OUTPUTS.keys())
    case = document.element_at(offset)
    if case.tag not in ("testcase", *OUTCOMES):
        raise Unreadable("it has changed")
    return case, document


def read_detail(path: str, place: int) -> Detail:
    offset, number, tear_down = CasePlace.of(place)
    case, document = read_case(path, offset)
    attempts = [case, *other_attempts(case)]
    if number >= len(attempts):
        raise Unreadable("it has changed")
    element = attempts[number]
    name = document.attribute(case, "name")
    status = status_of(element, document)
    body = step(name, status, milliseconds_of(element.attributes.get("time", "")))
    if status != "passed":
        body.message, body.trace, _ = error_of(element, name, document)
    if tear_down:
        later = read_detail(path, offset + tear_down).body
        body.message += f"\n\n{later.message}"
        body.trace += f"\n\n{later.trace}"
    for output in element.children:
        if output.tag in OUTPUTS:
            body.attachments += output_of(output, OUTPUTS[output.tag], document)
    return Detail(body, "\n".join(properties_of(case, document, ": ")), links=[], title_path=[], flaky=False)


def file_of(path: str, place: int) -> str:
    """Return the source file that a test case names, or an empty string. Raises Unreadable."""
    case, document = read_case(path, CasePlace.of(place).offset)
    return document.attribute(case, "file")


def properties_of(case: Element, document: XmlFile, separator: str) -> list[str]:
    found = case.items("properties", "property")
    return [document.attribute(each, "name") + separator + document.attribute(each, "value") for each in found]


def pattern_like(passed: Element) -> re.Pattern[str] | None:
    """Match cases with the same attributes, with the groups `classname`, `time`, and `plain_name` or `name`."""
    attributes = passed.attributes
    if not all(name in attributes for name in _CAPTURED):
        return None
    statuses = [attributes[name] if name in _SAY_THE_STATUS else None for name in attributes]
    return _pattern(tuple(zip(attributes, statuses, strict=True)))


@lru_cache(16)
def _pattern(attributes: tuple[tuple[str, str | None], ...]) -> re.Pattern[str]:
    start_tag = "<testcase"
    for name, status in attributes:
        value = _VALUE if status is None else re.escape(status)
        if name in _CAPTURED:
            value = f"(?P<{name}>{value})"
        if name == "name":
            value = f"(?:(?P<plain_name>{_PLAIN_VALUE})|{value})"
        start_tag += f'{_SPACE}++{re.escape(name)}="{value}"'
    return re.compile(rf"{start_tag}{_SPACE}*+(?:/>|>{_SPACE}*+{_OUTPUTS}</testcase>){_SPACE}*+", re.ASCII)
