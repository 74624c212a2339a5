"""What every widget may ask of the application."""

import time
from typing import NamedTuple

from textual.reactive import var

from allure_tui.analysis.lanes import Lanes
from allure_tui.analysis.past import HistoryAndCategories
from allure_tui.explorer.analyses import Findings, GateAnalysis
from allure_tui.explorer.session import Session
from allure_tui.explorer.themes import Theme
from allure_tui.explorer.view import View, ViewOptions
from allure_tui.model.attempt import Attempt
from allure_tui.ui.base.graphics import Graphics
from allure_tui.ui.base.private import Driver, QuietlyCrashingApp
from allure_tui.ui.base.theme import RoleStyles, textual_theme


class State(NamedTuple):
    """All that can make a widget out of date. Each names the fields that it follows."""

    view: View
    options: ViewOptions
    position: int
    playback: tuple[int, bool, bool, float]
    is_replay: bool
    tests_are_running: bool
    elapsed: int
    output: object
    rule_index: int
    marked: Attempt | None
    test_list: tuple[int, int]
    gate: GateAnalysis | None
    findings: Findings | None
    history: HistoryAndCategories | None
    lanes: Lanes | None
    causes: int
    reruns: int
    role_styles: RoleStyles


class BaseApp(QuietlyCrashingApp[None]):
    state: var[State | None] = var(None, always_update=True)

    def __init__(self, session: Session, theme: Theme, ascii_only: bool) -> None:
        super().__init__(Driver, ansi_color=True)
        self.session = session
        self.graphics = Graphics()
        self.can_draw_images = not ascii_only and not self.no_color
        self.use_theme(theme)

    def use_theme(self, theme: Theme) -> None:
        self.role_styles = RoleStyles(theme, coloured=not self.no_color)
        converted = textual_theme(theme)
        self.register_theme(converted)
        self.theme = converted.name

    def publish(self) -> None:
        """Let the widgets see how the session stands now."""
        session = self.session
        playhead = session.playhead
        live = session.view.live
        last = session.last_command
        self.state = State(
            view=session.view,
            options=session.options,
            position=playhead.position,
            playback=(playhead.came_from, playhead.at_the_live_end, playhead.playing, playhead.speed),
            is_replay=session.is_replay,
            tests_are_running=session.tests_are_running,
            elapsed=int(time.monotonic() - live.tests.started) if live.tests and live.running else 0,
            output=last and (last, last.output.version, last.command.outcome),
            rule_index=session.rule_index,
            marked=session.marked,
            test_list=(session.tests.version, session.tests.cursor),
            gate=session.analyses.gate,
            findings=session.analyses.findings,
            history=session.analyses.history,
            lanes=session.analyses.lanes,
            causes=id(session.analyses.causes),
            reruns=session.reruns.version,
            role_styles=self.role_styles,
        )


def differ(old: State | None, new: State | None, *fields: str) -> bool:
    return [getattr(old, field, None) for field in fields] != [getattr(new, field, None) for field in fields]
