"""Everything that has been read, under one set-up."""

from collections.abc import Iterable
from copy import copy
from typing import TYPE_CHECKING

from allure_tui.background import paced
from allure_tui.config.setup import Setup
from allure_tui.gate.rules import Rule
from allure_tui.model.attempt import Attempt, Folder
from allure_tui.model.chunk import Chunk, Problem
from allure_tui.model.metrics import MetricsFile
from allure_tui.retries.copies import Copies
from allure_tui.retries.dialects import Dialect
from allure_tui.retries.store import RetryStore
from allure_tui.run.gaps import gaps_of

if TYPE_CHECKING:
    from allure_tui.runner.command import Command


class Run:
    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.rules: list[Rule] = setup.rules
        self.store = RetryStore(setup.options.dialect)
        self.copies = Copies()
        self.folders: list[Folder] = []
        self.problems: dict[str, Problem] = {}
        self.omissions: list[Problem] = []
        """What the arguments name in vain."""
        self.metrics: dict[MetricsFile, int] = {}
        """Each with the position at which it was read."""
        self.announced = 0
        self.files_read = 0
        self.command_gaps: list[str] = []
        """Reasons from outside the files to doubt that these are all the results."""

    def add(self, chunk: Chunk) -> None:
        """The chunk's attempts have been through the set-up's classifier."""
        if chunk.removed:
            self._remove(chunk.removed)
        self.folders += [folder for folder in chunk.folders if folder not in self.folders]
        self.problems.update((problem.file, problem) for problem in chunk.problems)
        if chunk.omissions is not None:
            self.omissions = chunk.omissions
        self.announced += chunk.announced
        self.files_read += chunk.files_read
        if chunk.metrics:
            self.metrics.update(dict.fromkeys(chunk.metrics, len(self.store)))
            self.judge_by(self.rules)
        self._insert(chunk.attempts)

    def account_for(self, command: "Command") -> None:
        """Note what the way in which the test command ended says about these results."""
        counts = self.store.counts()
        self.command_gaps = command.gaps(failing=counts["failed"] + counts["broken"])

    def judge_by(self, rules: Iterable[Rule]) -> None:
        self.rules = [rule.given(list(self.metrics)) for rule in rules]

    @property
    def gaps(self) -> list[str]:
        return gaps_of(self)

    @property
    def max_attempts(self) -> int | None:
        return self.setup.options.max_attempts

    @property
    def can_mute(self) -> bool:
        return self.setup.can_mute

    @property
    def rules_edited(self) -> bool:
        return self.rules != [rule.given(list(self.metrics)) for rule in self.setup.rules]

    @property
    def rules_assumed(self) -> bool:
        """Whether the user has given no rule, neither at the start nor since."""
        return self.setup.origin == "assumed" and not self.rules_edited

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to judge, and no file whose loss would make a gate incomplete."""
        lost = self.problems_of("unreadable", "foreign") and not self.setup.options.allow_unreadable
        return not (len(self.store) or lost)

    def problems_of(self, *kinds: str) -> list[Problem]:
        return [problem for problem in (*self.problems.values(), *self.omissions) if problem.kind in kinds]

    def snapshot(self) -> "Run":
        """A view for another thread, which later arrivals leave as it is."""
        twin = copy(self)
        twin.store, twin.copies = self.store.snapshot(), self.copies.snapshot()
        twin.folders, twin.problems, twin.metrics = self.folders.copy(), self.problems.copy(), self.metrics.copy()
        return twin

    def regrouped(self, dialect: Dialect) -> "Run":
        return self if dialect is self.store.dialect else self.arranged(self.files(), dialect)

    def extend(self, arranged: "Run") -> "Run":
        """This run in the order of an earlier arrangement, whose store takes the later arrivals at its end."""
        twin = copy(self)
        twin.store = arranged.store
        unplaced = {file: position for file, position in self.metrics.items() if file not in arranged.metrics}
        twin.metrics = arranged.metrics | unplaced
        for attempt in self.store.attempts[len(twin.store) :]:
            twin.store.add(attempt)
        return twin

    def arranged(self, files: Iterable[Attempt | MetricsFile], dialect: Dialect) -> "Run":
        """The same run, read in another order or grouped by another dialect."""
        twin = copy(self)
        twin.store, twin.metrics = RetryStore(dialect, rekey=dialect is not self.setup.options.dialect), {}
        for file in paced(files):
            if isinstance(file, Attempt):
                twin.store.add(file)
            else:
                twin.metrics[file] = len(twin.store)
        return twin

    def files(self) -> list[Attempt | MetricsFile]:
        """In the order of reading."""
        files: list[Attempt | MetricsFile] = list(self.store.attempts)
        for file, position in reversed(self.metrics.items()):
            files.insert(position, file)
        return files

    def _insert(self, attempts: Iterable[Attempt]) -> None:
        is_copy, first_like, add = self.copies.is_copy, self.store.first_like, self.store.add
        for attempt in attempts:
            if not is_copy(attempt, first_like(attempt)):
                add(attempt)

    def _remove(self, files: set[str]) -> None:
        problems = [self.problems.pop(file, None) for file in files]
        if all(problem and problem.kind != "allure3-skips" for problem in problems):
            return  # none of them had been read
        kept = [file for file in (*self.files(), *(twin for twin, _ in self.copies.copies)) if file.file not in files]
        self.store, self.copies, self.metrics = RetryStore(self.store.dialect), Copies(), {}
        for file in kept:
            if isinstance(file, Attempt):
                self._insert([file])
            else:
                self.metrics[file] = len(self.store)
