"""A first look at the selected test, group or rule."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from textual.message import Message

from allure_tui.analysis.causes import Variants
from allure_tui.analysis.evidence import error_rows
from allure_tui.explorer.attempt_detail import AttemptDetail
from allure_tui.explorer.examples import Choice, choice_for
from allure_tui.explorer.session import Session
from allure_tui.explorer.test_list import Heading
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import Unreadable
from allure_tui.model.store import Test
from allure_tui.model.text import GLYPHS, Line, Linked, duration, first_line, plain, plural, status_span
from allure_tui.model.text.wrap import clipped, fit, spread, wrap
from allure_tui.report.causes import cause_notes
from allure_tui.report.neighbours import just_before
from allure_tui.report.parts import and_more, record_line, title_spans
from allure_tui.report.since import since_line
from allure_tui.ui.base.state import Followed, State
from allure_tui.ui.base.workers import QUICK_SECONDS, in_thread
from allure_tui.ui.detail import DetailDocument
from allure_tui.ui.failure import ROOMY, error_in_rows, failure_rows
from allure_tui.ui.gate_text import behind_row, nothing_behind
from allure_tui.ui.rerun import rerun_rows
from allure_tui.verdict.rules import Rule

_MOST_ROWS = 50
_MOST_ROWS_OF_A_NOTE = 3


class Shown(NamedTuple):
    """The attempt that tells most about the selection."""

    attempt: Attempt
    detail: AttemptDetail | None = None
    """None until the attempt's file has been read."""
    is_unreadable: bool = False
    is_of_a_rerun: bool = False
    variants: Variants | None = None
    """The messages of the cause that the attempt is an example of."""


def preview_lines(session: Session, subject: object, shown: Shown | None, width: int, height: int) -> Iterator[Line]:
    if isinstance(subject, Test) and shown:
        yield from _test(session, subject, shown, width, height)
    elif isinstance(subject, Heading):
        yield from _group(session, subject, shown, width, height)
    elif isinstance(subject, Rule):
        yield from _rule(session, subject, width)
    else:
        yield [("No test is selected.", "dim")]


def _test(session: Session, test: Test, shown: Shown, width: int, height: int) -> Iterator[Line]:
    """Yield a test's title, attempts and failure. Where rows are scarce, the failure comes first."""
    reruns = list(rerun_rows(session.reruns, test.survivor, width))
    if shown.is_of_a_rerun:  # its error follows in full
        reruns = [row for row in reruns if plain(row).strip() != shown.attempt.headline]
    attempts = [*_attempt_rows(session, test, width), *_history_rows(session, test.survivor, width)]
    attempts += _predecessor_row(session, session.telling_attempt(test) or shown.attempt, width)
    since = _since_rows(session, test.survivor, width, height >= ROOMY)
    if height < ROOMY:
        if shown.is_of_a_rerun and len(reruns) == 1:  # the error's own label says as much
            attempts = reruns + attempts
            reruns = []
        yield from reruns
        height -= len(reruns)
        if session.is_replay or not shown.attempt.went_wrong:
            yield from attempts
            attempts = []
        yield from _failure_lines(shown, width, height - len(since))
        yield from since
        yield from attempts
        return
    title = [(text, "strong" if role == "text" else role) for text, role in title_spans(test.survivor, 3 * width)]
    title_rows = clipped([title], width, 3)
    attempts = reruns + since + attempts
    yield from title_rows
    yield from attempts
    yield []
    yield from _failure_lines(shown, width, height - len(title_rows) - len(attempts) - 1)


def _since_rows(session: Session, survivor: Attempt, width: int, is_roomy: bool) -> list[Line]:
    history = session.analyses.history
    since = history.since(survivor) if history else None
    return _note_rows([since_line(since)] if since else [], width, is_roomy)


def _predecessor_row(session: Session, attempt: Attempt, width: int) -> Iterator[Line]:
    lanes = session.analyses.lanes
    for before in just_before(attempt, lanes, 1) if lanes and attempt.went_wrong else ():
        yield Linked(fit([("ran after ", "dim"), *title_spans(before, width - len("ran after "))], width), before)


