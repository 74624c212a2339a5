"""What one `<testcase>` of JUnit XML says: its attempts, their errors and times, and its detail."""

import math
import re
from datetime import datetime
from functools import lru_cache, partial
from typing import NamedTuple

from allure_tui.errors import Unreadable
from allure_tui.formats.building import step
from allure_tui.formats.files import MAX_FILE_BYTES
from allure_tui.formats.xml_stream import Document, Element
from allure_tui.model.attempt import Status
from allure_tui.model.detail import Attachment, Detail
from allure_tui.model.losses import Loss
from allure_tui.text import COLOUR_CODE
from allure_tui.text.messages import message_rows

OUTCOMES: dict[str, Status] = {"failure": "failed", "error": "broken", "skipped": "skipped"}
"""The first that a test case has decides."""
EARLIER_ATTEMPTS: dict[str, Status] = {
    "flakyFailure": "failed",
    "flakyError": "broken",
    "rerunFailure": "failed",
    "rerunError": "broken",
}
TEXTS = frozenset({*OUTCOMES, *EARLIER_ATTEMPTS, "stackTrace"})
MOST_ATTEMPTS = 1024
"""A place is a test case's offset times this, plus the number of an earlier attempt in it."""
_OUTPUTS = {"system-out": "Output", "system-err": "Error output"}
_STATUS_WORDS: dict[str, Status] = {
    **dict.fromkeys(("fail", "failed", "failure"), "failed"),
    **dict.fromkeys(("error", "errored", "broken", "timeout"), "broken"),
    **dict.fromkeys(("notrun", "disabled", "skipped", "suppressed"), "skipped"),
}
_SAYS_NOTHING = ("", "failed", "failure", "error", "test failed")
_GO_TEST_NOISE = re.compile(r"\s*(===|---) [A-Z]+")
_ATTACHED = re.compile(r"\[\[ATTACHMENT\|(.+?)\]\]")
_SEARCHED_FOR_ATTACHMENTS = 2**16
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_MOST_ROWS_OF_A_MESSAGE = 20


class Error(NamedTuple):
    message: str
    trace: str
    is_borrowed: bool
    """Whether the message is taken from the trace."""


def is_a_plain_pass(case: Element) -> bool:
    """Whether there is nothing to it but captured output, as with most."""
    for child in case.children:
        if child.tag not in _OUTPUTS:
            return False
    return "status" not in case.attributes and "result" not in case.attributes


def status_of(case: Element) -> Status:
    if case.tag in OUTCOMES:  # it lies directly in a suite
        return OUTCOMES[case.tag]
    tags = {child.tag for child in case.children}
    for tag, status in OUTCOMES.items():
        if tag in tags:
            return status
    words = (case.attributes.get(name, "").lower() for name in ("result", "status"))
    return next((_STATUS_WORDS[word] for word in words if word in _STATUS_WORDS), "passed")


def failures_shown(case: Element) -> int:
    elements = sum(child.tag in ("failure", "error", *EARLIER_ATTEMPTS) for child in case.children)
    return elements or status_of(case) in ("failed", "broken")


def failures_counted(suite: Element) -> int:
    counts = (suite.attributes.get(name, "").strip() for name in ("failures", "errors"))
    return sum(int(count) for count in counts if count.isdecimal() and len(count) < 10)


def status_in_allure(case: Element) -> tuple[Status, Loss]:
    """The status that Allure gives a test case, and why that would be wrong if it is."""
    loss = Loss.NOT_RUN
    for tag, status in OUTCOMES.items():
        found = [child for child in case.children if child.tag == tag]
        if len(found) + (tag in case.attributes) > 1:
            loss = Loss.REPEATED
        elif found and not found[0].attributes and not found[0].children and found[0].text.strip():
            loss = Loss.BARE
        elif found:
            return status, loss
    return "passed", loss


def earlier_attempts(case: Element) -> list[Element]:
    return [child for child in case.children if child.tag in EARLIER_ATTEMPTS][: MOST_ATTEMPTS - 1]


