"""Suspend and resume a command's processes, and keep the time for which they were let run."""

import time
from threading import RLock

import psutil

from allure_tui.runner.processes import ProcessTree


class Suspension:
    """Any thread may use it, and so may a signal handler."""

    def __init__(self, tree: ProcessTree) -> None:
        self._tree = tree
        self._lock = RLock()  # a signal handler can come upon its own thread holding it
        self._frozen: set[psutil.Process] = set()
        self._began: float | None = None
        self._seconds_suspended = 0.0

    def clock(self) -> float:
        """Seconds on a clock that stands still while the processes are suspended."""
        with self._lock:
            now = time.monotonic() if self._began is None else self._began
            return now - self._seconds_suspended

    def begin(self) -> None:
        with self._lock:
            if self._began is None:
                self._began = time.monotonic()
            self._frozen |= self._tree.freeze()

    def end(self) -> None:
        with self._lock:
            began = self._began
            if began is None:
                return
            self._began = None
            self._seconds_suspended += time.monotonic() - began
            frozen = self._frozen
            self._frozen = set()
            self._tree.thaw(frozen)
