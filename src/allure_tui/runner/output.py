"""The last lines that a command printed."""

import io
import re
from codecs import getincrementaldecoder
from collections import deque
from threading import Thread
from typing import IO

MOST_LINES = 10_000
_LONGEST_LINE = 2000
_READ_BYTES = 2**16
_FLUSH_SECONDS = 1
_CURSOR_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Output:
    """Reads a stream in a thread."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.lines: deque[str] = deque([""], MOST_LINES)
        """The last is unfinished, so that a runner's row of dots is shown as it grows."""
        self.version = 0
        """Goes up with every change."""
        self._reader = Thread(target=self._read, args=(stream,), daemon=True)
        self._reader.start()

    def last_lines(self, most: int) -> list[str]:
        """Return the last that have any text, of a command that has ended."""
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
