"""Collect the attempts of a report in which no repeated name is a retry, and which Allure 3 does not read."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from allure_tui.formats.building import (
    Budget,
    describe_error,
    distinct_names,
    header_problem,
    raw_pairs,
    set_apart,
    variants_named,
)
from allure_tui.formats.format import Contents, KeyOf
from allure_tui.model.attempt import IN_A_REPORT, OWN_START, Attempt, Identity, Origin, pack_identity
from allure_tui.model.detail import Step
from allure_tui.model.losses import Loss, misread

OUTSIDE_ITS_TESTS = "(error outside its tests)"
_TARGET_FRAMEWORK = re.compile(r"[/\\](net(?:coreapp|standard)?\d[\w.-]*)[/\\]", re.IGNORECASE)


class Outcome(NamedTuple):
    """One attempt at a test."""

    body: Step
    place: int
    start: float | None = None


class Test(NamedTuple):
    name: str
    suite: str
    origin: Origin
    labels: Iterable[tuple[str, str]] = ()
    project: str = ""
    """What may tell it from a namesake, such as its assembly or its browser."""


class ReportBuilder:
    def __init__(self, key_of: KeyOf) -> None:
        self.start: float | None = None
        """That of the run, for a test that has none."""
        self.failures = 0
        self._key_of = key_of
        self._budget = Budget()
        self._attempts: list[Attempt] = []
        self._by_key: dict[bytes | None, list[tuple[list[Attempt], str]]] = {}

    def add(self, test: Test, outcomes: list[Outcome]) -> None:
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
        misread(attempt, None, Loss.FORMAT)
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
    """Return such as `net8.0`, from the assembly's path. A project runs its tests once for each."""
    found = _TARGET_FRAMEWORK.findall(assembly)
    return str(found[-1]).lower() if found else ""


def assembly_name(assembly: str) -> str:
    name = re.split(r"[/\\]", assembly)[-1].removesuffix(".dll")
    return f"{name} {target_framework(assembly)}".strip()
