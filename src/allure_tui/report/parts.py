"""The spans, lines and items that several reports have in common."""

import re
import string
import time
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from urllib.parse import quote

from allure_tui.analysis.shards import end_of
from allure_tui.formats.registry import full_message
from allure_tui.history.past import Past
from allure_tui.history.record import WINDOW, Entry, Record
from allure_tui.model.attempt import MARKED_FLAKY, Attempt, Folder, Status
from allure_tui.model.chunk import Build
from allure_tui.model.store import Test
from allure_tui.model.text import (
    GLYPHS,
    Line,
    Linked,
    Span,
    age,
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
from allure_tui.report.section import Item, Listing, Quoted, Row, Section, row_lines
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
    """Return what the past says of a test, and then a strip of its earlier runs."""
    if not past:
        return []
    record = past.record_of(attempt)
    words = [(f"  {text}", role) for text, role in past_words(attempt, record)]
    return [*words, ("  earlier ", "dim"), *runs_strip(record)] if record.entries else words


def record_line(attempt: Attempt, past: Past) -> Line:
    """Return a strip of all a test's recent runs, and then what they say of it."""
    record = past.record_of(attempt)
    earlier = [("earlier ", "dim"), *runs_strip(record, WINDOW)] if record.entries else [("in no earlier run", "dim")]
    return [*earlier, *((f"  {text}", role) for text, role in past_words(attempt, record))]


def past_words(attempt: Attempt, record: Record) -> Line:
    """Say whether a test's failure is new, and whether the test is known to be flaky."""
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


def and_more(total: int, shown: int, indent: str = "  ") -> list[Line]:
    """Return a line that counts what a list left out, if it left out anything."""
    return list(row_lines([Listing([], total - shown)], indent))


def grouping_of(run: Run) -> str:
    """Say whose grouping of retries applies. A generated report keeps its own."""
    return " and ".join(f"Allure {each} report" for each in sorted(run.generated_versions)) or run.store.dialect.name


def _folders_to_name(run: Run) -> list[Folder]:
    """Return the folders that were read. After a search, only those whose results count are worth naming."""
    if not any(folder.was_searched_for for folder in run.folders):
        return run.folders
    return list(dict.fromkeys(attempt.folder for attempt in run.store.attempts)) or run.folders


def scope_line(run: Run) -> Line:
    """Say what was read: the folders, the dialect, how many tests and results, and when they ran."""
    folders = some([str(folder) for folder in _folders_to_name(run)]) or "no folder"
    tests = plural(sum(run.store.counts().values()), "test")
    results = plural(len(run.store), "result")
    line: Line = [(Quoted(folders), "dim"), (f" · {grouping_of(run)} · {tests} from {results}", "dim")]
    if ended := end_of(run):
        line += [(" · ", "dim"), age_span(ended), (" ", "dim"), (Quoted(f"({clock(ended, seconds=False)})"), "dim")]
    return line


def build_lines(build: Build) -> list[Line]:
    """Return a line with the build's name and link, if it has either."""
    if not (build.name or build.url):
        return []
    name: Line = [(Quoted(build.name), "text"), (" ", "text")] if build.name else []
    return [[("Build: ", "dim"), *name, address_span(build.url)]]


def age_span(ended: float) -> Span:
    """Return words such as "ran 2 h ago". They stand out if the results are over a day old."""
    is_old = time.time() * SECOND - ended > DAY
    return f"ran {age(ended)}", "warning" if is_old else "dim"


def address_span(url: str) -> Span:
    """Return an address, as a hyperlink if it leads to the web. The target is escaped, so it cannot end the link."""
    if not _WEB_ADDRESS.match(url) or len(url) > _LONGEST_ADDRESS or not url.isprintable():
        return Quoted(shorten(url, _LONGEST_ADDRESS)), "text"
    return url, f"accent underline link={quote(url, safe=string.punctuation)}"


def count_span(status: Status, count: int) -> Span:
    """Return words such as "✓ 12 passed". A count of zero is dimmed."""
    role = status if count else "dim"
    return f"{GLYPHS[status]} {count:,} {status}", role


def flaky_span(count: int) -> Span:
    return f"{FLAKY} {count:,} flaky", "flip" if count else "dim"


def short_counts(counts: Mapping[Status, int], flaky: int) -> Line:
    """Return four cells of a table: the passed, failing, flaky and skipped tests, each behind its sign."""
    cells = [
        (GLYPHS["passed"], counts["passed"], "passed"),
        (GLYPHS["failed"], counts["failed"] + counts["broken"], "failed"),
        (FLAKY, flaky, "flip"),
        (GLYPHS["skipped"], counts["skipped"], "skipped"),
    ]
    return [(f"{sign} {count:,}", role if count else "dim") for sign, count, role in cells]


def title_spans(attempt: Attempt, room: int | None = None, neighbours: Sequence[Attempt] = ()) -> Line:
    """Return a test's title and its variant. The title is shortened only if `room` is given."""
    title = _title_of(attempt)
    if room is not None:
        title = fitted(title, room, tuple(map(_title_of, neighbours)))
    name = shorten(str(title._replace(variant="")), _LONGEST_TEXT)
    return [(Quoted(name), "text"), (Quoted(title.variant), "dim")]


@lru_cache(512)
def _title_of(attempt: Attempt) -> Title:
    """Cache the title, because each neighbouring row asks for it again at each key."""
    return attempt.title_parts


def mark_spans(attempt: Attempt) -> Line:
    """Return an attempt's marks: its resolution from the config, and "marked flaky" from the adapter."""
    marks = [attempt.resolution, "marked flaky" if attempt.marks & MARKED_FLAKY else None]
    return [(f"  {mark}", "warning") for mark in marks if mark]


def attempt_strip(test: Test, most: int = _MOST_IN_STRIP) -> Line:
    """Return a sign for each attempt at a test, oldest first, in at most `most` cells."""
    statuses = [attempt.status for attempt in test.attempts]
    if len(statuses) <= most:
        return strip(statuses)
    return [("…", "dim"), *strip(statuses[1 - most :])]


def attempt_line(attempt: Attempt, note: Line | None = None, indent: str = "  ") -> Line:
    """Return an attempt's line in a list: its status, its title, its marks and then the `note`."""
    glyph = (f"{indent}{GLYPHS[attempt.status]} ", attempt.status)
    return Linked([glyph, *title_spans(attempt), *mark_spans(attempt), *(note or [])], attempt)


def attempt_item(attempt: Attempt, note: Line | None = None, rows: Sequence[Row] = ()) -> Item:
    """Return an attempt as an item of a section."""
    return Item(attempt_line(attempt, note, indent=""), rows)


def quoted_lines(*texts: str, role: str = "text") -> list[Line]:
    """Return a line for each text from the results that is not empty."""
    return [[(Quoted(text), role)] for text in texts if text]


def message_lines(attempt: Attempt) -> list[Line]:
    """Return the lines of a failure's message that tell the most."""
    return quoted_lines(*gist(full_message(attempt))) if attempt.failing else []


def time_lost(milliseconds: float) -> str:
    """Return words such as "4.1 s lost", or nothing if the time is too short to matter."""
    return f"{duration(milliseconds)} lost" if milliseconds >= SECOND else ""


def findings_section(findings: Sequence[Finding]) -> Section | None:
    if not findings:
        return None
    items = [_finding_item(each, MOST_LISTED if each.each_case_matters else _MOST_EXAMPLES) for each in findings]
    return Section("Findings", [Listing(items, len(items), "finding")])


def finding_lines(finding: Finding, most: int, indent: str = "  ") -> Iterator[Line]:
    """Draw a finding with its fix, and at most `most` of its cases."""
    return row_lines([_finding_item(finding, most)], indent)


def _finding_item(finding: Finding, most: int) -> Item:
    tag = "  hides a failure" if finding.hides_failure else ""
    rows: list[Row] = [
        [(f"{finding.happened}. {finding.effect}.", "text")],
        [("Fix: ", "accent"), (f"{finding.fix}.", "text")],
        *quoted_lines(*(f"  {note}" for note in finding.notes)),
        Listing(list(map(_case_item, finding.cases[:most])), len(finding.cases), "case", bullet="- "),
    ]
    return Item([(f"⚑ {finding.code}", "warning"), (tag, "failed")], rows)


def _case_item(case: Case) -> Item:
    line: Line = [(Quoted(shorten(case.text, _LONGEST_TEXT)), "text")]
    if not case.attempts:
        return Item(line)
    # Only a report is worth naming. A result's own file is called by a uuid, which tells nobody anything.
    reports = dict.fromkeys(attempt.file for attempt in reversed(case.attempts) if attempt.shares_its_file)
    where = some(list(reports), 1) if reports and not case.file else ""
    return Item(Linked(line, case.attempts[-1]), quoted_lines(where, role="dim"))
