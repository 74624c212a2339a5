"""Lines that several reports have in common."""

import re
import string
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from heapq import nsmallest
from urllib.parse import quote

from allure_tui.analysis.causes import by_name
from allure_tui.analysis.shards import end_of
from allure_tui.formats.registry import full_message
from allure_tui.history.past import Past
from allure_tui.history.record import WINDOW, Entry, Record
from allure_tui.model.attempt import MARKED_FLAKY, Attempt, Status
from allure_tui.model.store import Test
from allure_tui.model.text import (
    GLYPHS,
    Line,
    Linked,
    Span,
    age,
    brief,
    clock,
    duration,
    gist,
    plural,
    shorten,
    some,
    strip,
)
from allure_tui.model.text.lines import FLAKY
from allure_tui.model.text.names import Title, fitted
from allure_tui.model.text.wording import DAY, SECOND
from allure_tui.verdict.findings.finding import Case, Finding
from allure_tui.verdict.run import Run

_MOST_RUNS_IN_STRIP = 10

MOST_LISTED = 50
_MOST_EXAMPLES = 3
_MOST_IN_STRIP = 8
_LONGEST_TEXT = 500
_LONGEST_ADDRESS = 1000
_WEB_ADDRESS = re.compile(r"https?://\S", re.IGNORECASE)


def past_spans(attempt: Attempt, past: Past | None) -> Line:
    """The words, and a strip of the earlier runs."""
    if not past:
        return []
    record = past.record_of(attempt)
    words = [(f"  {text}", role) for text, role in past_words(attempt, record)]
    return [*words, ("  earlier ", "dim"), *runs_strip(record)] if record.entries else words


def record_line(attempt: Attempt, past: Past) -> Line:
    """A strip of all the recent runs, and then the words."""
    record = past.record_of(attempt)
    earlier = [("earlier ", "dim"), *runs_strip(record, WINDOW)] if record.entries else [("in no earlier run", "dim")]
    return [*earlier, *((f"  {text}", role) for text, role in past_words(attempt, record))]


def past_words(attempt: Attempt, record: Record) -> Line:
    """Whether its failure is new, and whether it is known to be flaky."""
    words = []
    if attempt.failing:
        runs = record.failing_runs
        words.append((f"failing for {runs + 1:,} runs", "dim") if runs else ("new", "failed"))
    if record.flakes:
        words.append((f"flaky in {record.flaky_share}", "flip"))
    return words


def runs_strip(record: Record, most: int = _MOST_RUNS_IN_STRIP) -> Line:
    """Return one sign for each earlier run, oldest first."""
    return [_cell(entry) for entry in reversed(record.by_run[:most])]


def _cell(entry: Entry | None) -> Span:
    if entry is None:
        return "·", "dim"
    return (FLAKY, "flip") if entry.passed_on_a_retry else (GLYPHS[entry.status], entry.status)


def heading(title: str, aside: str = "") -> list[Line]:
    """A blank line, and a section's title."""
    line = [(title, "strong")]
    if aside:
        line.append((f"  {aside}", "dim"))
    return [[], line]


def and_more(total: int, shown: int, indent: str = "  ") -> list[Line]:
    """A line that counts what a list left out, if it left out any."""
    if total <= shown:
        return []
    return [[(f"{indent}and {total - shown:,} more", "dim")]]


def indented(lines: Iterable[Line], indent: str = "    ") -> Iterator[Line]:
    return ([(indent, "text"), *line] for line in lines)


def scope_line(run: Run) -> Line:
    """What was read: the folders, the dialect, how many tests and results, and when they ran."""
    folders = some([str(folder) for folder in run.folders]) or "no folder"
    tests = plural(sum(run.store.counts().values()), "test")
    results = plural(len(run.store), "result")
    line = [(f"{folders} · {run.store.dialect.name} · {tests} from {results}", "dim")]
    if ended := end_of(run):
        line += [(" · ", "dim"), age_span(ended), (f" ({clock(ended, seconds=False)})", "dim")]
    return line


def age_span(ended: float) -> Span:
    """As in "ran 2 h ago". Results from another day stand out."""
    is_old = time.time() * SECOND - ended > DAY
    return f"ran {age(ended)}", "warning" if is_old else "dim"


def address_span(url: str) -> Span:
    """On the screen it is a hyperlink if it leads to the web. That is quoted, so that it cannot end the link's code."""
    if not _WEB_ADDRESS.match(url) or len(url) > _LONGEST_ADDRESS or not url.isprintable():
        return shorten(url, _LONGEST_ADDRESS), "text"
    return url, f"accent underline link={quote(url, safe=string.punctuation)}"


def count_span(status: Status, count: int) -> Span:
    """As in "✓ 12 passed". A count of none is dimmed."""
    role = status if count else "dim"
    return f"{GLYPHS[status]} {count:,} {status}", role


def flaky_span(count: int) -> Span:
    return f"{FLAKY} {count:,} flaky", "flip" if count else "dim"


