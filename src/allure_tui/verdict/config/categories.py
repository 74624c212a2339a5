"""The rules for categories: those of a config, and those of Allure 2's categories.json."""

import os
from typing import Any

from msgspec import Struct

from allure_tui.formats.files import read_json
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Problem
from allure_tui.model.errors import InputError, Unreadable
from allure_tui.model.fields import record, records, text
from allure_tui.verdict.config.patterns import Pattern

ALLURE2_FILE = "categories.json"
_SHORT_KEYS = {"matchedStatuses": "statuses", "messageRegex": "message", "traceRegex": "trace", "flaky": "flaky"}


class Matcher(Struct, kw_only=True):
    """The conditions that a test must all meet to be in a category. A condition that is None is not checked."""

    statuses: list[Any] | None = None
    flaky: bool | None = None
    transitions: list[Any] | None = None
    environments: list[Any] | None = None
    message: Pattern | None = None
    trace: Pattern | None = None
    labels: dict[str, Pattern] = {}
    function: int | None = None
    where: str

    @property
    def patterns(self) -> list[Pattern]:
        return [pattern for pattern in (self.message, self.trace, *self.labels.values()) if pattern]


class Category(Struct):
    name: str
    matchers: list[Matcher]
    """A test is in the category if any of these matches."""
    hidden: bool = False


def defaults(failed: str, broken: str) -> list[Category]:
    return [
        Category(failed, [Matcher(statuses=["failed"], where="")]),
        Category(broken, [Matcher(statuses=["broken"], where="")]),
    ]


ALLURE3_DEFAULTS = defaults("Product errors", "Test errors")
ALLURE2_DEFAULTS = defaults("Product defects", "Test defects")


def categories_of_a_config(section: object) -> list[Category]:
    """Return the config's categories and the defaults. Rules with one id are merged. Raises InputError."""
    if section is False:
        return []
    rules = record(section).get("rules") if isinstance(section, dict) else section
    if not rules:
        return ALLURE3_DEFAULTS
    if not isinstance(rules, list):
        raise InputError("categories must be a list, an object with rules, or false.")
    by_id: dict[str, Category] = {}
    for number, rule in enumerate(map(record, rules)):
        where = f"categories[{number}]"
        if not text(rule.get("name")).strip():
            raise InputError(f"{where} needs a name.")
        category = Category(rule["name"], [], hidden=rule.get("hide") is True)
        by_id.setdefault(text(rule.get("id")) or category.name, category).matchers += _matchers(rule, where)
    for default in ALLURE3_DEFAULTS:
        by_id.setdefault(default.name, Category(default.name, [])).matchers += default.matchers
    return list(by_id.values())


def rules_in(folder: Folder, problems: list[Problem]) -> list[Category]:
    """Return the rules in the folder's categories.json that can be used."""
    path = folder.locate(ALLURE2_FILE)
    rules = []
    try:
        written = read_json(path) if os.path.lexists(path) else []
        if not isinstance(written, list):
            raise Unreadable("it is not a list")
    except Unreadable as error:
        problems.append(Problem("unreadable", folder.show(ALLURE2_FILE), str(error)))
        return []
    from allure_tui.verdict.config.patterns import compiled

    for number, rule in enumerate(records(written), 1):
        try:
            category = _category_of_allure2(rule, f"rule {number}")
            for pattern in category.matchers[0].patterns:
                compiled(pattern)
            rules.append(category)
        except InputError as error:
            problems.append(Problem("unreadable", folder.show(ALLURE2_FILE), str(error).removesuffix(".")))
    return rules


def _category_of_allure2(rule: dict[str, Any], where: str) -> Category:
    """Read one rule of categories.json, in which an empty list of statuses matches all. Raises InputError."""
    matcher = _matcher({short: rule.get(key) for key, short in _SHORT_KEYS.items()}, where)
    matcher.statuses = [text(status).lower() for status in matcher.statuses or ()] or None
    return Category(text(rule.get("name")) or "(no name)", [matcher])


def _matchers(rule: dict[str, Any], where: str) -> list[Matcher]:
    short = {name: rule[key] for key, name in _SHORT_KEYS.items() if rule.get(key) is not None}
    written = rule.get("matchers")
    if (written is None) == (not short) or written == []:
        raise InputError(f"{where} needs either matchers, or some of {', '.join(_SHORT_KEYS)}.")
    listed = written if isinstance(written, list) else [written or short]
    found = [_matcher(each, where) for each in listed]
    for matcher in found:
        for pattern in matcher.patterns:
            _check(pattern)
    return found


def _matcher(written: object, where: str) -> Matcher:
    if not isinstance(written, dict):
        raise InputError(f"Each matcher of {where} must be an object or a function.")
    labels = record(written.get("labels"))
    return Matcher(
        statuses=_choices(written.get("statuses")),
        flaky=written.get("flaky"),
        transitions=_choices(written.get("transitions")),
        environments=_choices(written.get("environments")),
        message=_pattern(written.get("message"), f"The message pattern of {where}"),
        trace=_pattern(written.get("trace"), f"The trace pattern of {where}"),
        labels={name: found for name in labels if (found := _pattern(labels[name], f"A label's pattern in {where}"))},
        function=written.get("$function"),
        where=where,
    )


def _choices(written: object) -> list[Any] | None:
    return written if written is None or isinstance(written, list) else [written]


def _pattern(written: object, where: str) -> Pattern | None:
    if written is None:
        return None
    if isinstance(written, dict):
        return Pattern(text(written.get("$regexp")), text(written.get("flags")), where)
    return Pattern(str(written), "", where)


def _check(pattern: Pattern) -> None:
    from regress import Regex, RegressError

    try:
        Regex(pattern.source, pattern.flags)
    except (RegressError, UnicodeError):
        raise InputError(f"{pattern.where} is not a valid JavaScript regular expression.") from None
