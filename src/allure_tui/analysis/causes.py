"""Gather failures by their causes, in an order that no file name can change."""

from collections import Counter
from collections.abc import Iterable
from heapq import nsmallest
from typing import TYPE_CHECKING, NamedTuple

from allure_tui.history.past import Past
from allure_tui.model.attempt import Attempt
from allure_tui.model.cause import headline_of
from allure_tui.model.text.names import natural_key
from allure_tui.verdict.run import Run

if TYPE_CHECKING:
    from allure_tui.history.since import Since


class Cause(NamedTuple):
    text: str
    failures: list[Attempt]
    owners: list[str]
    """The owners of the failing tests, starting with the one who has the most failures."""
    since: "Since | None" = None
    new: frozenset[Attempt] = frozenset()
    """The failures that are new since the last run, and are neither muted nor accepted."""
    cluster: str = ""
    """A phrase like "all on gw2" if the failures lie together. Only `with_clusters` sets it."""

    @property
    def example(self) -> Attempt:
        """A real failure to show under the text. It has the commonest message."""
        commonest = self.variants[0][0]
        return min((failure for failure in self.failures if failure.headline == commonest), key=by_name)

    @property
    def variants(self) -> list[tuple[str, int]]:
        """Each different headline among the failures with its count, the commonest first."""
        counts = Counter(failure.headline for failure in self.failures)
        return sorted(counts.items(), key=lambda variant: (-variant[1], variant[0]))

    def first(self, most: int) -> list[Attempt]:
        """Return the first so many failures: the new ones first, and then by name."""
        return nsmallest(most, self.failures, key=lambda failure: (failure not in self.new, by_name(failure)))


def by_name(attempt: Attempt) -> tuple[str, float]:
    return natural_key(attempt.full_title), attempt.start or 0


def causes_among(attempts: Iterable[Attempt], run: Run | None = None) -> list[Cause]:
    """Group the failures by cause, the largest first. If `run` has earlier runs, causes with a new failure lead."""
    by_cause: dict[str, list[Attempt]] = {}
    for attempt in attempts:
        if attempt.failing:
            by_cause.setdefault(attempt.cause, []).append(attempt)
    causes = list(map(_cause_of, by_cause.values()))
    if run and (past := run.past) and (onsets := run.onsets()):
        causes = [
            cause._replace(new=_new_among(cause.failures, past), since=onsets.of_cause(cause.failures))
            for cause in causes
        ]
    return sorted(causes, key=lambda cause: (not cause.new, -len(cause.failures), cause.text))


def _cause_of(failures: list[Attempt]) -> Cause:
    return Cause(headline_of(failure.headline for failure in failures), failures, _owners_of(failures))


def _owners_of(failures: list[Attempt]) -> list[str]:
    labelled = (failure for failure in failures if b"owner" in failure.raw_labels)
    owners = Counter(owner for failure in labelled for owner in failure.label_values("owner"))
    return sorted(owners, key=lambda owner: (-owners[owner], owner))


def _new_among(failures: list[Attempt], past: Past) -> frozenset[Attempt]:
    unexcused = (failure for failure in failures if not failure.is_excused)
    return frozenset(filter(past.is_new_failure, unexcused))


def causes_of(run: Run) -> list[Cause]:
    return causes_among(run.store.survivors(), run)
