"""`allure-tui summary`, as text."""

from collections.abc import Iterator, Sequence

from allure_tui.findings.finding import Finding
from allure_tui.formats.run_info import GlobalError, RunInfo
from allure_tui.report.parts import (
    MOST_LISTED,
    and_more,
    attempt_lines,
    count_span,
    findings_section,
    heading,
    scope_line,
    title_spans,
)
from allure_tui.retries.store import NEVER, RetryStore, Test
from allure_tui.run.run import Run
from allure_tui.text import Line, first_line, strip

MOST_IN_STRIP = 8


def attempt_strip(test: Test, most: int = MOST_IN_STRIP) -> Line:
    """Its attempts, oldest first, in at most `most` cells."""
    statuses = [attempt.status for attempt in test.attempts]
    if len(statuses) <= most:
        return strip(statuses)
    return [("…", "dim"), *strip(statuses[1 - most :])]


def summary_lines(run: Run, findings: Sequence[Finding], info: RunInfo) -> Iterator[Line]:
    """The whole summary. A section with nothing in it is left out."""
    retried = sorted(run.store.retried(), key=_status_changes_first)
    yield scope_line(run)
    yield _counts_line(run, len(retried))
    yield from _failures_section(run.store)
    yield from _errors_section(info.errors)
    yield from _retried_section(retried)
    yield from findings_section(findings)


def _status_changes_first(test: Test) -> tuple[bool, int]:
    return not test.retries_status_change, test.arrivals[0]


def _counts_line(run: Run, retried: int) -> Line:
    spans = []
    for status, count in run.store.counts().items():
        if count or status != "unknown":
            spans.append(count_span(status, count))
    spans.append((f"↻ {retried:,} retried", "flip" if retried else "dim"))
    unreadable = run.problems_of("unreadable")
    if unreadable:
        spans.append((f"⚑ {len(unreadable):,} unreadable", "warning"))
    return [(f"{text}   ", role) for text, role in spans]


def _failures_section(store: RetryStore) -> Iterator[Line]:
    failures = [
        arrival
        for arrival, superseded_at in enumerate(store.superseded_at)
        if superseded_at == NEVER and store.attempts[arrival].failing
    ]
    if not failures:
        return
    yield from heading("Failures")
    for arrival in failures[:MOST_LISTED]:
        test = store.test(arrival)
        history = [("  ", "text"), *attempt_strip(test)] if test.retries else []
        yield from attempt_lines(test.survivor, history)
    yield from and_more(len(failures), MOST_LISTED)


def _errors_section(errors: Sequence[GlobalError]) -> Iterator[Line]:
    if not errors:
        return
    yield from heading("Errors outside tests")
    for error in errors[:MOST_LISTED]:
        yield [("  ! ", "broken"), (first_line(error.message), "text")]
        yield [(f"    {error.file}", "dim")]
    yield from and_more(len(errors), MOST_LISTED)


def _retried_section(retried: Sequence[Test]) -> Iterator[Line]:
    if not retried:
        return
    yield from heading("Retried")
    listed = retried[:MOST_LISTED]
    strips = [attempt_strip(test) for test in listed]
    widest = max(len(glyphs) for glyphs in strips)
    for test, glyphs in zip(listed, strips, strict=True):
        padding = " " * (widest - len(glyphs) + 2)
        yield [("  ", "text"), *glyphs, (padding, "text"), *title_spans(test.survivor)]
    yield from and_more(len(retried), MOST_LISTED)
