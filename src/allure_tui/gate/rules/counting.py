"""The two families of rules that count tests, and what they have in common."""

import collections
from collections.abc import Iterable, Mapping
from typing import Any

from allure_tui.gate.rules.base import RESOLVED, Counter, JudgedRun, Rule, Safety, Totals, spell_limit
from allure_tui.model.attempt import FAILING, Attempt

FAILURES = Counter(lambda attempt: attempt.status in FAILING, harmful=True, of_failures=True)


class Ceiling(Rule, frozen=True):
    """Allows only so many bad tests. It has one counter, a harmful one, so no other test can repair a breach."""

    @property
    def tolerance(self) -> float:
        return float(self.limit)

    def holds(self, totals: Totals) -> Any:
        return totals[0] <= self.tolerance

    @property
    def limit_level(self) -> float:
        return float(self.tolerance)


class Floor(Rule, frozen=True):
    """Asks for enough good tests, so later results can always repair a breach."""

    def holds(self, totals: Totals) -> Any:
        return self.level(totals) >= self.limit

    def safety(self, run: JudgedRun) -> Safety:
        if not self.limit:
            return Safety(True, "with this limit it can never fail")
        return Safety(False, self.risk)

    def show_limit(self) -> str:
        return f"≥ {spell_limit(self.limit, self.show)}"


def count_by_reason(unseen: Iterable[Attempt]) -> dict[str, int]:
    """How many of the attempts that a rule does not see are muted, accepted or filtered out."""
    return collections.Counter(map(_why_unseen, unseen))


def _why_unseen(attempt: Attempt) -> str:
    return str(attempt.resolution) if attempt.hidden_from & RESOLVED else "filtered"


def left_out(counts: Mapping[str, int]) -> str:
    """Return a note such as "left out: 2 muted, 1 skipped", or nothing."""
    parts = [f"{count:,} {reason}" for reason, count in counts.items() if count]
    return f"left out: {', '.join(parts)}" if parts else ""
