"""Keep the order and the meaning of keys that are typed ahead.

Textual sends each key at once to the widget that has the focus. After `/` that is still the list, so on a slow line
`/abc` would lose its text. Here a key waits until the one before it has had its whole effect.
"""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import App
from textual.dom import DOMNode
from textual.widgets import Input
from textual.worker import Worker

from allure_tui.ui.base.workers import ANSWER_A_KEY, QUICK_SECONDS

Typed = events.Key | events.Paste
_NAP_SECONDS = 0.001
_LOST_MESSAGE_SECONDS = 0.25
"""A widget that is removed meanwhile never answers."""
_ALT_KEYS = {"alt+b": "b", "alt+f": "f", "alt+backspace": "backspace"}


class TypeAhead:
    def __init__(
        self,
        app: App[Any],
        deliver: Callable[[Typed], Awaitable[None]],
        must_wait: Callable[[Typed], bool],
        after_each: Callable[[], None],
    ) -> None:
        self._app = app
        self._deliver = deliver
        self._must_wait = must_wait
        self._after_each = after_each
        self._queue: deque[Typed] = deque()
        self._has_keys = asyncio.Event()

    @property
    def idle(self) -> bool:
        return not self._has_keys.is_set()

    def add(self, event: Typed) -> None:
        self._queue.append(event)
        self._has_keys.set()

    async def run(self) -> None:
        while True:
            await self._has_keys.wait()
            while self._queue:
                await self._let_in(self._next())
            self._has_keys.clear()

    def _next(self) -> Typed:
        """Outside a prompt, what looks like Alt and a key was Esc and that key."""
        event = self._queue.popleft()
        if isinstance(event, events.Key) and event.key in _ALT_KEYS and not isinstance(self._app.focused, Input):
            self._queue.appendleft(events.Key(_ALT_KEYS[event.key], None))
            return events.Key("escape", None)
        return event

    async def _let_in(self, event: Typed) -> None:
        while self._must_wait(event):
            await asyncio.sleep(_NAP_SECONDS)
        focused = self._app.focused
        earlier = set(self._app.workers)
        with self._app.batch_update():  # each state on the way would cost a repaint
            await self._deliver(event)
            await self._take_effect()
            self._after_each()
            await self._wait_a_moment_for_workers(earlier)
        self._app.screen.check_idle()
        if self._app.focused is not focused:
            await self._repaint()  # a widget that has just been shown has no rows until it has a size

    async def _take_effect(self) -> None:
        await self._bubble()  # the key itself, up to the binding that acts on it
        await self._bubble()  # the messages that the action has sent
        if self._app.screen.is_modal:
            await self._bubble()  # a chosen command, which runs once the palette has closed

    async def _wait_a_moment_for_workers(self, seen: set[Worker[Any]]) -> None:
        """Wait briefly for the workers that the key has started, and for any that those start."""
        deadline = time.monotonic() + QUICK_SECONDS
        while new := [each for each in self._app.workers if each not in seen and each.group in ANSWER_A_KEY]:
            seen.update(new)
            while not all(each.is_finished or each.is_cancelled for each in new):
                if time.monotonic() > deadline:
                    return
                await asyncio.sleep(_NAP_SECONDS)
            for worker in new:
                await _caught_up(worker.node)
            await self._bubble()

    async def _bubble(self) -> None:
        """Wait for what has been sent to the focused widget, and then to each of its ancestors."""
        start: DOMNode = self._app.focused or self._app.screen
        for node in start.ancestors_with_self:
            await _caught_up(node)

    async def _repaint(self) -> None:
        painted = asyncio.Event()
        if self._app.screen.call_after_refresh(painted.set):
            await _wait_briefly(painted)
        await self._bubble()


async def _caught_up(node: DOMNode) -> None:
    """Wait until the node has handled its messages or has been removed, however long that takes."""
    reached = asyncio.Event()
    if node.call_later(reached.set):
        while node.is_running and not reached.is_set():
            await _wait_briefly(reached)


async def _wait_briefly(event: asyncio.Event) -> None:
    """In Python 3.11, `asyncio.wait_for` can lose a cancellation."""
    with suppress(TimeoutError):
        async with asyncio.timeout(_LOST_MESSAGE_SECONDS):
            await event.wait()
