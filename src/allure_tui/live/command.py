"""The user's test command, and every process that it starts."""

import contextlib
import os
import signal
import subprocess
import time
import uuid
from collections.abc import Sequence
from threading import Event, Lock, Thread

import psutil

from allure_tui.errors import InputError
from allure_tui.gate.run import Run

GRACE_SECONDS = 5
_MARKER = "ALLURE_TUI_RUN"
"""Inherited by every descendant, so that one which leaves the process group is still found."""


class Command:
    def __init__(self, words: Sequence[str], output: int | None = None, columns: int = 0) -> None:
        """`output` is a file descriptor for standard output, or PIPE for both streams. By default they are ours."""
        self.words = words
        self.ended = Event()
        self.interrupted_by: signal.Signals | None = None
        self._mark = uuid.uuid4().hex
        self._stopping = Lock()
        piped = output == subprocess.PIPE
        width = {"COLUMNS": str(columns)} if columns else {}
        try:
            self.process = subprocess.Popen(
                words,
                bufsize=0,
                stdin=subprocess.DEVNULL if piped else None,
                stdout=output,
                stderr=subprocess.STDOUT if piped else None,
                env=os.environ | width | {_MARKER: self._mark},
                start_new_session=True,
            )
        except OSError as error:
            hint = " It runs with no shell: give each word by itself." if " " in words[0] or "=" in words[0] else ""
            raise InputError(f"The command {words[0]} cannot start: {str(error.strerror).lower()}.{hint}") from None
        Thread(target=self._wait, daemon=True).start()

    def _wait(self) -> None:
        self.process.wait()
        self.ended.set()

    def interrupt(self, number: int) -> None:
        """Pass a signal on, and see to it that the command ends."""
        self.interrupted_by = signal.Signals(number)
        self._signal_group(number)
        Thread(target=self.stop, args=(None,), daemon=True).start()

    def stop(self, first: int | None = signal.SIGTERM) -> None:
        """Returns when no process of the command's is left."""
        with self._stopping:
            members = self._members(set())
            if members and first:
                self._signal(members, first)
            deadline = time.monotonic() + GRACE_SECONDS
            while (members := self._members(members)) and time.monotonic() < deadline + 1:
                if time.monotonic() >= deadline:
                    self._signal(members, signal.SIGKILL)
                elif not first and self.ended.is_set():  # what outlives the command has had no signal to act on
                    self._signal(members, first := signal.SIGTERM)
                time.sleep(0.03)
        self.ended.wait(1)

    @property
    def outcome(self) -> str:
        code = self.process.returncode
        if code is None:
            return "is running"
        return f"exited with {code}" if code >= 0 else f"was ended by signal {-code}"

    def gaps(self, run: Run) -> list[str]:
        """Why the results of the ended command may not be all of them."""
        if self.interrupted_by:
            return [f"the command was interrupted by {self.interrupted_by.name}"]
        if (code := self.process.returncode) < 0:
            return [f"the command {self.outcome}"]
        counts = run.store.counts()
        unexplained = code and not counts["failed"] + counts["broken"]
        return [f"the command {self.outcome} and left no failing result"] if unexplained else []

    def _members(self, known: set[psutil.Process]) -> set[psutil.Process]:
        members = set()
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error, OSError):
                ours = process in known or os.getsid(process.pid) == self.process.pid
                if (ours or process.environ().get(_MARKER) == self._mark) and process.status() != psutil.STATUS_ZOMBIE:
                    members |= {process, *(() if process in known else process.children(recursive=True))}
        return members

    def _signal(self, members: set[psutil.Process], number: int) -> None:
        self._signal_group(number)
        for process in members:
            with contextlib.suppress(psutil.Error, OSError):
                if os.getpgid(process.pid) != self.process.pid:
                    process.send_signal(number)

    def _signal_group(self, number: int) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, number)
