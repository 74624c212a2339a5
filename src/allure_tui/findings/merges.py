"""Results that Allure takes for attempts at one test, though they are probably not."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from allure_tui.background import paced
from allure_tui.errors import Unreadable
from allure_tui.findings.clues import retry_number, same_process
from allure_tui.findings.finding import Case, Finding, covers_a_failure
from allure_tui.formats.details import read_detail
from allure_tui.model.attempt import Attempt
from allure_tui.retries.dialects import Dialect
from allure_tui.retries.difference import parameter_differences
from allure_tui.retries.store import Test
from allure_tui.run.run import Run
from allure_tui.text import plural, shorten

_CHANGES_ON_RETRY = re.compile(r"^(host|thread|_.*|AS_ID|ALLURE_.*)$|retr(y|ies)|rerun|attempt|worker|shard", re.I)
_BACK_TO_BACK_MS = 1000
_MOST_READ_FROM_DISK = 10


def merges(run: Run) -> Iterator[Finding]:
    different, across, labels = [], [], Counter[str]()
    for test in paced(run.store.retried()):
        if reason := _why_different(test, run.store.dialect):
            different.append(_case(test, reason))
        elif found := next(filter(None, (_across(*pair) for pair in pairwise(test.attempts))), None):
            labels[found[0]] += 1
            across.append(_case(test, found[1]))
    if different:
        yield Finding(
            "merged-different-tests",
            f"What look like different tests share one key, in {plural(len(different), 'group')}",
            "Only the newest of each group is counted, and the others pass for its retries",
            "Give each test its own title, Allure id or text parameter",
            different,
        )
    if across:
        label = next((name for name, _ in labels.most_common() if name), "LABEL")
        yield Finding(
            "merged-across-label",
            f"Runs in different settings were merged as retries, in {plural(len(across), 'test')}",
            "Only the run that started last is counted",
            f"Pass --env-label {label} to count each, and give Allure matching environments or a parameter",
            across,
        )


def _case(test: Test, reason: str) -> Case:
    return Case(f"{test.survivor.title}: {reason}", test.attempts, "", covers_a_failure(test.survivor, test.retries))


def _why_different(test: Test, dialect: Dialect) -> str:
    attempts = test.attempts
    counts_retries = any(map(retry_number, attempts))
    for number, (older, newer) in enumerate(pairwise(attempts)):
        first, second = older.identity, newer.identity
        if first.full_name and second.full_name and first.full_name != second.full_name:
            field, value = dialect.case_of(newer)
            shared = f"the Allure id {value.partition('=')[2]}" if field == "Allure id" else f"one {field}"
            return f"{first.full_name} and {second.full_name} have {shared}"
        if differences := parameter_differences(older, newer):
            numeric = dialect.splits_environments and not all(p.is_text for p in differences[0].right)
            return f"{differences[0]}, " + (
                "but a value that is not text is not hashed" if numeric else "under one key"
            )
        if first.name != second.name and _variant_stem(first.name) == _variant_stem(second.name) != "":
            return f"{first.name} and {second.name} have equal parameters"
        framework = newer.label("framework").lower()
        # Vitest writes one result for a test however often it is retried.
        if (counts_retries or framework == "vitest") and not retry_number(newer) and _back_to_back(older, newer):
            return "two tests in one run have this title"
        if framework.startswith("cucumber") and number < _MOST_READ_FROM_DISK and _steps_differ(older, newer):
            return "two scenarios with other steps have this name"
    return ""


def _variant_stem(name: str) -> str:
    return name.partition("[")[0] if name.endswith("]") else ""


def _back_to_back(older: Attempt, newer: Attempt) -> bool:
    if older.stop is None or newer.start is None:
        return False
    return newer.start - older.stop < _BACK_TO_BACK_MS and same_process(older, newer)


def _steps_differ(older: Attempt, newer: Attempt) -> bool:
    """A scenario's steps are fixed, though an attempt may not reach the last ones."""
    try:
        first, second = (read_detail(attempt).body.steps for attempt in (older, newer))
    except Unreadable:
        return False
    pairs = zip(first, second, strict=False)
    return any(a.name != b.name for a, b in pairs if _is_gherkin(a.name) and _is_gherkin(b.name))


def _is_gherkin(name: str) -> bool:
    """Attachments that a hook adds on failure are written as steps too."""
    return " " in name and name[0].isalpha() and not name[0].islower()


def _across(older: Attempt, newer: Attempt) -> tuple[str, str] | None:
    """The label in which the two differ, if any, and the evidence."""
    if older.raw_labels != newer.raw_labels:
        first, second = _values_by_name(older), _values_by_name(newer)
        for name, values in first.items():
            # A label that only one of them has may be set after the point of failure.
            if not (values <= (others := second.get(name, set())) or others <= values):
                before, after = (shorten(", ".join(sorted(side)), 40) for side in (values, others))
                return name, f"label {name} is {before}, then {after}"
    if older.has_start and newer.has_start and (older.start or 0) < (newer.start or 0) < (older.stop or 0):
        return "", "its attempts ran at the same time"
    return None


def _values_by_name(attempt: Attempt) -> dict[str, set[str]]:
    values: dict[str, set[str]] = {}
    for name, value in attempt.labels:
        if value and not _CHANGES_ON_RETRY.search(name):
            values.setdefault(name, set()).add(value)
    return values
