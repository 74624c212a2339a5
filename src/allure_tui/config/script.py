"""A JavaScript or TypeScript config, kept alive in the user's own Node."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from typing import Any

from allure_tui.errors import InputError
from allure_tui.sources.child import Child
from allure_tui.text import first_line

PATIENCE_SECONDS = 10
_BRIDGE = os.path.join(os.path.dirname(__file__), "bridge.mjs")
_NO_TYPESCRIPT = ("ERR_UNKNOWN_FILE_EXTENSION", "ERR_NO_TYPESCRIPT")


class Script:
    def __init__(self, path: str) -> None:
        self.path = path
        self.printed = False
        if not (node := shutil.which("node")):
            raise InputError(f"{path} is code, and there is no node on the PATH to run it. Install Node 20 or later.")
        try:
            self._child = Child([node, _BRIDGE, os.path.abspath(path)])
        except OSError as error:
            raise InputError(f"{path} is code, and node cannot be started: {error.strerror}.") from None

    def close(self) -> None:
        self._child.close()

    def describe(self, keys: Sequence[str]) -> Any:
        """Those keys of the config, with `{"$function": number}` in place of each function.

        The other parts come with their keys alone.
        """
        answer = self._ask({"keys": keys}, "It")
        self.printed = bool(answer["printed"])
        return answer["config"]

    def call(self, numbers: list[int], values: list[Any], what: str, brief: bool = False) -> list[list[bool]] | None:
        """Every function's answer for each value. None if one asks a `brief` result for what is only on disk."""
        request = {"numbers": numbers, "values": values, "brief": brief}
        answers: list[list[bool]] | None = self._ask(request, what)["answers"]
        return answers

    def _ask(self, request: dict[str, Any], subject: str) -> Any:
        self._child.send(json.dumps(request).encode())
        try:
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
            raise InputError(f"{self.path}: {self._explain(subject, answer['version'], **answer['error'])}")
        return answer

    def _explain(self, subject: str, version: str, name: str, code: str, message: str, line: int) -> str:
        where = f" at line {line}" if line else ""
        if code in _NO_TYPESCRIPT:
            return f"Node {version} cannot run TypeScript by itself. Install Allure 3, or use Node 22.18 or later."
        if code.endswith("MODULE_NOT_FOUND") and (missing := re.search(r"'([^']+)'", message)):
            return f"It imports {missing[1]}, which is not installed. Install the project's packages first."
        if name == "SyntaxError":  # Node's own words would quote the config
            cause = "imports a name that its module lacks" if "export named" in message else "has a syntax error"
            hint = (
                " Node reads it as CommonJS: name it .mjs." if re.search("token 'export'|import stat", message) else ""
            )
            return f"{subject} {cause}{where}.{hint or (' Node itself will show where.' * (not line))}"
        return f"{subject} threw {name}{where}: {first_line(message)}"
