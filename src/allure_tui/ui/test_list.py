"""The tab of tests, with the keys that filter, sort and group them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.message import Message

from allure_tui.analysis.query import Query, complete
from allure_tui.explorer.playhead import after
from allure_tui.explorer.session import Session
from allure_tui.explorer.sorting import SORTS, name_of, other_groupings, usual_groupings
from allure_tui.explorer.test_list import Heading, TestList
from allure_tui.history.record import Record
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import InputError
from allure_tui.model.store import Test
from allure_tui.model.text import GLYPHS, Line, Span, duration, plain, plural
from allure_tui.model.text.lines import cells_of
from allure_tui.model.text.names import Title, fitted, unqualified
from allure_tui.model.text.wording import shorten_apart
from allure_tui.model.text.wrap import fit, spread, width_of
from allure_tui.report.parts import attempt_strip, mark_spans, past_words, title_spans
from allure_tui.ui.base.palette import Entry, Palette
from allure_tui.ui.base.pane import RowList, Tab
from allure_tui.ui.base.state import THE_RUN, Followed, State
from allure_tui.ui.base.workers import in_thread
from allure_tui.ui.gate_text import settled_mark
from allure_tui.ui.messages import Ask, Changed, ShowPane
from allure_tui.ui.rerun import rerun_mark

_MOST_IN_STRIP = 6
_LEAST_MESSAGE_CELLS = 16
_DURATION_CELLS = 9
_KIND_OF_AN_ASSERTION = re.compile(r"^(AssertionError: )?(assert )?")
_COUNT_OF_TESTS = re.compile(r"(?<=, in )[\d,]+ tests of ")


@dataclass
class GroupingsFound(Message, bubble=False):
    groupings: list[str]


class TestsTab(Tab, RowList):
    __test__ = False  # for pytest

    NAME = "Tests"
    FOLLOWS: ClassVar[Followed] = (*THE_RUN, State.list_rows)
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "find", tooltip="Filter"),
        Binding("f", "toggle_term('is:failing')", tooltip="Show only failures"),
        Binding("v", "next_grouping", "group", tooltip="Group in another way"),
        Binding("s", "next_sort", tooltip="Sort in another way"),
    ]
    PALETTE: ClassVar[dict[str, str]] = {
        "toggle_term('is:flaky')": "Show only flaky tests",
        "toggle_term('is:retried')": "Show only retried tests",
        "choose_grouping": "Group by input or by any label: owner, feature, severity, package, host…",
    }

    _short_suites: Mapping[str, str] = {}
    _short_suites_for: object = None

    def hints(self) -> tuple[str, ...]:
        trends = ("W",) if self.session.analyses.past else ()
        if self.session.is_replay:
            return ("space", "right", "b", "t", "x", *trends, "n", "o", "e", "enter")
        if self.session.reruns.attempts:
            return ("S", "enter", "e", "r", "R", "slash", "v", *trends, "w", "t", "y", "colon", "x", "I", "M", "P")
        return ("S", "enter", "r", "slash", "v", *trends, "w", "t", "e", "y", "colon", "x", "I", "M", "P")

    def note(self) -> Line:
        return _tests_note(self.session.tests)

    def count(self) -> int:
        return len(self.session.tests.rows)

    def entry(self, index: int) -> Line:
        return _test_row(self.session, index, self.row_width, self._short_suites)

    def prepare_rows(self, indices: range) -> None:
        session = self.session
        made_for = (indices, self.row_width, session.tests.version, session.reruns.version, session.shows_flips)
        if made_for != self._short_suites_for:
            self._short_suites_for = made_for
            entries = map(session.tests.entry, indices if self.count() else ())
            tests = [entry for entry in entries if isinstance(entry, Test)]
            self._short_suites = _short_suites(session, tests, self.row_width)

    def when_empty(self) -> list[Line]:
        return _why_no_tests(self.session)

    @property
    def cursor(self) -> int:
        return self.session.tests.cursor

    def put_cursor(self, index: int) -> None:
        self.session.tests.move_to(index)

    @property
    def subject(self) -> object:
        return self.session.tests.selected

    @property
    def target(self) -> object:
        selected = self.session.tests.selected
        return selected.survivor if isinstance(selected, Test) else selected

    def action_filter(self) -> None:
        tests = self.session.tests
        before = tests.query

        def apply(text: str) -> None:
            tests.filter_by(Query.parse(text))
            if tests.query.mistake:
                raise InputError(tests.query.mistake)

        self.post_message(ShowPane(self))
        ask = Ask(
            label="/",
            text=f"{before.text.rstrip()} " if before.text else "",
            placeholder="text, status:failed, is:flaky, env:chrome, label:severity=critical",
            on_change=apply,
            on_cancel=lambda: tests.filter_by(before),
            complete=complete,
        )
        self.post_message(ask)

    def action_toggle_term(self, term: str) -> None:
        self.post_message(ShowPane(self))
        tests = self.session.tests
        tests.filter_by(tests.query.toggled(term))

    def action_next_sort(self) -> None:
        tests = self.session.tests
        tests.sort_by(after(tests.sort, SORTS))
        self.tell(f"Sorted by {tests.sort}.")

    def action_next_grouping(self) -> None:
        usual = usual_groupings(self.session.view.run)
        current = self.session.tests.grouping
        self._group_by(after(current, usual) if current in usual else "none")

    @in_thread("groupings")
    def action_choose_grouping(self) -> None:
        self.post_message(GroupingsFound(other_groupings(self.session.view.run)))

    async def on_groupings_found(self, message: GroupingsFound) -> None:
        choices = [Entry(name_of(each), "", partial(self._group_by, each)) for each in message.groupings]
        await self.app.push_screen(Palette("Group by", choices))

    def _group_by(self, grouping: str) -> None:
        self.post_message(ShowPane(self))
        self.session.tests.group_by(grouping)
        if grouping == "none":
            self.tell("Not grouped. To group by any label, press : and type label.")
        else:
            self.tell(f"Grouped by {name_of(grouping)}. Enter folds and unfolds a group.")
        self.post_message(Changed())


def _tests_note(tests: TestList) -> Line:
    """Return the filter, the sort, the grouping and the count. A narrow border cuts off the count first."""
    note = []
    if tests.query.text:
        note.append((f"/{tests.query.text} · ", "accent"))
    if tests.sort != "status":
        note.append((f"sorted by {tests.sort} · ", "accent"))
    if tests.grouping != "none":
        note.append((f"by {name_of(tests.grouping)} · ", "accent"))
    count = plural(tests.matching, "test")
    return [*note, (f"{count} so far…" if tests.busy else count, "dim")]


def _test_row(session: Session, index: int, width: int, short_suites: Mapping[str, str]) -> Line:
    """Return a status, a title, and columns for the attempts and the duration."""
    entry = session.tests.entry(index)
    if isinstance(entry, Heading):
        return _heading_row(session, entry, width)
    glyph, right = _beside_the_title(session, entry, width)
    room = width - width_of([glyph, *right]) - 1
    neighbours = session.tests.neighbours(index)
    whole_suite, rest = _suite_and_rest(entry.survivor)
    if with_a_message := _title_and_message(session, entry.survivor, room + _DURATION_CELLS):
        return spread([glyph, *with_a_message], right[:-1], width)
    suite = short_suites.get(whole_suite)
    if not suite:
        return spread([glyph, *title_spans(entry.survivor, room, neighbours)], right, width)
    prefix = str(Title(suite, ""))
    others = tuple(other for of_suite, other in map(_suite_and_rest, neighbours) if of_suite == whole_suite)
    _, name, variant = fitted(rest, max(2, room - cells_of(prefix)), others)
    return spread([glyph, (prefix + name, "text"), (variant, "dim")], right, width)


def _title_and_message(session: Session, test: Attempt, room: int) -> Line:
    """Under a cause, return a test's title and its own message, if that fits and the heading does not say it."""
    cause = session.analyses.causes.of(test) if session.tests.grouping == "cause" else None
    headline = session.reruns.current(test).headline
    if cause is None or headline in cause.text:
        return []
    suite, rest = _suite_and_rest(test)
    title = rest if suite in cause.text else unqualified(test.title_parts)
    message = _KIND_OF_AN_ASSERTION.sub("", headline) or headline
    if cells_of(f"{title}  ") + min(cells_of(message), _LEAST_MESSAGE_CELLS) > room:
        return []
    return fit([(f"{title}  ", "text"), (message, "dim")], room)


