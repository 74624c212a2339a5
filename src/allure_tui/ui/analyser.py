"""Start each analysis of the run when something that it depends on has changed."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial

from textual.reactive import var
from textual.widget import Widget
from textual.worker import Worker

from allure_tui.analysis.past import history_and_categories_of
from allure_tui.explorer.analyses import analyse_gate, findings_of, lanes_of
from allure_tui.explorer.session import Session
from allure_tui.explorer.sorting import order_by_name
from allure_tui.explorer.view import View
from allure_tui.history.past import Past
from allure_tui.ui.base.workers import has_just_ended, in_background, in_worker, is_working

_REST_FOR_EACH_RESULT = 2e-5
"""Seconds before each analysis of a run that still grows, so that the user's tests keep the processor."""


class Analyser(Widget):
    """This widget is not drawn. Each analysis is an exclusive worker, so starting it again cancels the earlier one."""

    results: var[object] = var(None, init=False)
    """Changes with the results and their order, but not with the rules."""
    view: var[View | None] = var(None, init=False)
    finished_results: var[object] = var(None, init=False)
    """None while the test command runs."""
    past: var[Past | None] = var(None, init=False)
    failures: var[object] = var(None, init=False)
    """Changes with all that the causes depend on."""
    is_growing = var(False, init=False)
    """Whether tests that the past has may be yet to come."""

    def __init__(self, session: Session, after_each: Callable[[], None]) -> None:
        super().__init__()
        self.session = session
        self._after_each = after_each
        self._turn = asyncio.Lock()
        """Analyses take turns in the order of their start, which leaves the screen more of the interpreter."""

    def follow(self) -> None:
        """Copy from the session what the analyses depend on. The order of the lines is that of their turns."""
        session = self.session
        view = session.view
        if view.live.loading or session.rearranging:
            self.view = None
            return
        self.past = session.analyses.past
        self.is_growing = bool(self.past) and session.tests_are_running
        takes_the_view = not self._should_finish_before(view)
        if takes_the_view:
            self.results = (view.live, view.run.store.lineage)
        self.failures = (self.results, session.reruns.latest, session.reruns.answers, self.past, session.analyses.lanes)
        if takes_the_view:
            self.view = view
            self.finished_results = None if view.live.running else self.results

    def on_worker_state_changed(self, event: Worker.StateChanged) -> None:
        if has_just_ended(event):
            self._after_each()

    def _should_finish_before(self, view: View) -> bool:
        """New results wait for the analyses under way. Otherwise a busy run would cancel them all for ever."""
        if self.view is None or view.options != self.view.options or not view.has_the_order_of(self.view):
            return False
        return is_working(self)

    def watch_results(self) -> None:
        view = self.session.view
        self._start("history", view, partial(history_and_categories_of, view.run))
        self._start("by_name", view, partial(order_by_name, view.run.store.attempts))

    def watch_view(self) -> None:
        self._explain_gate()
        self._look_for_findings()

    def watch_finished_results(self) -> None:
        view = self.session.view
        if self.finished_results:
            self._start("lanes", view, partial(lanes_of, view))
        else:
            self.workers.cancel_group(self, "lanes")

    def watch_past(self) -> None:
        self._look_for_findings()

    def watch_is_growing(self) -> None:
        self._look_for_findings()

    def _explain_gate(self) -> None:
        view = self.view
        if view and view.size and not view.live.running:
            self._start("gate", view, partial(analyse_gate, view))
        else:
            self.workers.cancel_group(self, "gate")

    def _look_for_findings(self) -> None:
        if view := self.view:
            self._start("findings", view, partial(findings_of, view, self.is_growing))
        else:
            self.workers.cancel_group(self, "findings")

    def watch_failures(self) -> None:
        session = self.session
        view = session.view
        lanes = None if view.live.running else session.analyses.lanes
        reruns = session.reruns
        regroup = partial(session.analyses.causes.brought_up_to, view, reruns.latest, lanes, reruns.answers)
        self._start("causes", view, regroup)

    def _start(self, name: str, view: View, analyse: Callable[[], object]) -> None:
        in_worker(name)(Analyser._analyse)(self, name, view, analyse)

    async def _analyse(self, name: str, view: View, analyse: Callable[[], object]) -> None:
        waits_for_the_disk = name == "history"
        async with nullcontext() if waits_for_the_disk else self._turn:
            if self.session.tests_are_running:
                await asyncio.sleep(view.size * _REST_FOR_EACH_RESULT)
            self.session.learn(view, name, await in_background(analyse))
