"""What the formats of reports share: reading times, making attempts, and sorting out those that have one key."""

import base64
import binascii
import json
import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import lru_cache
from typing import NamedTuple

from allure_tui.formats.format import Contents, KeyOf
from allure_tui.model.attempt import (
    FAILED_AS_SKIP,
    IN_A_REPORT,
    MESSAGE_KEPT,
    OWN_START,
    Attempt,
    Identity,
    Origin,
    Status,
    Variant,
    key_of_instance,
    pack_identity,
)
from allure_tui.model.cause import cause_of
from allure_tui.model.chunk import Problem
from allure_tui.model.detail import Step
from allure_tui.model.errors import Unreadable
from allure_tui.model.secrets import masked
from allure_tui.model.text import plural

_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")

NO_ERROR_KEPT = "It was run again, and the report keeps no error of this attempt"
_COUNT = re.compile("[0-9]{1,9}")
MAX_RESULTS = 1_000_000
_MOST_MESSAGE_CHARACTERS = 2**28

OUTSIDE_ITS_TESTS = "(error outside its tests)"
_TARGET_FRAMEWORK = re.compile(r"[/\\](net(?:coreapp|standard)?\d[\w.-]*)[/\\]", re.IGNORECASE)


@lru_cache(4096)
def milliseconds_of(seconds: str) -> int:
    """Convert a number of seconds to milliseconds, or return 0 if it is not a number.

    A comma separates thousands in `1,234.5` and `1,234`. Anywhere else it stands before the decimals.
    """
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
    """Convert a timestamp to milliseconds.

    A time with no zone is taken to be local. TestNG names the zone, or writes the date as an e-mail does.
    """
    timestamp = timestamp.strip()
    iso = re.sub(r" [A-Z]+$", "", re.sub(r" (UTC|GMT)$", "Z", timestamp))
    with suppress(ValueError, OverflowError, OSError):
        return round(datetime.fromisoformat(iso).timestamp() * 1000)
    if not timestamp:
        return None
    from email.utils import parsedate_to_datetime  # late, since it is slow to import

    with suppress(ValueError, OverflowError, OSError):
        return round(parsedate_to_datetime(timestamp).timestamp() * 1000)
    return None


@lru_cache(4096)
def raw_pairs(pairs: tuple[tuple[str, str], ...]) -> bytes:
    """Encode labels or parameters in the form that an attempt keeps."""
    return json.dumps([{"name": name, "value": value} for name, value in pairs]).encode() if pairs else b""


def describe_error(
    attempt: Attempt,
    identity: Identity,
    message: str,
    trace: str,
    steps: Iterable[str] = (),
    secrets: Sequence[str] = (),
) -> None:
    """Give an attempt that did not pass its message and, unless it is a skip, its cause."""
    secrets = secrets or attempt.secrets
    message = masked(message, secrets)
    attempt.message = message[:MESSAGE_KEPT]
    if attempt.status != "skipped" or attempt.marks & FAILED_AS_SKIP:
        trace = masked(trace, secrets)
        attempt.cause_lines = cause_of(message, trace, identity, lambda: [masked(name, secrets) for name in steps])


class Budget:
    """Keeps one report from using up the memory."""

    def __init__(self) -> None:
        self._results = 0
        self._characters = 0

    def spend(self, attempt: Attempt) -> None:
        """Count an attempt towards the limits. Raises Unreadable past one of them."""
        self.spend_on(1, len(attempt.message) + len(attempt.packed_identity) + len(attempt.raw_parameters))

    def spend_on(self, results: int, characters: int) -> None:
        self._results += results
        self._characters += characters
        if self._results > MAX_RESULTS or self._characters > _MOST_MESSAGE_CHARACTERS:
            raise Unreadable(f"it is past the limit of {MAX_RESULTS:,} results, or 256 MiB of names and messages")


def set_apart(attempt: Attempt, instance: str, variant: Variant) -> None:
    """Make the attempt a test of its own, apart from the others to which Allure gives the same key."""
    identity = attempt.identity
    identity.instance = instance
    identity.variant = variant
    attempt.packed_identity = pack_identity(identity)
    attempt.key = attempt.key and key_of_instance(attempt.key, instance)


def distinct_names(*choices: Sequence[str], noun: str) -> Sequence[str]:
    """Return the first list of names that tells all the tests apart, or else number them."""
    for names in choices:
        if all(names) and len(set(names)) == len(names):
            return names
    return [f"{noun} {number}" for number in range(1, len(choices[0]) + 1)]