def short_counts(counts: Mapping[Status, int], flaky: int) -> Line:
    """The cells of a table's row: passed, failing, flaky and skipped, each behind its sign."""
    cells = [
        (GLYPHS["passed"], counts["passed"], "passed"),
        (GLYPHS["failed"], counts["failed"] + counts["broken"], "failed"),
        (FLAKY, flaky, "flip"),
        (GLYPHS["skipped"], counts["skipped"], "skipped"),
    ]
    return [(f"{sign} {count:,}", role if count else "dim") for sign, count, role in cells]


def title_spans(attempt: Attempt, room: int | None = None, neighbours: Sequence[Attempt] = ()) -> Line:
    """The title, with what tells this variant from its namesakes. It is whole, unless there is only so much `room`."""
    title = _title_of(attempt)
    if room is not None:
        title = fitted(title, room, tuple(map(_title_of, neighbours)))
    return [(shorten(str(title._replace(variant="")), _LONGEST_TEXT), "text"), (title.variant, "dim")]


@lru_cache(512)
def _title_of(attempt: Attempt) -> Title:
    """A row's title is asked for again by each of its neighbours, at each key."""
    return attempt.title_parts


def mark_spans(attempt: Attempt) -> Line:
    """What the config and the adapter say of an attempt."""
    marks = [attempt.resolution, "marked flaky" if attempt.marks & MARKED_FLAKY else None]
    return [(f"  {mark}", "warning") for mark in marks if mark]


def attempt_strip(test: Test, most: int = _MOST_IN_STRIP) -> Line:
    """Its attempts, oldest first, in at most `most` cells."""
    statuses = [attempt.status for attempt in test.attempts]
    if len(statuses) <= most:
        return strip(statuses)
    return [("…", "dim"), *strip(statuses[1 - most :])]


def attempt_line(attempt: Attempt, note: Line | None = None, indent: str = "  ") -> Line:
    """An attempt in a list: its status, its title and its marks, and then the `note`."""
    glyph = (f"{indent}{GLYPHS[attempt.status]} ", attempt.status)
    return Linked([glyph, *title_spans(attempt), *mark_spans(attempt), *(note or [])], attempt)


def message_lines(attempt: Attempt, indent: str = "    ") -> list[Line]:
    """The telling part of a failure's message."""
    lines = gist(full_message(attempt)) if attempt.failing else []
    return [[(indent + line, "text")] for line in lines]


def costliest(tests: Sequence[Test], most: int) -> list[Test]:
    """Return the tests that have lost the most time."""
    return nsmallest(most, tests, key=lambda test: (-test.time_lost, by_name(test.survivor)))


def flaky_lines(tests: Sequence[Test], most: int, past: Past | None) -> Iterator[Line]:
    """The flaky tests that cost the most time, each with its first error."""
    for test in costliest(tests, most):
        lost = (f"  {duration(test.time_lost)} lost", "dim")
        line = [("  ", "text"), *attempt_strip(test), (" ", "text"), *title_spans(test.survivor)]
        yield Linked([*line, *mark_spans(test.survivor), lost, *past_spans(test.survivor, past)], test.failures[0])
        if error := brief(full_message(test.failures[0])):
            yield [(f"    {error}", "text")]
    yield from and_more(len(tests), most)


def finding_lines(finding: Finding, most: int, indent: str = "  ") -> Iterator[Line]:
    """A finding with its fix, and at most `most` of its cases."""
    tag = "  hides a failure" if finding.hides_failure else ""
    yield [(f"{indent}⚑ {finding.code}", "warning"), (tag, "failed")]
    yield [(f"{indent}  {finding.happened}. {finding.effect}.", "text")]
    yield [(f"{indent}  Fix: ", "accent"), (f"{finding.fix}.", "text")]
    for note in finding.notes:
        yield [(f"{indent}    {note}", "text")]
    for case in finding.cases[:most]:
        yield from _case_lines(case, indent + "  ")
    yield from and_more(len(finding.cases), most, indent + "    ")


def _case_lines(case: Case, indent: str) -> Iterator[Line]:
    line = [(f"{indent}- {shorten(case.text, _LONGEST_TEXT)}", "text")]
    if not case.attempts:
        yield line
        return
    yield Linked(line, case.attempts[-1])
    reports = dict.fromkeys(attempt.file for attempt in reversed(case.attempts) if attempt.shares_its_file)
    if reports and not case.file:  # a result's file is called by a uuid, which tells nobody anything
        yield [(f"{indent}  {some(list(reports), 1)}", "dim")]


def findings_section(findings: Sequence[Finding]) -> Iterator[Line]:
    """The findings under their heading, or nothing if there are none."""
    if findings:
        yield from heading("Findings")
    for finding in findings:
        most = MOST_LISTED if finding.each_case_matters else _MOST_EXAMPLES
        yield from finding_lines(finding, most)
