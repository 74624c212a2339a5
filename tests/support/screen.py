"""Drive the explorer through Textual's Pilot, and read what it draws."""

import asyncio
import time
from contextlib import ExitStack, asynccontextmanager

from allure_tui.config.setup import Options
from allure_tui.desk.desk import Desk
from allure_tui.explorer.session import Session
from allure_tui.explorer.themes import shipped_theme
from allure_tui.replay.orders import Order
from allure_tui.run.pipeline import Pipeline
from allure_tui.ui.app import Explorer


class Screen:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def rows(self):
        return [strip.text for strip in self.app.canvas.render_lines(self.app.size.region)]

    @property
    def text(self):
        return "\n".join(self.rows)

    def row_with(self, text):
        """The first, with single spaces."""
        found = [" ".join(row.split()) for row in self.rows if text in row]
        assert found, f"{text!r} is not on the screen:\n{self.text}"
        return found[0]

    def place_of(self, text):
        return next((row.index(text), y) for y, row in enumerate(self.rows) if text in row)

    def order_of(self, *texts):
        """Those that are on the screen, from the top down."""
        return sorted((text for text in texts if text in self.text), key=self.text.index)

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.until(lambda: self.app.desk.session.idle)

    async def until(self, wanted):
        shows, deadline = wanted if callable(wanted) else lambda: wanted in self.text, time.monotonic() + 30
        while not shows():
            assert time.monotonic() < deadline, f"{wanted!r} is not on the screen:\n{self.text}"
            await asyncio.sleep(0.01)


@asynccontextmanager
async def explore(results="results", size=(80, 24), ascii_only=False, **options):
    with ExitStack() as cleanup:
        session = Session(Pipeline([str(results)], Options(**options), cleanup), Order(), 1)
        cleanup.callback(session.close)
        app = Explorer(Desk(session, shipped_theme("dark")), ascii_only)
        async with app.run_test(size=size) as pilot:
            await (screen := Screen(app, pilot)).press()
            yield screen
