"""The last lines that a command printed."""

import io
import re
from codecs import getincrementaldecoder
from collections import deque
from collections.abc import Callable
from threading import Thread
from typing import IO

MOST_LINES = 10_000
_LONGEST_LINE = 2000
_CURSOR_CODE = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class Output:
    def __init__(self, stream: IO[bytes], on_news: Callable[[], None] = lambda: None) -> None:
        self.lines: deque[str] = deque([""], MOST_LINES)
        self.version = 0
        self.on_news = on_news
        Thread(target=self._read, args=(stream,), daemon=True).start()

    def _read(self, stream: IO[bytes]) -> None:
        decoder = io.IncrementalNewlineDecoder(getincrementaldecoder("utf-8")("replace"), translate=True)
        with stream:
            while data := stream.read(2**16):
                # A runner's row of dots is shown as it grows.
                unfinished, *others = _CURSOR_CODE.sub("", self.lines[-1] + decoder.decode(data)).split("\n")
                self.lines[-1] = unfinished[:_LONGEST_LINE]
                self.lines.extend([line[:_LONGEST_LINE] for line in others])
                self.version += 1
                self.on_news()
