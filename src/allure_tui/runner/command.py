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
from allure_tui.text import plural, some

GRACE_SECONDS = 5
LINGER_SECONDS = 2
"""How long a process may outlive the command, and still end by itself."""
_POLL_SECONDS = 0.03
_MARKER = "ALLURE_TUI_RUN"
"""Inherited by every descendant, so that one which leaves the process group is still found."""


class Command:
    def __init__(self, words: Sequence[str], output: int | None = None, columns: int = 0) -> None:
        """`output` is a file descriptor for standard output, or PIPE for both streams. By default they are ours."""
        self.words = words
        self.ended = Event()
        """Set once the command has exited, and what it left running has ended too or has had its time."""
        self._ended_by_us: set[str] = set()
        """The names of the processes that outlived the command. Their arguments may hold secrets."""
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
        deadline = time.monotonic() + LINGER_SECONDS
        while self._members(set()) and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        self.ended.set()

    @property
    def is_running(self) -> bool:
        return self.process.returncode is None

    def interrupt(self, number: int) -> None:
        """Pass a signal on, and see to it that the command ends."""
        self.interrupted_by = signal.Signals(number)
        self._signal_group(number)
        Thread(target=self.stop, args=(None,), daemon=True).start()

    def stop(self, first: int | None = signal.SIGTERM) -> None:
        """Returns when no process of the command's is left."""
        with self._stopping:
            members = self._members(set())
            if not self.is_running:
                self._ended_by_us.update(map(_name_of, members))
            if members and first:
                self._signal(members, first)
            deadline = time.monotonic() + GRACE_SECONDS
            while (members := self._members(members)) and time.monotonic() < deadline + 1:
                if time.monotonic() >= deadline:
                    self._signal(members, signal.SIGKILL)
                elif not first and not self.is_running:  # what outlives the command has had no signal to act on
                    self._signal(members, first := signal.SIGTERM)
                time.sleep(_POLL_SECONDS)
        self.ended.wait(1)

    @property
    def outcome(self) -> str:
        code = self.process.returncode
        if code is None:
            return "is running"
        return f"exited with {code}" if code >= 0 else f"was ended by signal {-code}"

    def gaps(self, failing: int) -> list[str]:
        """Why the results of the ended command may not be all of them, given how many tests fail."""
        if self.interrupted_by:
            return [f"the command was interrupted by {self.interrupted_by.name}"]
        gaps = []
        if unexplained := self._unexplained_exit(failing):
            gaps.append(unexplained)
        if self._ended_by_us:
            names = some(sorted(self._ended_by_us))
            gaps.append(
                f"the command left {names} running, which was ended and may have had results to write "
                "(have the command wait for it, or stop it)"
            )
        return gaps

    def _unexplained_exit(self, failing: int) -> str:
        """Runners exit with 1, or with the number of tests that still fail after their retries."""
        code = self.process.returncode
        if code == 0:
            return ""
        if code < 0:
            return f"the command {self.outcome}"
        if not failing:
            return f"the command {self.outcome} and left no failing result"
        if code in (1, failing):
            return ""
        return f"the command {self.outcome}, which {plural(failing, 'failing test')} cannot explain"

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


def _name_of(process: psutil.Process) -> str:
    try:
        return process.name()
    except psutil.Error:
        return f"process {process.pid}"
