"""Keep the session up to date: read the results, make the view, and analyse it. All of that runs in workers."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from threading import Lock
from typing import cast

from textual import on, work
from textual.message import Message
from textual.widget import Widget
from textual.worker import Worker, get_current_worker

from allure_tui.analysis.past import history_and_categories_of
from allure_tui.explorer.analyses import analyse_gate, causes_by_key, findings_of, lanes_of
from allure_tui.explorer.session import Session
from allure_tui.explorer.settings import remember_trust
from allure_tui.explorer.sorting import order_by_name
from allure_tui.explorer.view import LiveRun, RunningTests, View, ViewOptions, live_runs
from allure_tui.model.errors import InputError
from allure_tui.model.pacing import checkpoint
from allure_tui.ui.base.app import BaseApp
from allure_tui.ui.base.workers import in_thread, is_working
from allure_tui.ui.messages import Notice

_TICK_SECONDS = 0.1
_REST_FOR_EACH_RESULT = 2e-5
"""Seconds between two analyses of a run that still grows, so that the user's tests keep the processor."""
_ANALYSES = ("by_name", "gate", "findings", "history", "lanes", "causes")


@dataclass
class ResultsRead(Message):
    live: LiveRun


@dataclass
class ViewMade(Message):
    view: View


@dataclass
class Analysed(Message):
    view: View
    name: str
    answer: object


class ListFinished(Message):
    """The facts that the list was waiting for are known."""


class ConfigRun(Message):
    """The config that was only found now applies."""


class Tasks(Widget):
    """It is not drawn. It owns the workers, and takes their messages."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.display = False
        self.session = session
        self._started_for: dict[str, object] = {}
        """By group, what its last worker was given."""
        self._options = session.options
        self._query = session.tests.query
        self._reading = Lock()

    @property
    def idle(self) -> bool:
        session = self.session
        is_behind = session.view.live.loading or session.is_stale or session.tests.busy
        return not (is_behind or self.message_queue_size or is_working(self, "view", "list", "config", *_ANALYSES))

    def catch_up(self) -> None:
        """Start whatever is out of date, and let the widgets see what is known so far."""
        session = self.session
        if session.options != self._options:
            self._options = session.options
            self._cancel("view", "gate", "findings")
        if session.tests.query is not self._query:
            self._query = session.tests.query
            self._cancel("list")
        if session.is_stale:
            self._renew(
                "view", (session.latest, session.options), partial(self.make_view, session.latest, self._options)
            )
        if not session.view.live.loading and not session.rearranging:
            self._renew_analyses(session.view)
        if session.tests.busy:
            self._renew("list", session.tests.version, lambda: self.finish_list(session.tests.slow_part()))
        if session.playhead.playing and session.view.size and not is_working(self, "play"):
            self.play()
        if session.tests_are_running and not is_working(self, "tick"):
            self.tick()
        session.open_replay_if_due()
        cast(BaseApp, self.app).publish()

    def _renew_analyses(self, view: View) -> None:
        """Only the past is read beside the others. They take turns, which leaves the screen more of the interpreter."""

        def renew(name: str, inputs: object, analyse: Callable[[], object]) -> bool:
            start = in_thread(name)(Tasks._analyse)
            return self._renew(name, inputs, lambda: start(self, view, name, analyse))

        store = view.run.store
        renew("history", (view.live, store.lineage), lambda: history_and_categories_of(view.run))
        if renew("by_name", (store.lineage, view.size), lambda: order_by_name(store.attempts)):
            return
        if view.size and not view.live.running and renew("gate", view, lambda: analyse_gate(view)):
            return
        known = self.session.analyses
        is_growing = bool(known.past) and self.session.tests_are_running
        if (
            renew("findings", (view, known.past, is_growing), lambda: findings_of(view, is_growing))
            or view.live.running
        ):
            return
        if not renew("lanes", (view.live, store.lineage), lambda: lanes_of(view)):
            renew("causes", (known.lanes, known.past), lambda: causes_by_key(view, known.lanes))

    def _renew(self, group: str, inputs: object, start: Callable[[], None]) -> bool:
        """Start a worker if its inputs are new, but let one that runs finish first. Return whether one runs."""
        if not is_working(self, group) and inputs != self._started_for.get(group):
            self._started_for[group] = inputs
            start()
        return is_working(self, group)

    def _cancel(self, *groups: str) -> None:
        for group in groups:
            self.workers.cancel_group(self, group)
            self._started_for.pop(group, None)

    @on(Worker.StateChanged)
    def _after_a_worker(self, event: Worker.StateChanged) -> None:
        if event.worker.is_finished and event.state is event.worker.state:
            self.catch_up()

    def _catch_up_unless_working(self, group: str) -> None:
        """The end of a worker does that. But a thread's message may arrive after its end has."""
        if not is_working(self, group):
            self.catch_up()

    @in_thread("read")
    def read(self, start_tests: Callable[[], RunningTests] | None = None) -> None:
        """Read everything from the start, and follow it. With `start_tests`, that is the results of a new command."""
        session = self.session
        with self._reading:  # until the worker before has ended
            checkpoint()
            tests = session.latest.tests
            try:
                tests = start_tests() if start_tests else tests
            except InputError as error:
                self.post_message(Notice(str(error), "warning"))
                return
            for live in live_runs(session.pipeline, tests, session.poll, get_current_worker().cancelled_event):
                self.post_message(ResultsRead(live))

    def on_results_read(self, message: ResultsRead) -> None:
        self.session.latest = message.live
        self._catch_up_unless_working("view")

    @in_thread("view")
    def make_view(self, live: LiveRun, options: ViewOptions) -> None:
        view = self.session.view_maker.make(live, options)
        checkpoint()
        self.post_message(ViewMade(view))

    def on_view_made(self, message: ViewMade) -> None:
        if message.view.options == self.session.options:
            self.session.show(message.view)
        self._catch_up_unless_working("view")

    def _analyse(self, view: View, name: str, analyse: Callable[[], object]) -> None:
        if self.session.tests_are_running:
            get_current_worker().cancelled_event.wait(view.size * _REST_FOR_EACH_RESULT)
        self.post_message(Analysed(view, name, analyse()))

    def on_analysed(self, message: Analysed) -> None:
        self.session.learn(message.view, message.name, message.answer)
        self._catch_up_unless_working(message.name)

    @in_thread("list")
    def finish_list(self, slow_part: Callable[[], None]) -> None:
        slow_part()
        self.post_message(ListFinished())

    def on_list_finished(self) -> None:
        self.session.tests.refresh()
        self._catch_up_unless_working("list")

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
