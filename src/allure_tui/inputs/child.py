"""A child process that answers requests in their order. Messages are bytes behind a four-byte length."""

import contextlib
import fcntl
import math
import os
import select
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from queue import SimpleQueue
from threading import Thread

from allure_tui.model.pacing import checkpoint

_LENGTH_BYTES = 4
_PIPE_BYTES = 2**20
_LOW_PRIORITY = 10
_WAIT_SECONDS = 0.1


class Child:
    """The parent's side. The child is told the numbers of two pipes, so whatever it prints cannot garble an answer."""

    def __init__(self, command: Sequence[str], cwd: str | None = None) -> None:
        self._answers_due = 0
        """How many answers are owed. It exceeds one after a cancelled wait, whose answer is then passed over."""
        its_input, self._requests = os.pipe()
        self._answers, its_output = os.pipe()
        with contextlib.suppress(AttributeError, OSError):  # on Linux, room for the child to work ahead
            fcntl.fcntl(its_output, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
        try:
            self._process = subprocess.Popen(
                [*command, str(its_input), str(its_output)],
                cwd=cwd,
                pass_fds=(its_input, its_output),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
        finally:
            os.close(its_input)
            os.close(its_output)

    @classmethod
    def python(cls, module: str) -> "Child":
        """Start a child that runs one of our modules."""
        # -P keeps the user's project, which is the working directory, off the import path.
        return cls([sys.executable, "-P", "-m", module])

    def lower_priority(self) -> None:
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, self._process.pid, _LOW_PRIORITY)

    def send(self, request: bytes) -> None:
        with contextlib.suppress(BrokenPipeError):  # receive() reports the child's death
            _write_message(self._requests, request)

    def has_answered(self) -> bool:
        """Whether an answer has begun to come, or the child has ended."""
        return _has_data(self._answers, 0)

    def receive(self, seconds: float = math.inf) -> bytes:
        """Return the next answer. Raises EOFError if the child ends first, and TimeoutError if it is silent so long."""
        self._answers_due += 1
        while True:
            _await_data(self._answers, seconds)
            answer = _read_message(self._answers)
            self._answers_due -= 1
            if not self._answers_due:
                return answer

    def close(self) -> None:
        """End the child and all that it started."""
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            os.close(self._requests)
            os.close(self._answers)


def serve(answer: Callable[[bytes], bytes]) -> None:
    """The child's side: give each request its answer, until the parent goes away."""
    requests, answers = map(int, sys.argv[-2:])
    inbox: SimpleQueue[bytes | None] = SimpleQueue()
    Thread(target=_take_in, args=(requests, inbox), daemon=True).start()
    with contextlib.suppress(BrokenPipeError):
        for request in iter(inbox.get, None):
            _write_message(answers, answer(request))


def _take_in(requests: int, inbox: SimpleQueue[bytes | None]) -> None:
    """Read requests as soon as they come. Otherwise the parent and the child could both block while sending."""
    with contextlib.suppress(EOFError):
        while True:
            inbox.put(_read_message(requests))
    inbox.put(None)


def _write_message(pipe: int, message: bytes) -> None:
    with open(pipe, "wb", closefd=False) as stream:
        stream.write(len(message).to_bytes(_LENGTH_BYTES) + message)


def _read_message(pipe: int) -> bytes:
    length = int.from_bytes(_read_exactly(pipe, _LENGTH_BYTES))
    return _read_exactly(pipe, length)


def _read_exactly(pipe: int, size: int) -> bytes:
    parts = []
    while size:
        part = os.read(pipe, size)
        if not part:
            raise EOFError
        parts.append(part)
        size -= len(part)
    return b"".join(parts)


def _await_data(pipe: int, seconds: float) -> None:
    """Wait for data, or raise TimeoutError.

    Short waits are counted, since a deadline could pass while we are suspended.
    """
    waited = 0.0
    while not _has_data(pipe, _WAIT_SECONDS):
        checkpoint()
        waited += _WAIT_SECONDS
        if waited >= seconds:
            raise TimeoutError


def _has_data(pipe: int, within_seconds: float) -> bool:
    readable, _, _ = select.select([pipe], [], [], within_seconds)
    return bool(readable)
