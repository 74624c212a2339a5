"""A made-up format with any number of attempts in a file.

After the line `tally`, each line of a `*.tally` is an attempt: its name, status, start and message, between tabs.
A file with another first line is about something else.
"""

import json

from allure_tui.formats.files import read_text
from allure_tui.formats.format import Contents, Format
from allure_tui.model.attempt import MESSAGE_KEPT, Attempt, Identity, pack_identity
from allure_tui.model.detail import Detail, Step
from allure_tui.model.errors import Unreadable

HEADER = "tally"


def _holds_tests(path):
    return read_text(path).startswith(HEADER)


def _rows(path):
    if not _holds_tests(path):
        return []
    rows = [line.split("\t") for line in read_text(path).splitlines()[1:]]
    if any(len(row) != 4 for row in rows):
        raise Unreadable("a line is cut off")
    return rows


def _read(path, key_of):
    if not _holds_tests(path):
        return None
    attempts = []
    for place, (name, status, start, message) in enumerate(_rows(path)):
        identity = Identity(uuid="", name=name, full_name=f"shop#{name}", test_case_id="", history_id=name)
        labels = json.dumps([{"name": "suite", "value": name[0]}]).encode()
        attempt = Attempt(
            status=status,
            start=int(start),
            duration=1,
            message=message[:MESSAGE_KEPT],
            cause_lines=message,
            key=key_of(identity, labels, b""),
            packed_identity=pack_identity(identity),
            raw_labels=labels,
            raw_parameters=b"",
            place=place,
        )
        attempts.append(attempt)
    return Contents(attempts)


def _read_detail(path, place):
    rows = _rows(path)
    if place >= len(rows):
        raise Unreadable("it has changed")
    name, status, _, message = rows[place]
    body = Step(name, status, 1, message, trace="", expected="", actual="", parameters=[], steps=[], attachments=[])
    return Detail(body, description="", links=[], title_path=[], flaky=False)


FORMAT = Format(
    claims=lambda name: name.endswith(".tally"),
    hallmark=b"^tally",
    read=_read,
    read_detail=_read_detail,
    holds_tests=_holds_tests,
)
