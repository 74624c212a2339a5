"""Find what the tests before the last one have left changed, if `look.json` beside this file asks for that."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path
from typing import Any

import pytest

_FOLDER = Path(__file__).parent
_before: dict[Any, Any] = {}


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if not (_FOLDER / "look.json").exists():
        return
    if item is item.session.items[0]:
        _before.update(_state(str(item.config.rootpath)))
    if item is item.session.items[-1]:
        after = _state(str(item.config.rootpath))
        found = [
            {"path": [{"kind": kind, "text": text} for kind, text in path], "before": old, "after": new}
            for path in {**_before, **after}
            if (old := _before.get(path)) != (new := after.get(path))
        ]
        (_FOLDER / "leaks.json").write_text(json.dumps(found))


def _state(root: str) -> dict[Any, Any]:
    state = {}
    for name, text in os.environ.items():
        if name != "PYTEST_CURRENT_TEST":
            state[("name", "os.environ"), ("text", name)] = {"kind": "setting", "text": text}
    for module_name, module in list(sys.modules.items()):
        if type(module) is type(sys) and str(vars(module).get("__file__")).startswith(root):
            for name, value in vars(module).items():
                if type(value) is str:
                    state[("name", module_name), ("name", name)] = {"kind": "text", "text": value}
    return state
