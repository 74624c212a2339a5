"""Slow work in a thread, of which only the latest request matters."""

import time
from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

from allure_tui.background import RightOfWay, Worker, checkpoint

_T = TypeVar("_T")
Work = Callable[[], _T]
_REST = 2
"""While results keep arriving, a job rests this many times as long as it worked."""


class Background:
    """What the explorer's threads share: their way of standing aside, and of asking for attention."""

    def __init__(self) -> None:
        self.right_of_way = RightOfWay()
        self.turn = Lock()
        """Jobs that take turns run one at a time, which leaves the screen more of the interpreter."""
        self.finished_jobs = 0
        self._listener: Callable[[], None] = lambda: None

    def listen(self, listener: Callable[[], None]) -> None:
        self._listener = listener

    def job_finished(self) -> None:
        self.finished_jobs += 1
        self.wake()

    def wake(self) -> None:
        """Say, from any thread, that there is something to collect."""
        self._listener()


class _Run(Generic[_T]):
    """One go at a job's work."""

    def __init__(self, work: Work[_T], data: Hashable, background: Background, turn: Lock) -> None:
        self.data = data
        self.outcome: _T | Exception | None = None
        self.rested_at = 0.0
        self._work = work
        self._background = background
        self._turn = turn
        self.worker = Worker(self._run, background.right_of_way)
        self.worker.start()

    def _run(self) -> None:
        with self._turn:
            checkpoint()
            began = time.monotonic()
            try:
                outcome: _T | Exception = self._work()
            except Exception as error:  # raised again in the thread that asked
                outcome = error
        ended = time.monotonic()
        self.rested_at = ended + _REST * (ended - began)
        self.outcome = outcome
        self._background.job_finished()


class Job(Generic[_T]):
    """The answer to one question, kept up to date as the data behind it change."""

    def __init__(self, background: Background, takes_turns: bool = True) -> None:
        self.result: _T | None = None
        self._background = background
        self._turn = background.turn if takes_turns else Lock()
        self._question: Hashable = None
        self._data: Hashable = None
        self._answered: Hashable = None
        self._running: _Run[_T] | None = None
        self._rested_at = 0.0

    @property
    def busy(self) -> bool:
        return self._data != self._answered

    def want(self, question: Hashable, data: Hashable, prepare: Callable[[], Work[_T]]) -> bool:
        """Collect a finished answer, and start on a newer one if needed. Returns whether `result` has changed.

        A new question drops the old answer; with only new data, it stands in meanwhile. `prepare` runs in this
        thread, and so can take a snapshot for the work that it returns.
        """
        before = self.result
        if question != self._question:
            self.drop()
            self._question = question
        self._data = data
        self._collect()
        if self.busy and not self._running and time.monotonic() >= self._rested_at:
            self._running = _Run(prepare(), data, self._background, self._turn)
        return self.result is not before

    def drop(self) -> None:
        if self._running:
            self._running.worker.cancelled.set()
        self._running = None
        self.result = None
        self._question = self._data = self._answered = None
        self._rested_at = 0

    def _collect(self) -> None:
        run = self._running
        if run is None or run.outcome is None:
            return
        self._running = None
        if isinstance(run.outcome, Exception):
            raise run.outcome
        self.result = run.outcome
        self._answered = run.data
        self._rested_at = run.rested_at
