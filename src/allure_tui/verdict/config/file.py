"""Find an allurerc and turn it into plain data. Errors say where a file is wrong, never what it holds."""

import json
import os
from collections import Counter
from typing import TYPE_CHECKING, Any

from allure_tui.formats.files import parse_json, read_bytes
from allure_tui.model.errors import InputError, Unreadable
from allure_tui.verdict.config.allurerc import spell_key

if TYPE_CHECKING:
    from allure_tui.verdict.config.script import Script

_CODE = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_DATA = (".json", ".yaml", ".yml")
_SUFFIXES = _CODE + _DATA


def find_config() -> str | None:
    """Return the allurerc in the working directory. If there are several, a script is preferred."""
    for suffix in _SUFFIXES:
        name = f"allurerc{suffix}"
        if os.path.isfile(name):
            return name
    return None


def is_config_name(name: str) -> bool:
    return name.startswith("allurerc.") and name.removeprefix("allurerc") in _SUFFIXES


def is_code(path: str) -> bool:
    """Whether the config is JavaScript or TypeScript, which cannot be read without running it."""
    return path.lower().endswith(_CODE)


def trust_question(script: str) -> str:
    return f"{script} holds your gate's rules, but it is code and can do anything that you can. Run it with Node?"


def start_script(path: str) -> "Script":
    """Run a config that is code. The caller closes it."""
    from allure_tui.verdict.config.script import Script

    return Script(path)


def check_exists(path: str) -> None:
    """Raise InputError unless the path is a file of a kind that a config can be."""
    if not os.path.exists(path):
        raise InputError(f"The config {path} does not exist.")
    if not os.path.isfile(path):
        raise InputError(f"The config {path} is not a file.")
    if not path.lower().endswith(_SUFFIXES):
        raise InputError(f"The config {path} must end in one of {' '.join(_SUFFIXES)}.")


def read_data(path: str) -> tuple[Any, list[str]]:
    """Return the document in a JSON or YAML config, and warnings about it."""
    try:
        data = read_bytes(path)
        if path.lower().endswith(".json"):
            return parse_json(data), _repeated_json_keys(data)
        from allure_tui.verdict.config.yaml_file import parse_yaml

        return parse_yaml(data), []
    except Unreadable as error:
        raise InputError(f"The config {path} cannot be read: {error}.") from None


def _repeated_json_keys(data: bytes) -> list[str]:
    """Return a warning for each key that appears twice in one object. As in Allure, the last one counts."""
    warnings = []

    def warn_of_repeats(pairs: list[tuple[str, Any]]) -> None:
        counts = Counter(key for key, _ in pairs)
        for key, count in counts.items():
            is_comment = not key[:1].isalpha()  # such as "//"
            if count > 1 and not is_comment:
                warnings.append(f"{spell_key(key)} appears twice in one object, and only the last counts.")

    json.loads(data, object_pairs_hook=warn_of_repeats)
    return warnings
