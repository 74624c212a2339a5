"""`allure-tui summary`, as text."""

from collections.abc import Iterator, Sequence

from allure_tui.findings.finding import Finding
from allure_tui.formats.run_info import RunInfo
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
from allure_tui.retries.store import NEVER, Test
from allure_tui.run.run import Run
from allure_tui.text import Line, first_line, strip

MOST_IN_STRIP = 8


def attempt_strip(test: Test, most: int = MOST_IN_STRIP) -> Line:
    """Its attempts, oldest first, in at most `most` cells."""
    if len(test.arrivals) <= most:
        return strip(attempt.status for attempt in test.attempts)
    return [("…", "dim"), *strip(attempt.status for attempt in test.attempts[1 - most :])]


def summary_lines(run: Run, findings: Sequence[Finding], info: RunInfo) -> Iterator[Line]:
    store = run.store
    retried = sorted(store.retried(), key=lambda test: (not test.retries_status_change, test.arrivals[0]))
    yield scope_line(run)
    counts = [count_span(status, count) for status, count in store.counts().items() if count or status != "unknown"]
    counts.append((f"↻ {len(retried):,} retried", "flip" if retried else "dim"))
    if unreadable := run.problems_of("unreadable"):
        counts.append((f"⚑ {len(unreadable):,} unreadable", "warning"))
    yield [(f"{text}   ", role) for text, role in counts]

    failures = [n for n, at in enumerate(store.superseded_at) if at == NEVER and store.attempts[n].failing]
    if failures:
        yield from heading("Failures")
        for test in map(store.test, failures[:MOST_LISTED]):
            yield from attempt_lines(test.survivor, [("  ", "text"), *attempt_strip(test)] if test.retries else [])
        yield from and_more(len(failures), MOST_LISTED)
    if info.errors:
        yield from heading("Errors outside tests")
        for error in info.errors[:MOST_LISTED]:
            yield [("  ! ", "broken"), (first_line(error.message), "text")]
            yield [(f"    {error.file}", "dim")]
        yield from and_more(len(info.errors), MOST_LISTED)
    if retried:
        yield from heading("Retried")
        strips = list(map(attempt_strip, retried[:MOST_LISTED]))
        for test, glyphs in zip(retried, strips, strict=False):
            padding = " " * (max(map(len, strips)) - len(glyphs) + 2)
            yield [("  ", "text"), *glyphs, (padding, "text"), *title_spans(test.survivor)]
        yield from and_more(len(retried), MOST_LISTED)
    yield from findings_section(findings)
