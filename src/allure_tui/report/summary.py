"""The summary of a run: its sections, which text, Markdown and the screen all draw, and its JSON.

To add a section, write a function from a `Summary` to a `Section`, and name it in `SECTIONS`.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from heapq import nlargest, nsmallest
from typing import NamedTuple

from allure_tui.analysis.causes import Cause, by_name
from allure_tui.analysis.past import HistoryAndCategories
from allure_tui.analysis.shards import Shard, shards_of
from allure_tui.formats.registry import full_message
from allure_tui.formats.run_info import read_build
from allure_tui.model.attempt import BORROWED_MESSAGE, STATUSES, Attempt
from allure_tui.model.fields import Labels
from allure_tui.model.store import Test
from allure_tui.model.text import Line, brief, duration, plural, shorten_in_the_middle
from allure_tui.report.causes import cause_rows, flaky_listing
from allure_tui.report.documents import JsonObject
from allure_tui.report.parts import (
    MOST_LISTED,
    address_span,
    attempt_item,
    build_lines,
    count_span,
    findings_section,
    flaky_span,
    past_spans,
    quoted_lines,
    scope_line,
    short_counts,
    time_lost,
)
from allure_tui.report.section import Item, Listing, Quoted, Section, Table, section_lines
from allure_tui.report.since import since_document
from allure_tui.verdict.config.categorise import Categorised
from allure_tui.verdict.findings.finding import Finding
from allure_tui.verdict.run import Run

_MOST_FLAKY = 20
_LONGEST_SHARD_NAME = 40


class Summary(NamedTuple):
    """Everything that the sections are made from."""

    run: Run
    causes: Sequence[Cause]
    findings: Sequence[Finding]
    categories: Categorised | None = None
    all_failures: bool = False
    filter_note: str = ""
    """A sentence on what the filter has left. With a filter, the tests that do not fail are listed too."""

    def sections(self) -> list[Section]:
        return [section for make in SECTIONS if (section := make(self))]


def _shards(summary: Summary) -> Section | None:
    shards = shards_of(summary.run)
    if not shards:
        return None
    shown = shards
    if len(shards) > MOST_LISTED:
        shown = nlargest(MOST_LISTED, shards, key=lambda shard: (shard.is_empty, shard.failing))
    cells = [
        [
            (Quoted(shorten_in_the_middle(shard.name, _LONGEST_SHARD_NAME)), "text"),
            *short_counts(shard.counts, shard.flaky),
            ("no results", "warning") if shard.is_empty else (duration(shard.time), "dim"),
            address_span(link),
        ]
        for shard, link in zip(shown, _links_of(shown), strict=True)
    ]
    header = ["Shard or leg", "Passed", "Failing", "Flaky", "Skipped", "Time", ""]
    return Section("Shards and legs", [Table(header, "<<<<<><", cells, len(shards), "shard")])


def _links_of(shards: Sequence[Shard]) -> list[str]:
    """Return the link of each shard's job. If all the shards share one job, the links are empty."""
    links = ["" if shard.is_empty else read_build([shard.folder]).url for shard in shards]
    return links if len(set(links) - {""}) > 1 else [""] * len(links)


def _failures(summary: Summary) -> Section | None:
    causes = summary.causes
    if not causes:
        return None
    note = f"{plural(sum(len(cause.failures) for cause in causes), 'test')}, {plural(len(causes), 'cause')}"
    if summary.run.past:
        note += f"; {sum(len(cause.new) for cause in causes):,} new"
    return Section("Failures", cause_rows(causes, summary.run, summary.all_failures), note)


def _categories(summary: Summary) -> Section | None:
    """Count the tests in each of the user's categories. The default categories would only repeat the counts."""
    categories = summary.categories
    if not (categories and categories.has_rules):
        return None
    names = map(categories.of, summary.run.store.survivors())
    sizes = Counter(name for name in names if name and name not in categories.hidden)
    largest_first = sorted(sizes, key=lambda name: (-sizes[name], name))
    cells: list[Line] = [[(f"{sizes[name]:,}", "strong"), (Quoted(name), "text")] for name in largest_first]
    return Section("Categories", [Table(["Tests", "Category"], "><", cells, len(cells), "row")]) if cells else None


def _flaky(summary: Summary) -> Section | None:
    tests = summary.run.flaky_tests()
    if not tests:
        return None
    notes = ["failed and then passed", time_lost(sum(test.time_lost for test in tests))]
    return Section("Flaky", [flaky_listing(tests, _MOST_FLAKY, summary.run.past)], "; ".join(filter(None, notes)))