def _history_rows(session: Session, survivor: Attempt, width: int) -> Iterator[Line]:
    """Yield a test's earlier runs, and its category if the user has rules for categories."""
    if past := session.analyses.past:
        yield from wrap(record_line(survivor, past), width)
    history = session.analyses.history
    if history and history.categories.has_rules and (category := history.categories.of(survivor)):
        yield fit([("category ", "dim"), (category, "text")], width)


def _attempt_rows(session: Session, test: Test, width: int) -> Iterator[Line]:
    """Yield a row for each attempt, newest first."""
    numbered = list(enumerate(test.oldest_first, 1))
    for number, arrival in numbered[::-1][:_MOST_ROWS]:
        attempt = session.view.run.store.attempts[arrival]
        status, role = status_span(attempt.status)
        line = [(f"{number}  " if test.retries else "", "dim"), (f"{status:<11}", role)]
        if session.is_replay:
            digits = len(f"{session.view.size:,}")
            line.append((f"result {arrival + 1:<{digits},}  ", "text"))
        if test.retries:
            line.append(("shown in report", "accent") if attempt is test.survivor else ("replaced by a retry", "dim"))
        if attempt.resolution:
            line.append((f" · {attempt.resolution}", "warning"))
        if attempt is session.marked:
            line.append((" · marked", "flip"))
        yield Linked(spread(line, [(f" {duration(attempt.duration)}", "dim")], width), attempt)
    yield from and_more(len(numbered), _MOST_ROWS, indent="")


def _failure_lines(shown: Shown, width: int, height: int) -> Iterator[Line]:
    if shown.is_of_a_rerun:
        yield [("The rerun's error:", "accent")]
        height -= 1
    if shown.detail:
        yield from failure_rows(shown.detail, width, height)
    else:
        yield from error_in_rows(error_rows(shown.attempt.message), width, height - 1)
        yield [("Its file cannot be read now.", "warning") if shown.is_unreadable else ("Reading…", "dim")]


