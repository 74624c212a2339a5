"""The ledger gives every failure in the files exactly one fate. Gaps list whatever could not be judged."""

from collections.abc import Collection, Iterator
from functools import cached_property
from os.path import basename

from msgspec import Struct, structs

from allure_tui.formats.format import is_generated
from allure_tui.formats.generated_files import may_be_a_page
from allure_tui.formats.sidecar_files import is_sidecar
from allure_tui.model import scan
from allure_tui.model.attempt import GENERATED, NEVER_RAN, Attempt, File, Folder, key_in_leg, made_up
from allure_tui.model.chunk import Chunk, OutsideTestError, Problem
from allure_tui.model.fate import Fate, Gap
from allure_tui.model.retries import BY_THE_COMMAND, EARLIER_RUN, Repeats
from allure_tui.model.store import RetryStore
from allure_tui.model.text import plural, some
from allure_tui.model.twins import name_in_any_format
from allure_tui.verdict.config.setup import Setup
from allure_tui.verdict.outside_errors import OutsideErrors, StandingError
from allure_tui.verdict.rules import RESOLVED, Rule

_CODE_OF = {
    "header": "failures-in-header",
    "unreadable": "unreadable-file",
    "unreadable-sidecar": "unreadable-fixtures",
    "foreign-failures": "unread-format",
    "unread": "unread-results",
}
"""The finding for each kind of problem with a file that shows a failure, or may hide one."""
CODES_OF_FILES = frozenset(_CODE_OF.values())

_GAPS = {
    "unreadable": ("{} could not be read", "unreadable-file"),
    "unreadable-sidecar": ("{}, with fixtures or global errors, could not be read", "unreadable-fixtures"),
    "foreign": ("the tests in {} are in a format that is not read", "unread-format"),
    "unread": ("the results in {} were not read", "unread-results"),
    "header": ("the header of {} counts failures that no test shows", "failures-in-header"),
    "empty": ("{} gave no results", "empty-input"),
    "held": ("{} may hold the results of a rerun", "unfinished-rerun"),
}
"""For each kind of problem with a file, its sentence and its finding."""
CODES_OF_GAPS = {code for kind, (_, code) in _GAPS.items() if kind != "foreign"}


class Inventory(Struct):
    """What reading found besides attempts: problems with files, errors outside tests and counts of files."""

    problems: dict[str, Problem] = {}
    """The problem with each file that has one, by the file's name."""
    omissions: list[Problem] = []
    """The problems with inputs: those that gave no results, were left unread or are held by a rerun."""
    outside_errors: dict[File, list[OutsideTestError]] = {}
    announced: int = 0
    files_read: int = 0
    has_reports: bool = False
    has_generated_reports: bool = False
    has_losses: bool = False
    overwritten: list[Attempt] = []
    """The last attempt at each test in the files that the test command wrote, and then wrote again or removed."""
    command_passed: bool = False

    def add(self, chunk: Chunk) -> None:
        for file in chunk.removed:
            self.problems.pop(file, None)
        if chunk.removed:
            self.outside_errors = {
                file: found for file, found in self.outside_errors.items() if file.shown not in chunk.removed
            }
        self.outside_errors.update(chunk.outside_errors)
        for problem in chunk.problems:
            self.problems[problem.file] = problem
        if chunk.omissions is not None:
            self.omissions = chunk.omissions
        self.announced += chunk.announced
        self.files_read += chunk.files_read
        if chunk.has_reports:  # the attempts in a generated report were results, and are judged as such
            generated = sum(1 for attempt in chunk.attempts if attempt.marks & GENERATED)
            self.has_generated_reports |= generated > 0
            self.has_reports |= generated < len(chunk.attempts)
        self.has_losses |= chunk.has_losses

    def gave_nothing(self, file: str) -> bool:
        """Whether the file is known to have given neither attempts nor metrics."""
        name = basename(file)
        if is_sidecar(name) and is_generated(name):
            return True
        return file in self.problems and self.problems[file].kind != "header" and not may_be_a_page(name)

    def without_errors_of(self, copies: list[Attempt], store: RetryStore) -> "Inventory":
        """Return the inventory without the errors that belong to these copies, since their originals have them."""
        if not (copies and self.outside_errors):
            return self
        copied = {(attempt.file, attempt.uuid()) for attempt in copies}
        wholly_copied = {file for file, _ in copied} - {each.file for each in store.attempts if each.marks & GENERATED}
        kept = {}
        for file, errors in self.outside_errors.items():
            if file.shown not in wholly_copied:
                kept[file] = [error for error in errors if not _ran_only_for(copied, error, file)]
        return structs.replace(self, outside_errors=kept)

    def problems_of(self, *kinds: str) -> list[Problem]:
        problems = (*self.problems.values(), *self.omissions)
        return list(dict.fromkeys(problem for problem in problems if problem.kind in kinds))

    def snapshot(self) -> "Inventory":
        """Return a copy for another thread, which later chunks do not change."""
        return structs.replace(self, problems=self.problems.copy(), outside_errors=self.outside_errors.copy())


