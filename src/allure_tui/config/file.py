"""Find an allurerc and turn it into plain data. Errors say where a file is wrong, never what it holds."""

import json
import os
from collections import Counter
from typing import TYPE_CHECKING, Any

from allure_tui.config.slips import spell_key
from allure_tui.errors import InputError, Unreadable
from allure_tui.formats.files import parse_json, read_bytes

if TYPE_CHECKING:
    from allure_tui.config.script import Script

_CODE = (".js", ".mjs", ".cjs", ".ts", ".mts", ".cts")
_DATA = (".json", ".yaml", ".yml")


def find_config() -> str | None:
    return next((name for suffix in _CODE + _DATA if os.path.isfile(name := f"allurerc{suffix}")), None)


def is_code(path: str) -> bool:
    return path.lower().endswith(_CODE)


def start_script(path: str) -> "Script":
    from allure_tui.config.script import Script

    return Script(path)


def check_exists(path: str) -> None:
    if not os.path.isfile(path):
        raise InputError(f"The config {path} {'is not a file' if os.path.exists(path) else 'does not exist'}.")
    if not path.lower().endswith(_CODE + _DATA):
        raise InputError(f"The config {path} must end in one of {' '.join(_CODE + _DATA)}.")


def read_data(path: str) -> tuple[Any, list[str]]:
    """The document, and warnings about it."""
    try:
        data = read_bytes(path)
        if path.lower().endswith(".json"):
            return parse_json(data), _repeated_json_keys(data)
        from allure_tui.config.yaml_file import parse_yaml

        return parse_yaml(data), []
    except Unreadable as error:
        raise InputError(f"The config {path} cannot be read: {error}.") from None


def _repeated_json_keys(data: bytes) -> list[str]:
    """Allure takes the last of them, and so do we. A key such as "//" is a comment, and may repeat."""
    warnings = []

    def look_at(pairs: list[tuple[str, Any]]) -> None:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1 and key[:1].isalpha():
                warnings.append(f"{spell_key(key)} stands twice in one object, and only the last counts.")

    json.loads(data, object_pairs_hook=look_at)
    return warnings
