"""Fields of a result, read as leniently as Allure 3 reads them: a value of the wrong type is no value."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from allure_tui.model.text.masking import SECRETS, STARS, is_short, mask_for

Labels = tuple[tuple[str, str | None], ...]
UNKNOWN_VALUE = "#___unknown_value___#"
"""What Allure hashes in place of a missing value."""
LARGEST_TIME = 1e300
"""Below this time, the difference of two times is still finite."""
LARGEST_EXACT_INTEGER = 2**53

_SUITE_LABELS = ("subSuite", "suite", "parentSuite", "testClass", "feature")
_LONGEST_FULL_NAME = 1000
_BACKSLASH = ord("\\")
_ID_LABELS = ("ALLURE_ID", "AS_ID")
_CLASS_AND_METHOD = re.compile(r"(?:^|[.:+])([A-Z][\w$]*)(?:[.#]|::)\w+(?:[(\[].*)?$")
_LEADING_INTEGER = re.compile(r"\s*[+-]?[0-9]{1,300}")
_ID_TAG = re.compile(r"@?allure\.id[:=](.+)")
_LABEL_TAG = re.compile(r"@?allure\.label\.(.+)[:=](.+)")


class _Digits(NamedTuple):
    """A JSON number as it was written, which is how Allure 2 hashes it."""

    text: str


_decode = json.JSONDecoder(parse_int=_Digits, parse_float=_Digits).decode


class _Label(msgspec.Struct, gc=False):
    name: str
    value: str


_decode_plain_labels = msgspec.json.Decoder(list[_Label]).decode


class Parameter(NamedTuple):
    name: str
    value: str | None
    """Numbers and booleans are kept as text; `is_text` tells them from strings."""
    is_text: bool
    excluded: bool
    mode: str
    unescaped: str = ""
    """The value to show, if it comes from XML. `value` keeps its escapes, since Allure hashes those."""

    @property
    def secret(self) -> bool:
        return self.mode in ("masked", "hidden")

    @property
    def shown(self) -> str:
        if self.secret:
            return STARS
        return self.unescaped or self.value or ""


class Link(NamedTuple):
    name: str
    type: str
    url: str

    def without(self, secrets: Sequence[str]) -> "Link":
        mask = mask_for(tuple(filter(is_short, secrets)))
        return Link(SECRETS(mask(self.name)), self.type, SECRETS(mask(self.url)))


def text(value: object) -> str:
    """Return a string value, or an empty string for any other. Half a surrogate pair is replaced, as Node does."""
    if not isinstance(value, str):
        return ""
    if value.isascii():
        return value
    return value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def texts(value: object) -> list[str]:
    """Return each entry of a list as `text` does."""
    return list(map(text, value)) if isinstance(value, list) else []


def milliseconds(value: object) -> int | float | None:
    """Read a time from a number, or from a string that begins with one."""
    if isinstance(value, str):
        digits = _LEADING_INTEGER.match(value)
        value = int(digits[0]) if digits else None
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    if abs(value) < LARGEST_EXACT_INTEGER:
        return value
    if abs(value) < LARGEST_TIME:
        return float(value)
    return None


def record(value: object) -> dict[str, Any]:
    """Return the JSON object, or an empty one."""
    return value if isinstance(value, dict) else {}


def records(value: object) -> list[dict[str, Any]]:
    """Return the JSON objects in a list."""
    if not isinstance(value, list):
        return []
    return [entry for entry in value if isinstance(entry, dict)]


def _raw_records(raw: bytes) -> list[dict[str, Any]]:
    if not raw:
        return []
    try:
        return records(_decode(raw.decode()))
    except RecursionError:
        return []


def link_of(entry: dict[str, Any]) -> Link:
    return Link(text(entry.get("name")), text(entry.get("type")), text(entry.get("url")))


def links_of(raw: bytes) -> list[Link]:
    return [link_of(entry) for entry in _raw_records(raw)]


def named_parameters(entries: list[dict[str, Any]]) -> list[Parameter]:
    """Return the parameters that the entries describe, leaving out any that has no name."""
    return [parameter for parameter in map(_parameter, entries) if parameter.name]


def _parameter(entry: dict[str, Any]) -> Parameter:
    name = text(entry.get("name"))
    value = entry.get("value")
    is_text = isinstance(value, str)
    excluded = entry.get("excluded") is True
    mode = text(entry.get("mode")).lower()
    return Parameter(name, _as_written(value), is_text, excluded, mode, text(entry.get("unescaped")))


def _as_written(value: object) -> str | None:
    if isinstance(value, str):
        return text(value)
    if isinstance(value, _Digits):
        return value.text
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    return None


@lru_cache(4096)
def parameters_of(raw: bytes) -> tuple[Parameter, ...]:
    """Return the parameters in an attempt's `raw_parameters`."""
    return tuple(named_parameters(_raw_records(raw)))


def _written_labels(raw: bytes) -> list[tuple[str, str | None]]:
    with suppress(ValueError, RecursionError):  # nearly all are plain, and this is several times quicker
        return [(label.name, label.value) for label in _decode_plain_labels(raw)]
    labels: list[tuple[str, str | None]] = []
    for entry in _raw_records(raw):
        written = entry.get("value")
        value = text(written) if isinstance(written, str) else None
        labels.append((text(entry.get("name")), value))
    return labels


@lru_cache(4096)
def labels_of(raw: bytes) -> Labels:
    """Return the labels, with tags such as `@allure.label.NAME:VALUE` turned into the labels they spell."""
    labels: list[tuple[str, str | None]] = []
    for name, value in _written_labels(raw):
        if name == "tag" and value:
            labels.append(_label_spelled_by(value))
        elif name:
            labels.append((name, value))
    return tuple(labels)


def _label_spelled_by(tag: str) -> tuple[str, str]:
    if match := _ID_TAG.fullmatch(tag):
        return "ALLURE_ID", match[1]
    if match := _LABEL_TAG.fullmatch(tag):
        return match[1], match[2]
    return "tag", tag


@lru_cache(2**17)  # sorting by name asks for every result's, and each thread of each suite has its own labels
def suite_of(raw_labels: bytes) -> str:
    """Return the innermost suite that the labels name, or else the class, or an empty string."""
    first_values = dict(reversed(labels_of(raw_labels)))
    for name in _SUITE_LABELS:
        if suite := first_values.get(name):
            return suite
    return ""


def class_in(full_name: str) -> str:
    """Return the class in a full name such as `shop.PayTest.declined`, or an empty string."""
    match = _CLASS_AND_METHOD.search(full_name[:_LONGEST_FULL_NAME])
    return match[1] if match else ""


def allure_id(raw_labels: bytes) -> str:
    """Return the id that a label gives the test. Allure reads an id in a tag too late to use it for the key."""
    # Most results have none, not even behind an escape, and are spared the parsing. `find` is quicker than `in`.
    has_escapes = _BACKSLASH in raw_labels and raw_labels.find(b"\\u00") >= 0
    if raw_labels.find(b"_ID") < 0 and not has_escapes:
        return ""
    for name, value in _written_labels(raw_labels):
        if name in _ID_LABELS and value != "-1":
            return value or ""
    return ""
