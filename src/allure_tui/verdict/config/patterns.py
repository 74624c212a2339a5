"""Match the user's regular expressions within a time limit.

An allurerc has JavaScript's syntax, and is matched in a child process that an alarm can end. Allure 2's categories.json
has Java's syntax, and is matched in this process.
"""

import json
import signal
from functools import cache
from itertools import compress, count
from threading import Lock
from typing import NamedTuple

import regex

from allure_tui.inputs.child import Child, serve
from allure_tui.model.errors import InputError
from allure_tui.model.text import COLOUR_CODE

PATIENCE_SECONDS = 5
_MESSAGES_AT_A_TIME = 50

_QUOTED = regex.compile(r"\\Q(.*?)(?:\\E|$)|\\.", regex.DOTALL)


class Pattern(NamedTuple):
    source: str
    flags: str
    where: str
    """Where the pattern is in the config, for error messages."""


class Patterns:
    """Matches messages in a process of its own, which starts when it is first needed."""

    def __init__(self) -> None:
        self._child: Child | None = None
        self._sent: list[str] | None = None
        self._turn = Lock()

    def close(self) -> None:
        if self._child:
            self._child.close()

    def search(self, source: str, flags: str, messages: list[str], where: str) -> list[int]:
        """Return the indexes of the messages that hold the pattern. `where` names the pattern in an InputError.

        If `messages` is the same list as in the last call, it is not sent to the child again.
        """
        with self._turn:
            return self._ask(source, flags, messages, where)

    def _ask(self, source: str, flags: str, messages: list[str], where: str) -> list[int]:
        if self._child is None:
            self._child = Child.python("allure_tui.verdict.config.patterns")
        self._child.send(json.dumps([source, flags, None if messages is self._sent else messages]).encode())
        self._sent = messages
        try:
            found: list[int] | None = json.loads(self._child.receive())
        except EOFError:
            raise InputError(
                f"{where} ran for {PATIENCE_SECONDS} seconds on a few messages and was stopped. "
                "A repeat inside a repeat, such as (a+)+, can run for ever."
            ) from None
        if found is None:
            raise InputError(f"{where} is not a valid JavaScript regular expression.")
        return found


class _Searcher:
    """The other process's side of `Patterns.search`. It answers null to a pattern that is not valid."""

    def __init__(self) -> None:
        from regress import Regex

        self._compiled = cache(Regex)
        self._messages: list[str] = []

    def answer(self, request: bytes) -> bytes:
        from regress import RegressError

        source, flags, messages = json.loads(request)
        if messages is not None:
            self._messages = messages
        try:
            find = self._compiled(source, flags).find
        except (RegressError, UnicodeError):
            return b"null"
        found: list[int] = []
        for start in range(0, len(self._messages), _MESSAGES_AT_A_TIME):
            signal.alarm(PATIENCE_SECONDS)  # with no handler it ends the process, even if the parent has gone
            found += compress(count(start), map(find, self._messages[start : start + _MESSAGES_AT_A_TIME]))
        signal.alarm(0)
        return json.dumps(found).encode()


@cache
def compiled(pattern: Pattern) -> "regex.Pattern[str]":
    """Compile a pattern that has Java's syntax. Raises InputError."""
    source = _QUOTED.sub(_unquoted, pattern.source)
    try:
        return regex.compile(source, regex.DOTALL)
    except (regex.error, RecursionError):
        raise InputError(f"{pattern.where} is not a valid regular expression.") from None


def _unquoted(match: "regex.Match[str]") -> str:
    return match[0] if match[1] is None else regex.escape(match[1])


def matches_whole(pattern: Pattern, text: str) -> bool:
    """Tell whether a Java pattern matches the whole text. An empty text never matches. Raises InputError."""
    try:
        return bool(text and compiled(pattern).fullmatch(COLOUR_CODE.sub("", text), timeout=PATIENCE_SECONDS))
    except TimeoutError:
        raise InputError(f"{pattern.where} ran for {PATIENCE_SECONDS} seconds on one text and was stopped.") from None


if __name__ == "__main__":
    serve(_Searcher().answer)
