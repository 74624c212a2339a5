"""Slips in a config that would let a failing run pass. Messages name keys, never values."""

import re
from collections.abc import Iterator
from typing import Any

from allure_tui.errors import InputError, did_you_mean
from allure_tui.gate.rules import config_keys
from allure_tui.model.fields import record, records

MATCHERS = ("messageRegexp", "testCaseId", "retryHash", "environment")
_RESOLUTION_KEYS = (*MATCHERS, "resolution", "comment", "issue")
_SECTION_KEYS = ("rules", "links", "knownIssuesPath")
_FREELY_NAMED = ("variables", "defaultLabels", "metrics", "groups", "links", "options", "categories")
"""Parts whose keys the user or a plugin chooses. A metric may well be called successRate."""
_KEYED_BY_ID = ("environments", "plugins")
_DEEPEST = 8
_NAME = re.compile(r"[A-Za-z_$][\w$-]{0,39}")
_INNER_PART = re.compile(r"\\.|\[(?:\\.|[^\]])*\]|\(.*\)")
"""An escape, a class or the groups of a regular expression, in which a `|` does not divide the whole."""

_Path = tuple[str | int, ...]


def spell_key(key: object) -> str:
    """A key that is no plain name may be part of a value that lacks its quotes, and is not shown."""
    return key if isinstance(key, str) and _NAME.fullmatch(key) else "(a key)"


def refuse_misplaced_rules(document: dict[Any, Any]) -> None:
    """Raises InputError if a rule stands where nothing would judge by it."""
    rule_names = {_folded(name): name for name in config_keys()}
    for path in _paths(document, (), set()):
        name = rule_names.get(_folded(path[-1]))
        if name and not _is_freely_named(path):
            raise InputError(
                f"{_spell_path(path)} is outside qualityGate.rules, so nothing is judged by it. "
                f"Did you mean rules: [{{{name}: …}}] under qualityGate?"
            )


def resolution_warnings(section: dict[Any, Any]) -> Iterator[str]:
    """What makes a resolution match more failures than was probably meant. The section has been validated."""
    yield from unknown_keys(section, "resolutions", _SECTION_KEYS)
    for number, rule in enumerate(records(section.get("rules"))):
        where = f"resolutions.rules[{number}]"
        yield from unknown_keys(rule, where)
        for key in MATCHERS:
            if key in rule and rule[key] is None:
                yield f"{where}.{key} has no value, so it matches every failure. Is a variable not set?"
        if _has_empty_alternative(rule.get("messageRegexp")):
            yield (
                f"{where}.messageRegexp is empty, or has an empty alternative, so it matches every failure. "
                "Is a variable not set? To match them all on purpose, write .* instead."
            )


def unknown_keys(part: dict[Any, Any], where: str, known: tuple[str, ...] = _RESOLUTION_KEYS) -> Iterator[str]:
    """A sentence for each key of the part that is not known."""
    for key in part:
        if key not in known:
            yield f"{where}.{spell_key(key)} is unknown, and is ignored. {did_you_mean(str(key), known)}"


def _has_empty_alternative(pattern: object) -> bool:
    source = record(pattern).get("$regexp", pattern)
    if not isinstance(source, str):
        return False
    is_empty_literal = source == "(?:)"  # how JavaScript spells new RegExp("")
    alternatives = _INNER_PART.sub("x", source).split("|")
    return is_empty_literal or "" in alternatives


def _paths(part: object, path: _Path, seen: set[int]) -> Iterator[_Path]:
    """The way to every value outside the gate's own rules. YAML aliases can form cycles."""
    if not isinstance(part, dict | list) or id(part) in seen or len(path) > _DEEPEST:
        return
    if path in (("qualityGate", "rules"), ("qualityGate", "use")):
        return
    seen.add(id(part))
    for step, value in _children(part):
        yield (*path, step)
        yield from _paths(value, (*path, step), seen)


def _children(part: dict[Any, Any] | list[Any]) -> list[tuple[str | int, object]]:
    if isinstance(part, dict):
        return [(str(key), value) for key, value in part.items()]
    return list(enumerate(part))


def _is_freely_named(path: _Path) -> bool:
    """Whether the last key of the path is one that the user or a plugin has chosen."""
    parents = path[:-1]
    if "qualitygate" in map(_folded, parents):
        return False
    is_an_id = len(parents) == 1 and parents[0] in _KEYED_BY_ID
    return is_an_id or any(parent in _FREELY_NAMED for parent in parents)


def _folded(key: str | int) -> str:
    """The key without case and separators, so that max_failures is taken for maxFailures."""
    return re.sub(r"[-_ ]", "", str(key)).lower()


def _spell_path(path: _Path) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{spell_key(step)}" for step in path)
    return "".join(steps).removeprefix(".")
