"""The parts of an allurerc that bear on grouping and on the gate. Other keys are ignored."""

import re
from typing import Any, Literal, TypeVar

from msgspec import Struct

from allure_tui.config.slips import refuse_misplaced_rules, resolution_warnings, unknown_keys
from allure_tui.errors import InputError, did_you_mean
from allure_tui.formats.metrics import read_history
from allure_tui.gate.limits import rule_fields
from allure_tui.gate.rules import RESOLVED, RULES, CustomRule, MetricMaxDelta, Rule
from allure_tui.model.attempt import Environment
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
)
ENVIRONMENT_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")
_GROUP_KEYS = ("id", "fastFail", "filter")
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
    warnings: list[str] = []


def parse_config(document: object, launch_directory: str = "") -> Config:
    """Raises InputError with the key at fault."""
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
        default_labels={
            str(name): _one_or_more(value, "Each of defaultLabels")
            for name, value in _typed(document.get("defaultLabels"), dict, "defaultLabels").items()
        },
        results_dirs=_one_or_more(document.get("resultsDir"), "resultsDir"),
    )
    gate = _typed(document.get("qualityGate") or None, dict, "qualityGate")
    # A JSON config cannot hold a rule's function, so only a script can replace a built-in rule.
    used = {text(entry.get("rule")): entry.get("builtIn") is True for entry in records(gate.get("use"))}
    used |= {name: False for name in _typed(gate.get("use"), list, "qualityGate.use") if isinstance(name, str)}
    custom = {name for name, built_in in used.items() if not built_in}
    for number, group in enumerate(_typed(gate.get("rules") or None, list, "qualityGate.rules")):
        if group:
            _add_group(config, number, group, custom)
    if any(isinstance(rule, MetricMaxDelta) for rule in config.rules):
        config.rules = _with_history(config.rules, document, launch_directory)
    return config


def _typed(value: object, kind: type[_T], where: str) -> _T:
    if value is None:
        return kind()
    if not isinstance(value, kind):
        raise InputError(f"{where} must be {_KIND_NAMES[kind]}.")
    return value


def _names(value: object, where: str) -> list[str] | None:
    if value is None:
        return None
    if not isinstance(value, list) or not value or not all(isinstance(name, str) and name.strip() for name in value):
        raise InputError(f'{where} must be a list of one or more names, such as ["a"].')
    return value


def _one_or_more(value: object, where: str) -> list[str]:
    if value in (None, "", []):
        return []
    values = value if isinstance(value, list) else [value]
    if not all(isinstance(entry, str | int | float) for entry in values):
        raise InputError(f"{where} must be text or a list of texts.")
    return list(map(str, values))


def _function(value: object, where: str) -> int | None:
    if not value:
        return None
    if not isinstance(number := record(value).get("$function"), int):
        raise InputError(f"{where} must be a function, which only a JavaScript or TypeScript config can hold.")
    return number


def _add_group(config: Config, number: int, value: object, custom: set[str]) -> None:
    where = f"qualityGate.rules[{number}]"
    group = _typed(value, dict, where)
    if isinstance(group.get("fastFail"), str) and group["fastFail"].lower() in ("false", "no", "off", "0"):
        raise InputError(f"{where}.fastFail is text, which Allure takes for true. Did you mean a bare false?")
    mask = RESOLVED
    if (function := _function(group.get("filter"), f"{where}.filter")) is not None:
        bit = RESOLVED << len(config.filters) + 1
        config.filters[bit] = function
        mask |= bit
    shared: dict[str, Any] = {"group": number, "group_id": str(group.get("id") or ""), "mask": mask}
    shared["fast"] = bool(group.get("fastFail"))
    for key, limit in group.items():
        if key in custom:
            config.rules.append(CustomRule(limit=None, custom_key=key, **shared))
        elif key in RULES:
            config.rules.append(RULES[key](**rule_fields(RULES[key], limit, f"{where}.{key}"), **shared))
        elif key not in _GROUP_KEYS:
            raise InputError(f"{where}.{key} is not a rule. {did_you_mean(str(key), [*RULES, *_GROUP_KEYS, *custom])}")


def _with_history(rules: list[Rule], document: dict[str, Any], launch_directory: str) -> list[Rule]:
    from os.path import join

    from msgspec.structs import replace

    path, limit = _typed(document.get("historyPath"), str, "historyPath"), document.get("historyLimit")
    known = isinstance(limit, int) and limit >= 0
    previous = read_history(join(launch_directory, path), limit if known else None) if path else {}
    settings = record(record(document.get("performance")).get("metrics"))
    return [
        replace(rule, previous=previous.get(rule.metric), better=text(record(settings.get(rule.metric)).get("better")))
        if isinstance(rule, MetricMaxDelta)
        else rule
        for rule in rules
    ]


def _environments(entries: dict[Any, Any]) -> dict[Environment, int | None]:
    found = {}
    for number, (key, value) in enumerate(entries.items(), 1):
        where, identifier = f"Entry {number} of environments", str(key).strip()
        if not ENVIRONMENT_ID.fullmatch(identifier):
            raise InputError(f"{where} needs an id of at most 64 Latin letters, digits, - and _.")
        entry = _typed(value, dict, where)
        name = _typed(entry.get("name"), str, f"{where}: name").strip() or identifier
        found[Environment(identifier, name)] = _function(entry.get("matcher"), f"{where}: matcher")
    return found


def _resolutions(section: dict[str, Any]) -> list[Resolution]:
    found = []
    for number, value in enumerate(_typed(section.get("rules"), list, "resolutions.rules")):
        where = f"resolutions.rules[{number}]"
        rule = _typed(value, dict, where)
        if (kind := rule.get("resolution")) not in ("issue", "muted", "accepted"):
            raise InputError(
                f"{where}.resolution is unknown. {did_you_mean(str(kind), ['issue', 'muted', 'accepted'])}"
            )
        names = [_names(rule.get(key), f"{where}.{key}") for key in ("testCaseId", "retryHash", "environment")]
        written = rule.get("messageRegexp")
        if written is None and not any(names):
            problem = f"{where} needs a messageRegexp, testCaseId, retryHash or environment."
            raise InputError(" ".join([problem, *unknown_keys(rule, where)]))
        if "$regexp" in (literal := record(written)):
            pattern = (text(literal["$regexp"]), text(literal.get("flags")))
        else:
            source = str(written) if isinstance(written, int) else _typed(written, str, f"{where}.messageRegexp")
            pattern = (source, "")
        found.append(Resolution(where, kind, pattern if pattern[0] else None, *names))
    return found
