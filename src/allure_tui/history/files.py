"""Read the history files of Allure 3 and Allure 2, and the history inside a generated report."""

import codecs
import math
import os
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct

from allure_tui.formats.allure_detail import status_of, step_of
from allure_tui.formats.files import Pieces, opened
from allure_tui.formats.generated import Report
from allure_tui.formats.run_info import is_number
from allure_tui.history.past import Name, Past
from allure_tui.history.record import Entry, Failure, PastRun
from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, FAILING
from allure_tui.model.chunk import Build, Problem
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import milliseconds, record, suite_of, text
from allure_tui.model.pacing import checkpoint, paced
from allure_tui.model.secrets import shown_build_address
from allure_tui.model.signs import lasting_name_of
from allure_tui.model.text import brief, clock

_LONGEST_LINE = 2**30


class _Allure3Entry(Struct, rename="camel", gc=False):
    """Only these fields are decoded. The others, such as the trace, are never built."""

    id: str = ""
    name: str = ""
    full_name: str | None = None
    environment: str | None = None
    status: Any = None
    message: str | None = None
    start: float | None = None
    duration: float | None = None
    labels: msgspec.Raw = msgspec.Raw()


class _Line(Struct, rename="camel"):
    test_results: dict[str, _Allure3Entry | None] | None = None
    timestamp: float | None = None
    uuid: str | None = None
    url: Any = None


class _Allure2Entry(Struct, rename="camel", gc=False):
    status: Any = None
    status_details: Any = None
    time: Any = None


class _Allure2Entries(Struct):
    items: list[_Allure2Entry]


_decode_line = msgspec.json.Decoder(_Line).decode


def read_allure3(past: Past, path: str, limit: int | None) -> None:
    """Add the runs in the last `limit` lines of Allure 3's history file to the past."""
    runs: deque[PastRun] = deque(maxlen=limit)
    try:
        for number, line in lines_of(path):
            if run := _run_in(line, number, past):
                runs.append(run)
    except Unreadable as error:
        past.problems.append(Problem("unreadable", past.source, str(error)))
    past.add(sorted(runs, key=lambda run: run.time, reverse=True))


def lines_of(path: str) -> Iterator[tuple[int, bytes]]:
    """Yield the file's lines that have text, with their numbers. A missing file has none. Raises Unreadable."""
    if not os.path.lexists(path):
        return
    with opened(path, sys.maxsize) as file:
        for number, line in enumerate(iter(lambda: file.readline(_LONGEST_LINE), b""), 1):
            if not line.isspace():
                yield number, line.removeprefix(codecs.BOM_UTF8)


def damaged_line(file: str, number: int) -> Problem:
    return Problem("unreadable", file, f"line {number} is cut off, or is not a run in Allure 3's history format")


def _run_in(line: bytes, number: int, past: Past) -> PastRun | None:
    checkpoint()
    try:
        written = _decode_line(line)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        written = _Line()
    if written.test_results is None and written.uuid is None:
        past.problems.append(damaged_line(past.source, number))
        return None
    run = PastRun(f"line {number}", written.timestamp or 0)
    for written_key, each in paced((written.test_results or {}).items()):
        if each is None:
            continue
        key = sys.intern(written_key)
        environment = each.environment or DEFAULT_ENVIRONMENT.name
        entry = _entry(each.status, each.start, each.duration, hash(each.id), each.message)
        run.entries.setdefault(environment, {})[key] = entry
        if (environment, key) not in past.names:
            past.names[environment, key] = Name(_title_of(each), case_id=key.partition(".")[0])
    end = run.end
    run.build = Build(clock(end, seconds=False) if end else "", shown_build_address(text(written.url)))
    return run


def _title_of(written: _Allure3Entry) -> str:
    name = written.name or written.full_name or "(no name)"
    labels = bytes(written.labels)
    suite = suite_of(labels) if labels.startswith(b"[") else ""
    return f"{suite} › {name}" if suite else name


def _entry(status: object, start: float | None, duration: float | None, result: int, message: str | None) -> Entry:
    entry = Entry(status_of(status), start, duration or 0, result, sys.intern(brief(message)) if message else "")
    if entry.status in FAILING:
        entry.failure = Failure(start)
    return entry


def read_allure2(past: Past, path: str, shown: str) -> None:
    try:
        tests = Pieces(path).outline(dict[str, _Allure2Entries])
    except Unreadable as error:
        past.problems.append(Problem("unreadable", shown, f"it is not an Allure 2 history.json: {error}"))
        return
    for key, test in paced(tests.items()):
        for age, item in enumerate(test.items):
            if age == len(past.runs):
                past.runs.append(PastRun(shown, 0, {DEFAULT_ENVIRONMENT.name: {}}))
            time = record(item.time)
            start = milliseconds(time.get("start"))
            entry = _entry(item.status, start, milliseconds(time.get("duration")), 0, text(item.status_details))
            past.runs[age].entries[DEFAULT_ENVIRONMENT.name][key] = entry


def read_generated(past: Past, path: str, shown: str) -> None:
    """Add the earlier results that a generated report shows for each of its tests."""
    with suppress(Unreadable):  # reading the run has reported that
        for attempt, history in Report(path).histories():
            attempt.environment = attempt.identity.environment or DEFAULT_ENVIRONMENT
            for age, step in enumerate(map(step_of, history)):
                if age == len(past.runs):
                    past.runs.append(PastRun(shown, 0))
                entry = _entry(step.status, milliseconds(history[age]["start"]), step.duration, 0, step.message)
                past.runs[age].enter((past.environment_of(attempt), lasting_name_of(attempt)), entry)


class _Point(Struct):
    """One line of Allure 3's history."""

    timestamp: Any = None
    metrics: Any = None

    @property
    def time(self) -> float:
        return self.timestamp if is_number(self.timestamp) else -math.inf


def read_baseline(path: str, limit: int | None, problems: list[Problem]) -> dict[str, float]:
    """Return each metric's newest value in the last `limit` lines of Allure 3's history file."""
    shown = os.path.relpath(path)
    points: deque[_Point] = deque(maxlen=limit)
    try:
        for number, line in lines_of(path):
            try:
                points.append(msgspec.json.decode(line, type=_Point))
            except (ValueError, RecursionError):
                problems.append(damaged_line(shown, number))
    except Unreadable as error:
        problems.append(Problem("unreadable", shown, str(error)))

    newest: dict[str, float] = {}
    for point in sorted(points, key=lambda point: point.time, reverse=True):
        for key, value in record(point.metrics).items():
            if is_number(value):
                newest.setdefault(key, value)
    return newest
