"""Gather failures by their causes, in an order that no file name can change."""

from collections.abc import Iterable
from heapq import nsmallest
from typing import NamedTuple

from allure_tui.model.attempt import Attempt
from allure_tui.text.names import natural_key


class Cause(NamedTuple):
    text: str
    failures: list[Attempt]

    def first(self, most: int) -> list[Attempt]:
        """So many of its failures, by name."""
        return nsmallest(most, self.failures, key=by_name)


def by_name(attempt: Attempt) -> tuple[str, float]:
    return natural_key(attempt.full_title), attempt.start or 0


def causes_among(attempts: Iterable[Attempt]) -> list[Cause]:
    """Those of the failures among the attempts, the largest first."""
    by_text: dict[str, list[Attempt]] = {}
    for attempt in attempts:
        if attempt.failing:
            by_text.setdefault(attempt.cause, []).append(attempt)
    causes = [Cause(text, failures) for text, failures in by_text.items()]
    return sorted(causes, key=lambda cause: (-len(cause.failures), cause.text))
