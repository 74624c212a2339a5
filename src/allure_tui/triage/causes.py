"""Gather failures by their causes, in an order that no file name can change."""

from collections.abc import Iterable
from heapq import nsmallest
from typing import NamedTuple

from allure_tui.history.past import Past
from allure_tui.model.attempt import Attempt
from allure_tui.model.particulars import Headline
from allure_tui.run.run import Run
from allure_tui.text.names import natural_key


class Cause(NamedTuple):
    text: str
    failures: list[Attempt]
    new: frozenset[Attempt] = frozenset()
    """Those that did not fail the last time, if there is a past, and are neither muted nor accepted."""
    cluster: str = ""
    """Such as "all on gw2", if that was looked for."""

    def first(self, most: int) -> list[Attempt]:
        """Return the first so many failures: the new ones first, and then by name."""
        return nsmallest(most, self.failures, key=lambda failure: (failure not in self.new, by_name(failure)))


def by_name(attempt: Attempt) -> tuple[str, float]:
    return natural_key(attempt.full_title), attempt.start or 0


def causes_among(attempts: Iterable[Attempt], past: Past | None = None) -> list[Cause]:
    """Group the failures by cause, the largest first. Causes with a new failure lead."""
    by_cause: dict[str, list[Attempt]] = {}
    for attempt in attempts:
        if attempt.failing:
            by_cause.setdefault(attempt.cause, []).append(attempt)
    causes = [Cause(_headline_of(failures), failures) for failures in by_cause.values()]
    if past:
        causes = [cause._replace(new=_new_among(cause.failures, past)) for cause in causes]
    return sorted(causes, key=lambda cause: (not cause.new, -len(cause.failures), cause.text))


def _headline_of(failures: list[Attempt]) -> str:
    headline = Headline()
    for line in {failure.headline for failure in failures}:
        headline.add(line)
    return str(headline)


def _new_among(failures: list[Attempt], past: Past) -> frozenset[Attempt]:
    unexcused = (failure for failure in failures if failure.resolution not in ("muted", "accepted"))
    return frozenset(filter(past.is_new_failure, unexcused))


def causes_of(run: Run) -> list[Cause]:
    return causes_among(run.store.survivors(), run.past)
