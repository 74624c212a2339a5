"""Slow work in a thread, of which only the latest request matters."""

import time
from collections.abc import Callable, Hashable
from contextlib import AbstractContextManager, nullcontext
from threading import Thread
from typing import Generic, TypeVar

from allure_tui.pacing import stand_aside

_T = TypeVar("_T")
Pause = Callable[[], None]
Work = Callable[[Pause], _T]
_REST = 2
"""While results keep arriving, a job rests this many times as long as it worked."""


class _Abandoned(Exception):
    pass


class Job(Generic[_T]):
    def __init__(self, wake: Callable[[], None], turn: AbstractContextManager[object] | None = None) -> None:
        """Jobs that share a `turn` run one at a time, which leaves the screen more of the interpreter."""
        self.result: _T | None = None
        self._wake, self._turn = wake, turn or nullcontext()
        self._question: Hashable = None
        self._data: Hashable = None
        self._started_on: Hashable = None
        self._answered: Hashable = None
        self._running: object = None
        self._outcome: tuple[object, _T | Exception] | None = None
        self._rested_at = 0.0

    @property
    def busy(self) -> bool:
        return self._data != self._answered

    def want(self, question: Hashable, data: Hashable, prepare: Callable[[], Work[_T]]) -> bool:
        """Whether `result` has changed. A new question drops the old answer; with new data it stands in meanwhile."""
        before = self.result
        if question != self._question:
            self.drop()
            self._question = question
        self._data = data
        if self._outcome and self._outcome[0] is self._running:
            outcome, self._outcome, self._running = self._outcome[1], None, None
            if isinstance(outcome, Exception):
                raise outcome
            self.result, self._answered = outcome, self._started_on
        if self.busy and not self._running and time.monotonic() >= self._rested_at:
            self._running, self._started_on = object(), data
            Thread(target=self._run, args=(self._running, prepare()), daemon=True).start()
        return self.result is not before

    def drop(self) -> None:
        self.result = self._question = self._data = self._answered = self._running = None
        self._rested_at = 0

    def _run(self, token: object, work: Work[_T]) -> None:
        def pause() -> None:
            stand_aside()
            if not done and self._running is not token:
                raise _Abandoned

        done = False
        with self._turn:
            began = time.monotonic()
            try:
                pause()
                outcome: _T | Exception = work(pause)
            except _Abandoned:
                return
            except Exception as error:  # raised again in the thread that asked
                outcome = error
        done = True
        if self._running is token:
            self._rested_at = time.monotonic() + _REST * (time.monotonic() - began)
            self._outcome = token, outcome
            self._wake()
