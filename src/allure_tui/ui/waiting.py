"""Wait for an event, but not for ever."""

import asyncio
from contextlib import suppress


async def wait_at_most(seconds: float | None, event: asyncio.Event) -> None:
    """None sets no limit. In Python 3.11, `asyncio.wait_for` can lose a cancellation."""
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
