"""Ask a trial of pytest what its tests have left changed, and word the answer without its secrets."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from allure_tui.model.attempt import Attempt
from allure_tui.model.secrets import is_named_like_a_secret, masked, masked_values, shown_setting
from allure_tui.model.text.masking import STARS
from allure_tui.model.text.safety import sanitise

_MOST_LEAKS = 10
_LONGEST_TEXT = 60
_LONGEST_VALUE = 100
_BRACKETS = {"list": ("[", "]"), "tuple": ("(", ")"), "set": ("{", "}"), "dict": ("{", "}"), "object": ("(", ")")}
_CREDENTIAL = re.compile(r"://\S*@|\w:[^\s:@]+@\w|-----BEGIN|\b(?:bearer|basic|token) \S{6}|(?:\d[ -]?){13}", re.I)
_OF_CODE_TOO = re.compile(r"private|token|session", re.IGNORECASE)
_GIVEN_A_VALUE = re.compile(r"""([\w-]{1,40})["']? ?[=:]|--([\w-]{1,40})""")
_LONG_WORD = re.compile(r"[\w+/=.~-]{10,}", re.ASCII)
_LONG_PART_OF_A_NAME = re.compile(r"[^\W_]{16,}")
_ODD_TURN = re.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z](?![a-z]{2}))")
"""A place where the kind of character changes, as it seldom does in a name."""
_MOST_ODD_TURNS = 2
_UNBROKEN = re.compile(r"[A-Za-z0-9]{12,}")
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SHORTEST_MEAN_PIECE = 3.4
"""The words that make up a name are longer than this."""
_NO_WORD = re.compile(r"[b-df-hj-np-tv-xz]{7}|[a-z]{24}|[A-Z0-9]{16}|[B-DF-HJ-NP-TV-XZ]{8}|\d{10}")


class Leak(NamedTuple):
    """Something that differs, ready to print. A value is None where the thing is absent."""

    what: str
    before: str | None
    after: str | None


class _Value(Struct):
    """A value or a step of a path, as the plugin describes it."""

    kind: str
    text: str = ""
    items: "list[tuple[_Value | None, _Value]]" = []
    """The first few of a container's items, each with its key if it has one."""
    more: int = 0


class _Difference(Struct):
    path: list[_Value]
    before: _Value | None
    after: _Value | None


def ask_for_leaks(folder: Path, modules: Sequence[str]) -> None:
    """Have the next run in this folder look at what precedes its last test, and at the import of these modules."""
    (folder / "look.json").write_text(json.dumps({"modules": list(modules)}))


def leaks_in(folder: Path, tests: Sequence[Attempt]) -> list[Leak]:
    """Return what the run has found, the most telling first. This withdraws the request and deletes the raw values."""
    file = folder / "leaks.json"
    try:
        differences = msgspec.json.decode(file.read_bytes(), type=list[_Difference])
    except (OSError, msgspec.DecodeError):  # the run ended before its last test
        differences = []
    finally:
        file.unlink(missing_ok=True)
        (folder / "look.json").unlink(missing_ok=True)
    wording = _Wording(folder, [value for test in tests for value in masked_values(test.parameters)])
    return list(dict.fromkeys(map(wording.leak, differences)))[:_MOST_LEAKS]


class _Wording:
    def __init__(self, folder: Path, secrets: Sequence[str]) -> None:
        self._folder = folder
        self._secrets = secrets
        self._here = f"{Path.cwd()}/"

    def leak(self, difference: _Difference) -> Leak:
        what = ""
        is_secret = False
        for index, step in enumerate(difference.path):
            if step.kind == "name":
                what += f".{self._name(step.text)}" if what else self._name(step.text)
            else:
                what += f"[{self._value(step, is_secret)}]"
            is_secret = is_secret or _hides_what_follows(step, difference.path[index + 1 :])
        name = difference.path[-1].text
        before, after = (
            _cut(self._value(value, is_secret, name), _LONGEST_VALUE) if value else None
            for value in (difference.before, difference.after)
        )
        return Leak(what, before, after)

    def _value(self, value: _Value, is_secret: bool, name: str = "") -> str:
        if value.kind in _BRACKETS:
            return self._container(value, is_secret)
        if value.kind in ("plain", "name"):
            return self._name(value.text)
        text = self._safe(value.text)
        if value.kind == "text" and text.startswith(self._here):
            text = f"./{text.removeprefix(self._here)}"
        if value.kind == "setting":
            is_secret = is_secret or shown_setting(name, value.text) == STARS
        if text and (is_secret or text == STARS or _holds_a_secret(text, value.kind)):
            return STARS
        if value.kind == "number":
            return text
        return ("b" if value.kind == "bytes" else "") + repr(_cut(text, _LONGEST_TEXT))

    def _container(self, value: _Value, is_secret: bool) -> str:
        parts = []
        for key, item in value.items:
            shown = self._value(item, is_secret or bool(key and _names_a_secret(key)), key.text if key else "")
            if key:
                shown = f"{self._value(key, is_secret)}{'=' if key.kind == 'name' else ': '}{shown}"
            elif len(value.items) > 1 and item.kind in ("text", "bytes"):  # a name may precede its value
                is_secret = is_secret or is_named_like_a_secret(item.text)
            parts.append(shown)
        if value.more:
            parts.append(f"and {value.more:,} more" if parts else f"… {value.more:,} in all")
        if value.kind == "set" and not parts:
            return "set()"
        opening, closing = _BRACKETS[value.kind]
        return f"{self._name(value.text)}{opening}{', '.join(parts)}{closing}"

    def _name(self, text: str) -> str:
        """A name comes from the code, unless a test has made it from data."""
        return _LONG_PART_OF_A_NAME.sub(_masked_if_random, self._safe(text))

    def _safe(self, text: str) -> str:
        for folder in (self._folder.resolve(), self._folder):
            text = text.replace(str(folder), "…")  # it is gone by the time that anybody reads this
        return sanitise(masked(text, self._secrets))


def _hides_what_follows(step: _Value, rest: list[_Value]) -> bool:
    """A module such as `block_token` holds code, and says nothing of a value that has a name of its own far below."""
    is_far_above = step.kind == "name" and len(rest) > 1 and any(each.kind == "name" for each in rest)
    return is_named_like_a_secret(_OF_CODE_TOO.sub("", step.text)) if is_far_above else _names_a_secret(step)


def _names_a_secret(key: _Value) -> bool:
    return is_named_like_a_secret(key.text) or any(_names_a_secret(item) for _, item in key.items)


def _holds_a_secret(text: str, kind: str) -> bool:
    if kind == "number":
        return text.isdigit() and len(text) > 12
    names = (one or other for one, other in _GIVEN_A_VALUE.findall(text))
    if _CREDENTIAL.search(text) or any(map(is_named_like_a_secret, names)):
        return True
    return any(map(_looks_random, _LONG_WORD.findall(text)))


def _masked_if_random(word: re.Match[str]) -> str:
    return STARS if _looks_random(word[0]) else word[0]


def _looks_random(word: str) -> bool:
    if len(_ODD_TURN.findall(word)) > _MOST_ODD_TURNS or _NO_WORD.search(word):
        return True
    return any(map(_has_short_pieces, _UNBROKEN.findall(word)))


def _has_short_pieces(run: str) -> bool:
    pieces = _PIECE.findall(run)
    return len(run) < _SHORTEST_MEAN_PIECE * len(pieces)


def _cut(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
