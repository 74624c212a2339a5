"""A run: the log of everything that was read, in order, with the set-up by which it is judged."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import groupby
from typing import TYPE_CHECKING

from msgspec import Struct, field

from allure_tui.history.past import Past
from allure_tui.model.attempt import GENERATED, Attempt, File, Folder
from allure_tui.model.chunk import Build, Chunk, MetricsFile, Problem
from allure_tui.model.copies import Copies
from allure_tui.model.dialects import Dialect
from allure_tui.model.fate import Fate, Gap
from allure_tui.model.generated_copies import sort_out_generated
from allure_tui.model.legs import has_namesakes, namesakes_in, sort_out_reports
from allure_tui.model.pacing import paced
from allure_tui.model.retries import Repeats
from allure_tui.model.store import NEVER, RetryStore, Test
from allure_tui.model.twins import repeats_of_results
from allure_tui.verdict.config.setup import Setup
from allure_tui.verdict.ledger import (
    CODES_OF_GAPS,
    Inventory,
    Ledger,
    gaps_in_judging,
    gaps_in_reading,
    gaps_in_the_past,
)
from allure_tui.verdict.rules import Rule

if TYPE_CHECKING:
    from allure_tui.history.since import Onsets

LogItem = Attempt | MetricsFile


class Log(Struct, eq=False):
    """The attempts and metrics that were read. A log only grows, so removing or reordering makes a new log."""

    store: RetryStore
    copies: Copies = field(default_factory=Copies)
    metrics: dict[MetricsFile, int] = {}
    """The metrics files, each with the position at which it was read."""

    def add_attempts(self, attempts: Sequence[Attempt], has_reports: bool = True) -> None:
        """Store the attempts, except those that are copies of earlier ones."""
        store = self.store
        if has_reports:
            attempts = self.copies.without_copied_reports(attempts)
        if has_reports or self.copies.knows_of_dumps:
            attempts = self.copies.without_those_in_dumps(attempts, store.attempts)
        for attempt in store.add_firsts(attempts):  # a copy has its original's key
            if not self.copies.is_copy(attempt, store.first_like(attempt)):
                store.add(attempt)

    def add_metrics(self, file: MetricsFile) -> None:
        self.metrics[file] = len(self.store)

    def in_order(self) -> list[LogItem]:
        """Return the attempts and the metrics files, in the order in which they were read."""
        items: list[LogItem] = list(self.store.attempts)
        for file, position in reversed(self.metrics.items()):
            items.insert(position, file)
        return items

    def snapshot(self) -> "Log":
        """Return a copy for another thread, which later results do not change."""
        return Log(self.store.snapshot(), self.copies.snapshot(), self.metrics.copy())

    def without(self, files: set[str]) -> "Log":
        """Return a log without these files. If a copy's original is removed, the copy is added at the end."""
        left_out = [copy for copy, _ in self.copies.copies]
        left_out += [attempt for report, _ in self.copies.of_reports for attempt in report]
        left_out += self.copies.repeats
        log = Log(RetryStore(self.store.dialect))
        for file, items in groupby((*self.in_order(), *left_out), key=lambda item: item.file):
            kept = [] if file in files else list(items)
            log.add_attempts([item for item in kept if isinstance(item, Attempt)])
            for metrics in (item for item in kept if isinstance(item, MetricsFile)):
                log.add_metrics(metrics)
        return log

    def with_reports_sorted_out(self, again: bool) -> "Log":
        """Return a log in which the legs of a matrix are separate and reruns rank newest. It may be this one."""
        return self._replacing(sort_out_reports(self.store, self.stand_ins(), again))

    def without_repeats_of_results(self) -> "Log":
        """Return a log without what a runner's report only repeats. It may be this one."""
        return self._replacing(dict.fromkeys(repeats_of_results(self.store)))

    def with_generated_sorted_out(self) -> "Log":
        """Return a log without what a generated report only repeats. It may be this one."""
        return self._replacing(sort_out_generated(self.store.attempts))

    def _replacing(self, replacements: Mapping[Attempt, Attempt | None]) -> "Log":
        """Return a log with other attempts in the place of these. None leaves an attempt out, as a repeat."""
        if not replacements:
            return self
        self.copies.repeats += [attempt for attempt, other in replacements.items() if other is None]
        items = (replacements.get(item, item) if isinstance(item, Attempt) else item for item in self.in_order())
        return self.arranged((item for item in items if item is not None), RetryStore(self.store.dialect))

    def stand_ins(self) -> dict[File, File]:
        return self.copies.stand_ins(self.store.attempts)

    def arranged(self, items: Iterable[LogItem], store: RetryStore) -> "Log":
        """Return a log of these items in the given order. The store must be empty, and is filled with them."""
        log = Log(store, self.copies)
        for item in paced(items):
            if isinstance(item, Attempt):
                store.add(item)
            else:
                log.add_metrics(item)
        return log

    def extend(self, arranged: "Log") -> "Log":
        """Return this log in the order of `arranged`. Attempts that came since are appended to that log's store."""
        store = arranged.store
        for attempt in self.store.attempts[len(store) :]:
            store.add(attempt)
        metrics = arranged.metrics.copy()
        for file, position in self.metrics.items():
            metrics.setdefault(file, position)
        return Log(store, self.copies, metrics)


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
        """Make a run. With only a set-up, it is empty."""
        self.setup = setup
        self.rules = setup.rules if rules is None else rules
        self.folders = list(folders)
        self.command_gaps = list(command_gaps)
        """The reasons why the test command may not have written all its results."""
        self._has_corrections = False
        self.removed: list[Attempt] = []
        """The last attempt at each test in the files that were written again or removed."""
        self._inventory = inventory or Inventory()
        self._use(log or Log(RetryStore(setup.options.dialect)))

    def _use(self, log: Log) -> None:
        self._log = log
        self.store = log.store
        """The store is replaced by a new object whenever a file is removed."""
        self.copies = log.copies
        self.metrics = log.metrics

    def add(self, chunk: Chunk) -> None:
        """Take in a chunk whose attempts have been through the set-up's classifier."""
        self._forget_the_judging()
        if not all(map(self._inventory.gave_nothing, chunk.removed)):
            gone = (each for each in self.store.attempts if each.file in chunk.removed and each.status != "skipped")
            self.removed += {attempt.key or attempt: attempt for attempt in gone}.values()
            self._use(self._log.without(chunk.removed))
        self._inventory.add(chunk)
        self.folders += [folder for folder in chunk.folders if folder not in self.folders]
        for file in chunk.metrics:
            self._log.add_metrics(file)
        if chunk.metrics:
            self.judge_by(self.rules)
        self._log.add_attempts(chunk.attempts, chunk.has_reports)
        if self.files_read < self.announced:  # reports tell of each other, so all must be there
            return
        if self.has_reports and any(folder.was_searched_for for folder in self.folders):
            self._use(self._log.without_repeats_of_results())
        if self._inventory.has_generated_reports:
            self._use(self._log.with_generated_sorted_out())
        if self.has_reports:
            self._sort_out_reports()

    def _forget_the_judging(self) -> None:
        for outdated in ("repeats", "ledger", "flaky", "flaky_from", "namesakes", "build", "generated_versions"):
            vars(self).pop(outdated, None)

    def _sort_out_reports(self) -> None:
        log = self._log.with_reports_sorted_out(again=self._has_corrections)
        self._has_corrections |= log is not self._log
        self._use(log)

    def account_for(self, gaps_of_the_command: Callable[[int], list[str]], exit_code: int | None) -> None:
        """Record how the test command ended. `gaps_of_the_command` is called with the number of failing tests."""
        counts = self.store.counts()
        self.command_gaps = gaps_of_the_command(counts["failed"] + counts["broken"])
        self._inventory.overwritten = self.removed.copy()
        self._inventory.command_passed = exit_code == 0 and not self.command_gaps
        self._forget_the_judging()

    def judge_by(self, rules: Iterable[Rule]) -> None:
        """Use these rules from now on."""
        self.rules = self._given_the_metrics(rules)

    @property
    def problems(self) -> dict[str, Problem]:
        """The problem with each file that has one, by the file's name."""
        return self._inventory.problems

    def problems_of(self, *kinds: str) -> list[Problem]:
        """The problems of these kinds, with files and with inputs."""
        return self._inventory.problems_of(*kinds)

    @property
    def announced(self) -> int:
        """How many files have been found, whether or not they have been read yet."""
        return self._inventory.announced

    @property
    def has_reports(self) -> bool:
        """Whether any input is a runner's report, which is a file of many results."""
        return self._inventory.has_reports

    @cached_property
    def generated_versions(self) -> set[int]:
        """The versions of Allure whose generated reports gave attempts that count."""
        attempts = self.store.attempts if self._inventory.has_generated_reports else ()
        one_of_each = {attempt.folder: attempt for attempt in attempts if attempt.marks & GENERATED}
        return {attempt.generated.version for attempt in one_of_each.values() if attempt.generated}

    @cached_property
    def namesakes(self) -> list[list[int]]:
        """The arrivals of each set of tests that Allure takes for one."""
        return namesakes_in(self.store) if self.has_reports and has_namesakes(self.store) else []

    @property
    def may_differ_in_allure(self) -> bool:
        """Whether Allure 3 may miss some of the results, or read them differently."""
        return self._inventory.has_reports or self._inventory.has_losses or bool(self.copies.copies)

    @property
    def files_read(self) -> int:
        return self._inventory.files_read

    @property
    def gaps(self) -> list[Gap]:
        """Everything that could not be judged, except what --allow accepts."""
        gaps = [
            *gaps_in_reading(self.ledger, self.store),
            *gaps_in_judging(self.setup, self.rules, self.store),
            *gaps_in_the_past(self.setup, self.rules, self.store),
            *map(Gap, self.command_gaps),
        ]
        return [gap for gap in gaps if not self.allows(gap.code)]

    @property
    def lost_results(self) -> list[Gap]:
        """The gaps that mean results may be missing."""
        gaps = [*gaps_in_reading(self.ledger, self.store), *map(Gap, self.command_gaps)]
        return [gap for gap in gaps if gap.code != "no-test-ran" and not self.allows(gap.code)]

    def allows(self, code: str) -> bool:
        """Whether the user has accepted this finding."""
        return code in self.setup.options.allowed

    @cached_property
    def repeats(self) -> Repeats:
        return Repeats(self.store, self._log.stand_ins(), self._inventory.command_passed)

    @cached_property
    def ledger(self) -> Ledger:
        inventory = self._inventory.without_errors_of(self.copies.repeats, self.store)
        return Ledger(self.repeats, inventory, self.folders, self.setup)

    @property
    def doubts(self) -> list[Fate]:
        """The failures that no rule sees and nothing forgives, except those that a gap already reports."""
        return [fate for fate in self.ledger.doubts if fate.code not in CODES_OF_GAPS]

    @cached_property
    def flaky(self) -> dict[Attempt, Attempt]:
        """The first failure of each test that passed on a retry, by the test's last attempt."""
        return self.repeats.flaky

    @cached_property
    def flaky_from(self) -> list[int]:
        """For each flaky test, the arrival at which both its failure and its pass had been read. Sorted."""
        store = self.store
        tests = (test for test in store.retried() if test.survivor in self.flaky) if self.flaky else ()
        firsts = ((test, test.as_they_arrived.index(self.flaky[test.survivor])) for test in tests)
        return sorted(max(test.survivor_arrival, test.arrivals[index]) for test, index in firsts)

    def flaky_count(self, position: int = NEVER) -> int:
        return bisect_left(self.flaky_from, position)

    def flaky_tests(self, position: int = NEVER) -> list[Test]:
        """Return the tests that are flaky at this position, in the order of their first attempts."""
        arrivals = sorted(self.flaky_from[: self.flaky_count(position)], key=self.store.test_of.__getitem__)
        return [self.store.test(arrival, position) for arrival in arrivals]

    @property
    def past(self) -> Past | None:
        """The earlier runs, if they have been read and there are any."""
        past = self.setup.past.if_read
        if not past or not past.runs:
            return None
        return past if past.kind != "results" or past.precedes(self.store.attempts) else None

    @cached_property
    def build(self) -> Build:
        from allure_tui.formats.run_info import read_build

        return read_build(self.folders)

    def onsets(self) -> "Onsets | None":
        """Return the object that finds since when each test has failed, or None if there are no earlier runs."""
        past = self.past
        if past is None:
            return None
        from allure_tui.history.since import onsets_in

        return onsets_in(past, self.store.survivors(), self.build)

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
        return self.allows("unreadable-file") or not self.problems_of(
            "unreadable", "foreign", "foreign-failures", "header"
        )

    def snapshot(self) -> "Run":
        """Return a copy for another thread, which later results do not change."""
        return self._view(self._log.snapshot(), self._inventory.snapshot())

    def regrouped(self, dialect: Dialect) -> "Run":
        """Return the same run in the same order, with its retries grouped by this dialect."""
        if dialect is self.store.dialect:
            return self
        return self.arranged(self._log.in_order(), dialect)

    def with_only(self, tests: Iterable[Test]) -> "Run":
        """Return a run of only these tests, for listing and counting. It must not be judged."""
        part = self.arranged((attempt for test in tests for attempt in test.as_they_arrived), self.store.dialect)
        part.flaky = self.flaky
        return part

    def arranged(self, items: Iterable[LogItem], dialect: Dialect) -> "Run":
        """Return the same run, read in another order or grouped by another dialect."""
        store = RetryStore(dialect, rekey=dialect is not self.setup.options.dialect)
        return self._view(self._log.arranged(items, store), self._inventory)

    def extend(self, arranged: "Run") -> "Run":
        """Return this run in the order of `arranged`. Attempts that came since are appended to that run's store."""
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