def _group(session: Session, heading: Heading, shown: Shown | None, width: int, height: int) -> Iterator[Line]:
    """Yield a group's tests. For a cause, one failure comes first as an example, and then the variants."""
    members = session.tests.members(heading, _MOST_ROWS)
    is_roomy = height >= ROOMY
    if shown:
        cause = session.analyses.causes.get(heading.key)
        notes = _note_rows(list(cause_notes(cause, with_a_link=is_roomy)), width, is_roomy) if cause else []
        variants = list(_variant_rows(shown.variants, width)) if shown.variants else []
        if is_roomy:
            is_new = heading.text != first_line(shown.attempt.message)
            top = clipped([[(heading.text, "strong")]], width, 3) if is_new else []
            example = [(f"{heading.tests:,} tests, such as " if heading.tests > 1 else "1 test: ", "dim")]
            room = width - len(example[0][0])
            top.append(Linked(fit(example + title_spans(shown.attempt, room, members[:4]), width), shown.attempt))
            top += [*notes, []]
            below = 0 if heading.tests == 1 else min(height // 4, 1 + (len(variants) or len(members)))
            yield from top
            yield from _failure_lines(shown, width, height - len(top) - below)
            if heading.tests == 1:
                return
            yield []
        else:
            yield from _failure_lines(shown, width, height - len(notes))
            yield from notes
        yield from variants
        if variants and is_roomy:
            yield []
    else:
        yield [(heading.text, "strong"), (f"  {plural(heading.tests, 'test')}", "dim")]
    for index, member in enumerate(members):
        neighbours = members[max(0, index - 3) : index + 4]
        status = session.reruns.current(member).status
        line = [(f"{GLYPHS[status]} ", status), *title_spans(member, width - 2, neighbours)]
        yield Linked(fit(line, width), member)
    yield from and_more(heading.tests, len(members), indent="")


def _variant_rows(variants: Variants, width: int) -> Iterator[Line]:
    """Yield the different messages of a cause with their counts, if it has more than one."""
    commonest, total = variants
    if total < 2:
        return
    yield [(f"{total:,} different messages", "strong")]
    digits = len(f"{commonest[0][1]:,}")
    for text, count in commonest:
        yield fit([(f"{count:>{digits},} × ", "dim"), (text, "text")], width)
    yield from and_more(total, len(commonest), indent="")


def _note_rows(notes: list[Line], width: int, is_roomy: bool) -> list[Line]:
    """Return the rows of the notes. Where rows are scarce, all the notes share one row."""
    if is_roomy:
        return [row for note in notes for row in clipped([note], width, _MOST_ROWS_OF_A_NOTE)]
    joined = [span for note in notes for span in [(" · ", "dim"), *note]]
    return [fit(joined[1:], width)] if notes else []


def _rule(session: Session, rule: Rule, width: int) -> Iterator[Line]:
    arrivals = session.view.behind(rule, session.position)
    yield [(f"Counted by {rule.name}", "strong")]
    for arrival in arrivals[:_MOST_ROWS].tolist():
        yield Linked(behind_row(session, arrival, width), session.view.run.store.attempts[arrival])
    yield from and_more(len(arrivals), _MOST_ROWS, indent="")
    if not len(arrivals):
        yield from nothing_behind(session)


@dataclass
class DetailRead(Message, bubble=False):
    choice: Choice
    shown: Shown


class Preview(DetailDocument):
    HINTS: ClassVar[tuple[str, ...]] = ("down", "enter", "I", "y", "p", "c", "escape")
    FOLLOWS: ClassVar[Followed] = (
        State.view,
        State.position,
        State.marked,
        State.is_replay,
        State.history,
        State.lanes,
        State.causes,
        State.reruns,
    )

    def __init__(self, session: Session, subject: Callable[[], object]) -> None:
        """`subject` gives what is selected in another pane."""
        super().__init__(session, id="preview")
        self._selected = subject
        self._subject: object = None
        self._choice: Choice | None = None
        self._shown: Shown | None = None

    def catch_up(self) -> None:
        before = self._subject
        self._subject = self._selected()
        choice = choice_for(self.session, self._subject)
        is_another_subject = _identity(self._subject) != _identity(before)
        if is_another_subject:
            self.scroll_to_row(0)
        if choice and not choice.is_like(self._choice):
            if not (self._choice and self._choice.attempt is choice.attempt and not is_another_subject):
                self._shown = Shown(choice.attempt)
            self._choice = choice
            self._read(choice)
            self.set_timer(QUICK_SECONDS, self._show_if_unread)  # to draw it twice would cost a slow line twice
        elif is_another_subject:
            self._choice = self._choice if choice else None
            self._shown = self._shown if choice else None
            self.show_detail()
        else:
            super().catch_up()

    def _show_if_unread(self) -> None:
        if self._shown and self._shown.detail is None:
            self.show_detail()

    @property
    def detail(self) -> AttemptDetail | None:
        return self._shown.detail if self._shown else None

    @in_thread("preview")
    def _read(self, choice: Choice) -> None:
        attempt = choice.example(self.session)
        shown = Shown(attempt, variants=choice.cause.variants if choice.cause else None)
        try:
            shown = shown._replace(detail=AttemptDetail(attempt))
        except Unreadable:
            shown = shown._replace(is_unreadable=True)
        self.post_message(DetailRead(choice, shown))

    def on_detail_read(self, message: DetailRead) -> None:
        attempt = message.shown.attempt
        detail = message.shown.detail
        if message.choice is self._choice:
            self._shown = message.shown._replace(is_of_a_rerun=self.session.reruns.original_of(attempt) is not None)
            if detail and detail.fixtures is None and attempt.went_wrong:  # only those are worth every container
                self.read_fixtures(detail, only_if_any=True)
            self.show_detail()

    def on_resize(self) -> None:
        self.renew()  # what it leaves out depends on its height

    def title(self) -> Line:
        return [("Preview", "strong")]  # a title that followed the cursor would repaint the whole pane

    def lines(self, width: int) -> Iterable[Line]:
        return preview_lines(self.session, self._subject, self._shown, width, self.size.height)

    def rows_to_scroll_through(self, rows: int) -> int:
        """The preview scrolls only with the focus, or each move in the list would cost a new layout."""
        return super().rows_to_scroll_through(rows if self.screen.focused is self else 0)

    @property
    def cursor_row(self) -> int | None:
        return super().cursor_row if self.screen.focused is self else None


def _identity(subject: object) -> object:
    return subject.survivor if isinstance(subject, Test) else subject
