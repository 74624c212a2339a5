"""`allure-tui summary`, as text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from heapq import nsmallest

from allure_tui.analysis.causes import Cause, by_name
from allure_tui.analysis.shards import shards_of
from allure_tui.history.past import Past
from allure_tui.model.store import RetryStore, Test
from allure_tui.model.text import Line, brief, duration, table
from allure_tui.report.causes import cause_lines, tally
from allure_tui.report.parts import (
    MOST_LISTED,
    and_more,
    attempt_line,
    attempt_strip,
    count_span,
    findings_section,
    flaky_lines,
    flaky_span,
    heading,
    past_spans,
    scope_line,
    title_spans,
)
from allure_tui.report.shards import build_lines, shard_lines
from allure_tui.verdict.config.categorise import Categorised
from allure_tui.verdict.findings.finding import Finding
from allure_tui.verdict.run import Run

_MOST_FLAKY = 20
_MOST_OTHER_RETRIED = 5


def summary_lines(
    run: Run,
    causes: Sequence[Cause],
    findings: Sequence[Finding],
    categories: Categorised,
    all_failures: bool,
    filter_note: str = "",
) -> Iterator[Line]:
    """The whole summary. A section with nothing in it is left out. With a `filter_note`, every test is of interest."""
    yield scope_line(run)
    yield from build_lines(run.build)
    if filter_note:
        yield [(filter_note, "accent")]
    yield counts_line(run)
    yield from shard_lines(shards_of(run))
    yield from _failures_section(run, causes, all_failures)
    yield from _categories_section(run.store, categories)
    yield from _flaky_section(run.flaky_tests(), run.past)
    yield from _other_tests_section(run, all_failures) if filter_note else _retried_section(run)
    yield from findings_section(findings)


def counts_line(run: Run) -> Line:
    store = run.store
    spans = [count_span(status, count) for status, count in store.counts().items() if count or status != "unknown"]
    spans.append(flaky_span(run.flaky_count()))
    retried = len(store.siblings_of)
    spans.append((f"↻ {retried:,} retried", "flip" if retried else "dim"))
    unreadable = run.problems_of("unreadable")
    if unreadable:
        spans.append((f"⚑ {len(unreadable):,} unreadable", "warning"))
    return [(f"{text}   ", role) for text, role in spans]


def _failures_section(run: Run, causes: Sequence[Cause], everything: bool) -> Iterator[Line]:
    if causes:
        new = f"; {sum(len(cause.new) for cause in causes):,} new" if run.past else ""
        yield from heading("Failures", tally(causes) + new)
        yield from cause_lines(causes, run, everything)


def _categories_section(store: RetryStore, categories: Categorised) -> Iterator[Line]:
    """Only where the user has rules for them, since the defaults say no more than the counts."""
    names = map(categories.of, store.survivors() if categories.has_rules else ())
    if sizes := Counter(name for name in names if name and name not in categories.hidden):
        yield from heading("Categories")
        largest_first = sorted(sizes, key=lambda name: (-sizes[name], name))
        yield from table([[(f"{sizes[name]:,}", "strong"), (name, "text")] for name in largest_first], "><", "  ")


def _flaky_section(tests: Sequence[Test], past: Past | None) -> Iterator[Line]:
    if tests:
        lost = duration(sum(test.time_lost for test in tests))
        yield from heading("Flaky", f"failed and then passed; {lost} lost")
        yield from flaky_lines(tests, _MOST_FLAKY, past)


def _retried_section(run: Run) -> Iterator[Line]:
    """A few of the retried tests that no other section has, those whose status changed first."""
    tests = [test for test in run.store.retried() if test.survivor not in run.flaky and not test.survivor.failing]
    if not tests:
        return
    tests.sort(key=lambda test: (not test.retries_status_change, by_name(test.survivor)))
    yield from heading("Also run more than once")
    for test in tests[:_MOST_OTHER_RETRIED]:
        yield [("  ", "text"), *attempt_strip(test), (" ", "text"), *title_spans(test.survivor)]
    yield from and_more(len(tests), _MOST_OTHER_RETRIED)


def _other_tests_section(run: Run, everything: bool) -> Iterator[Line]:
    """The tests that are neither failing nor flaky."""
    survivors = [
        test.survivor for test in run.store.tests() if not (test.survivor in run.flaky or test.survivor.failing)
    ]
    shown = nsmallest(len(survivors) if everything else MOST_LISTED, survivors, key=by_name)
    past = run.past
    if shown:
        yield from heading("Not failing")
    for survivor in shown:
        yield attempt_line(survivor, [(f"  {duration(survivor.duration)}", "dim"), *past_spans(survivor, past)])
        if survivor.status != "passed" and (reason := brief(survivor.message)):
            yield [(f"    {reason}", "text")]
    yield from and_more(len(survivors), len(shown))
