"""Open a page about the selection or the run. What it needs from disk is read in a worker first."""

import io
from collections.abc import Callable, Iterable
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.message import Message

from allure_tui.analysis.causes import causes_of
from allure_tui.analysis.schedule import Schedule
from allure_tui.explorer.analyses import lanes_of
from allure_tui.explorer.attempt_detail import AttemptDetail, images_of
from allure_tui.explorer.examples import choice_for
from allure_tui.explorer.playhead import after
from allure_tui.explorer.session import Session
from allure_tui.explorer.test_list import Heading
from allure_tui.formats.attachments import AttachedFile
from allure_tui.history.past import Past
from allure_tui.history.record import THIS_RUN, PastRun
from allure_tui.history.trends import Trend, Trends, trends_of
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import Link
from allure_tui.model.store import Test
from allure_tui.model.text import Line
from allure_tui.report.detail import LongText, run_page_lines
from allure_tui.report.summary import Summary
from allure_tui.report.trends import NO_PAST, trend_lines
from allure_tui.report.workers import workers_lines
from allure_tui.ui.base.document import Document, Page
from allure_tui.ui.base.page_stack import PageStack
from allure_tui.ui.base.pane import Pane, Tab
from allure_tui.ui.base.state import Followed, State
from allure_tui.ui.base.workers import in_background, in_worker
from allure_tui.ui.compare import compare_lines, why_lines
from allure_tui.ui.detail import DetailPage
from allure_tui.ui.gate import BehindPage
from allure_tui.ui.image_page import ImagePage
from allure_tui.ui.messages import Changed, Copy, Notice, Open, RunProgram
from allure_tui.ui.text_page import TextPage
from allure_tui.ui.workers import WorkersPage
from allure_tui.verdict.rules import Rule
from allure_tui.verdict.run import Run

_MOST_LISTED = 200

_MakePage = Callable[[], Pane]
_SECONDS_BEFORE_A_NOTICE = 0.2


class TrendsPage(Document):
    HINTS: ClassVar[tuple[str, ...]] = ("down", "enter", "y", "escape")
    FOLLOWS: ClassVar[Followed] = (State.history,)
    _trends: Trends | None = None

    def title(self) -> Line:
        return [("Trends", "strong"), (" ─ ", "border"), ("Enter opens a run or a test; y copies a mute rule", "dim")]

    def lines(self, width: int) -> Iterable[Line]:
        analyses = self.session.analyses
        if self._trends:
            return trend_lines(self._trends, _MOST_LISTED)
        return [[(NO_PAST, "text") if analyses.history and not analyses.past else ("Reading the past…", "dim")]]

    def on_mount(self) -> None:
        self.watch(self.explorer.state, State.history.name, self._renew_trends)
        self.watch(self.explorer.state, State.view.name, self._renew_trends, init=False)

    def _renew_trends(self) -> None:
        if past := self.session.analyses.past:
            self._find(past, self.session.view.run)

    @in_worker("open")
    async def _find(self, past: Past, run: Run) -> None:
        self._trends = await in_background(partial(trends_of, past, run.store, run.folders))
        self.renew()
        self.redraw()


@dataclass
class Loaded(Message, bubble=False):
    outcome: _MakePage | Message


