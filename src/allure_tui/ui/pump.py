"""Keep the session working between keys."""

import asyncio
from collections.abc import Callable
from contextlib import suppress

from allure_tui.explorer.scheduler import Scheduler
from allure_tui.explorer.session import Session
from allure_tui.ui.waiting import wait_at_most

_BREATH_SECONDS = 0.001
"""A sleep of 0 would not let a key through."""


async def pump(session: Session, redraw: Callable[[], None]) -> None:
    """Runs for ever. With nothing to do it sleeps on an event, so an idle explorer has no timer."""
    loop = asyncio.get_running_loop()
    woken = asyncio.Event()

    def wake() -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(woken.set)

    session.background.listen(wake)
    scheduler = Scheduler(session)
    while True:
        woken.clear()
        progress = scheduler.work()
        if progress.changed:
            redraw()
        await asyncio.sleep(_BREATH_SECONDS)
        while session.background.right_of_way.claimed:
            await asyncio.sleep(_BREATH_SECONDS)
        if progress.next_in != 0:
            await wait_at_most(progress.next_in, woken)
