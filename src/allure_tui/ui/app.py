"""The Textual application. It only wires: the session to the screen, keys to their queue, and the theme."""

from collections.abc import Sequence

from textual import events
from textual.filter import LineFilter

from allure_tui.explorer.session import Session
from allure_tui.explorer.themes import Theme
from allure_tui.ui.ascii import AsciiFilter
from allure_tui.ui.graphics import Graphics
from allure_tui.ui.private import Driver, QuietlyCrashingApp, TerminalAnswered
from allure_tui.ui.pump import pump
from allure_tui.ui.screens.main import MainScreen
from allure_tui.ui.theme import RoleStyles, textual_theme
from allure_tui.ui.type_ahead import TypeAhead, Typed

_WRITE_SECONDS = 0.003
"""For Textual's writer thread, after a repaint."""


class Explorer(QuietlyCrashingApp[None]):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # the main screen opens it, with its own commands

    def __init__(self, session: Session, theme: Theme, ascii_only: bool = False, notice: str = "") -> None:
        super().__init__(Driver, ansi_color=True)
        self.session = session
        self.animation_level = "none"
        self.graphics = Graphics()
        self.can_draw_images = not ascii_only and not self.no_color
        self._extra_filters: list[LineFilter] = [AsciiFilter()] if ascii_only else []
        self.type_ahead = TypeAhead(self, self._deliver, self._must_wait, self._after_key)
        self.use_theme(theme)
        self.main = MainScreen(session, notice)

    def get_default_screen(self) -> MainScreen:
        return self.main

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._extra_filters]

    def use_theme(self, theme: Theme) -> None:
        self.role_styles = RoleStyles(theme, coloured=not self.no_color)
        converted = textual_theme(theme)
        self.register_theme(converted)
        self.theme = converted.name

    def on_ready(self) -> None:
        self.run_worker(pump(self.session, self._redraw))
        self.run_worker(self.type_ahead.run())

    def on_terminal_answered(self, message: TerminalAnswered) -> None:
        self.graphics.hear(message.answer)
        self._redraw()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, Typed) and not event.is_forwarded:
            self.type_ahead.add(event)
        elif not self._is_a_click_on_a_closed_page(event):
            await super().on_event(event)

    def _is_a_click_on_a_closed_page(self, event: events.Event) -> bool:
        """It stays drawn until the next frame, and Textual would crash trying to select its text."""
        if not isinstance(event, events.MouseDown):
            return False
        widget, _ = self.screen.get_widget_and_offset_at(event.screen_x, event.screen_y)
        return widget is not None and not widget.is_attached

    def _must_wait(self, event: Typed) -> bool:
        return isinstance(event, events.Key) and self.screen is self.main and self.main.is_too_early_for(event.key)

    async def _deliver(self, event: Typed) -> None:
        self.session.background.right_of_way.claim()
        self.main.before_key()
        await super().on_event(event)

    def _after_key(self) -> None:
        self.main.after_key()
        self._redraw()
        self.session.background.wake()

    def _redraw(self) -> None:
        self.main.redraw()
        right_of_way = self.session.background.right_of_way
        if right_of_way.claimed:
            self.screen.call_after_refresh(right_of_way.claim, _WRITE_SECONDS)
