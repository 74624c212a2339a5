"""The Textual application: it passes input to the desk, keeps the session working, and draws."""

import asyncio
import traceback
from contextlib import suppress

from textual import events
from textual.app import App, ComposeResult

from allure_tui.desk import events as desk_events
from allure_tui.desk.desk import Desk
from allure_tui.desk.frame import compose
from allure_tui.errors import InputError
from allure_tui.explorer.themes import Theme
from allure_tui.text import sanitise
from allure_tui.ui.canvas import Canvas
from allure_tui.ui.ink import Ink

_BREATH_SECONDS = 0.001
"""A sleep of 0 would not let a key through."""
_WRITE_SECONDS = 0.003
"""For Textual's writer thread, after a repaint."""


class Explorer(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen { overflow: hidden; }"

    def __init__(self, desk: Desk, ascii_only: bool = False) -> None:
        super().__init__(ansi_color=True)
        self.desk, self.canvas, self._ascii_only = desk, Canvas(), ascii_only
        self.failure: Exception | None = None
        self._news = asyncio.Event()
        self._ink = self._ink_for(desk.theme)
        self._drawn = -1
        desk.copy = self.copy_to_clipboard

    def compose(self) -> ComposeResult:
        yield self.canvas
        yield self.canvas.seam

    def on_mount(self) -> None:
        loop = asyncio.get_running_loop()

        def wake() -> None:
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(self._news.set)

        self.desk.session.background.listen(wake)
        self.desk.width, self.desk.height = self.size
        self.draw()
        self.run_worker(self._pump())

    def draw(self) -> None:
        if self.desk.theme is not self._ink.theme:
            self._ink = self._ink_for(self.desk.theme)
        self._drawn = self.desk.session.version
        self.canvas.show(compose(self.desk), self._ink)
        if self.desk.session.background.right_of_way.claimed:
            self.call_after_refresh(self.desk.session.background.right_of_way.claim, _WRITE_SECONDS)

    def _ink_for(self, theme: Theme) -> Ink:
        return Ink(theme, coloured=not self.no_color, ascii_only=self._ascii_only)

    async def _pump(self) -> None:
        """Sleeps on an event when there is nothing to do, so an idle explorer has no timer."""
        try:
            while True:
                self._news.clear()
                wait = self.desk.work()
                if self.desk.session.version != self._drawn:
                    self.draw()
                await asyncio.sleep(_BREATH_SECONDS)
                while self.desk.session.background.right_of_way.claimed:
                    await asyncio.sleep(_BREATH_SECONDS)
                if wait != 0:
                    with suppress(TimeoutError):
                        await asyncio.wait_for(self._news.wait(), wait)
        except Exception as error:
            self._handle_exception(error)

    async def on_event(self, event: events.Event) -> None:
        # Input is taken here, in one queue, so that keys typed ahead keep their order and their meaning.
        desk = self.desk
        match event:
            case events.Key():
                self.desk.session.background.right_of_way.claim()
                for key in _keys_of(event):
                    desk_events.press(desk, key)
            case events.Paste():
                desk_events.paste(desk, event.text)
            case events.MouseDown(button=1):
                desk_events.click(desk, event.screen_x, event.screen_y)
            case events.MouseMove(button=1):
                desk_events.drag(desk, event.screen_x, event.screen_y)
            case events.MouseScrollDown() | events.MouseScrollUp():
                by = 1 if isinstance(event, events.MouseScrollDown) else -1
                desk_events.wheel(desk, event.screen_x, event.screen_y, by)
            case events.MouseEvent():
                return
            case events.Resize():
                desk.width, desk.height = event.size
                await super().on_event(event)
            case _:
                await super().on_event(event)
                return
        if desk.closed:
            self.exit()
        else:
            self.draw()
            self._news.set()

    def _handle_exception(self, error: Exception) -> None:
        self.failure = self.failure or error
        super()._handle_exception(error)

    def _fatal_error(self) -> None:
        """Textual's own report prints local variables, which may hold secrets."""
        self._close_messages_no_wait()

    def crash_report(self) -> list[str]:
        if isinstance(self.failure, InputError):
            raise self.failure
        lines = "".join(traceback.format_exception(self.failure)).splitlines() if self.failure else []
        return list(map(sanitise, lines))


def _keys_of(event: events.Key) -> list[str]:
    if event.key.startswith("alt+"):  # over SSH, Esc and the next key can arrive together
        rest = event.key.removeprefix("alt+")
        return ["escape", rest[-1].upper() if rest.startswith("shift+") and len(rest) == 7 else rest]
    return [event.character if event.character and event.is_printable and event.key != "space" else event.key]
