"""The task that keeps the session working."""

import asyncio
from contextlib import ExitStack

import pytest

from allure_tui.config.setup import Options
from allure_tui.explorer.session import Session
from allure_tui.replay.orders import Order
from allure_tui.run.pipeline import Pipeline
from allure_tui.ui.pump import pump
from tests.support.results import result, write


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


@pytest.mark.parametrize("turns", range(6))
async def test_it_ends_when_cancelled_just_as_it_is_woken(turns):
    with ExitStack() as cleanup:
        session = Session(Pipeline([str(write(result()))], Options(), cleanup), Order(), 1)
        cleanup.callback(session.close)
        task = asyncio.create_task(pump(session, lambda: None))
        await until(lambda: session.idle)
        write(result("test_late"))  # a live run has a timer, so the pump waits with a timeout
        await until(lambda: session.intake.is_live and session.idle)
        await asyncio.sleep(0.05)

        session.background.wake()
        for _ in range(turns):
            await asyncio.sleep(0)
        task.cancel()
        await asyncio.wait([task], timeout=5)
        assert task.cancelled()
