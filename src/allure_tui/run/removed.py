"""Results that were read, and whose file was then written again or removed."""

from collections.abc import Hashable, Iterable

from allure_tui.gate.rules import RESOLVED
from allure_tui.model.attempt import Attempt
from allure_tui.model.key import key_in_leg
from allure_tui.retries.store import RetryStore


class RemovedResults:
    def __init__(self) -> None:
        self._failures: dict[Hashable, Attempt] = {}
        self._passes: set[Hashable] = set()

    def add(self, attempts: Iterable[Attempt]) -> None:
        """Take in a file's attempts, in its order. A failure that it showed to pass on a retry is no loss."""
        last_of_each = {_name_of(attempt): attempt for attempt in attempts if attempt.status != "skipped"}
        for name, attempt in last_of_each.items():
            if attempt.status == "passed" and name not in self._failures:
                self._passes.add(name)
            elif attempt.failing and not attempt.hidden_from & RESOLVED:
                self._failures[name] = attempt

    def lost_failures(self, store: RetryStore) -> list[Attempt]:
        """Return the failures that the store neither shows nor has a rerun of.

        If a test that had passed is there again too, it is the suite that ran again, perhaps for another leg.
        """
        if not self._failures:
            return []
        failed = {_name_of(attempt) for attempt in store.attempts if attempt.may_have_failed}
        passed = {_name_of(attempt) for attempt in store.attempts if attempt.status == "passed"}
        rerun = passed if passed.isdisjoint(self._passes - self._failures.keys()) else set()
        return [failure for name, failure in self._failures.items() if name not in failed and name not in rerun]


def _name_of(attempt: Attempt) -> Hashable:
    """Leave out the leg, which a test loses or gains with the other reports."""
    return key_in_leg(attempt.key, None) if attempt.key else attempt.title
