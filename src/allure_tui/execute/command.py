"""The user's test command and what it prints, from its start until none of its processes is left."""

import io
import os
import re
import signal
import subprocess
import time
import uuid
from codecs import getincrementaldecoder
from collections import deque
from collections.abc import Mapping, Sequence
from threading import Event, Lock, Thread
from typing import IO

from allure_tui.execute.processes import MARKER, ProcessTree, Suspension, name_of
from allure_tui.formats.files import reason_of
from allure_tui.model.errors import InputError
from allure_tui.model.text import plural, some

GRACE_SECONDS = 5
"""How long a process has to end after it was asked to, before it is killed."""
LINGER_SECONDS = 2
"""How long a process may outlive the command, and still end by itself."""
_KILL_SECONDS = 1
_POLL_SECONDS = 0.03

MOST_LINES = 10_000
_LONGEST_LINE = 2000
_READ_BYTES = 2**16
_FLUSH_SECONDS = 1
_CURSOR_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Command:
    """The running test command, in a session of its own. Time spent suspended counts against none of its limits."""

    def __init__(
        self,
        words: Sequence[str],
        output: int | None = None,
        columns: int = 0,
        variables: Mapping[str, str] = {},
        lock: int | None = None,
    ) -> None:
        """`output` is a file descriptor for standard output, or PIPE for both streams. By default they are ours.

        The command inherits the descriptor `lock`.
        """
        self.words = words
        self.ended = Event()
        """Set once the command has exited, and what it left running has ended too or has had its time."""
        self.interrupted_by: signal.Signals | None = None
        """The signal that we received and passed on to the command."""
        self.stopped_on_request = False
        mark = uuid.uuid4().hex
        self.process = _start(words, output, columns, {**variables, MARKER: mark}, lock)
        self._tree = ProcessTree(self.process.pid, mark)
        self._suspension = Suspension(self._tree)
        self._began = self._suspension.clock()
        self._stopping = Lock()
        self._is_gone = False
        """Whether all its processes have ended. After that, another process may have the number of its group."""
        self._ended_by_us: set[str] = set()
        """The names of the processes that outlived the command."""
        Thread(target=self._await_the_end, daemon=True).start()

    @property
    def is_running(self) -> bool:
        """Whether the command itself has yet to exit. It may be suspended."""
        return self.process.returncode is None

    @property
    def seconds(self) -> float:
        """The time since it started, less that for which it was suspended."""
        return self._suspension.clock() - self._began

    @property
    def outcome(self) -> str:
        """The words that complete the sentence "The command …"."""
        code = self.process.returncode
        if code is None:
            return "is running"
        if code < 0:
            return f"was ended by signal {-code}"
        return f"exited with {code}"

    def suspend(self) -> None:
        """Suspend all of its processes, until `resume` or any way of stopping it."""
        if not self._is_gone:
            self._suspension.begin()

    def resume(self) -> None:
        """Undo `suspend`. If the command is not suspended, do nothing."""
        self._suspension.end()

    def interrupt(self, number: int) -> None:
        """Pass on a signal that we received, and see to it that the command ends. Returns at once."""
        self.interrupted_by = signal.Signals(number)
        self._tree.find()  # some can be found only while their parent lives
        self._tree.signal_group(number)
        Thread(target=self._stop, kwargs={"has_been_asked": True}, daemon=True).start()

    def stop_on_request(self) -> None:
        """Stop the tests because the user wants that, which `gaps` will say. Returns at once."""
        if self.is_running:
            self.stopped_on_request = True
        Thread(target=self.stop, daemon=True).start()

    def stop(self) -> None:
        """Ask all of its processes to end, and kill those that do not. Returns when none is left."""
        self._stop(has_been_asked=False)

    def stop_by_interrupt(self) -> None:
        """If the command is running, send it SIGINT. Returns when none of its processes is left."""
        if self.is_running:
            self.resume()
            self._tree.find()
            self._tree.signal_group(signal.SIGINT)
            self._stop(has_been_asked=True)

    def gaps(self, failing: int) -> list[str]:
        """Return the reasons why the ended command may not have written all its results, given how many tests fail."""
        if self.interrupted_by:
            return [f"the command was interrupted by {self.interrupted_by.name}"]
        if self.stopped_on_request:
            return ["the tests were stopped before their end"]
        gaps = []
        if unexplained := self._unexplained_exit(failing):
            gaps.append(unexplained)
        if self._ended_by_us:
            names = some(sorted(self._ended_by_us))
            gaps.append(
                f"the command left {names} running, which was ended and may have had more results to write "
                "(have the command wait for it, or stop it)"
            )
        return gaps

    def _unexplained_exit(self, failing: int) -> str:
        """Say what is odd about the exit code, or return "".

        Runners exit with 1, or with the number of failing tests.
        """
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

    def _await_the_end(self) -> None:
        self.process.wait()
        clock = self._suspension.clock
        deadline = clock() + LINGER_SECONDS
        while self._tree.find() and clock() < deadline:
            time.sleep(_POLL_SECONDS)
        self.ended.set()

    def _stop(self, has_been_asked: bool) -> None:
        self.resume()  # a suspended process acts on no signal but SIGKILL
        with self._stopping:
            if not self._is_gone:
                self._end_the_processes(has_been_asked)
        self.ended.wait(_KILL_SECONDS)

    def _end_the_processes(self, has_been_asked: bool) -> None:
        """Send SIGTERM, and SIGKILL after the grace period.

        A command that `has_been_asked` by another signal is left to act on that. Only what outlives it gets SIGTERM.
        """
        left = self._tree.find()
        if not self.is_running:
            self._ended_by_us.update(map(name_of, left))
        clock = self._suspension.clock
        kill_at = clock() + GRACE_SECONDS
        sent_sigterm = False
        while left and clock() < kill_at + _KILL_SECONDS:
            is_acting_on_a_signal = has_been_asked and self.is_running
            if clock() >= kill_at:
                self._tree.signal(left, signal.SIGKILL)
            elif not sent_sigterm and not is_acting_on_a_signal:
                self._tree.signal(left, signal.SIGTERM)
                sent_sigterm = True
            time.sleep(_POLL_SECONDS)
            left = self._tree.find()
        self._is_gone = not left


