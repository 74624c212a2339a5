"""The session as Textual reactives, which widgets watch to learn that they are out of date."""

import time
from typing import Any

from textual.dom import DOMNode
from textual.reactive import Reactive, var

from allure_tui.analysis.lanes import Lanes
from allure_tui.analysis.past import HistoryAndCategories
from allure_tui.analysis.query import Query
from allure_tui.explorer.analyses import Findings, GateAnalysis
from allure_tui.explorer.session import Session
from allure_tui.explorer.view import View, ViewOptions
from allure_tui.model.attempt import Attempt
from allure_tui.ui.base.theme import RoleStyles

Followed = tuple[Reactive[Any], ...]


class State(DOMNode):
    """The session cannot hold these itself, since it does not depend on Textual."""

    view: var[View | None] = var(None)
    options: var[ViewOptions | None] = var(None)
    position = var(0)
    playback: var[tuple[int, bool, bool, float] | None] = var(None)
    is_replay: var[bool | None] = var(None)
    tests_are_running = var(False)
    elapsed = var(0)
    output: var[object] = var(None)
    rule_index = var(0)
    marked: var[Attempt | None] = var(None)
    list_query: var[Query | None] = var(None)
    list_rows: var[tuple[int, int] | None] = var(None)
    gate: var[GateAnalysis | None] = var(None)
    findings: var[Findings | None] = var(None)
    history: var[HistoryAndCategories | None] = var(None)
    lanes: var[Lanes | None] = var(None)
    causes = var(0)
    reruns = var(0)
    role_styles: var[RoleStyles | None] = var(None)

    revision = var(0)
    """Changes last. Widgets wait for it, so that a key which changes several reactives redraws each widget once."""

    def publish(self, session: Session, role_styles: RoleStyles) -> None:
        """Copy the session into the reactives. Textual calls the watchers of those that change."""
        playhead = session.playhead
        live = session.view.live
        last = session.last_command
        self.view = session.view
        self.options = session.options
        self.position = playhead.position
        self.playback = (playhead.came_from, playhead.at_the_live_end, playhead.playing, playhead.speed)
        self.is_replay = session.is_replay
        self.tests_are_running = session.tests_are_running
        self.elapsed = int(time.monotonic() - live.tests.started) if live.tests and live.running else 0
        self.output = last and (last, last.output.version, last.command.outcome)
        self.rule_index = session.rule_index
        self.marked = session.marked
        self.list_query = session.tests.query
        self.list_rows = (session.tests.version, session.tests.cursor)
        self.gate = session.analyses.gate
        self.findings = session.analyses.findings
        self.history = session.analyses.history
        self.lanes = session.analyses.lanes
        self.causes = id(session.analyses.causes)  # comparing them would take too long for a key
        self.reruns = session.reruns.version
        self.role_styles = role_styles
        self.revision += 1


THE_RUN: Followed = (
    State.view,
    State.options,
    State.position,
    State.playback,
    State.is_replay,
    State.tests_are_running,
    State.rule_index,
    State.gate,
    State.findings,
    State.history,
    State.causes,
    State.reruns,
)
"""What most widgets depend on. A move of the list's cursor changes none of it."""