class Pages(PageStack):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("I", "screenshot", "image", tooltip="Open the screenshot"),
        Binding("c", "compare", "compare", tooltip="Compare two attempts"),
        Binding("x", "explain", "explain", tooltip="Explain the gate"),
        Binding("W", "trends", "trends", tooltip="Show the trends"),
        Binding("w", "workers", "workers", tooltip="Show the workers"),
    ]
    PALETTE: ClassVar[dict[str, str]] = {
        "why": "Why are these attempts one test, and which of them counts?",
        "mark": "Mark this result, to compare it with any other",
        "run_info": "Show the run's environment, executor and errors",
    }

    def __init__(self, session: Session, first_tab: Tab) -> None:
        super().__init__(first_tab)
        self.session = session
        self._is_reading = False
        self._schedule: Schedule | None = None
        """The schedule that was last shown. It is kept because making one reads every container."""

    @property
    def is_opening(self) -> bool:
        return self._is_reading or bool(self.message_queue_size)

    def stop_opening(self) -> bool:
        """Stop reading a page, and return whether one was being read."""
        was_reading = self._is_reading
        self._is_reading = False
        self.workers.cancel_group(self, "open")
        return was_reading

    def _open_after(self, load: Callable[[], _MakePage | Message]) -> None:
        """Run `load` in a thread, and then open the page or post the message that it returns."""
        self._load(load)
        self._is_reading = True
        self.set_timer(_SECONDS_BEFORE_A_NOTICE, self._say_if_still_reading)

    def _say_if_still_reading(self) -> None:
        if self._is_reading:
            self.post_message(Notice("Reading… Esc cancels."))

    @in_worker("open")
    async def _load(self, load: Callable[[], _MakePage | Message]) -> None:
        try:
            outcome = await in_background(load)
        except Unreadable as error:
            outcome = Notice(f"That cannot be shown: {error}.", "warning")
        self.post_message(Loaded(outcome))

    async def on_loaded(self, message: Loaded) -> None:
        self._is_reading = False
        if isinstance(message.outcome, Message):
            self.post_message(message.outcome)
        else:
            self.post_message(Notice(""))
            await self.push(message.outcome())

    async def on_open(self, message: Open) -> None:
        session = self.session
        match target := message.target:
            case Trend(attempt=Attempt() as attempt) | (Attempt() as attempt):
                self._open_after(lambda: partial(DetailPage, session, AttemptDetail(attempt)))
            case AttachedFile() as file:
                self._open_after(partial(self._load_attachment, file))
            case PastRun():
                self._open_earlier_run(target)
            case Heading():
                session.tests.toggle_fold()
                self.post_message(Changed())
            case Rule():
                await self.push(BehindPage(session))
            case LongText():
                await self.push(TextPage(session, target.title, io.BytesIO(target.text.encode()), start=target.start))
            case Link():
                self.post_message(Copy("address", target.url))

    def _open_earlier_run(self, run: PastRun) -> None:
        if run.name == THIS_RUN:
            self.post_message(Notice("That is this run. Esc goes back to its tests."))
        elif run.inputs:
            paths = [f"./{path}" if path.startswith("-") else path for path in run.inputs]
            self.post_message(RunProgram([*self.session.command_to_explore, *paths], f"The explorer of {run.name}"))
        else:
            self.post_message(Notice("A history file keeps too little of a run to open it. Pass runs with --past."))

    def _load_attachment(self, file: AttachedFile) -> _MakePage | Message:
        if file.problem:
            raise Unreadable(file.problem)
        if file.is_image:
            from allure_tui.explorer.picture import load_picture

            return partial(ImagePage, self.session, file, load_picture(file))
        if file.is_text:
            return partial(TextPage, self.session, file.name, file.open_text(), file)
        return Copy("path, since it is neither text nor an image", file.shown)

    def action_screenshot(self) -> None:
        """Open the last image of the attempt in view, or the image before the one that is open."""
        in_view = self.telling_attempt
        in_the_preview = (
            None if any(page.attempt for page in self.pages) else choice_for(self.session, self.tab.subject)
        )
        shown = self.front.file if isinstance(self.front, ImagePage) else None

        def load() -> _MakePage | Message:
            attempt = in_the_preview.example(self.session) if in_the_preview else in_view
            images = images_of(attempt, self.session.containers) if attempt else []
            if not images or images == [shown]:
                return Notice("This attempt has no other image." if shown else "This attempt has no image.")
            return self._load_attachment(after(shown, images, -1) if shown and shown in images else images[-1])

        self._open_after(load)

    def action_compare(self) -> None:
        if not (selection := self._selection()):
            return
        attempt, test = selection
        session = self.session
        if session.marked and session.marked is not attempt:
            pair = [session.marked, attempt]
            session.marked = None
        elif attempt is not test.survivor:
            pair = [attempt, test.survivor]
        elif test.retries:
            pair = test.attempts[-2:]
        else:
            self.post_message(Notice("This test has one attempt. To compare two tests, press : and mark one first."))
            return
        dialect = session.view.run.store.dialect

        def load() -> _MakePage:
            one, other = map(AttemptDetail, pair)
            return partial(Page, session, "Compare", partial(compare_lines, one, other, dialect))

        self._open_after(load)

    def action_mark(self) -> None:
        if selection := self._selection():
            self.session.marked, _ = selection
            self.post_message(Notice("Marked. Select another result, and press c to compare the two."))

    async def action_explain(self) -> None:
        session = self.session

        def lines(width: int) -> Iterable[Line]:
            if session.view.live.running:
                return [[("There is nothing to explain until the tests have ended.", "dim")]]
            if session.analyses.gate:
                return session.analyses.gate.explained
            return [[("Working it out…" if session.view.size else "No result has been read yet.", "dim")]]

        await self.push(Page(session, "Explain", lines))

    async def action_trends(self) -> None:
        await self.push(TrendsPage(self.session))

    def action_workers(self) -> None:
        session = self.session
        view = session.view
        known = session.analyses.lanes
        if not view.size:
            self.post_message(Notice("No result has been read yet."))
            return

        def load() -> _MakePage:
            is_current = known and len(known.current) + known.left_over == view.size
            lanes = known if known and is_current else lanes_of(view)
            schedule = self._schedule if self._schedule and self._schedule.lanes is lanes else Schedule(view.run, lanes)
            self._schedule = schedule
            if schedule.times:
                return partial(WorkersPage, session, schedule)
            return partial(Page, session, "Workers", partial(workers_lines, schedule))

        self._open_after(load)

    async def action_why(self) -> None:
        if not (selection := self._selection()):
            return
        _, test = selection
        session = self.session

        def lines(width: int) -> Iterable[Line]:
            findings = session.analyses.findings
            return why_lines(test, session.view.run.store.dialect, findings.about(test) if findings else [])

        await self.push(Page(session, "Why this group?", lines))

    def action_run_info(self) -> None:
        run = copy(self.session.view.run)
        analyses = self.session.analyses
        findings = analyses.findings.all if analyses.findings else []
        categories = analyses.history.categories if analyses.history else None

        def load() -> _MakePage:
            _leading_blank, *lines = run_page_lines(Summary(run, causes_of(run), findings, categories))
            return partial(Page, self.session, "The run", lambda width: lines)

        self._open_after(load)

    def _selection(self) -> tuple[Attempt, Test] | None:
        """Return the attempt in view and its test, or say that there is none."""
        attempt = self.attempt
        if attempt and (test := self.session.test_of(attempt)):
            return attempt, test
        self.post_message(Notice("Select a test first."))
        return None