def _not_failing(summary: Summary) -> Section | None:
    """List the tests that a filter has left and that are neither failing nor flaky."""
    if not summary.filter_note:
        return None
    run = summary.run
    past = run.past

    def item(test: Attempt) -> Item:
        reason = "" if test.status == "passed" else brief(test.message)
        note = [(f"  {duration(test.duration)}", "dim"), *past_spans(test, past)]
        return attempt_item(test, note, quoted_lines(reason))

    tests = [test for test in run.store.survivors() if not (test in run.flaky or test.failing)]
    shown = nsmallest(len(tests) if summary.all_failures else MOST_LISTED, tests, key=by_name)
    return Section("Not failing", [Listing(list(map(item, shown)), len(tests), "test")]) if tests else None


def _findings(summary: Summary) -> Section | None:
    return findings_section(summary.findings)


SECTIONS: list[Callable[[Summary], Section | None]] = [
    _shards,
    _failures,
    _categories,
    _flaky,
    _not_failing,
    _findings,
]
"""The sections in the order in which they are shown. A function returns None if it has nothing to say."""


def summary_lines(summary: Summary) -> Iterator[Line]:
    yield from about_the_run(summary)
    yield _counts_line(summary.run)
    yield from section_lines(*summary.sections())


def about_the_run(summary: Summary) -> list[Line]:
    """Say what was read, which build it is of, and what the filter has left."""
    lines = [scope_line(summary.run), *build_lines(summary.run.build)]
    return [*lines, [(summary.filter_note, "accent")]] if summary.filter_note else lines


def _counts_line(run: Run) -> Line:
    store = run.store
    spans = [count_span(status, count) for status, count in store.counts().items() if count or status != "unknown"]
    spans.append(flaky_span(run.flaky_count()))
    retried = len(store.siblings_of)
    spans.append((f"↻ {retried:,} retried", "flip" if retried else "dim"))
    unreadable = run.problems_of("unreadable")
    if unreadable:
        spans.append((f"⚑ {len(unreadable):,} unreadable", "warning"))
    return [(f"{text}   ", role) for text, role in spans]


def summary_document(run: Run, causes: Sequence[Cause], history: HistoryAndCategories) -> JsonObject:
    """Return the JSON of `summary`. Programs rely on every key in it: add keys, but never change one."""
    store = run.store
    cause_of = {failure: cause.text for cause in causes for failure in cause.failures}
    tests = (
        _test(test, run, cause_of.get(test.survivor)) | _history_of(test.survivor, history) for test in store.tests()
    )
    return {
        "dialect": store.dialect.name,
        "attempts": len(store),
        "counts": store.counts(),
        "tests": tests,
        "causes": map(_cause, sorted(causes, key=lambda cause: (-len(cause.failures), cause.text))),
        "build": {"name": run.build.name or None, "url": run.build.url or None},
        "shards": map(_shard, shards_of(run)),
    }


def _cause(cause: Cause) -> JsonObject:
    failures = sorted(cause.failures, key=by_name)
    return {
        "cause": cause.text,
        "files": list(dict.fromkeys(failure.file for failure in failures)),
        "owners": cause.owners,
        "since": since_document(cause.since),
    }


def _test(test: Test, run: Run, cause: str | None) -> JsonObject:
    survivor = test.survivor
    return {
        "name": survivor.name,
        "full_name": survivor.full_name or None,
        "status": survivor.status,
        "file": survivor.file,
        "retry_hash": run.store.dialect.retry_hash(survivor),
        "environment": survivor.environment.name,
        "resolution": survivor.resolution,
        "retries_count": test.retries_count,
        "retries_status_change": test.retries_status_change,
        "message": full_message(survivor) or None,
        "cause": cause,
        "start": survivor.start if survivor.has_start else None,
        "duration": survivor.duration,
        "labels": _labels(survivor.shown_labels),
        "links": [{"name": link.name or None, "url": link.url or None} for link in survivor.links],
        "flaky": survivor in run.flaky,
        "retries": list(map(_retry, test.retries)),
    }


def _history_of(survivor: Attempt, history: HistoryAndCategories) -> JsonObject:
    past = history.past
    record = past.record_of(survivor)
    return {
        "known_flaky": bool(record.flakes),
        "history": record.statuses,
        "since": since_document(history.since(survivor)),
        "transition": past.transition(survivor, record),
        "allure_flaky": past.is_flaky_in_allure(survivor, record),
        "category": history.categories.of(survivor),
    }


@lru_cache(4096)
def _labels(labels: Labels) -> list[JsonObject]:
    return [{"name": name, "value": value} for name, value in labels]


def _retry(attempt: Attempt) -> JsonObject:
    return {
        "uuid": attempt.uuid() or None,
        "file": attempt.file,
        "status": attempt.status,
        "message": None if attempt.marks & BORROWED_MESSAGE else full_message(attempt) or None,
        "start": attempt.start if attempt.has_start else None,
        "stop": attempt.stop if attempt.has_start or not attempt.shares_its_file else None,
    }


def _shard(shard: Shard) -> JsonObject:
    counts = {status: shard.counts[status] for status in STATUSES}
    return {"name": shard.name, "counts": counts, "flaky": shard.flaky, "time": shard.time}
