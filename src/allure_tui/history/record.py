"""One test's past, and what follows from it."""

from collections.abc import Sequence
from itertools import takewhile

from msgspec import Struct

from allure_tui.model.attempt import FAILING, Status

WINDOW = 20
"""The runs in which flakiness is looked for."""
_ALLURE_S_WINDOW = 5
_TRANSITIONS = {"passed": "fixed", "failed": "regressed", "broken": "malfunctioned"}


class Entry(Struct, gc=False):
    """How a test ended in one run."""

    status: Status
    start: float | None
    duration: float
    result: int
    """A hash of its result's id."""
    error: str = ""
    """That of its failure or, if it passed on a retry, of its first attempt."""
    passed_on_a_retry: bool = False
    time_lost: float = 0

    @property
    def failing(self) -> bool:
        return self.status in FAILING

    @property
    def really_ran(self) -> bool:
        return self.status not in ("skipped", "unknown")


class Record:
    def __init__(self, by_run: Sequence[Entry | None]) -> None:
        """Newest first, with None for a run that lacks the test."""
        self.by_run = by_run
        self.entries = [entry for entry in by_run if entry]

    @property
    def statuses(self) -> list[Status]:
        return [entry.status for entry in self.entries]

    @property
    def last_real(self) -> Entry | None:
        return next((entry for entry in self.entries if entry.really_ran), None)

    @property
    def failing_runs(self) -> int:
        """How many times in a row it has failed, of the last that it really ran."""
        real = (entry for entry in self.entries if entry.really_ran)
        return len(list(takewhile(lambda entry: entry.failing, real)))

    @property
    def recent(self) -> list[Entry]:
        """The entries of the recent runs in which the test really ran."""
        return [entry for entry in self.by_run[:WINDOW] if entry and entry.really_ran]

    @property
    def flakes(self) -> list[Entry]:
        """The runs that make it known as flaky: passes on a retry, and failures that stand alone between passes."""
        recent = self.recent
        if not any(entry.failing or entry.passed_on_a_retry for entry in recent):
            return []
        retried = [entry for entry in recent if entry.passed_on_a_retry]
        threes = zip(recent, recent[1:], recent[2:], strict=False)
        alone = [entry for after, entry, before in threes if entry.failing and not (after.failing or before.failing)]
        return retried + alone if retried or len(alone) > 1 else []

    def transition(self, status: Status, in_allure3: bool) -> str | None:
        """Return Allure's word for the change from the test's last status to this one."""
        last = self.last_real
        if not self.entries:
            return "new" if in_allure3 else None
        if last is None:
            return _TRANSITIONS.get(status) if in_allure3 else None
        return None if last.status == status else _TRANSITIONS.get(status)

    def is_flaky_in_allure(self, status: Status) -> bool:
        """It fails now, and lately had a pass that is newer than a failure."""
        lately = self.statuses[:_ALLURE_S_WINDOW]
        return status in FAILING and "passed" in lately and "failed" in lately[lately.index("passed") :]
