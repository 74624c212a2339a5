"""Files that cannot be read yet, and may be half written."""

import os
import time
from typing import NamedTuple

from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Problem
from allure_tui.sources.stamps import modified_ns

PENDING_SECONDS = 10
"""How long a file that does not parse may stay unchanged before it is called unreadable."""


class _Held(NamedTuple):
    problem: Problem
    since: float


class Pending:
    def __init__(self) -> None:
        self._by_file: dict[str, _Held] = {}

    def __bool__(self) -> bool:
        return bool(self._by_file)

    def hold(self, problem: Problem) -> Problem:
        """What to report for now: an unreadable file is only pending. Other problems stay as they are."""
        if problem.kind != "unreadable":
            return problem
        self._by_file[problem.file] = _Held(problem, time.monotonic())
        return Problem("pending", problem.file, problem.reason)

    def hold_if_recent(self, problem: Problem) -> Problem:
        """Like `hold`, unless the file has already been unchanged for too long."""
        age = time.time() - modified_ns(problem.file) / 1e9
        return self.hold(problem) if age < PENDING_SECONDS else problem

    def forget(self, file: str) -> None:
        self._by_file.pop(file, None)

    def names_in(self, folder: Folder) -> set[str]:
        names = map(os.path.basename, self._by_file)
        return {name for name in names if folder.show(name) in self._by_file}

    def release(self, after: float) -> list[Problem]:
        """The problems that have been held for this many seconds. They are pending no more."""
        now = time.monotonic()
        overdue = [held.problem for held in self._by_file.values() if now - held.since >= after]
        for problem in overdue:
            self.forget(problem.file)
        return overdue
