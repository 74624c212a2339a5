"""Run allure-tui on a real pseudo-terminal, and read its screen as a terminal would."""

import os
import sys
import time
from collections import deque

import pexpect
import pyte

COMMAND = [sys.executable, "-m", "allure_tui"]


class Terminal:
    def __init__(self, *arguments, size=(80, 24), cwd=None, env=None, command=COMMAND):
        self.screen = pyte.Screen(*size)
        self._stream = pyte.ByteStream(self.screen)
        self.written = b""
        self._collected = deque()
        base = {
            name: value for name, value in os.environ.items() if name not in ("NO_COLOR", "COLUMNS", "LINES", "TMUX")
        }
        settings = base | {"TERM": "xterm-256color", "COLORTERM": "truecolor", "LC_ALL": "C.UTF-8"} | (env or {})
        words = [*command[1:], *map(str, arguments)]
        self.child = pexpect.spawn(command[0], words, cwd=cwd and str(cwd), env=settings, dimensions=size[::-1])
        self.child.delaybeforesend = self.child.delayafterread = None

    def __enter__(self):
        return self

    def __exit__(self, *error):
        try:
            self.child.close(force=True)
        except pexpect.ExceptionPexpect:  # it has been killed, but a gigabyte takes a while to free
            self.child.wait()

    @property
    def text(self):
        rows = (self.screen.buffer[y] for y in range(self.screen.lines))
        return "\n".join("".join(row[x].data for x in range(self.screen.columns)) for row in rows)

    def read(self, seconds):
        """Returns at the first output, with the time at which it came."""
        if not (self._collected or self._receive(seconds)):
            return None
        came, data = self._collected.popleft()
        self.written += data
        self._stream.feed(data)
        return came

    def collect(self, seconds=0.12):
        """Take in output and leave it for `read`. Parsing is slow, and would hold up a writer that is being timed."""
        deadline = time.perf_counter() + seconds
        while (left := deadline - time.perf_counter()) > 0:
            self._receive(left)

    def _receive(self, seconds):
        try:
            data = self.child.read_nonblocking(2**20, seconds)
        except (pexpect.TIMEOUT, pexpect.EOF):
            return False
        self._collected.append((time.perf_counter(), data))
        return True

    def drain(self, quiet=0.1):
        while self.read(quiet):
            pass

    def wait_for(self, wanted, seconds=30):
        """Text, or a test of the screen's text. Returns the time at which it showed."""
        shows = wanted if callable(wanted) else lambda text: wanted in text
        came = time.perf_counter()
        deadline = came + seconds
        while not shows(self.text):
            assert time.perf_counter() < deadline, f"{wanted!r} is not on the screen:\n{self.text}"
            came = self.read(0.05) or came
        return came

    def send(self, keys):
        os.write(self.child.child_fd, keys if isinstance(keys, bytes) else keys.encode())

    def resize(self, columns, rows):
        self.screen.resize(rows, columns)
        self.child.setwinsize(rows, columns)

    def exit_code(self, seconds=20):
        deadline = time.monotonic() + seconds
        while self.child.isalive():
            assert time.monotonic() < deadline, f"it has not ended:\n{self.text}"
            self.read(0.05)
        self.drain(0.01)
        assert self.child.signalstatus is None, f"a signal has ended it:\n{self.text}"
        return self.child.exitstatus
