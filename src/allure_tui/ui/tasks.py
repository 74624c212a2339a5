"""Keep the session up to date: read the results, make the view and finish the list, all in workers."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import cast

from textual import work
from textual.app import ComposeResult
from textual.message import Message
from textual.widget import Widget
from textual.worker import Worker, get_current_worker

from allure_tui.explorer.session import Session
from allure_tui.explorer.settings import remember_trust
from allure_tui.explorer.view import LiveRun, RunningTests, live_runs
from allure_tui.model.errors import InputError
from allure_tui.ui.analyser import Analyser
from allure_tui.ui.base.app import BaseApp
from allure_tui.ui.base.state import State
from allure_tui.ui.base.workers import has_just_ended, in_background, in_thread, in_worker, is_working
from allure_tui.ui.messages import Notice

_TICK_SECONDS = 0.1


@dataclass
class ResultsRead(Message):
    live: LiveRun


class ConfigRun(Message):
    """The JavaScript or TypeScript config has been run, and its rules apply now."""


class Tasks(Widget):
    """This widget is not drawn. It owns the workers, and takes their messages."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.display = False
        self.session = session
        self.analyser = Analyser(session, after_each=self.catch_up)
        self._reading = Lock()

    def compose(self) -> ComposeResult:
        yield self.analyser

    def on_mount(self) -> None:
        state = cast(BaseApp, self.app).state
        self.watch(state, State.options.name, self._cancel_view, init=False)
        self.watch(state, State.list_query.name, self._cancel_list, init=False)

    def _cancel_view(self) -> None:
        self.workers.cancel_group(self, "view")

    def _cancel_list(self) -> None:
        self.workers.cancel_group(self, "list")

    @property
    def idle(self) -> bool:
        session = self.session
        is_behind = session.view.live.loading or session.is_stale or session.tests.busy
        has_messages = self.message_queue_size or self.analyser.message_queue_size
        is_busy = is_working(self, "view", "list", "config") or is_working(self.analyser)
        return not (is_behind or has_messages or is_busy)

    def catch_up(self) -> None:
        """Let the widgets see what is known so far, and start whatever is out of date.

        New results do not cancel the work on a view or on the list, or a busy run would never be shown.
        """
        session = self.session
        session.open_replay_if_due()
        cast(BaseApp, self.app).publish()
        self.analyser.follow()
        if session.is_stale and not is_working(self, "view"):
            self.make_view()
        if session.tests.busy and not is_working(self, "list"):
            self.finish_list()
        if session.playhead.playing and session.view.size and not is_working(self, "play"):
            self.play()
        if session.tests_are_running and not is_working(self, "tick"):
            self.tick()

    def on_worker_state_changed(self, event: Worker.StateChanged) -> None:
        if has_just_ended(event):
            self.catch_up()

    @in_thread("read")
    def read(self, start_tests: Callable[[], RunningTests] | None = None) -> None:
        """Read everything from the start, and follow it. With `start_tests`, that is the results of a new command."""
        session = self.session
        cancelled = get_current_worker().cancelled_event
        with self._reading:  # until the worker before has ended
            if cancelled.is_set():
                return
            tests = session.latest.tests
            try:
                tests = start_tests() if start_tests else tests
            except InputError as error:
                self.post_message(Notice(str(error), "warning"))
                return
            for live in live_runs(session.pipeline, tests, session.poll, cancelled):
                self.post_message(ResultsRead(live))

    def on_results_read(self, message: ResultsRead) -> None:
        self.session.latest = message.live
        if not is_working(self, "view"):  # else the end of that worker catches up
            self.catch_up()

    @in_worker("view")
    async def make_view(self) -> None:
        session = self.session
        view = await in_background(partial(session.view_maker.make, session.latest, session.options))
        if view.options == session.options:
            session.show(view)
            self.analyser.follow()  # at once, since `show` may have dropped the analyses of the view before

    @in_worker("list")
    async def finish_list(self) -> None:
        await in_background(self.session.tests.slow_part())
        self.session.tests.refresh()

    @in_thread("config")
    def run_config(self, path: str) -> None:
        try:
            self.session.pipeline.trust_config()
        except InputError as error:
            self.post_message(Notice(str(error), "warning"))
            return
        remember_trust(path, may_run=True)
        self.post_message(ConfigRun())
        self.post_message(Notice(f"{path} applies now."))

    def on_config_run(self) -> None:
        self.session.judge_by(None)
        self.read()

    @work(group="play")
    async def play(self) -> None:
        while (pause := self.session.playhead.tick()) is not None:
            self.session.show_position()
            self.catch_up()
            await asyncio.sleep(pause)

    @work(group="tick")
    async def tick(self) -> None:
        """Show the command's output and the time that passes. An idle explorer has no timer."""
        while self.session.tests_are_running:
            await asyncio.sleep(_TICK_SECONDS if self.session.view.live.running else 1)
            cast(BaseApp, self.app).publish()
