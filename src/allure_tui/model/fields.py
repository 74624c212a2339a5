"""Fields of a result, read as leniently as Allure 3 reads them: a value of the wrong type is no value."""

import json
import re
from functools import lru_cache
from typing import Any, NamedTuple

Labels = tuple[tuple[str, str | None], ...]
UNKNOWN_VALUE = "#___unknown_value___#"
"""What Allure hashes in place of a missing value."""
STARS = "******"

_LEADING_INTEGER = re.compile(r"\s*[+-]?[0-9]{1,300}")
_ID_TAG = re.compile(r"@?allure\.id[:=](.+)")
_LABEL_TAG = re.compile(r"@?allure\.label\.(.+)[:=](.+)")


class _Digits(NamedTuple):
    """A JSON number as it was written, which is how Allure 2 hashes it."""

    text: str


_decode = json.JSONDecoder(parse_int=_Digits, parse_float=_Digits).decode


class Parameter(NamedTuple):
    name: str
    value: str | None
    """Numbers and booleans are kept as text; `is_text` tells them from strings."""
    is_text: bool
    excluded: bool
    mode: str

    @property
    def secret(self) -> bool:
        return self.mode in ("masked", "hidden")

    @property
    def shown(self) -> str:
        return STARS if self.secret else self.value or ""


def text(value: object) -> str:
    """The string, with half a surrogate pair replaced as Node does before it hashes."""
    if not isinstance(value, str):
        return ""
    return value if value.isascii() else value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def milliseconds(value: object) -> int | float | None:
    if isinstance(value, str):
        value = int(match[0]) if (match := _LEADING_INTEGER.match(value)) else None
    if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e300:
        return None
    return value if abs(value) < 2**53 else float(value)


def record(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def records(value: object) -> list[dict[str, Any]]:
    return [entry for entry in value if isinstance(entry, dict)] if isinstance(value, list) else []


def _raw_records(raw: bytes) -> list[dict[str, Any]]:
    try:
        return records(_decode(raw.decode())) if raw else []
    except RecursionError:
        return []


def parameter(entry: dict[str, Any]) -> Parameter:
    value = entry.get("value")
    if isinstance(value, _Digits):
        written: str | None = value.text
    elif isinstance(value, bool | int | float):
        written = json.dumps(value)
    else:
        written = text(value) if isinstance(value, str) else None
    mode = text(entry.get("mode")).lower()
    return Parameter(text(entry.get("name")), written, isinstance(value, str), entry.get("excluded") is True, mode)


@lru_cache(4096)
def parameters_of(raw: bytes) -> tuple[Parameter, ...]:
    return tuple(found for found in map(parameter, _raw_records(raw)) if found.name)


def _written_labels(raw: bytes) -> list[tuple[str, str | None]]:
    pairs = ((entry.get("name"), entry.get("value")) for entry in _raw_records(raw))
    return [(text(name), text(value) if isinstance(value, str) else None) for name, value in pairs]


@lru_cache(4096)
def labels_of(raw: bytes) -> Labels:
    """The labels, with tags such as `@allure.label.NAME:VALUE` turned into the labels they spell."""
    labels = []
    for name, value in _written_labels(raw):
        if name == "tag" and value:
            if match := _ID_TAG.fullmatch(value):
                name, value = "ALLURE_ID", match[1]
            elif match := _LABEL_TAG.fullmatch(value):
                name, value = match[1], match[2]
        if name:
            labels.append((name, value))
    return tuple(labels)


@lru_cache(2**17)  # sorting by name asks for every result's, and each thread of each suite has its own labels
def suite_of(raw_labels: bytes) -> str:
    """The innermost suite."""
    labels = dict(reversed(labels_of(raw_labels)))
    return next(filter(None, map(labels.get, ("subSuite", "suite", "parentSuite", "feature"))), "")


def allure_id(raw_labels: bytes) -> str:
    """The id that a label gives the test. One spelled as a tag comes too late to count."""
    if raw_labels.find(b"_ID") < 0 and raw_labels.find(b"\\u00") < 0:  # quicker than `in`
        return ""
    ids = (value for name, value in _written_labels(raw_labels) if name in ("ALLURE_ID", "AS_ID") and value != "-1")
    return next(ids, "") or ""
