"""Turn an allurerc into a Config. Refuse what is wrong in it, and warn of what is probably a mistake."""

import os
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, Literal, TypeVar

from msgspec import Struct

from allure_tui.model.attempt import Environment
from allure_tui.model.chunk import Problem
from allure_tui.model.errors import InputError, did_you_mean
from allure_tui.model.fields import record, records, text
from allure_tui.verdict.config.categories import Category, categories_of_a_config
from allure_tui.verdict.rules import RESOLVED, RULES, CustomRule, Rule, config_keys
from allure_tui.verdict.rules.limits import is_name

KEYS = (
    "qualityGate",
    "resolutions",
    "environment",
    "environments",
    "allowedEnvironments",
    "defaultLabels",
    "resultsDir",
    "historyPath",
    "historyLimit",
    "performance",
    "categories",
)
MATCHERS = ("messageRegexp", "testCaseId", "retryHash", "environment")
_RESOLUTION_KEYS = (*MATCHERS, "resolution", "comment", "issue")
_SECTION_KEYS = ("rules", "links", "knownIssuesPath")
_FREELY_NAMED = ("variables", "defaultLabels", "metrics", "groups", "links", "options", "categories")
"""Parts whose keys the user or a plugin chooses. A metric may well be called successRate."""
_KEYED_BY_ID = ("environments", "plugins")
_DEEPEST = 8
_NAME = re.compile(r"[A-Za-z_$][\w$-]{0,39}")
_INNER_PART = re.compile(r"\\.|\[(?:\\.|[^\]])*\]|\(.*\)")
"""An escape, a class or a group in a regular expression. A `|` inside one does not split the whole expression."""

_Path = tuple[str | int, ...]

ENVIRONMENT_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
_GROUP_KEYS = ("id", "fastFail", "filter")
_RESOLUTIONS = ("issue", "muted", "accepted")
_KIND_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "text"}
_T = TypeVar("_T")


class Resolution(Struct):
    """A resolution rule. A matcher that is None matches everything."""

    where: str
    kind: Literal["issue", "muted", "accepted"]
    pattern: tuple[str, str] | None
    """The source and the flags of its messageRegexp."""
    test_case_ids: list[str] | None
    retry_hashes: list[str] | None
    environments: list[str] | None


class Config(Struct):
    rules: list[Rule] = []
    filters: dict[int, int] = {}
    """The number of each filter's function, by the bit that the filter sets in `Attempt.hidden_from`."""
    resolutions: list[Resolution] = []
    environment: str = ""
    environments: dict[Environment, int | None] = {}
    """Each environment, with the number of its matcher function."""
    allowed_environments: list[str] | None = None
    default_labels: dict[str, list[str]] = {}
    results_dirs: list[str] = []
    history_path: str = ""
    history_limit: int | None = None
    baseline_problems: list[Problem] = []
    """The problems with the history file, which is read only for a rule on a metric's change."""
    categories: list[Category] = []
    warnings: list[str] = []


def parse_config(document: object, launch_directory: str = "", history_path: str = "") -> Config:
    """Turn a document into a Config. `history_path` overrides its historyPath. Raises InputError."""
    if not isinstance(document, dict):
        raise InputError("The config must be one object. A script must have it as its default export.")
    refuse_misplaced_rules(document)
    # A script leaves a part out with `condition && {…}`, so here and below a falsy one is absent.
    resolutions = _typed(document.get("resolutions") or None, dict, "resolutions")
    config = Config(
        resolutions=_resolutions(resolutions),
        warnings=list(resolution_warnings(resolutions)),
        environment=_typed(document.get("environment"), str, "environment"),
        environments=_environments(_typed(document.get("environments"), dict, "environments")),
        allowed_environments=_names(document.get("allowedEnvironments") or None, "allowedEnvironments"),
        default_labels=_default_labels(_typed(document.get("defaultLabels"), dict, "defaultLabels")),
        results_dirs=_one_or_more(document.get("resultsDir"), "resultsDir"),
        history_path=history_path or _history_path(document, launch_directory),
        history_limit=limit if isinstance(limit := document.get("historyLimit"), int) and limit >= 0 else None,
        categories=categories_of_a_config(document.get("categories")),
    )
    gate = _typed(document.get("qualityGate") or None, dict, "qualityGate")
    custom_keys = _custom_keys(_typed(gate.get("use"), list, "qualityGate.use"))
    groups = _typed(gate.get("rules") or None, list, "qualityGate.rules")
    for number, group in enumerate(groups):
        if group:
            _add_group(config, number, group, custom_keys)
    history = _History(document, config)
    config.rules = [rule.with_history(history) for rule in config.rules]
    return config


