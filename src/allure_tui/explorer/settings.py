"""What is remembered between runs. Nothing here may stop the explorer: a home can be read-only."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from platformdirs import user_config_path

from allure_tui.errors import Unreadable
from allure_tui.formats.files import read_json
from allure_tui.model.fields import record, text

VERSION = 1


def config_folder() -> Path:
    return user_config_path("allure-tui")


def _file() -> Path:
    return config_folder() / "settings.json"


def _settings() -> dict[str, Any]:
    try:
        return record(read_json(str(_file())))
    except Unreadable:
        return {}


def remembered_theme() -> str:
    return text(_settings().get("theme"))


def remember_theme(choice: str) -> bool:
    """Whether it could be saved. Keys that a later release wrote are kept."""
    draft = _file().with_suffix(f".{os.getpid()}.tmp")
    with suppress(OSError):
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps({"version": VERSION} | _settings() | {"theme": choice}, indent=2) + "\n")
        draft.replace(_file())
        return True
    return False
