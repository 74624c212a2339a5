"""What is remembered between runs. Nothing here may stop the explorer: a home can be read-only."""

import json
import os
from hashlib import sha256
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from allure_tui.formats.files import read_bytes, read_json
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import record, text
from allure_tui.run.destination import replace_file

VERSION = 1


def config_folder() -> Path:
    """Return the folder of the user's settings and themes. It need not exist."""
    return user_config_path("allure-tui")


def remembered_theme() -> str:
    """Return the theme that the user last chose, or an empty string."""
    return text(_read_settings().get("theme"))


def remember_theme(choice: str) -> bool:
    """Save the choice, and return whether that worked. Keys that a later release wrote are kept."""
    return _remember("theme", choice)


def remembered_trust(script: str) -> bool | None:
    """Return whether the user let this config run, or None if they were never asked about this content."""
    answer = record(record(_read_settings().get("scripts")).get(os.path.realpath(script)))
    return answer.get("run") is True if answer.get("sha256") == _digest_of(script) else None


def remember_trust(script: str, may_run: bool) -> bool:
    """Save the answer, and return whether that worked."""
    answers = record(_read_settings().get("scripts"))
    answers[os.path.realpath(script)] = {"sha256": _digest_of(script), "run": may_run}
    return _remember("scripts", answers)


def _digest_of(file: str) -> str:
    try:
        return sha256(read_bytes(file)).hexdigest()
    except Unreadable:
        return ""


def _remember(key: str, value: object) -> bool:
    try:
        _write_settings({"version": VERSION, **_read_settings(), key: value})
    except OSError:
        return False
    return True


def _settings_file() -> Path:
    return config_folder() / "settings.json"


def _read_settings() -> dict[str, Any]:
    try:
        return record(read_json(str(_settings_file())))
    except Unreadable:
        return {}


def _write_settings(settings: dict[str, Any]) -> None:
    file = _settings_file()
    file.parent.mkdir(parents=True, exist_ok=True)
    replace_file(file, json.dumps(settings, indent=2) + "\n")