def _history_path(document: dict[str, Any], launch_directory: str) -> str:
    path = _typed(document.get("historyPath") or None, str, "historyPath")
    return path and os.path.join(launch_directory, path)


class _History:
    """What the config says of earlier runs. Its file is read when a rule first asks."""

    def __init__(self, document: dict[str, Any], config: Config) -> None:
        self._document = document
        self._config = config

    def previous(self, metric: str) -> float | None:
        return self._newest_values.get(metric)

    def better(self, metric: str) -> str:
        performance = record(self._document.get("performance"))
        settings = record(performance.get("metrics"))
        return text(record(settings.get(metric)).get("better"))

    @cached_property
    def _newest_values(self) -> dict[str, float]:
        from allure_tui.history.files import read_baseline

        config = self._config
        if not config.history_path:
            return {}
        return read_baseline(config.history_path, config.history_limit, config.baseline_problems)


def _typed(value: object, kind: type[_T], where: str) -> _T:
    """Return the value, or an empty one if it is None. Raises InputError if it is of another type."""
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise InputError(f"{where} must be {_KIND_NAMES[kind]}.")
    return value


def _names(value: object, where: str) -> list[str] | None:
    if value is None:
        return None
    if not isinstance(value, list) or not value or not all(map(is_name, value)):
        raise InputError(f'{where} must be a list of one or more names, such as ["a"].')
    return value


def _one_or_more(value: object, where: str) -> list[str]:
    if value in (None, "", []):
        return []
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(entry, str | int | float) for entry in values):
        raise InputError(f"{where} must be text or a list of texts.")
    return list(map(str, values))


def _default_labels(labels: dict[Any, Any]) -> dict[str, list[str]]:
    return {str(name): _one_or_more(value, "Each of defaultLabels") for name, value in labels.items()}


def _function(value: object, where: str) -> int | None:
    """Return the number by which a script knows one of its functions, or None if no function is given."""
    if not value:
        return None
    number = record(value).get("$function")
    if not isinstance(number, int):
        raise InputError(f"{where} must be a function, which only a JavaScript or TypeScript config can hold.")
    return number


def _custom_keys(use: list[Any]) -> set[str]:
    """Return the keys of the custom rules in `use`. A custom rule may have the key of one of Allure's own."""
    is_built_in = {text(entry.get("rule")): entry.get("builtIn") is True for entry in records(use)}
    defined = {key for key, built_in in is_built_in.items() if not built_in}
    only_named = {entry for entry in use if isinstance(entry, str)}
    return defined | only_named


def _add_group(config: Config, number: int, value: object, custom_keys: set[str]) -> None:
    where = f"qualityGate.rules[{number}]"
    group = _typed(value, dict, where)
    shared: dict[str, Any] = {
        "group": number,
        "group_id": str(group.get("id") or ""),
        "fast": _is_fast(group.get("fastFail"), where),
        "mask": _add_filter(config, group.get("filter"), where),
    }
    for key, limit in group.items():
        if key in custom_keys:
            config.rules.append(CustomRule(limit=None, custom_key=key, **shared))
        elif key in config_keys():
            kind = RULES[key]
            fields = kind.limit_kind.fields(limit, f"{where}.{key}")
            config.rules.append(kind(**fields, **shared))
        elif key not in _GROUP_KEYS:
            hint = did_you_mean(str(key), [*config_keys(), *_GROUP_KEYS, *custom_keys])
            raise InputError(f"{where}.{key} is not a rule. {hint}")


def _is_fast(value: object, where: str) -> bool:
    if isinstance(value, str) and value.lower() in ("false", "no", "off", "0"):
        raise InputError(f"{where}.fastFail is text, which Allure takes for true. Did you mean false, without quotes?")
    return bool(value)


