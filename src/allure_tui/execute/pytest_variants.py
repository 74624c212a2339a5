"""Tell which variant of a pytest function a result was written for, when a title has replaced its id.

This file is copied beside a trial's plan, and runs in the user's Python.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from contextlib import suppress
from string import Formatter
from typing import Any

import pytest

_ADDRESS = re.compile(r"0x[0-9a-fA-F]+|(?<= id=')\d+(?='>)")
"""Where an object lies in memory, as most objects and as mocks show it."""
_NEW_EACH_TIME = re.compile(
    r"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"  # a UUID
    r"|datetime\((\d+, ){6}\d+|\d{4}-\d\d-\d\d[T ][\d:]+\.\d+|\d+\.\d{5,}"  # the present time, or a random number
    r"|\btmp\w{8}\b"
)


def variants_for(test: dict[str, Any], variants: list[pytest.Item]) -> list[pytest.Item]:
    """Return the variant that the planned test is. If the result does not tell several apart, return them all."""
    named = [item for item in variants if item.name == test["name"]]
    if named or (test["has_its_id"] and not test["parameters"]):
        return named
    alike = [item for item in variants if _has_parameters(item, test["parameters"], _without_addresses)]
    alike = alike or [item for item in variants if _has_parameters(item, test["parameters"], _lasting)]
    for is_the_one in (_has_history_id, _has_title):
        if len(alike) > 1:
            alike = [item for item in alike if is_the_one(item, test)] or alike
    return alike


def _parameters_of(item: pytest.Item) -> dict[str, Any]:
    return item.callspec.params if hasattr(item, "callspec") else {}


def _has_parameters(item: pytest.Item, recorded: dict[str, str], simplified: Callable[[str], str]) -> bool:
    values = _parameters_of(item)
    names = values.keys() & recorded.keys()
    return all(simplified(_as_recorded(values[name])) == simplified(recorded[name]) for name in names)


def _as_recorded(value: object) -> str:
    if isinstance(value, str):
        return f"'{value}'"
    return repr(type(value) if isinstance(value, (bytes, bytearray)) else value)


def _without_addresses(text: str) -> str:
    is_a_string = text.startswith("'")
    return text if is_a_string else _ADDRESS.sub("", text)


def _lasting(text: str) -> str:
    """Return what two processes show alike of a value. Each has its own order for a set."""
    text = _NEW_EACH_TIME.sub("", _ADDRESS.sub("", text))
    return re.sub(r"\{([^{}]*)\}", lambda members: str(sorted(members[1].split(", "))), text)


def _has_history_id(item: pytest.Item, test: dict[str, Any]) -> bool:
    """allure-pytest hashes the values themselves, so this tells apart bytes, which it does not show."""
    values = [value for _, value in sorted(_parameters_of(item).items())]
    digest = hashlib.md5(test["full_name"].encode())
    for value in values:
        shown = value if isinstance(value, (str, bytes)) else repr(value)
        digest.update(shown if isinstance(shown, bytes) else shown.encode(errors="replace"))
    return bool(digest.hexdigest() == test["history_id"])


def _has_title(item: pytest.Item, test: dict[str, Any]) -> bool:
    title = getattr(getattr(item, "obj", None), "__allure_display_name__", "")
    values = {"param_id": item.callspec.id if hasattr(item, "callspec") else "", **_parameters_of(item)}
    pattern = ""
    with suppress(ValueError):
        for text, field, specification, conversion in Formatter().parse(title):
            pattern += re.escape(_lasting(text))
            if field is not None:
                pattern += _pattern_for(field, specification or "", conversion, values)
    return bool(re.fullmatch(pattern, _lasting(test["name"]), re.DOTALL))


def _pattern_for(field: str, specification: str, conversion: str | None, values: dict[str, Any]) -> str:
    formatter = Formatter()
    try:
        value, _ = formatter.get_field(field, (), values)
        return re.escape(_lasting(format(formatter.convert_field(value, conversion), specification)))
    except Exception:  # such as for a fixture, which has no value yet
        return ".*"
