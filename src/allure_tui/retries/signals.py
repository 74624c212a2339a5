"""Traces that runners leave of whether one result is a retry of another."""

import math
import re
from collections.abc import Iterable
from typing import NamedTuple

from allure_tui.model.attempt import IN_A_REPORT, Attempt, Folder
from allure_tui.retries.labels import changes_on_retry

_MOST_DIGITS = 8
_PROCESS_ID = re.compile(r"\d+@|\d+-(?=[A-Za-z])|pid-\d+")
"""How the `thread` label of Java, Python and JavaScript starts."""
_NAMES_THE_TEST = re.compile(r"AS_ID|ALLURE_.*", re.IGNORECASE)
_VOLATILE_NAME = re.compile(
    r"(^|[\W_])(attempt|retry|rerun|session|timestamp|nonce|pid|(request|run|trace|correlation|worker).?id)"
    r"(.?(id|no|num|number|count|index))?$",
    re.I,
)
_GENERATED_VALUE = re.compile(
    r"""
      \b (?=[0-9a-f]*[a-f]) (?=[0-9a-f]*\d) [0-9a-f]{8,} \b  # a hash, or part of a uuid
    | \b 1\d{9} (\d{3})? \b                                  # a Unix time, in seconds or milliseconds
    | \d\d:\d\d:\d\d                                         # a time of day
    | 0x[0-9a-f]{6,}                                         # an address in memory
    | /te?mp/                                                # a temporary file
    """,
    re.VERBOSE | re.IGNORECASE,
)


class Place(NamedTuple):
    host: str
    folder: Folder


def place_of(attempt: Attempt) -> Place:
    return Place(attempt.label("host"), attempt.folder)


class Spans:
    """When each place was at work."""

    def __init__(self, attempts: Iterable[Attempt]) -> None:
        self._first: dict[Place, float] = {}
        self._last: dict[Place, float] = {}
        for attempt in attempts:
            if start := attempt.start:
                place = place_of(attempt)
                self._first[place] = min(start, self._first.get(place, start))
                self._last[place] = max(start, self._last.get(place, start))

    def overlap(self, earlier: Place, later: Place) -> bool:
        """Whether the later place began before the earlier one had started its last test."""
        return self._first.get(later, math.inf) < self._last.get(earlier, -math.inf)


def retry_number(attempt: Attempt) -> int:
    """Which retry this is, as the JavaScript adapters note in an excluded parameter. 0 if the first, or not noted."""
    for parameter in attempt.parameters:
        if parameter.excluded and parameter.name == "Retry":
            value = parameter.value or ""
            if value.isdecimal() and len(value) <= _MOST_DIGITS:
                return int(value)
    return 0


def are_in_one_report(attempts: list[Attempt]) -> bool:
    """Whether they come from one file, in a format that has no starts."""
    first = attempts[0]
    if not first.marks & IN_A_REPORT:
        return False
    return len({(each.file_name, each.folder) for each in attempts}) == 1


def same_thread(first: Attempt, second: Attempt) -> bool:
    """Whether their labels say that one thread on one host ran both."""
    thread = first.label("thread")
    if not thread:
        return False
    return thread == second.label("thread") and first.label("host") == second.label("host")


def same_process(first: Attempt, second: Attempt) -> bool | None:
    """Whether one process ran both. None if their labels do not say."""
    if first.label("host") != second.label("host") or first.folder != second.folder:
        return False
    threads = [first.label("thread"), second.label("thread")]
    if not all(threads):
        return None
    one, other = (_PROCESS_ID.match(thread) for thread in threads)
    if one and other:
        return one[0] == other[0]
    return None if threads[0] == threads[1] else False  # a worker's number is the same in the next run


def pause_between(older: Attempt, newer: Attempt) -> float | None:
    """The time from the end of one to the start of the other, which is negative if they overlap."""
    if older.start is None or newer.start is None or not (older.has_start and newer.has_start):
        return None
    return newer.start - older.start - older.duration


def is_new_each_time(name: str, values: list[str]) -> bool:
    """Whether the name or the values of a parameter or a label show that no two attempts would share it."""
    return bool(_VOLATILE_NAME.search(name)) or all(_GENERATED_VALUE.search(value[:200]) for value in values)


def changed_labels(older: Attempt, newer: Attempt) -> dict[str, tuple[str, str]]:
    """The labels that a retry would leave as they are, and that begin with another value in each, with those values.

    A label or a value that only one of them has may have been set after the point of failure.
    """
    if older.raw_labels == newer.raw_labels:
        return {}
    changed = {}
    after = _steady_labels(newer)
    for name, values in _steady_labels(older).items():
        others = after.get(name)
        if others and values[0] not in others and others[0] not in values:
            pair = (values[0], others[0])
            if not is_new_each_time(name, list(pair)):
                changed[name] = pair
    return changed


def _steady_labels(attempt: Attempt) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for name, value in attempt.labels:
        if value and not changes_on_retry(name) and not _NAMES_THE_TEST.fullmatch(name):
            values.setdefault(name, []).append(value)
    return values