def _ran_only_for(attempts: set[tuple[str, str]], error: OutsideTestError, file: File) -> bool:
    return bool(error.children) and all((file.shown, uuid) in attempts for uuid in error.children)


class Ledger:
    """The fate of every failure in a run. Working the fates out raises InputError if the config fails on one."""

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
        """The failures in doubt, together with those that only --allow has excused."""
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
                yield Fate(survivor, "excused", "the error of its fixture is counted instead", survivor=survivor)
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
                yield Fate(failure, "counted", "its failures are already counted in other files")
            else:
                count = len(names) or problem.count
                yield Fate(failure, "in doubt", problem.reason, _CODE_OF[problem.kind], count=count)

    def problems_in_doubt(self, *kinds: str) -> list[Problem]:
        """Return the problems of these kinds, except files that only repeat failures which the run already counts."""
        problems = self._inventory.problems_of(*kinds)
        return [each for each in problems if not each.failures or not all(map(self._has_failed_here, each.failures))]

    def _has_failed_here(self, full_name: str) -> bool:
        return full_name in self._failing_names

    @cached_property
    def _failing_names(self) -> Collection[str]:
        failing = scan.survivors_with(self._store, "failed", "broken")
        return set(map(name_in_any_format, failing))

    def _as_rules_would_see(self, fates: list[Fate]) -> None:
        """Mark each of these skipped or unknown failures as broken, and apply the config to it."""
        for fate in fates:
            fate.failure = structs.replace(fate.failure, status="broken", hidden_from=0)
        self._setup.classifier.classify([fate.failure for fate in fates])

    def _least_hidden(self, alternatives: list[Fate]) -> Fate:
        """Pick one fate for an error that lies behind several tests: the one that the most rules see.

        So the error counts once, and is muted only if it is muted for all of those tests.
        """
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
    """Return a name for the attempt's test without its leg, since the leg depends on which other reports exist."""
    return key_in_leg(attempt.key, None) if attempt.key else attempt.title


def gaps_in_reading(ledger: Ledger, store: RetryStore) -> Iterator[Gap]:
    """Yield a gap for each reason why results may be missing."""
    for kind, (text, code) in _GAPS.items():
        if problems := ledger.problems_in_doubt(kind):
            yield Gap(text.format(some([problem.file for problem in problems], 2)), code)
    if has_no_test_that_ran(store):
        yield Gap("no test ran", "no-test-ran")


def has_no_test_that_ran(store: RetryStore) -> bool:
    counts = store.counts()
    return bool(len(store)) and not (counts["passed"] or counts["failed"] or counts["broken"])


def gaps_in_judging(setup: Setup, rules: list[Rule], store: RetryStore) -> Iterator[Gap]:
    """Yield a gap for each part of the config that was not applied."""
    custom = [rule for rule in rules if not rule.evaluated]
    if custom:
        yield Gap(f"{plural(len(custom), 'custom rule')} could not be evaluated", "rule-not-evaluated")
    script = setup.untrusted_script
    doubt = script.doubt(store, rules) if script else None
    if doubt:
        path = setup.untrusted_path
        keys = " or ".join(doubt.keys)
        text = f"{path} was not run, and its {keys} could change that (if you trust it, add --config {path})"
        yield Gap(text, "config-not-run")


def gaps_in_the_past(setup: Setup, rules: list[Rule], store: RetryStore) -> Iterator[Gap]:
    """Yield a gap if a rule or a filter needs earlier runs, and they are missing, unordered or damaged."""
    past = setup.past.if_read if setup.needs_the_past else None
    needy = some([rule.name for rule in rules if rule.needs_the_past])
    is_damaged = setup.baseline_problems or (past and past.problems)
    if past and needy and not past.runs:
        advice = f"{past.source} gave none" if past.source else "name some with --past or --history"
        yield Gap(f"{needy} has no earlier run to compare with ({advice})")
    elif past and needy and not past.precedes(store.attempts):
        yield Gap(f"{needy} has no earlier run to compare with (none in {past.source} is earlier and has these tests)")
    elif past and needy and past.leaves_in_doubt(store.attempts):
        advice = "have the runner write timestamps, or number the runs"
        yield Gap(f"{needy} depends on the order of the earlier runs, which is not known ({advice})")
    elif is_damaged:
        yield Gap("some of the earlier runs could not be read", "unreadable-file")
