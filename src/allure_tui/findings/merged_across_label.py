"""Runs of one test in different settings, such as browsers, that Allure takes for retries."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from allure_tui.findings import scan
from allure_tui.findings.finding import Case, Finding, covers_a_failure
from allure_tui.findings.merged_different_tests import why_different
from allure_tui.model.attempt import Attempt
from allure_tui.retries.labels import changes_on_retry
from allure_tui.retries.store import Test
from allure_tui.run.run import Run
from allure_tui.text import plural, shorten

_NAMES_THE_TEST = re.compile(r"AS_ID|ALLURE_.*", re.IGNORECASE)


class _Sign(NamedTuple):
    """What shows that two attempts ran in different settings."""

    text: str
    label: str = ""
    """The label that tells the settings apart, if any does."""


def check(run: Run) -> Iterator[Finding]:
    cases = []
    labels: Counter[str] = Counter()
    for test in scan.retried_tests(run.store):
        sign = _first_sign(test)
        if not sign or why_different(test, run.store.dialect):  # the latter is merged-different-tests
            continue
        hides_failure = covers_a_failure(test.survivor, test.retries)
        cases.append(Case(f"{test.survivor.title}: {sign.text}", test.attempts, hides_failure=hides_failure))
        if sign.label:
            labels[sign.label] += 1
    if cases:
        commonest = max(labels, key=lambda label: labels[label], default="LABEL")
        yield Finding(
            code="merged-across-label",
            happened=f"Runs in different settings were merged as retries, in {plural(len(cases), 'test')}",
            effect="Only the run that started last is counted",
            fix=f"Pass --env-label {commonest} to count each, and give Allure matching environments or a parameter",
            cases=cases,
        )


def _first_sign(test: Test) -> _Sign | None:
    for older, newer in pairwise(test.attempts):
        sign = _changed_label(older, newer)
        if sign:
            return sign
        if _overlap(older, newer):
            return _Sign("its attempts ran at the same time")
    return None


def _changed_label(older: Attempt, newer: Attempt) -> _Sign | None:
    """The first label for which each has a value that the other lacks."""
    if older.raw_labels == newer.raw_labels:
        return None
    newer_labels = _steady_labels(newer)
    for name, before in _steady_labels(older).items():
        after = newer_labels.get(name, set())
        # A value that only one of them has may be set after the point of failure.
        if before - after and after - before:
            return _Sign(f"label {name} is {_listed(before)}, then {_listed(after)}", name)
    return None


def _steady_labels(attempt: Attempt) -> dict[str, set[str]]:
    """The values of each label that a retry would leave as it is."""
    values: dict[str, set[str]] = {}
    for name, value in attempt.labels:
        if value and not changes_on_retry(name) and not _NAMES_THE_TEST.fullmatch(name):
            values.setdefault(name, set()).add(value)
    return values


def _listed(values: set[str]) -> str:
    return shorten(", ".join(sorted(values)), 40)


def _overlap(older: Attempt, newer: Attempt) -> bool:
    """Whether the newer one started while the older one ran."""
    if not (older.has_start and newer.has_start):
        return False
    return (older.start or 0) < (newer.start or 0) < (older.stop or 0)
