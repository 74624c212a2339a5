"""Slow work in Textual's thread workers. It must reach a `checkpoint` often, and report by messages."""

from collections.abc import Callable
from functools import partial, wraps
from typing import Concatenate, ParamSpec, TypeVar

from textual.dom import DOMNode
from textual.worker import get_current_worker

from allure_tui.model.pacing import cancellable

_Node = TypeVar("_Node", bound=DOMNode)
_P = ParamSpec("_P")
_Method = Callable[Concatenate[_Node, _P], None]
ANSWER_A_KEY = ("view", "preview", "open")
"""The groups that are mostly quick. The screen waits a moment for them, so that one key makes one frame."""
QUICK_SECONDS = 0.03


def in_thread(group: str) -> Callable[[_Method[_Node, _P]], _Method[_Node, _P]]:
    """Run the method in a worker, and cancel the node's earlier one in that group."""

    def decorate(method: _Method[_Node, _P]) -> _Method[_Node, _P]:
        @wraps(method)
        def start(node: _Node, /, *args: _P.args, **kwargs: _P.kwargs) -> None:
            calls = [partial(method, node, *args, **kwargs)]  # a worker outlives its work, and must not hold a run

            def work() -> None:
                head_start = QUICK_SECONDS if group in ANSWER_A_KEY else 0
                with cancellable(get_current_worker().cancelled_event, head_start):
                    calls.pop()()

            node.run_worker(work, group, group, thread=True, exclusive=True)

        return start

    return decorate


def is_working(node: DOMNode, *groups: str) -> bool:
    """Whether one of the node's workers in these groups has yet to finish."""
    own = (worker for worker in node.workers if worker.node is node and worker.group in groups)
    return any(not (worker.is_finished or worker.is_cancelled) for worker in own)
