"""The ledger: every failure that the files show, with its one fate. The verdict and every output read it."""

from collections.abc import Collection, Iterator
from functools import cached_property

from msgspec import structs

from allure_tui.config.setup import Setup
from allure_tui.gate.rules import RESOLVED
from allure_tui.model.attempt import NEVER_RAN, Attempt, File, Folder, made_up
from allure_tui.model.chunk import Problem
from allure_tui.model.fate import Fate
from allure_tui.model.key import key_in_leg
from allure_tui.retries import scan
from allure_tui.retries.repeats import BY_THE_COMMAND, EARLIER_RUN, Repeats
from allure_tui.run.inventory import Inventory
from allure_tui.run.outside_errors import OutsideErrors, StandingError

_CODE_OF = {
    "header": "failures-in-header",
    "unreadable": "unreadable-file",
    "unreadable-sidecar": "unreadable-fixtures",
    "foreign-failures": "unread-format",
    "unread": "unread-results",
}
"""The problems with files that show a failure, or may hide one."""


class Ledger:
    """Raises InputError if the config fails on a failure."""

    def __init__(self, repeats: Repeats, inventory: Inventory, folders: list[Folder], setup: Setup) -> None:
        self._repeats = repeats
        self._store = repeats.executions.store
        self._inventory = inventory
        self._setup = setup
        self._outside = OutsideErrors(inventory.outside_errors, repeats, folders)

    @cached_property
    def fates(self) -> list[Fate]:
        found = [*self._of_survivors(), *self._repeats.fates.values(), *self._of_overwritten(), *self._of_files()]
        fates = [structs.replace(fate) for fate in found]
        self._as_rules_would_see([fate for fate in fates if fate.kind == "in doubt" and not fate.failure.failing])
        fates += map(self._least_hidden, self._outside.fates)
        for fate in fates:
            self._excuse(fate)
        return fates

    @cached_property
    def doubts(self) -> list[Fate]:
        """The failures that no rule sees, and that nothing forgives."""
        return [fate for fate in self.fates if fate.kind == "in doubt"]

    @cached_property
    def hidden(self) -> list[Fate]:
        """Those, and the ones that only --allow has excused."""
        doubted = (fate for fate in self.fates if fate.code and fate.kind in ("in doubt", "excused"))
        return [fate for fate in doubted if not fate.failure.hidden_from & RESOLVED]

    @property
    def standing_errors(self) -> list[StandingError]:
        return self._outside.standing

    def fate_of(self, attempt: Attempt) -> Fate | None:
        return self.by_place.get((attempt.file, attempt.place))

    @cached_property
    def by_place(self) -> dict[tuple[str, int], Fate]:
        return {(fate.failure.file, fate.failure.place): fate for fate in self.fates if fate.survivor}

    def _of_survivors(self) -> Iterator[Fate]:
        behind_an_error = {test for error in self._outside.standing for test in error.tests}
        for survivor in scan.survivors_with(self._store, "failed", "broken", "unknown", "skipped"):
            if not (survivor.may_have_failed or survivor.marks & NEVER_RAN):
                continue
            fate = Fate(survivor, "in doubt", "", "unknown-status", survivor, replaces_it=True)
            if survivor.failing:
                yield Fate(survivor, "counted", "the rules see it", survivor=survivor)
            elif self._outside.is_of_an_earlier_run(survivor.start):
                yield Fate(survivor, "of an earlier run", EARLIER_RUN, "several-runs", survivor)
            elif survivor.marks & NEVER_RAN:
                yield structs.replace(fate, evidence="the run ended before it did, and nothing had asked to skip it")
            elif survivor.status == "unknown":
                yield structs.replace(fate, evidence="it did not finish, or has a status that Allure does not know")
            elif survivor in behind_an_error:
                yield Fate(survivor, "excused", "its fixture's error stands for it", survivor=survivor)
            else:
                evidence = "it failed and was written as skipped, and no retry followed"
                yield structs.replace(fate, evidence=evidence, code="skip-hides-failure")

    def _of_overwritten(self) -> Iterator[Fate]:
        """Yield the failures that the test command wrote, and then overwrote or removed."""
        gone = self._inventory.overwritten
        if not any(attempt.failing for attempt in gone):
            return
        failed = {_name_of(attempt) for attempt in self._store.attempts if attempt.may_have_failed}
        passed = {_name_of(attempt) for attempt in self._store.attempts if attempt.status == "passed"}
        lost = {_name_of(attempt): attempt for attempt in gone if attempt.failing}
        repeats_a_pass = not passed.isdisjoint({_name_of(attempt) for attempt in gone} - lost.keys())
        for name, failure in lost.items():
            if name in failed or (name in passed and not repeats_a_pass):
                yield Fate(failure, "retried", "its file was written again, with only what had failed")
            elif name in passed and self._inventory.command_passed:
                yield Fate(failure, "retried", BY_THE_COMMAND)
            else:
                yield Fate(failure, "in doubt", "the command overwrote or removed its file", "overwritten-failure")

    def _of_files(self) -> Iterator[Fate]:
        """Yield a line for each file that counts failures without showing them, or that was not read."""
        for problem in self._inventory.problems_of(*_CODE_OF):
            names = [name for name in problem.failures if not self._has_failed_here(name)]
            failure = made_up(problem.file, problem.reason, File(Folder("", ""), problem.file))
            if problem.failures and not names:
                yield Fate(failure, "counted", "it tells of failures that the run has too")
            else:
                count = len(names) or problem.count
                yield Fate(failure, "in doubt", problem.reason, _CODE_OF[problem.kind], count=count)

    def problems_in_doubt(self, *kinds: str) -> list[Problem]:
        """Return those that do not only tell of the run's own failures, as a runner's second report does."""
        problems = self._inventory.problems_of(*kinds)
        return [each for each in problems if not each.failures or not all(map(self._has_failed_here, each.failures))]

    def _has_failed_here(self, full_name: str) -> bool:
        return full_name.replace("#", ".") in self._failing_names

    @cached_property
    def _failing_names(self) -> Collection[str]:
        failing = scan.survivors_with(self._store, "failed", "broken")
        return {(each.identity.full_name or each.written_name).replace("#", ".") for each in failing}

    def _as_rules_would_see(self, fates: list[Fate]) -> None:
        """Give each failure that has another status that of a failure, and apply the config to it."""
        for fate in fates:
            fate.failure = structs.replace(fate.failure, status="broken", hidden_from=0)
        self._setup.classifier.classify([fate.failure for fate in fates])

    def _least_hidden(self, alternatives: list[Fate]) -> Fate:
        """An error counts once, and is muted only if it is so for all the tests behind it."""
        if alternatives[0].kind == "in doubt":
            self._setup.classifier.classify([fate.failure for fate in alternatives])
        masks = {fate: fate.failure.hidden_from for fate in alternatives}
        return min(alternatives, key=lambda fate: (masks[fate] & RESOLVED, masks[fate].bit_count()))

    def _excuse(self, fate: Fate) -> None:
        if fate.kind not in ("counted", "in doubt"):
            return
        allowed = [code for code in (fate.code, *fate.other_codes) if code in self._setup.options.allowed]
        if fate.failure.hidden_from & RESOLVED:
            fate.kind = "excused"
            fate.evidence = f"it is {fate.failure.resolution or 'muted'}"
        elif allowed:
            fate.kind = "excused"
            fate.evidence += f"; --allow {allowed[0]} accepts that"


def _name_of(attempt: Attempt) -> bytes | str:
    """Leave out the leg, which a test loses or gains with the other reports."""
    return key_in_leg(attempt.key, None) if attempt.key else attempt.title