def _start(
    words: Sequence[str], output: int | None, columns: int, variables: dict[str, str], lock: int | None
) -> "subprocess.Popen[bytes]":
    environment = os.environ | variables
    if columns:
        environment["COLUMNS"] = str(columns)
    is_piped = output == subprocess.PIPE
    try:
        return subprocess.Popen(
            words,
            bufsize=0,
            stdin=subprocess.DEVNULL if is_piped else None,
            stdout=output,
            stderr=subprocess.STDOUT if is_piped else None,
            env=environment,
            start_new_session=True,
            pass_fds=() if lock is None else (lock,),
        )
    except OSError as error:
        program = words[0]
        message = f"The command {program} cannot start: {reason_of(error)}."
        if " " in program or "=" in program:
            message += " It runs with no shell: give each word by itself."
        raise InputError(message) from None


class Output:
    """The last lines that a command has printed, which a thread keeps reading."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.lines: deque[str] = deque([""], MOST_LINES)
        """The last line is unfinished, so that a runner's row of dots is shown as it grows."""
        self.version = 0
        """A number that goes up with every change."""
        self._reader = Thread(target=self._read, args=(stream,), daemon=True)
        self._reader.start()

    def last_lines(self, most: int) -> list[str]:
        """Return the last lines that are not blank. The command must have ended."""
        self._reader.join(_FLUSH_SECONDS)
        return [line.strip() for line in list(self.lines) if line.strip()][-most:]

    def _read(self, stream: IO[bytes]) -> None:
        utf8 = getincrementaldecoder("utf-8")("replace")
        decoder = io.IncrementalNewlineDecoder(utf8, translate=True)
        with stream:
            while data := stream.read(_READ_BYTES):
                self._append(decoder.decode(data))
                self.version += 1

    def _append(self, text: str) -> None:
        plain = _CURSOR_CODE.sub("", self.lines[-1] + text)
        continued, *new = [line[:_LONGEST_LINE] for line in plain.split("\n")]
        self.lines[-1] = continued
        self.lines.extend(new)
