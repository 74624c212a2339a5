"""Find, signal, suspend and resume every process that a command has started."""

import os
import signal
import time
from collections import defaultdict
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from threading import RLock
from types import FrameType
from typing import Protocol

import psutil

MARKER = "ALLURE_TUI_RUN"
"""A variable that every descendant inherits, so that one which leaves the session is still found."""
_MOST_ROUNDS = 10


class ProcessTree:
    """The processes of a session's leader: those in its session, those with its mark, and their descendants."""

    def __init__(self, leader: int, mark: str) -> None:
        self._leader = leader
        self._mark = mark
        self._seen: set[psutil.Process] = set()
        """The processes found so far. They still count if they have since lost every tie to the others."""

    def find(self) -> set[psutil.Process]:
        """Return the command's processes that are still alive."""
        tied = []
        children_of = defaultdict(list)
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if process.status() == psutil.STATUS_ZOMBIE:
                    continue
                children_of[process.ppid()].append(process)
                if process in self._seen or self._is_tied(process):
                    tied.append(process)
        found = set()
        while tied:
            process = tied.pop()
            found.add(process)
            tied += children_of.pop(process.pid, [])
        self._seen.update(found)
        return found

    def signal(self, processes: Set[psutil.Process], number: int) -> None:
        """Signal the leader's group, and those of the processes that have left it. None gets the signal twice."""
        self.signal_group(number)
        self._signal_outsiders(processes, number)

    def signal_group(self, number: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._leader, number)

    def freeze(self) -> set[psutil.Process]:
        """Suspend all the processes, and return them.

        It takes SIGSTOP: the group has no shell to resume it, and the kernel drops a SIGTSTP to such a group.
        """
        self.signal_group(signal.SIGSTOP)
        frozen: set[psutil.Process] = set()
        for _ in range(_MOST_ROUNDS):  # one outside the group can start another before its turn comes
            running = self.find() - frozen
            if not running:
                break
            self._signal_outsiders(running, signal.SIGSTOP)
            frozen |= running
        return frozen

    def thaw(self, frozen: Set[psutil.Process]) -> None:
        """Resume what `freeze` returned. The group comes last, so that it does not see a child suspended."""
        self._signal_outsiders(frozen, signal.SIGCONT)
        self.signal_group(signal.SIGCONT)

    def _is_tied(self, process: psutil.Process) -> bool:
        return os.getsid(process.pid) == self._leader or process.environ().get(MARKER) == self._mark

    def _signal_outsiders(self, processes: Set[psutil.Process], number: int) -> None:
        for process in processes:
            with suppress(psutil.Error, OSError):
                if os.getpgid(process.pid) != self._leader:
                    process.send_signal(number)


def name_of(process: psutil.Process) -> str:
    """Return the name of the process's program. Its arguments are left out, since they may hold secrets."""
    try:
        return process.name()
    except psutil.Error:
        return f"process {process.pid}"


class Suspension:
    """Suspends and resumes a tree of processes. Any thread may use it, and so may a signal handler."""

    def __init__(self, tree: ProcessTree) -> None:
        self._tree = tree
        self._lock = RLock()  # a signal handler can come upon its own thread holding it
        self._frozen: set[psutil.Process] = set()
        self._began: float | None = None
        self._seconds_suspended = 0.0

    def clock(self) -> float:
        """Return the seconds on a clock that stands still while the processes are suspended."""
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


class Suspendable(Protocol):
    def suspend(self) -> None: ...

    def resume(self) -> None: ...


@contextmanager
def suspending_together(command: Suspendable) -> Iterator[None]:
    """Within this, Ctrl+Z suspends the command and then us, and `fg` or `bg` resumes both. For the main thread."""

    def suspend_both(number: int, frame: FrameType | None) -> None:
        signal.signal(signal.SIGTSTP, signal.SIG_IGN)  # a second press must not suspend us twice
        try:
            command.suspend()
            signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            signal.raise_signal(signal.SIGTSTP)  # returns when we are resumed, or at once if no shell could do that
        finally:
            signal.signal(signal.SIGTSTP, suspend_both)
            command.resume()

    before = signal.getsignal(signal.SIGTSTP)
    if before != signal.SIG_IGN:  # whoever started us wants it ignored
        signal.signal(signal.SIGTSTP, suspend_both)
    try:
        yield
    finally:
        signal.signal(signal.SIGTSTP, before)
