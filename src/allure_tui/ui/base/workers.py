"""Slow work in Textual's workers. In a thread it must reach a `checkpoint` often, to give way and to be cancelled."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial, wraps
from typing import Concatenate, ParamSpec, TypeVar, cast

from textual.dom import DOMNode
from textual.worker import Worker, WorkType, get_current_worker

from allure_tui.model.pacing import cancellable

_Node = TypeVar("_Node", bound=DOMNode)
_T = TypeVar("_T")
_P = ParamSpec("_P")
_Method = Callable[Concatenate[_Node, _P], None]
_AsyncMethod = Callable[Concatenate[_Node, _P], Awaitable[None]]
ANSWER_A_KEY = ("view", "preview", "open")
"""The groups that are mostly quick. The screen waits a moment for them, so that one key makes one frame."""
QUICK_SECONDS = 0.03


def in_worker(group: str) -> Callable[[_AsyncMethod[_Node, _P]], _Method[_Node, _P]]:
    """Run the method in a worker, and cancel the node's earlier worker in that group.

    Textual's `@work` keeps its arguments and its traceback until garbage is collected, and those can hold a whole run.
    """

    def decorate(method: _AsyncMethod[_Node, _P]) -> _Method[_Node, _P]:
        @wraps(method)
        def start(node: _Node, /, *args: _P.args, **kwargs: _P.kwargs) -> None:
            calls = [partial(method, node, *args, **kwargs)]

            async def work() -> None:
                with suppress(asyncio.CancelledError):
                    await calls.pop()()

            node.run_worker(cast(WorkType[None], work), group, group, exclusive=True)

        return start

    return decorate


async def in_background(function: Callable[[], _T]) -> _T:
    """Call the function in a thread. If the calling worker is cancelled, the thread ends at its next checkpoint."""
    worker = get_current_worker()
    head_start = QUICK_SECONDS if worker.group in ANSWER_A_KEY else 0
    answers: list[_T] = []

    def call() -> None:
        with cancellable(worker.cancelled_event, head_start):
            answers.append(function())

    await asyncio.to_thread(call)
    if not answers:
        raise asyncio.CancelledError
    return answers.pop()


def in_thread(group: str) -> Callable[[_Method[_Node, _P]], _Method[_Node, _P]]:
    """Run the whole method in a thread, and cancel the node's earlier one in that group. It reports by messages."""

    def decorate(method: _Method[_Node, _P]) -> _Method[_Node, _P]:
        @wraps(method)
        async def work(node: _Node, /, *args: _P.args, **kwargs: _P.kwargs) -> None:
            await in_background(partial(method, node, *args, **kwargs))

        return in_worker(group)(work)

    return decorate


def is_working(node: DOMNode, *groups: str) -> bool:
    """Return whether the node has an unfinished worker in one of these groups or, with no group given, in any."""
    own = (worker for worker in node.workers if worker.node is node and (worker.group in groups or not groups))
    return any(not (worker.is_finished or worker.is_cancelled) for worker in own)


def has_just_ended(event: Worker.StateChanged) -> bool:
    """Return whether this is a worker's last message. Its earlier messages may also be handled after its end."""
    return event.worker.is_finished and event.state is event.worker.state
