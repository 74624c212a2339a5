"""The Textual application. It connects the session to the screen, and the keys to their queue."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from textual import events
from textual.filter import LineFilter

from allure_tui.explorer.session import Session
from allure_tui.explorer.themes import Theme
from allure_tui.model.pacing import keep_the_interpreter
from allure_tui.ui.base.app import BaseApp
from allure_tui.ui.base.private import TerminalAnswered
from allure_tui.ui.base.theme import AsciiFilter
from allure_tui.ui.base.type_ahead import TypeAhead, Typed
from allure_tui.ui.screen import MainScreen

_WRITE_SECONDS = 0.003
"""The time that Textual's writer thread gets after a repaint."""
_MOST_THREADS = 32
"""By default there are only a few for each core, and a worker that waits for a child would hold up the others."""


class Explorer(BaseApp):
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False  # the main screen opens it, with its own commands

    def __init__(self, session: Session, theme: Theme, ascii_only: bool = False, notice: str = "") -> None:
        super().__init__(session, theme, ascii_only)
        self.animation_level = "none"
        self.was_interrupted = False
        self._extra_filters: list[LineFilter] = [AsciiFilter()] if ascii_only else []
        self.type_ahead = TypeAhead(self, self._deliver, self._must_wait, self._after_key)
        self.main = MainScreen(session, notice)

    def get_default_screen(self) -> MainScreen:
        return self.main

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._extra_filters]

    def on_ready(self) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_MOST_THREADS))
        self.main.tasks.read()
        self.main.tasks.catch_up()
        self.run_worker(self.type_ahead.run())

    def on_terminal_answered(self, message: TerminalAnswered) -> None:
        self.graphics.hear(message.answer)
        self.publish()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key) and event.key == "ctrl+c":  # past the keys that wait
            self.was_interrupted = True
            self.exit()
        elif isinstance(event, Typed) and not event.is_forwarded:
            self.type_ahead.add(event)
        elif not self._is_a_click_on_nothing(event):
            await super().on_event(event)

    def _is_a_click_on_nothing(self, event: events.Event) -> bool:
        """Textual would crash at a click outside a shrunken screen, or on a page that is closed but still drawn."""
        if not isinstance(event, events.MouseDown):
            return False
        if not self.screen.region.contains(event.screen_x, event.screen_y):
            return True
        widget, _ = self.screen.get_widget_and_offset_at(event.screen_x, event.screen_y)
        return widget is not None and not widget.is_attached

    def _must_wait(self, event: Typed) -> bool:
        return isinstance(event, events.Key) and self.screen is self.main and self.main.is_too_early_for(event.key)

    async def _deliver(self, event: Typed) -> None:
        keep_the_interpreter()
        self.main.clear_notice()
        await super().on_event(event)

    def _after_key(self) -> None:
        self.main.tasks.catch_up()
        self.screen.call_after_refresh(keep_the_interpreter, _WRITE_SECONDS)
