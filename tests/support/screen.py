"""Drive the explorer through Textual's Pilot, and read what it draws."""

import asyncio
import time
from contextlib import ExitStack, asynccontextmanager, contextmanager

from textual import events

from allure_tui.explorer.session import Session
from allure_tui.explorer.themes import shipped_theme
from allure_tui.model.pacing import cancel_all
from allure_tui.replay.orders import Order
from allure_tui.run.pipeline import Pipeline
from allure_tui.ui.app import Explorer
from allure_tui.verdict.config.setup import Options


class Screen:
    def __init__(self, app, pilot):
        self.app = app
        self.pilot = pilot

    @property
    def rows(self):
        return [strip.text for strip in self.app.screen._compositor.render_strips()]

    @property
    def text(self):
        return "\n".join(self.rows)

    @property
    def _is_laid_out(self):
        return self.app.screen._compositor.size == self.app.size

    @property
    def _is_idle(self):
        is_reading = any(
            each.group in ("open", "preview", "plan") and not each.is_finished for each in self.app.workers
        )
        return self.app.main.tasks.idle and not is_reading

    async def choose(self, action):
        """From the palette."""
        await self.press("colon", *action, "enter")

    def row_with(self, text):
        """The first, with single spaces."""
        found = [" ".join(row.split()) for row in self.rows if text in row]
        assert found, f"{text!r} is not on the screen:\n{self.text}"
        return found[0]

    def place_of(self, text):
        assert text in self.text, f"{text!r} is not on the screen:\n{self.text}"
        return next((row.index(text), y) for y, row in enumerate(self.rows) if text in row)

    def order_of(self, *texts):
        """Those that are on the screen, from the top down."""
        return sorted((text for text in texts if text in self.text), key=self.text.index)

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.settle()

    async def click(self, place, times=1):
        """On a text, or at a column and row."""
        for _ in range(times):
            offset = self.place_of(place) if isinstance(place, str) else place
            await self.mouse((events.MouseDown, offset), (events.MouseUp, offset))

    async def clicks_at_once(self, place, times):
        """With no pause between them, as a double click arrives over a slow line."""
        x, y = place
        for kind in (events.MouseDown, events.MouseUp) * times:
            self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, screen_x=x, screen_y=y))
        await self.pilot.pause()
        await self.settle()

    async def drag(self, start, end):
        await self.mouse((events.MouseDown, start), (events.MouseMove, end), (events.MouseUp, end))

    async def wheel(self, place, down=True):
        await self.mouse((events.MouseScrollDown if down else events.MouseScrollUp, place))

    async def resize(self, columns, rows):
        await self.pilot.resize_terminal(columns, rows)
        await self.settle()

    async def mouse(self, *steps):
        """As the driver sends them. Pilot's own go past the application, and it has no wheel."""
        for kind, (x, y) in steps:
            self.app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, screen_x=x, screen_y=y))
            await self.pilot.pause()
        await self.settle()

    @contextmanager
    def between_frames(self):
        """Nothing is drawn or laid out meanwhile."""
        with self.app.batch_update():
            yield
        self.app.screen.check_idle()

    async def settle(self):
        await self.pilot.pause(0)  # for what has been posted to reach the application
        await self.until(lambda: self.app.type_ahead.idle and self._is_idle and self._is_laid_out)
        await self.pilot.pause()

    async def until(self, wanted):
        shows = wanted if callable(wanted) else lambda: wanted in self.text
        deadline = time.monotonic() + 30
        while not shows():
            assert not self.app.failure
            assert time.monotonic() < deadline, f"{wanted!r} is not on the screen:\n{self.text}"
            await asyncio.sleep(0.01)


@asynccontextmanager
async def explore(results="results", size=(80, 24), ascii_only=False, **options):
    with ExitStack() as cleanup:
        session = Session(Pipeline([str(results)], Options(**options), cleanup), Order(), 1)
        cleanup.callback(cancel_all)
        app = Explorer(session, shipped_theme("dark"), ascii_only)
        async with app.run_test(size=size) as pilot:
            screen = Screen(app, pilot)
            try:
                await screen.settle()
                yield screen
            finally:
                app.workers.cancel_all()  # a real exit does this before it closes the screens, and run_test after
