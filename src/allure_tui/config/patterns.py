"""JavaScript regular expressions. They run in a child process, since only a process can be stopped mid-match."""

import json
import signal

from allure_tui.errors import InputError
from allure_tui.sources.child import Child, serve

PATIENCE_SECONDS = 5


class Patterns:
    """Matches messages in a process of its own, which starts when it is first needed."""

    def __init__(self) -> None:
        self._child: Child | None = None

    def close(self) -> None:
        if self._child:
            self._child.close()

    def search(self, source: str, flags: str, messages: list[str], where: str) -> list[bool]:
        """Whether the pattern is found in each message. `where` is its place in the config, for an InputError."""
        if self._child is None:
            self._child = Child.python("allure_tui.config.patterns")
        self._child.send(json.dumps([source, flags, messages]).encode())
        try:
            found: list[bool] | None = json.loads(self._child.receive())
        except EOFError:
            raise InputError(
                f"{where} ran for {PATIENCE_SECONDS} seconds on one message and was stopped. "
                "A repeat inside a repeat, such as (a+)+, can run for ever."
            ) from None
        if found is None:
            raise InputError(f"{where} is not a valid JavaScript regular expression.")
        return found


def _answer(request: bytes) -> bytes:
    """The other process's side of `Patterns.search`. It answers null to a pattern that is not valid."""
    from regress import Regex, RegressError

    source, flags, messages = json.loads(request)
    try:
        pattern = Regex(source, flags)
    except (RegressError, UnicodeError):
        return b"null"
    found = []
    for message in messages:
        signal.alarm(PATIENCE_SECONDS)  # with no handler it ends the process, even if the parent has gone
        found.append(pattern.find(message) is not None)
    signal.alarm(0)
    return json.dumps(found).encode()


if __name__ == "__main__":
    serve(lambda request: [_answer(request)])