def variants_named(names: Sequence[str]) -> list[Variant]:
    """Return a variant for each name. A name that comes again gets a number."""
    times: Counter[str] = Counter()
    variants = []
    for number, name in enumerate(names):
        times[name] += 1
        unique = name if times[name] == 1 else f"{name} #{times[name]}"
        variants.append(Variant(unique, number, len(names)))
    return variants


def step(name: str, status: Status, duration: float | None, message: str = "", trace: str = "") -> Step:
    """Return a step with no parameters, steps or attachments yet."""
    return Step(name, status, duration, message, trace, "", "", parameters=[], steps=[], attachments=[])


def header_problem(counted: int, shown: int) -> Problem | None:
    """Return the problem of a report whose header counts more failures than its tests show."""
    if counted <= shown:
        return None
    unseen = counted - shown
    return Problem("header", "", f"its header counts {plural(unseen, 'failure')} that no test shows", count=unseen)


def total_of(attributes: Mapping[str, str], *names: str) -> int:
    """Add up the numbers in these attributes."""
    counts = (attributes.get(name, "").strip() for name in names)
    return sum(map(int, filter(_COUNT.fullmatch, counts)))


def from_base64(data: str) -> bytes:
    """Decode Base64, or return the text as it is if the runner did not encode it."""
    try:
        return base64.b64decode(data.replace("\n", ""), validate=True)
    except (binascii.Error, ValueError):
        return data.encode()


class Outcome(NamedTuple):
    """One attempt at a test."""

    body: Step
    place: int
    start: float | None = None


class Description(NamedTuple):
    """What a report says about a test, apart from its attempts."""

    name: str
    suite: str
    origin: Origin
    labels: Iterable[tuple[str, str]] = ()
    project: str = ""
    """What may tell the test from another of the same name, such as its assembly or its browser."""


class ReportBuilder:
    def __init__(self, key_of: KeyOf) -> None:
        self.start: float | None = None
        """The start of the run. It stands in for that of a test that has none."""
        self.failures = 0
        self._key_of = key_of
        self._budget = Budget()
        self._attempts: list[Attempt] = []
        self._by_key: dict[bytes | None, list[tuple[list[Attempt], str]]] = {}

    def add(self, test: Description, outcomes: list[Outcome]) -> None:
        """Add a test with its attempts, oldest first. Raises Unreadable past a limit."""
        name = test.name.removeprefix(f"{test.suite}.")
        full_name = f"{test.suite}.{name}" if test.suite else name
        identity = Identity("", name, full_name, "", full_name, origin=test.origin)
        pairs = (("suite", test.suite), ("host", test.origin.host), *test.labels)
        labels = raw_pairs(tuple((label, value) for label, value in pairs if value))
        starts = [outcome.start or 0 for outcome in outcomes]
        are_in_order = all(starts) and starts == sorted(starts)
        attempts = [self._attempt(outcome, identity, labels) for outcome in outcomes]
        for attempt in () if are_in_order else attempts[:-1]:  # with one start, the order of the file decides
            attempt.start = attempts[-1].start
            attempt.marks &= ~OWN_START
        self._attempts += attempts
        self._by_key.setdefault(attempts[0].key, []).append((attempts, test.project))
        self.failures += any(attempt.failing for attempt in attempts)

    def _attempt(self, outcome: Outcome, identity: Identity, labels: bytes) -> Attempt:
        body = outcome.body
        attempt = Attempt(
            status=body.status,
            start=outcome.start or self.start,
            duration=round(body.duration or 0),
            message="",
            cause_lines="",
            key=self._key_of(identity, labels, b""),
            packed_identity=pack_identity(identity),
            raw_labels=labels,
            raw_parameters=b"",
            marks=IN_A_REPORT | (OWN_START if outcome.start else 0),
            place=outcome.place,
        )
        if body.status != "passed":
            describe_error(attempt, identity, body.error_message, body.trace, (each.name for each in body.failed_steps))
        self._budget.spend(attempt)
        return attempt

    def contents(self, failures_in_header: int) -> Contents:
        for key, namesakes in self._by_key.items():
            if key and len(namesakes) > 1:
                names = distinct_names([project for _, project in namesakes], noun="test")
                for (attempts, _), variant in zip(namesakes, variants_named(names), strict=True):
                    for attempt in attempts:
                        set_apart(attempt, variant.name, variant)
        return Contents(self._attempts, header_problem(failures_in_header, self.failures))


def target_framework(assembly: str) -> str:
    """Return the framework in an assembly's path, such as `net8.0`. A project runs its tests once for each."""
    found = _TARGET_FRAMEWORK.findall(assembly)
    return str(found[-1]).lower() if found else ""


def assembly_name(assembly: str) -> str:
    name = re.split(r"[/\\]", assembly)[-1].removesuffix(".dll")
    return f"{name} {target_framework(assembly)}".strip()
