"""Check a rule's limit, and say what was probably meant. Errors never repeat text from a config."""

import math
import re
from typing import Any

from allure_tui.errors import InputError
from allure_tui.gate.rules import AllTestsContainEnv, EnvironmentsTested, MaxDuration, MetricRule, Rule, SuccessRate

_NUMBER = re.compile(r"\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(%|ms|s|min|m)?\s*")
_INFINITY = re.compile(r"\s*[-+]?Infinity\s*")
_BEYOND_ANY_RESULT = 1e300
_MILLISECONDS = {"ms": 1, "s": 1000, "m": 60_000, "min": 60_000}


def rule_fields(kind: type[Rule], value: object, where: str) -> dict[str, Any]:
    """The fields that `value` gives a rule of this kind. `where` names the flag or the config key."""
    if issubclass(kind, MetricRule):
        if not isinstance(value, dict) or not _is_name(value.get("key")):
            raise InputError(f'{where} needs a key and a value, such as {{"key": "p95", "value": 250}}.')
        return {"metric": value["key"], "limit": _number(kind, value.get("value"), f"{where}.value")}
    if kind is AllTestsContainEnv:
        if not _is_name(value):
            raise InputError(f"{where} needs the name of one environment.")
        return {"limit": value}
    if kind is EnvironmentsTested:
        if not isinstance(value, list) or not all(map(_is_name, value)):
            raise InputError(f'{where} needs a list of environment names, such as ["chrome"].')
        return {"limit": tuple(value)}
    limit = _number(kind, value, where)
    if limit < 0:
        raise InputError(f"{where} cannot be negative. Did you mean {-limit:g}? To turn a rule off, leave it out.")
    if kind is SuccessRate and limit > 1:
        hint = f" Did you mean {limit / 100:g}?" if limit <= 100 else ""
        raise InputError(f"{where} is a ratio from 0 to 1.{hint}")
    return {"limit": limit}


def typed_limit(kind: type[Rule], text: str) -> Any:
    """The limit that a user typed in the explorer, where units are welcome."""
    value: object = text.strip()
    if kind is EnvironmentsTested:
        value = [name.strip() for name in text.split(",") if name.strip()]
    elif kind is not AllTestsContainEnv and value in ("inf", "-inf"):  # as the prompt spells an infinite limit
        value = float(text)
    elif kind is not AllTestsContainEnv and (match := _NUMBER.fullmatch(text)) and (scale := _scale(kind, match[2])):
        value = round(float(match[1]) * scale, 9)
    if issubclass(kind, MetricRule):
        return _number(kind, value, "The limit")
    return rule_fields(kind, value, "The limit")["limit"]


def _is_name(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _scale(kind: type[Rule], unit: str | None) -> float | None:
    if kind is SuccessRate:
        return 0.01 if unit == "%" else None
    return _MILLISECONDS.get(unit or "") if kind is MaxDuration else None


def _number(kind: type[Rule], value: object, where: str) -> float:
    if isinstance(value, str) and _INFINITY.fullmatch(value):
        return float(value)
    if isinstance(value, str):  # as from process.env; JavaScript compares it as a number
        match = _NUMBER.fullmatch(value)
        if match and (scale := _scale(kind, match[2])):
            raise InputError(f"{where} takes no unit. Did you mean {float(match[1]) * scale:.10g}?")
        if "," in value:
            raise InputError(f"{where} needs a number with no comma, such as 0.95 or 5000.")
        value = float(match[1]) if match and not match[2] else value
    if value is None:
        raise InputError(f"{where} has no value. Give it a number, or leave it out.")
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise InputError(f"{where} needs a number.")
    if abs(value) >= _BEYOND_ANY_RESULT:
        return math.inf if value > 0 else -math.inf
    if math.isnan(value):
        raise InputError(f"{where} needs a number.")
    return int(value) if value == math.floor(value) and abs(value) < 2**53 else float(value)
