"""Let results win over a report that was generated from them, so that each attempt counts once."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from operator import attrgetter

from msgspec import structs

from allure_tui.model.attempt import GENERATED, LISTED_AS_A_RETRY, Attempt
from allure_tui.model.pacing import paced
from allure_tui.model.signs import lasting_name_of


def sort_out_generated(attempts: Sequence[Attempt]) -> dict[Attempt, Attempt | None]:
    """Return what to use in place of the attempts from generated reports, where anything differs.

    That is None for an attempt that results, or an earlier report, have too. Any other attempt at a test that results
    have gets their key, so that the ledger decides whether it is a retry, a leg or an earlier run.
    """
    results = [attempt for attempt in paced(attempts) if not attempt.marks & GENERATED]
    by_file: dict[str, list[Attempt]] = {}
    generated = (attempt for attempt in paced(attempts) if attempt.marks & GENERATED)
    for (folder, name), together in groupby(generated, attrgetter("folder", "file_name")):
        by_file.setdefault(folder.show(name), []).extend(together)
    if len(by_file) + bool(results) < 2:
        return {}
    known = _Known(results)
    replacements: dict[Attempt, Attempt | None] = {}
    for _, report in sorted(by_file.items()):
        copies = known.copies_among(report)
        replacements |= dict.fromkeys(copies)
        others = [attempt for attempt in report if attempt not in replacements]
        replacements |= known.with_the_keys_of_results(others)
        known.add(others)
    return replacements


class _Known:
    """The attempts that count so far."""

    def __init__(self, results: list[Attempt]) -> None:
        self._results = results
        self._moments: Counter[object] = Counter()
        self._untimed: dict[str, bool] = {}
        """Whether a failure has the name, for the names in JUnit XML and the like. Allure makes up their times."""
        self.add(results)

    def add(self, attempts: list[Attempt]) -> None:
        for attempt in paced(attempts):
            if attempt.shares_its_file:
                name = attempt.written_name
                self._untimed[name] = self._untimed.get(name, False) or attempt.may_have_failed
            else:
                self._moments[_moment_of(attempt)] += 1

    def copies_among(self, report: list[Attempt]) -> list[Attempt]:
        unmatched = self._moments.copy()
        last_attempts = (attempt for attempt in report if not attempt.marks & LISTED_AS_A_RETRY)
        failing = {attempt.key: attempt.failing for attempt in last_attempts}  # the newest comes last
        copies = []
        for attempt in paced(report):
            moment = _moment_of(attempt)
            has_failed = self._untimed.get(attempt.written_name)
            if unmatched[moment] > 0:
                unmatched[moment] -= 1
                copies.append(attempt)
            elif has_failed is not None and (has_failed or not failing.get(attempt.key, True)):
                copies.append(attempt)
        return copies

    def with_the_keys_of_results(self, attempts: list[Attempt]) -> dict[Attempt, Attempt]:
        """Return those of the attempts whose key has to change, each with a copy that has the new key."""
        if not attempts:
            return {}
        keys: dict[str, set[bytes | None]] = {}
        for result in paced(self._results):
            if not result.shares_its_file:
                keys.setdefault(lasting_name_of(result), set()).add(result.key)
        changed = {}
        for attempt in paced(attempts):
            candidates = list(keys.get(lasting_name_of(attempt), ()))
            if len(candidates) == 1 and candidates[0] not in (None, attempt.key):
                changed[attempt] = structs.replace(attempt, key=candidates[0])
        return changed


def _moment_of(attempt: Attempt) -> object:
    """Return what a report keeps of an attempt, whichever Allure made it. Allure 2 cuts times to milliseconds."""
    start = int(attempt.start) if attempt.start else None
    return attempt.identity.name, attempt.status, start
