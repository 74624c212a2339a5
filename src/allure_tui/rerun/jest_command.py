"""Have Jest run only chosen tests. Given a plan, allure-jest 3.13 runs the others too, and hides their results."""

import os
import re
from collections.abc import Sequence

from allure_tui.errors import InputError
from allure_tui.model.attempt import Attempt

_PASS_OPTIONS_ON = {"jest", "jest.js", "react-scripts", "yarn", "pnpm", "npm"}
_SPECIAL = re.compile(r"[\\^$.*+?()\[\]{}|]")


def is_of_jest(test: Attempt) -> bool:
    return test.label("framework") == "jest"


def command_for(words: Sequence[str], tests: Sequence[Attempt]) -> list[str]:
    """A full name is such as `shop:cart.test.js#Cart adds`, without the title's `@allure` tags. Raises InputError."""
    programs = {os.path.basename(word) for word in words}
    if programs.isdisjoint(_PASS_OPTIONS_ON):
        raise InputError("Jest would run every test unless we can add options. Give a command such as npx jest.")
    parts = [test.identity.full_name.partition("#") for test in tests]
    files = sorted({"/" + _escaped(file.rpartition(":")[2]) for file, _, _ in parts})
    names = sorted({_escaped(name) for _, _, name in parts})
    dashes = ["--"] if "npm" in programs and "--" not in words else []
    return [*words, *dashes, f"--testNamePattern=^({'|'.join(names)})( @allure.*)?$", *files]


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)
