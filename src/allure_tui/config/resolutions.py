"""Decide which failures are muted, accepted, or linked to an issue."""

from typing import TYPE_CHECKING

from allure_tui.config.allurerc import Resolution
from allure_tui.formats.details import full_message
from allure_tui.gate.rules import RESOLVED
from allure_tui.model.attempt import FAILING, Attempt
from allure_tui.model.fields import allure_id
from allure_tui.retries.dialects import ALLURE3, hex_md5

if TYPE_CHECKING:
    from allure_tui.config.patterns import Patterns


class Resolver:
    def __init__(self, rules: list[Resolution], patterns: "Patterns | None") -> None:
        self._rules = rules
        self._patterns = patterns
        self._raw_case_ids: dict[str, str] = {}
        """For a case named by an Allure id: its first result's testCaseId, the only one that Allure keeps."""
        for rule in rules:
            self._matching(rule, [])  # a bad pattern is refused before any result is read

    def resolve(self, attempts: list[Attempt]) -> None:
        if any(rule.test_case_ids for rule in self._rules):
            for attempt in attempts:
                if found := allure_id(attempt.raw_labels):
                    self._raw_case_ids.setdefault(found, attempt.identity.test_case_id)
        failures = [attempt for attempt in attempts if attempt.status in FAILING]
        self._apply("issue", failures)
        for attempt in failures:
            attempt.resolution = attempt.resolution or attempt.flag or None
        self._apply("muted", failures)
        self._apply("accepted", failures)
        for attempt in failures:
            if attempt.resolution in ("muted", "accepted"):
                attempt.hidden_from |= RESOLVED

    def _apply(self, kind: str, failures: list[Attempt]) -> None:
        for rule in self._rules:
            if rule.kind == kind and (unresolved := [attempt for attempt in failures if not attempt.resolution]):
                for attempt in self._matching(rule, unresolved):
                    attempt.resolution = rule.kind

    def _matching(self, rule: Resolution, attempts: list[Attempt]) -> list[Attempt]:
        attempts = [
            attempt
            for attempt in attempts
            if (not rule.environments or attempt.environment.name in rule.environments)
            and (not rule.test_case_ids or not self._case_ids(attempt).isdisjoint(rule.test_case_ids))
            and (not rule.retry_hashes or ALLURE3.retry_hash(attempt) in rule.retry_hashes)
        ]
        if not rule.pattern or not self._patterns:
            return attempts
        found = self._patterns.search(*rule.pattern, list(map(full_message, attempts)), f"{rule.where}.messageRegexp")
        return [attempt for attempt, matches in zip(attempts, found, strict=True) if matches]

    def _case_ids(self, attempt: Attempt) -> set[str]:
        if not (case := ALLURE3.case_of(attempt)[1]):
            return set()
        label = allure_id(attempt.raw_labels)
        return {hex_md5(case), label, self._raw_case_ids.get(label, attempt.identity.test_case_id)}