def _beside_the_title(session: Session, test: Test, width: int) -> tuple[Span, Line]:
    """Return what stands to the left of a test's title, and what stands to its right."""
    survivor = test.survivor
    indent = "" if session.tests.grouping == "none" else "  "
    status = session.reruns.current(survivor).status
    glyph = (f"{indent}{GLYPHS[status]} ", status)
    columns = [*_attempts_column(session, test), (f"{duration(survivor.duration):>{_DURATION_CELLS}}", "dim")]
    right = _marks(session, test, with_the_past=True) + columns
    if width_of([glyph, *title_spans(survivor, width), *right]) >= width:  # the name matters more
        right = _marks(session, test, with_the_past=False) + columns
    return glyph, right


def _short_suites(session: Session, tests: list[Test], width: int) -> dict[str, str]:
    """Return how every row writes each suite, or nothing if all these tests have room for their whole titles.

    If one title must be shortened, all the suites are, so that they read alike from row to row.
    """
    if all(_has_room(session, test, width) for test in tests):
        return {}
    too_long = "x" * width  # such a name leaves its suite the least room
    alike: dict[str, list[Title]] = {}
    for suite in sorted({test.survivor.suite for test in tests}):
        title = Title(suite, too_long)
        alike.setdefault(fitted(title, width).suite, []).append(title)
    return {title.suite: fitted(title, width, tuple(titles)).suite for titles in alike.values() for title in titles}


