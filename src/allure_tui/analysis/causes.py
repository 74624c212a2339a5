"""Gather failures by their causes, in an order that no file name can change."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from heapq import nsmallest
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from allure_tui.analysis.owners import owners_of
from allure_tui.history.past import Past
from allure_tui.model.attempt import Attempt
from allure_tui.model.joining import joined
from allure_tui.model.pacing import paced
from allure_tui.model.text.names import natural_key
from allure_tui.verdict.run import Run

if TYPE_CHECKING:
    from allure_tui.history.since import Since

_MOST_VARIANTS = 8
_MOST_CANDIDATES = 100
"""Sorting by name is slow, so an example is chosen among a cause's first so many failures."""


class Variants(NamedTuple):
    """The different headlines of one cause."""

    commonest: list[tuple[str, int]]
    """A few of them, each with its number of failures. Equal numbers go by the alphabet."""
    total: int


class Cause(Struct, frozen=True, dict=True):
    text: str
    failures: list[Attempt]
    owners: list[str]
    """The owners of the failing tests, starting with the one who has the most failures."""
    since: "Since | None" = None
    new: frozenset[Attempt] = frozenset()
    """The failures that are new since the last run, and are neither muted nor accepted."""
    cluster: str = ""
    """A phrase like "all on gw2" if the failures lie together. Only `with_clusters` sets it."""

    @cached_property
    def example(self) -> Attempt:
        """A real failure to show under the text. It has the commonest message."""
        commonest, _ = self.variants.commonest[0]
        alike = (failure for failure in paced(self.failures) if failure.headline == commonest)
        earliest = nsmallest(_MOST_CANDIDATES, alike, key=lambda failure: failure.start or 0)
        return min(earliest, key=by_name)

    @cached_property
    def variants(self) -> Variants:
        counts = Counter(failure.headline for failure in paced(self.failures))
        commonest = nsmallest(_MOST_VARIANTS, paced(counts.items()), key=lambda variant: (-variant[1], variant[0]))
        return Variants(commonest, len(counts))

    def first(self, most: int) -> list[Attempt]:
        """Return the first so many failures: the new ones first, then the example, and then by name."""
        example = self.example
        return nsmallest(
            most, self.failures, key=lambda failure: (failure not in self.new, failure is not example, by_name(failure))
        )


def by_name(attempt: Attempt) -> tuple[str, float]:
    return natural_key(attempt.full_title), attempt.start or 0


def causes_among(attempts: Iterable[Attempt], run: Run | None = None) -> list[Cause]:
    """Group the failures by cause, the largest first. If `run` has earlier runs, causes with a new failure lead."""
    groups = joined([attempt for attempt in attempts if attempt.failing])
    causes = [Cause(text, failures, owners_among(failures)) for text, failures in groups]
    if run and (past := run.past) and (onsets := run.onsets()):
        causes = [
            replace(cause, new=_new_among(cause.failures, past), since=onsets.of_cause(cause.failures))
            for cause in causes
        ]
    return sorted(causes, key=lambda cause: (not cause.new, -len(cause.failures), cause.text))


def owners_among(failures: list[Attempt]) -> list[str]:
    owners = Counter(owner for failure in paced(failures) for owner in owners_of(failure))
    return sorted(owners, key=lambda owner: (-owners[owner], owner))


def _new_among(failures: list[Attempt], past: Past) -> frozenset[Attempt]:
    unexcused = (failure for failure in failures if not failure.is_excused)
    return frozenset(filter(past.is_new_failure, unexcused))


def causes_of(run: Run) -> list[Cause]:
    return causes_among(run.store.survivors(), run)
