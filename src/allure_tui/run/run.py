"""Everything that has been read, under one set-up."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from allure_tui.config.setup import Setup
from allure_tui.gate.rules import Rule
from allure_tui.history.past import Past
from allure_tui.model.attempt import File, Folder
from allure_tui.model.chunk import Chunk, Problem
from allure_tui.model.mishap import Mishap
from allure_tui.retries.dialects import Dialect
from allure_tui.retries.store import RetryStore
from allure_tui.run.gaps import gaps_in_judging, gaps_in_reading, gaps_in_the_past
from allure_tui.run.inventory import Inventory
from allure_tui.run.log import Entry, Log

if TYPE_CHECKING:
    from allure_tui.runner.command import Command


class Run:
    """A log of what was read, an inventory of what was not, and the rules to judge them by."""

    def __init__(
        self,
        setup: Setup,
        *,
        log: Log | None = None,
        inventory: Inventory | None = None,
        rules: list[Rule] | None = None,
        folders: Iterable[Folder] = (),
        command_gaps: Iterable[str] = (),
    ) -> None:
        """With only a set-up, the run is empty."""
        self.setup = setup
        self.rules = setup.rules if rules is None else rules
        self.folders = list(folders)
        self.command_gaps = list(command_gaps)
        """Reasons from outside the files to doubt that these are all the results."""
        self._inventory = inventory or Inventory()
        self._use(log or Log(RetryStore(setup.options.dialect)))

    def _use(self, log: Log) -> None:
        self._log = log
        self.store = log.store
        """It is another object after a file has been removed."""
        self.copies = log.copies
        self.metrics = log.metrics

    def add(self, chunk: Chunk) -> None:
        """Take in a chunk whose attempts have been through the set-up's classifier."""
        if not all(map(self._inventory.gave_nothing, chunk.removed)):
            self._use(self._log.without(chunk.removed))
        self._inventory.add(chunk)
        self.folders += [folder for folder in chunk.folders if folder not in self.folders]
        for file in chunk.metrics:
            self._log.add_metrics(file)
        if chunk.metrics:
            self.judge_by(self.rules)
        self._log.add_attempts(chunk.attempts, may_hold_dumps=chunk.has_reports)

    def account_for(self, command: "Command") -> None:
        """Note what the way in which the test command ended says about these results."""
        counts = self.store.counts()
        self.command_gaps = command.gaps(failing=counts["failed"] + counts["broken"])

    def judge_by(self, rules: Iterable[Rule]) -> None:
        """Use these rules from now on."""
        self.rules = self._given_the_metrics(rules)

    @property
    def problems(self) -> dict[str, Problem]:
        """By file."""
        return self._inventory.problems

    def problems_of(self, *kinds: str) -> list[Problem]:
        """The problems of these kinds, with files and with inputs."""
        return self._inventory.problems_of(*kinds)

    @property
    def mishaps(self) -> dict[File, list[Mishap]]:
        """What went wrong outside tests, even if a retry has made up for it since."""
        return self._inventory.mishaps

    @property
    def announced(self) -> int:
        """How many files to read have been found."""
        return self._inventory.announced

    @property
    def has_reports(self) -> bool:
        """Whether some file holds many results."""
        return self._inventory.has_reports

    @property
    def files_read(self) -> int:
        return self._inventory.files_read

    @property
    def gaps(self) -> list[str]:
        """Why a gate that would pass is incomplete."""
        return [
            *gaps_in_reading(self._inventory, self.setup.options),
            *gaps_in_judging(self.setup, self.rules, self.store),
            *gaps_in_the_past(self.setup, self.rules, self.store),
            *self.command_gaps,
        ]

    @property
    def past(self) -> Past | None:
        """The earlier runs, if they have been read and there are any."""
        past = self.setup.past.if_read
        if not past or not past.runs:
            return None
        return past if past.kind != "results" or past.precedes(self.store.attempts) else None

    @property
    def max_attempts(self) -> int | None:
        return self.setup.options.max_attempts

    @property
    def can_mute(self) -> bool:
        return self.setup.can_mute

    @property
    def rules_edited(self) -> bool:
        """Whether the rules are no longer those of the set-up."""
        return self.rules != self._given_the_metrics(self.setup.rules)

    @property
    def rules_assumed(self) -> bool:
        """Whether the user has given no rule, neither at the start nor since."""
        return self.setup.origin == "assumed" and not self.rules_edited

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to judge, and no file whose loss would make a gate incomplete."""
        if len(self.store):
            return False
        return self.setup.options.allow_unreadable or not self.problems_of("unreadable", "foreign")

    def snapshot(self) -> "Run":
        """A view for another thread, which later arrivals leave as it is."""
        return self._view(self._log.snapshot(), self._inventory.snapshot())

    def regrouped(self, dialect: Dialect) -> "Run":
        """The same run in the same order, grouped by this dialect."""
        if dialect is self.store.dialect:
            return self
        return self.arranged(self._log.entries(), dialect)

    def arranged(self, entries: Iterable[Entry], dialect: Dialect) -> "Run":
        """The same run, read in another order or grouped by another dialect."""
        store = RetryStore(dialect, rekey=dialect is not self.setup.options.dialect)
        return self._view(self._log.arranged(entries, store), self._inventory)

    def extend(self, arranged: "Run") -> "Run":
        """This run in the order of an earlier arrangement, whose store takes the later arrivals at its end."""
        return self._view(self._log.extend(arranged._log), self._inventory)

    def _view(self, log: Log, inventory: Inventory) -> "Run":
        return Run(
            self.setup,
            log=log,
            inventory=inventory,
            rules=self.rules,
            folders=self.folders,
            command_gaps=self.command_gaps,
        )

    def _given_the_metrics(self, rules: Iterable[Rule]) -> list[Rule]:
        files = list(self.metrics)
        return [rule.given(files) for rule in rules]