def error_of(element: Element, document: Document) -> Error:
    """That of a test case, or of an element that is itself an error."""
    if element.tag in TEXTS:
        found = [element]
    else:
        found = [child for tag in OUTCOMES for child in element.children if child.tag == tag]
    if not found:
        return Error("", "", is_borrowed=False)
    traces = (document.plain((each.child("stackTrace") or each).text) for each in found)
    trace = "\n\n".join(dict.fromkeys(filter(None, traces)))
    message = document.plain(found[0].attributes.get("message", ""))
    if COLOUR_CODE.sub("", message).lower() not in _SAYS_NOTHING or not trace:
        kind = document.plain(found[0].attributes.get("type", ""))
        return Error(message, trace or (f"{kind}: {message}" if "." in kind else ""), is_borrowed=False)
    rows = [row for row in message_rows(trace) if not _GO_TEST_NOISE.match(row)]
    return Error("\n".join(rows[:_MOST_ROWS_OF_A_MESSAGE]).strip() or message, trace, is_borrowed=True)


@lru_cache(4096)
def milliseconds_of(seconds: str) -> int:
    """A comma is between thousands in `1,234.5` and `1,234`, and else before the decimals. Nonsense is 0."""
    if "," in seconds:
        seconds = seconds.strip()
        seconds = (
            seconds.replace(",", "") if _THOUSANDS.fullmatch(seconds) else seconds.replace(".", "").replace(",", ".")
        )
    try:
        return max(0, math.floor(float(seconds.removesuffix("s")) * 1000 + 0.5)) % 2**53
    except (ValueError, OverflowError):
        return 0


@lru_cache(256)
def start_of(timestamp: str) -> int | None:
    """A time with no zone is taken for local. TestNG names the zone, or writes as in an e-mail."""
    from email.utils import parsedate_to_datetime

    timestamp = timestamp.strip()
    iso = re.sub(r" (UTC|GMT)$", "Z", timestamp)
    for read in (
        partial(datetime.fromisoformat, re.sub(r" [A-Z]+$", "", iso)),
        partial(parsedate_to_datetime, timestamp),
    ):
        try:
            return round(read().timestamp() * 1000)
        except (ValueError, OverflowError, OSError):
            continue
    return None


def read_detail(path: str, place: int) -> Detail:
    offset, number = divmod(place, MOST_ATTEMPTS)
    document = Document(path, TEXTS | _OUTPUTS.keys(), most_text=_SEARCHED_FOR_ATTACHMENTS * 16)
    case = document.element_at(offset)
    earlier = earlier_attempts(case)
    if case.tag not in ("testcase", *OUTCOMES) or number > len(earlier):
        raise Unreadable("it has changed")
    element = earlier[number - 1] if number else case
    status = EARLIER_ATTEMPTS[element.tag] if number else status_of(case)
    message, trace, _ = error_of(element, document)
    name = document.plain(case.attributes.get("name", ""))
    body = step(name, status, milliseconds_of(element.attributes.get("time", "")), message, trace)
    for output in element.children:
        if output.tag in _OUTPUTS and output.text.strip():
            body.attachments += _attachments_of(output, path, document)
    properties = (each.attributes for each in case.items("properties", "property"))
    lines = [f"{document.plain(each.get('name', ''))}: {document.plain(each.get('value', ''))}" for each in properties]
    return Detail(body, description="\n".join(lines), links=[], title_path=[], flaky=False)


def _attachments_of(output: Element, path: str, document: Document) -> list[Attachment]:
    """The output itself, and the files that it names in the way of Jenkins and Playwright."""
    read = partial(_read_output, path, output.offset)
    files = _ATTACHED.findall(document.plain(output.text[:_SEARCHED_FOR_ATTACHMENTS]))
    attached = [Attachment(file.rpartition("/")[2], "", file) for file in files]
    return [Attachment(_OUTPUTS[output.tag], "text/plain", "", read, len(output.text)), *attached]


def _read_output(path: str, offset: int) -> bytes:
    document = Document(path, _OUTPUTS, most_text=MAX_FILE_BYTES)
    raw = document.element_at(offset).text
    cut = "\n[The output goes on beyond the limit of 64 MiB.]" if len(raw) == MAX_FILE_BYTES else ""
    return (document.plain(raw) + cut).encode()