def _add_filter(config: Config, value: object, where: str) -> int:
    """Give a group's filter, if it has one, the next free bit. Returns the mask for the group's rules."""
    function = _function(value, f"{where}.filter")
    if function is None:
        return RESOLVED
    bit = RESOLVED << (len(config.filters) + 1)
    config.filters[bit] = function
    return RESOLVED | bit


def _environments(entries: dict[Any, Any]) -> dict[Environment, int | None]:
    found = {}
    for number, (key, value) in enumerate(entries.items(), 1):
        where = f"Entry {number} of environments"
        identifier = str(key).strip()
        if not ENVIRONMENT_ID.fullmatch(identifier):
            raise InputError(f"{where} needs an id of at most 64 Latin letters, digits, - and _.")
        entry = _typed(value, dict, where)
        name = _typed(entry.get("name"), str, f"{where}: name").strip() or identifier
        found[Environment(identifier, name)] = _function(entry.get("matcher"), f"{where}: matcher")
    return found


def _resolutions(section: dict[str, Any]) -> list[Resolution]:
    rules = _typed(section.get("rules"), list, "resolutions.rules")
    return [_resolution(rule, f"resolutions.rules[{number}]") for number, rule in enumerate(rules)]


def _resolution(value: object, where: str) -> Resolution:
    rule = _typed(value, dict, where)
    kind: Any = rule.get("resolution")
    if kind not in _RESOLUTIONS:
        raise InputError(f"{where}.resolution is unknown. {did_you_mean(str(kind), _RESOLUTIONS)}")
    test_case_ids = _names(rule.get("testCaseId"), f"{where}.testCaseId")
    retry_hashes = _names(rule.get("retryHash"), f"{where}.retryHash")
    environments = _names(rule.get("environment"), f"{where}.environment")
    regexp = rule.get("messageRegexp")
    if regexp is None and not (test_case_ids or retry_hashes or environments):
        problem = f"{where} needs a messageRegexp, testCaseId, retryHash or environment."
        raise InputError(" ".join([problem, *unknown_keys(rule, where)]))
    source, flags = _source_and_flags(regexp, f"{where}.messageRegexp")
    pattern = (source, flags) if source else None
    return Resolution(where, kind, pattern, test_case_ids, retry_hashes, environments)


def _source_and_flags(regexp: object, where: str) -> tuple[str, str]:
    """Return the source and the flags of a messageRegexp. It may be a number, since YAML reads a bare 503 as one."""
    literal = record(regexp)
    if "$regexp" in literal:
        return text(literal["$regexp"]), text(literal.get("flags"))
    if isinstance(regexp, int):
        return str(regexp), ""
    return _typed(regexp, str, where), ""


def spell_key(key: object) -> str:
    """Return a key as an error may show it. An odd key is hidden, since it may be part of an unquoted secret."""
    return key if isinstance(key, str) and _NAME.fullmatch(key) else "(a key)"


def refuse_misplaced_rules(document: dict[Any, Any]) -> None:
    """Raise InputError if a rule is outside qualityGate.rules, where it would have no effect."""
    rule_names = {_folded(name): name for name in config_keys()}
    for path in _paths(document, (), set()):
        name = rule_names.get(_folded(path[-1]))
        if name and not _is_freely_named(path):
            raise InputError(
                f"{_spell_path(path)} is outside qualityGate.rules, so it has no effect. "
                f"Did you mean rules: [{{{name}: …}}] under qualityGate?"
            )


def resolution_warnings(section: dict[Any, Any]) -> Iterator[str]:
    """Yield a warning for each thing that makes a valid resolution match more failures than was probably meant."""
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
    """Yield a warning for each key in this part of the config that is not known."""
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
    """Yield the path to every value outside the gate's own rules. `seen` guards against cycles of YAML aliases."""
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
    """Return the key without case and separators, so that max_failures is taken for maxFailures."""
    return re.sub(r"[-_ ]", "", str(key)).lower()


def _spell_path(path: _Path) -> str:
    steps = (f"[{step}]" if isinstance(step, int) else f".{spell_key(step)}" for step in path)
    return "".join(steps).removeprefix(".")
