"""The parts of an allurerc that bear on grouping and on the gate. Other keys are ignored."""

import os
import re
from functools import cached_property
from typing import Any, Literal, TypeVar

from msgspec import Struct

from allure_tui.config.categories import Category, categories_of_a_config
from allure_tui.config.slips import refuse_misplaced_rules, resolution_warnings, unknown_keys
from allure_tui.errors import InputError, did_you_mean
from allure_tui.gate.rules import RESOLVED, RULES, CustomRule, Rule, config_keys
from allure_tui.gate.rules.limits import is_name
from allure_tui.model.attempt import Environment
from allure_tui.model.chunk import Problem
from allure_tui.model.fields import record, records, text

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
    """The source and the flags."""
    test_case_ids: list[str] | None
    retry_hashes: list[str] | None
    environments: list[str] | None


class Config(Struct):
    rules: list[Rule] = []
    filters: dict[int, int] = {}
    """For each filtered group: its bit, and the number of its function."""
    resolutions: list[Resolution] = []
    environment: str = ""
    environments: dict[Environment, int | None] = {}
    """Each with the number of its matcher."""
    allowed_environments: list[str] | None = None
    default_labels: dict[str, list[str]] = {}
    results_dirs: list[str] = []
    history_path: str = ""
    history_limit: int | None = None
    baseline_problems: list[Problem] = []
    """What could not be read of the history, if a rule on a metric's change has asked."""
    categories: list[Category] = []
    warnings: list[str] = []


def parse_config(document: object, launch_directory: str = "", history_path: str = "") -> Config:
    """What a document says, with `history_path` in place of its own. Raises InputError with the key at fault."""
    if not isinstance(document, dict):
        raise InputError("It must hold, or export by default, one object.")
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
        from allure_tui.history.baseline import read_baseline

        config = self._config
        if not config.history_path:
            return {}
        return read_baseline(config.history_path, config.history_limit, config.baseline_problems)


def _typed(value: object, kind: type[_T], where: str) -> _T:
    """The value if it is of that kind, and an empty one if it is absent."""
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
    """The number by which a script knows one of its functions. None if there is none."""
    if not value:
        return None
    number = record(value).get("$function")
    if not isinstance(number, int):
        raise InputError(f"{where} must be a function, which only a JavaScript or TypeScript config can hold.")
    return number


def _custom_keys(use: list[Any]) -> set[str]:
    """The rules in `use` that are not Allure's own. A script may replace one of those under the same key."""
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
        raise InputError(f"{where}.fastFail is text, which Allure takes for true. Did you mean a bare false?")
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
    """Of a script's regular expression, or of text. YAML reads a bare 503 as a number."""
    literal = record(regexp)
    if "$regexp" in literal:
        return text(literal["$regexp"]), text(literal.get("flags"))
    if isinstance(regexp, int):
        return str(regexp), ""
    return _typed(regexp, str, where), ""
