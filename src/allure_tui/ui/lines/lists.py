"""The rows of the three tabs."""

from collections.abc import Iterator

from allure_tui.explorer.session import Session
from allure_tui.explorer.test_list import Heading, TestList
from allure_tui.explorer.view import View
from allure_tui.history.record import Record
from allure_tui.report.parts import MOST_LISTED, attempt_strip, finding_lines, mark_spans, title_spans
from allure_tui.report.past import past_words
from allure_tui.retries.store import Flip, Test
from allure_tui.text import GLYPHS, Line, duration, plain, plural
from allure_tui.text.wording import shorten_apart
from allure_tui.text.wrap import spread, width_of
from allure_tui.ui.lines.gate import settled_mark

_MOST_CASES = 200
_MOST_IN_STRIP = 6


def tab_names(session: Session, current: str) -> dict[str, Line]:
    """By the id of each tab."""
    names = {"tests": "1:Tests", "flips": "2:Flips", "findings": "3:Findings"}
    lines = {tab: [(name, "strong underline" if tab == current else "dim")] for tab, name in names.items()}
    flips = session.view.run.store.flips_before(session.position)
    if flips and session.shows_the_replay:
        lines["flips"].append((f" ⇄ {flips:,}", "flip"))
    findings = session.analyses.findings
    if findings and findings.all:
        lines["findings"].append((f" ⚑ {len(findings.all)}", "failed" if findings.all[0].hides_failure else "warning"))
    return lines


def tests_note(tests: TestList) -> Line:
    """The count comes last, since a narrow border cuts off the end."""
    note = []
    if tests.query.text:
        note.append((f"/{tests.query.text} · ", "accent"))
    if tests.sort != "status":
        note.append((f"by {tests.sort} · ", "accent"))
    if tests.grouping != "none":
        note.append((f"per {tests.grouping} · ", "accent"))
    count = plural(tests.matching, "test")
    return [*note, (f"{count} so far…" if tests.busy else count, "dim")]


def test_row(session: Session, index: int, width: int) -> Line:
    """A status, a title, and columns for the attempts and the duration."""
    tests = session.tests
    entry = tests.entry(index)
    if isinstance(entry, Heading):
        return _heading_row(entry, width)
    survivor = entry.survivor
    indent = "" if tests.grouping == "none" else "  "
    glyph = (f"{indent}{GLYPHS[survivor.status]} ", survivor.status)
    right = [*_marks(session, entry), *_attempts_column(session, entry), (f"{duration(survivor.duration):>9}", "dim")]
    room = width - width_of([glyph, *right]) - 1
    return spread([glyph, *title_spans(survivor, room, tests.neighbours(index))], right, width)


def _attempts_column(session: Session, test: Test) -> Line:
    """It is as wide in every row, and not there if no test was retried."""
    cells = min(session.view.run.store.most_attempts, _MOST_IN_STRIP)
    if cells == 1:
        return []
    attempts = attempt_strip(test, cells) if test.retries_count else []
    column = [(" " * (1 + cells - len(attempts)), "text"), *attempts]
    if session.shows_the_replay:
        column.append((" ⇄" if test.flipped else "  ", "flip"))
    return column


def _marks(session: Session, test: Test) -> Line:
    marks = mark_spans(test.survivor)
    if past := session.analyses.past:
        marks += [(f"  {text}", role) for text, role in _past_marks(test, past.record_of(test.survivor))]
    elif test.flaky:
        marks.append((" flaky", "flip"))
    if test.survivor.failing:
        marks += settled_mark(session.is_settled(test))
    findings = session.analyses.findings
    if findings and not findings.flagged.isdisjoint(test.attempts):
        marks.append((" ⚑", "warning"))
    return marks


def _past_marks(test: Test, record: Record) -> Line:
    """One remark at most, to leave room for the name."""
    words = past_words(test.survivor, record)
    if test.survivor.failing and record.flakes:
        return [(f"{words[0][0]}, known flaky", words[0][1])]
    return words or ([("flaky", "flip")] if test.flaky else [])


def _heading_row(heading: Heading, width: int) -> Line:
    all_fail = heading.failing == heading.tests
    right = [(f"  {plural(heading.tests, 'test')}", "failed" if all_fail else "dim")]
    if heading.failing and not all_fail:
        right.insert(0, (f" ✗ {heading.failing:,} ·", "failed"))
    if heading.new:
        right.insert(0, (f"  {heading.new:,} new", "failed"))
    text = shorten_apart(heading.text, heading.lookalikes, max(1, width - len(plain(right)) - len("+ ")))
    return spread([("+ " if heading.folded else "− ", "dim"), (text, "strong")], right, width)


def why_no_tests(session: Session) -> list[Line]:
    if session.view.size:
        return [_why_none_is_listed(session)]
    if session.intake.loading:
        return [[("Reading…", "dim")]]
    source = session.pipeline.feed.source
    if session.command and not session.intake.running:
        return [[(f"The command wrote no results to {source}.", "warning")]]
    texts = (session.pipeline.hint, f"Watching {source} for results.")
    return [[(text, "text")] for text in texts if text]


def _why_none_is_listed(session: Session) -> Line:
    if not session.position:
        return [("Nothing has arrived yet. Press → to step, Space to play, or ] for the end.", "dim")]
    if mistake := session.tests.query.mistake:
        return [(mistake, "warning")]
    return [("Searching…" if session.tests.busy else "No test matches. Esc clears the filter.", "dim")]


def flip_row(view: View, flip: Flip, width: int) -> Line:
    digits = len(f"{view.size:,}")
    left = [
        (f"{flip.arrival + 1:>{digits},}  ", "dim"),
        (GLYPHS[flip.before], flip.before),
        (" → ", "dim"),
        (f"{GLYPHS[flip.after]} ", flip.after),
        *title_spans(view.run.store.attempts[flip.arrival]),
    ]
    return spread(left, [(f" retracts {flip.retracted + 1:,}", "dim")], width)


def findings_lines(session: Session) -> Iterator[Line]:
    findings = session.analyses.findings
    if not findings:
        yield [("Looking…", "dim")]
        return
    pending = session.run.problems_of("pending")
    for problem in pending[:MOST_LISTED]:
        yield [(f"{problem.file} is pending: {problem.reason}.", "warning")]
    for number, finding in enumerate(findings.all):
        if number or pending:
            yield []
        yield from finding_lines(finding, _MOST_CASES, indent="")
    if not findings.all and not pending:
        yield [("Nothing surprising: every file was read, and every merge looks like a retry.", "dim")]
