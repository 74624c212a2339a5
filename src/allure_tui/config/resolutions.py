"""Decide which failures are muted, accepted, or linked to an issue."""

from typing import TYPE_CHECKING

from allure_tui.config.allurerc import Resolution
from allure_tui.formats.details import own_message
from allure_tui.gate.rules import RESOLVED
from allure_tui.model.attempt import FAILING, Attempt
from allure_tui.model.fields import allure_id
from allure_tui.retries.dialects import ALLURE3, case_hash

if TYPE_CHECKING:
    from allure_tui.config.patterns import Patterns


class Resolver:
    """Applies a config's resolution rules. `patterns` is needed only if a rule has a messageRegexp."""

    def __init__(self, rules: list[Resolution], patterns: "Patterns | None") -> None:
        self._rules = rules
        self._patterns = patterns
        self._first_case_ids: dict[str, str] = {}
        """For a case named by an Allure id: its first result's testCaseId, the only one that Allure keeps."""
        for rule in rules:
            self._with_the_message(rule, [], [])  # a bad pattern is refused before any result is read

    def resolve(self, attempts: list[Attempt]) -> None:
        """Give each failure the first resolution that applies, and hide a muted or accepted one from the gate.

        Rules for issues come first, then the result's own flag, then rules that mute, then rules that accept.
        """
        if any(rule.test_case_ids for rule in self._rules):
            self._remember_case_ids(attempts)
        failures = [attempt for attempt in attempts if attempt.status in FAILING]
        messages = list(map(own_message, failures)) if self._patterns else []
        self._apply_rules("issue", failures, messages)
        for attempt in failures:
            if attempt.flag and not attempt.resolution:
                attempt.resolution = attempt.flag
        self._apply_rules("muted", failures, messages)
        self._apply_rules("accepted", failures, messages)
        for attempt in failures:
            if attempt.is_excused:
                attempt.hidden_from |= RESOLVED

    def _remember_case_ids(self, attempts: list[Attempt]) -> None:
        for attempt in attempts:
            label = allure_id(attempt.raw_labels)
            if label:
                self._first_case_ids.setdefault(label, attempt.identity.test_case_id)

    def _apply_rules(self, kind: str, failures: list[Attempt], messages: list[str]) -> None:
        for rule in self._rules if failures else ():
            if rule.kind != kind:
                continue
            for attempt in self._with_the_message(rule, failures, messages):
                if not attempt.resolution and self._matches_but_for_message(rule, attempt):
                    attempt.resolution = rule.kind

    def _with_the_message(self, rule: Resolution, failures: list[Attempt], messages: list[str]) -> list[Attempt]:
        if not rule.pattern or not self._patterns:
            return failures
        source, flags = rule.pattern
        found = self._patterns.search(source, flags, messages, f"{rule.where}.messageRegexp")
        return [failures[index] for index in found]

    def _matches_but_for_message(self, rule: Resolution, attempt: Attempt) -> bool:
        if rule.environments and attempt.environment.name not in rule.environments:
            return False
        if rule.test_case_ids and self._case_ids(attempt).isdisjoint(rule.test_case_ids):
            return False
        return not rule.retry_hashes or ALLURE3.retry_hash(attempt) in rule.retry_hashes

    def _case_ids(self, attempt: Attempt) -> set[str]:
        """Every id by which a rule may name the attempt's test case."""
        _, case = ALLURE3.case_of(attempt)
        if not case:
            return set()
        label = allure_id(attempt.raw_labels)
        adapters_id = self._first_case_ids.get(label, attempt.identity.test_case_id)
        return {case_hash(case), label, adapters_id}