def _has_room(session: Session, test: Test, width: int) -> bool:
    glyph, right = _beside_the_title(session, test, width)
    return width_of([glyph, (str(unqualified(test.survivor.title_parts)), "text"), *right]) < width


@lru_cache(512)
def _suite_and_rest(attempt: Attempt) -> tuple[str, Title]:
    """Return an attempt's suite, and its title without that. Each of its neighbours asks again, at each key."""
    title = attempt.title_parts
    return title.suite, unqualified(title)._replace(suite="")


def _attempts_column(session: Session, test: Test) -> Line:
    """Return the column of attempts. It has one width in all rows, and is left out if no test was retried."""
    cells = min(session.view.run.store.most_attempts, _MOST_IN_STRIP)
    if cells == 1:
        return []
    attempts = attempt_strip(test, cells) if test.retries_count else []
    column = [(" " * (1 + cells - len(attempts)), "text"), *attempts]
    if session.shows_flips:
        column.append((" ⇄" if test.flipped else "  ", "flip"))
    return column


def _marks(session: Session, test: Test, with_the_past: bool) -> Line:
    marks = mark_spans(test.survivor)
    if rerun := rerun_mark(session.reruns, test.survivor):
        return marks + rerun
    past = session.analyses.past
    is_flaky = session.view.run.flaky.get(test.survivor) in test.as_they_arrived
    if past and with_the_past:
        marks += [(f"  {text}", role) for text, role in _past_marks(test, past.record_of(test.survivor), is_flaky)]
    elif past and past.is_new_failure(test.survivor):
        marks.append((" new", "failed"))
    elif is_flaky:
        marks.append((" flaky", "flip"))
    if test.survivor.failing:
        marks += settled_mark(session.is_settled(test))
    findings = session.analyses.findings
    if findings and not findings.flagged.isdisjoint(test.attempts):
        marks.append((" ⚑", "warning"))
    return marks


def _past_marks(test: Test, record: Record, is_flaky: bool) -> Line:
    """Return at most one remark on the test's past, to leave room for its name."""
    words = past_words(test.survivor, record)
    if test.survivor.failing and record.flakes:
        return [(f"{words[0][0]}, known flaky", words[0][1])]
    return words or ([("flaky", "flip")] if is_flaky else [])


def _heading_row(session: Session, heading: Heading, width: int) -> Line:
    all_fail = heading.failing == heading.tests
    is_by_cause = session.tests.grouping == "cause"
    cause = session.analyses.causes.get(heading.key) if is_by_cause else None
    count = plural(heading.tests, "test")
    if cause and heading.tests < len(cause.failures):  # a filter or the replay hides the others
        count = f"{heading.tests:,} of {plural(len(cause.failures), 'test')}"
    right = [(f"  {count}", "failed" if all_fail else "dim")]
    if heading.failing and not all_fail:
        right.insert(0, (f" ✗ {heading.failing:,} ·", "failed"))
    if heading.new:
        right.insert(0, (f"  {heading.new:,} new", "failed"))
    shows_fates = session.reruns.is_running or not is_by_cause  # afterwards, a test's cause shows its fate
    if shows_fates and (fates := session.fates_in(heading)):
        right.insert(0, (f"  rerun: {fates}", "accent"))
    elif cause and cause.cluster and len(cause.cluster) < width // 2:
        right.insert(0, (f"  {cause.cluster}", "warning"))
    text = _heading_text(heading, max(1, width - len(plain(right)) - len("+ ")))
    return spread([("+ " if heading.folded else "− ", "dim"), (text, "strong")], right, width)


def _heading_text(heading: Heading, room: int) -> str:
    """Where room is short, a cause first gives up its count of tests, which the row has anyway."""
    if len(heading.text) <= room:
        return heading.text
    text, *others = (_COUNT_OF_TESTS.sub("", each) for each in (heading.text, *heading.lookalikes))
    return shorten_apart(text, others, room)


def _why_no_tests(session: Session) -> list[Line]:
    if session.view.size:
        return [_why_none_is_listed(session)]
    if session.view.live.loading:
        return [[("Reading…", "dim")]]
    source = session.pipeline.feed.source
    if session.view.live.tests and not session.view.live.running:
        return [[(f"The command wrote no results to {source}.", "warning")]]
    if source.pipes:
        return [[(f"Nothing could be read from {source}. The findings say why.", "warning")]]
    texts = (session.pipeline.hint, f"Watching {source} for results.")
    return [[(text, "text")] for text in texts if text]


def _why_none_is_listed(session: Session) -> Line:
    if not session.position:
        return [("The replay is at its start. Press → to step, Space to play, or ] for the end.", "dim")]
    if mistake := session.tests.query.mistake:
        return [(mistake, "warning")]
    if len(session.analyses.causes.mended) and not session.analyses.causes.left:
        return [("No failure is left, and no test matches. Esc clears the filter.", "passed")]
    return [("Searching…" if session.tests.busy else "No test matches. Esc clears the filter.", "dim")]
