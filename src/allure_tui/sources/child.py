"""A helper process that answers one request at a time. Messages are bytes behind a four-byte length."""

import contextlib
import fcntl
import os
import select
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence


class Child:
    """The helper is told the numbers of its two pipes, so whatever it prints cannot garble an answer."""

    def __init__(self, command: Sequence[str], cwd: str | None = None) -> None:
        their_input, self._requests = os.pipe()
        self._answers, their_output = os.pipe()
        with contextlib.suppress(AttributeError, OSError):  # on Linux, room for the helper to work ahead
            fcntl.fcntl(their_output, fcntl.F_SETPIPE_SZ, 2**20)
        try:
            self._process = subprocess.Popen(
                [*command, str(their_input), str(their_output)],
                cwd=cwd,
                pass_fds=(their_input, their_output),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                process_group=0,
            )
        finally:
            os.close(their_input)
            os.close(their_output)

    @classmethod
    def python(cls, module: str) -> "Child":
        # -P keeps the user's project, which is the working directory, off the import path.
        return cls([sys.executable, "-P", "-m", module])

    def give_way(self) -> None:
        """To our screen, or to the user's tests."""
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, self._process.pid, 10)

    def send(self, request: bytes) -> None:
        with contextlib.suppress(BrokenPipeError):  # receive() reports the helper's death
            _write(self._requests, request)

    def receive(self, seconds: float | None = None) -> bytes:
        """Raises EOFError if the helper ends first, and TimeoutError if the time does."""
        return _read(self._answers, None if seconds is None else time.monotonic() + seconds)

    def close(self) -> None:
        """End the helper and all that it started."""
        if self._process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
            os.close(self._requests)
            os.close(self._answers)


def serve(answer: Callable[[bytes], Iterable[bytes]]) -> None:
    """The helper's side: give each request its answers, until the parent goes away."""
    requests, answers = map(int, sys.argv[-2:])
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            for message in answer(_read(requests, None)):
                _write(answers, message)


def _write(pipe: int, message: bytes) -> None:
    with open(pipe, "wb", closefd=False) as stream:
        stream.write(len(message).to_bytes(4) + message)


def _read(pipe: int, deadline: float | None) -> bytes:
    def exactly(size: int) -> bytes:
        parts = []
        while size:
            if deadline is not None and not select.select([pipe], [], [], max(0, deadline - time.monotonic()))[0]:
                raise TimeoutError
            if not (part := os.read(pipe, size)):
                raise EOFError
            parts.append(part)
            size -= len(part)
        return b"".join(parts)

    return exactly(int.from_bytes(exactly(4)))
