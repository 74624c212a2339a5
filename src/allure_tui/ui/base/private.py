"""The places in which Textual's public names are not enough. They are why pyproject.toml pins its version.

Input: Textual's own thread ends at one byte that is not UTF-8, and takes Esc followed at once by another key for
something else. Over SSH both happen, so we run its parser from a loop of our own.

Images: Textual has no public way to write codes of our own, nor to hear the terminal's answers.

Crashes: Textual's report prints local variables, which may hold secrets, and there is no setting for that.
"""

import codecs
import os
import re
import select
from dataclasses import dataclass
from typing import TypeVar

from textual import events
from textual._xterm_parser import XTermParser
from textual.app import App
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from allure_tui.ui.base.graphics import ANSWER

_T = TypeVar("_T")
_ESC = b"\x1b"
_LONE_ESC = re.compile(r"\x1b(?![\[O])")
_UNFINISHED_ANSWER = re.compile(rb"\x1b(_G[^\x1b]*\x1b?|\[[?6][\d;]*)$")
_ALT_KEYS = {"\x1bb": "alt+b", "\x1bf": "alt+f", "\x1b\x7f": "alt+backspace"}
"""These keys edit by words in a prompt, if they come by themselves."""
_TICK_SECONDS = 0.1
_REST_OF_A_SEQUENCE_SECONDS = 0.01
"""A terminal writes a key's sequence in one piece, so this is only for a read that ends in its middle."""


@dataclass
class TerminalAnswered(Message):
    answer: re.Match[str]


class Driver(LinuxDriver):
    def _take_answers(self, typed: str) -> str:
        """Hand on what the terminal says of its graphics, and return the keys."""
        for answer in ANSWER.finditer(typed):
            self.send_message(TerminalAnswered(answer))
        return ANSWER.sub("", typed)

    def run_input_thread(self) -> None:
        parser = XTermParser()
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        while not self.exit_event.is_set():
            try:
                typed = decode(self._read_keys())
            except (EOFError, OSError):  # the terminal has gone
                return
            self._parse(self._take_answers(typed), parser)
            for message in parser.tick():
                self.process_message(message)

    def _read_keys(self) -> bytes:
        data = self._read_within(_TICK_SECONDS)
        while (seconds := _wait_for_the_rest(data)) and (more := self._read_within(seconds)):
            data += more
        return data

    def _read_within(self, seconds: float) -> bytes:
        readable, _, _ = select.select([self.fileno], [], [], seconds)
        if not readable:
            return b""
        if data := os.read(self.fileno, 4096):
            return data
        raise EOFError

    def _parse(self, typed: str, parser: XTermParser) -> None:
        if typed in _ALT_KEYS:
            self.process_message(events.Key(_ALT_KEYS[typed], None))
            return
        for number, between_escapes in enumerate(_LONE_ESC.split(typed)):
            if number:
                self.process_message(events.Key("escape", None))
            if between_escapes:  # to the parser, nothing means the end
                for message in parser.feed(between_escapes):
                    self.process_message(message)


def _wait_for_the_rest(data: bytes) -> float:
    if _UNFINISHED_ANSWER.search(data):
        return _TICK_SECONDS
    return _REST_OF_A_SEQUENCE_SECONDS if data.endswith(_ESC) else 0


class QuietlyCrashingApp(App[_T], inherit_bindings=False):
    """Keeps the exception that ended it, and prints nothing."""

    failure: Exception | None = None

    def write_codes(self, codes: str) -> None:
        """Send the codes to the terminal as they are, after all that has been painted."""
        if self._driver and codes:
            self._driver.write(codes)

    def _handle_exception(self, error: Exception) -> None:
        self.failure = self.failure or error
        super()._handle_exception(error)

    def _fatal_error(self) -> None:
        self._close_messages_no_wait()
