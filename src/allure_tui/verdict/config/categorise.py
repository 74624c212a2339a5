"""Put tests into their categories, as the dialect's Allure does."""

from collections.abc import Callable
from contextlib import closing
from functools import cache
from itertools import compress
from typing import TYPE_CHECKING

from msgspec import Struct

from allure_tui.formats.registry import own_message, read_written_detail, written_message
from allure_tui.history.past import Past
from allure_tui.model.attempt import GENERATED, Attempt, Folder
from allure_tui.model.dialects import ALLURE3
from allure_tui.model.errors import Unreadable
from allure_tui.model.fields import Labels
from allure_tui.model.pacing import paced
from allure_tui.verdict.config.categories import ALLURE2_DEFAULTS, ALLURE3_DEFAULTS, Category, Matcher, rules_in
from allure_tui.verdict.config.patterns import Pattern, Patterns

if TYPE_CHECKING:
    from allure_tui.verdict.config.script import Script

_DEFAULT_NAMES = {each.name for each in (*ALLURE2_DEFAULTS, *ALLURE3_DEFAULTS)}


class Categorised(Struct):
    by_status: dict[str, str]
    """The default category for each status, for the attempts that none of the user's rules claims."""
    claimed: dict[Attempt, str] = {}
    hidden: set[str] = set()
    """The categories that a report does not list."""
    has_rules: bool = False

    def of(self, attempt: Attempt) -> str | None:
        return self.claimed.get(attempt, self.by_status.get(attempt.status))


class Categoriser:
    def __init__(self, rules: list[Category], script: "Script | None", labels_of: Callable[[bytes], Labels]) -> None:
        self._rules = rules
        self._script = script
        self._labels_of = labels_of

    def categorise(self, attempts: list[Attempt], folders: list[Folder], past: Past) -> Categorised:
        """Return the category of each attempt. Raises InputError if a rule of the config fails."""
        found = self._by_rules(attempts, folders, past)
        for attempt in paced(attempts):
            if attempt.marks & GENERATED and attempt not in found.claimed:
                _as_in_its_report(attempt, found)
        return found

    def _by_rules(self, attempts: list[Attempt], folders: list[Folder], past: Past) -> Categorised:
        with closing(Patterns()) as patterns:
            sieve = _Sieve(past, patterns, self._script, self._labels_of)
            if past.dialect is ALLURE3:
                found = Categorised(_by_status(ALLURE3_DEFAULTS if self._rules else []))
                if self._rules and self._rules is not ALLURE3_DEFAULTS:
                    sieve.sort(attempts, self._rules, found)
                return found
            found = Categorised(_by_status(ALLURE2_DEFAULTS))
            for folder in folders:
                if rules := rules_in(folder, problems=[]):
                    sieve.sort([attempt for attempt in attempts if attempt.folder == folder], rules, found)
            return found


def _as_in_its_report(attempt: Attempt, found: Categorised) -> None:
    """Give the attempt the category that its generated report gave it, by rules that the report does not keep."""
    generated = attempt.generated
    if generated and generated.category:
        found.claimed[attempt] = generated.category
        found.has_rules |= generated.category not in _DEFAULT_NAMES


def _by_status(categories: list[Category]) -> dict[str, str]:
    return {status: each.name for each in categories for status in each.matchers[0].statuses or ()}


class _Sieve:
    """Narrows attempts down by one condition after another, the cheapest first."""

    def __init__(
        self, past: Past, patterns: Patterns, script: "Script | None", labels_of: Callable[[bytes], Labels]
    ) -> None:
        self._past = past
        self._patterns = patterns
        self._script = script
        self._labels_of = labels_of
        self._is_allure3 = past.dialect is ALLURE3
        self._message = cache(own_message if self._is_allure3 else written_message)
        self._trace = cache(self._read_trace)

    def sort(self, attempts: list[Attempt], rules: list[Category], found: Categorised) -> None:
        found.has_rules = True
        found.hidden |= {rule.name for rule in rules if rule.hidden}
        for rule in rules:
            for matcher in rule.matchers:
                found.claimed |= dict.fromkeys(self._matching(matcher, attempts), rule.name)
                attempts = [attempt for attempt in attempts if attempt not in found.claimed]

    def _matching(self, matcher: Matcher, attempts: list[Attempt]) -> list[Attempt]:
        attempts = [attempt for attempt in paced(attempts) if self._meets_plain_conditions(matcher, attempt)]
        for name, pattern in matcher.labels.items():
            attempts = self._with_label(name, pattern, attempts)
        for text_pattern, text_of in ((matcher.message, self._message), (matcher.trace, self._trace)):
            if text_pattern:
                matching = self._found_in(text_pattern, set(map(text_of, paced(attempts))))
                attempts = [attempt for attempt in attempts if text_of(attempt) in matching]
        if matcher.function is not None and self._script:
            answers = self._script.call([matcher.function], list(map(self._view, attempts)), matcher.where)
            attempts = list(compress(attempts, (answer for (answer,) in answers)))
        return attempts

    def _meets_plain_conditions(self, matcher: Matcher, attempt: Attempt) -> bool:
        if matcher.statuses is not None and attempt.status not in matcher.statuses:
            return False
        if matcher.environments is not None and attempt.environment.name not in matcher.environments:
            return False
        if matcher.flaky is None and matcher.transitions is None:
            return True
        record = self._past.record_of(attempt)
        if matcher.flaky is not None and matcher.flaky != self._past.is_flaky_in_allure(attempt, record):
            return False
        return matcher.transitions is None or self._past.transition(attempt, record) in matcher.transitions

    def _with_label(self, name: str, pattern: Pattern, attempts: list[Attempt]) -> list[Attempt]:
        label_sets = {attempt.raw_labels for attempt in attempts}
        values = {}
        for raw in label_sets:
            values[raw] = {value or "" for label, value in self._labels_of(raw) if label == name}
        matching = self._found_in(pattern, set().union(*values.values()))
        return [attempt for attempt in attempts if not matching.isdisjoint(values[attempt.raw_labels])]

    def _found_in(self, pattern: Pattern, texts: set[str]) -> set[str]:
        if self._is_allure3:
            listed = list(texts)
            found = self._patterns.search(pattern.source, pattern.flags, listed, pattern.where)
            return {listed[index] for index in found}
        from allure_tui.verdict.config.patterns import matches_whole

        return {text for text in paced(texts) if matches_whole(pattern, text)}

    def _read_trace(self, attempt: Attempt) -> str:
        if attempt.status == "passed" and not attempt.message:
            return ""
        try:
            body = read_written_detail(attempt).body
        except Unreadable:
            return ""
        return body.trace if self._is_allure3 else body.error_trace

    def _view(self, attempt: Attempt) -> dict[str, object]:
        """Return the attempt as the object that a matcher function is called with."""
        record = self._past.record_of(attempt)
        view = {
            "status": attempt.status,
            "labels": [{"name": name, "value": value or ""} for name, value in self._labels_of(attempt.raw_labels)],
            "message": self._message(attempt) or None,
            "trace": self._trace(attempt) or None,
            "flaky": self._past.is_flaky_in_allure(attempt, record),
            "duration": attempt.duration,
            "transition": self._past.transition(attempt, record),
            "environment": attempt.environment.name,
        }
        return {name: value for name, value in view.items() if value is not None}
