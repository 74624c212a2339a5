"""A JavaScript or TypeScript config, kept alive in the user's own Node."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from threading import Lock
from typing import Any, NamedTuple

from allure_tui.inputs.child import Child
from allure_tui.model.errors import InputError, NeedsField
from allure_tui.model.text import first_line

PATIENCE_SECONDS = 10
_BRIDGE = os.path.join(os.path.dirname(__file__), "bridge.mjs")
_NO_TYPESCRIPT = ("ERR_UNKNOWN_FILE_EXTENSION", "ERR_NO_TYPESCRIPT")


class Script:
    """The running config. Whatever goes wrong in it is raised as an InputError."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.printed = False
        """Whether the config printed anything while it loaded."""
        self._turn = Lock()
        node = shutil.which("node")
        if not node:
            raise InputError(f"{path} is code, and there is no node on the PATH to run it. Install Node 20 or later.")
        try:
            self._child = Child([node, _BRIDGE, os.path.abspath(path)])
        except OSError as error:
            raise InputError(f"{path} is code, and node cannot be started: {error.strerror}.") from None

    def close(self) -> None:
        self._child.close()

    def describe(self, keys: Sequence[str]) -> Any:
        """Return the values of these keys of the config, with `{"$function": number}` for each function.

        The other parts come with their keys alone.
        """
        answer = self._ask({"keys": keys}, "It")
        self.printed = bool(answer["printed"])
        return answer["config"]

    def call(self, numbers: list[int], values: list[Any], what: str, withheld: Sequence[str] = ()) -> list[list[bool]]:
        """Call the functions with those `numbers` on each value, and return a row of answers for each value.

        Raises NeedsField if one asks for a field that is `withheld`. `what` names them in an error.
        """
        answer = self._ask({"numbers": numbers, "values": values, "withheld": withheld}, what)
        if "needs" in answer:
            raise NeedsField(answer["needs"])
        answers: list[list[bool]] = answer["answers"]
        return answers

    def _ask(self, request: dict[str, Any], subject: str) -> Any:
        """Send a request to the bridge and await its answer. An error's sentence starts with `subject`."""
        try:
            with self._turn:
                self._child.send(json.dumps(request).encode())
                answer = json.loads(self._child.receive(PATIENCE_SECONDS))
        except TimeoutError:
            self.close()
            raise InputError(f"{self.path}: {subject} did not finish within {PATIENCE_SECONDS} seconds.") from None
        except EOFError:
            self.close()
            raise InputError(
                f"{self.path}: Node ended with no answer. The config may call process.exit, "
                "wait for something that never comes, or need Node 20 or later."
            ) from None
        if "error" in answer:
            explanation = _explain(_Thrown(**answer["error"]), subject, answer["version"])
            raise InputError(f"{self.path}: {explanation}")
        return answer


class _Thrown(NamedTuple):
    """A JavaScript error, as the bridge reports it."""

    name: str
    code: str
    message: str
    line: int
    """The line in the config, or 0 if that is unknown."""

    @property
    def where(self) -> str:
        return f" at line {self.line}" if self.line else ""


def _explain(error: _Thrown, subject: str, node_version: str) -> str:
    """Say what went wrong in the config and, where that is known, what to do."""
    if error.code in _NO_TYPESCRIPT:
        return f"Node {node_version} cannot run TypeScript by itself. Install Allure 3, or use Node 22.18 or later."
    quoted = re.search(r"'([^']+)'", error.message)
    if error.code.endswith("MODULE_NOT_FOUND") and quoted:
        return f"It imports {quoted[1]}, which is not installed. Install the project's packages first."
    if error.name == "SyntaxError":
        return _explain_syntax_error(error, subject)
    return f"{subject} threw {error.name}{error.where}: {first_line(error.message)}"


def _explain_syntax_error(error: _Thrown, subject: str) -> str:
    """Describe a syntax error in our own words, since Node's message would quote the config."""
    cause = "imports a name that its module lacks" if "export named" in error.message else "has a syntax error"
    sentence = f"{subject} {cause}{error.where}."
    if re.search("token 'export'|import stat", error.message):
        return f"{sentence} Node reads it as CommonJS: name it .mjs."
    if not error.line:
        return f"{sentence} Node itself will show where."
    return sentence
