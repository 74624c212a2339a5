"""Earlier runs, and how a test is found in them."""

import sys
from typing import Literal, NamedTuple

from msgspec import Struct

from allure_tui.history.identities import Identities
from allure_tui.history.incidents import mark_incidents
from allure_tui.history.record import Entry, Failure, Key, PastRun, Record, TestId
from allure_tui.model import scan
from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, MARKED_FLAKY, Attempt
from allure_tui.model.chunk import Build, Problem
from allure_tui.model.dialects import ALLURE3, Dialect, case_hash, hex_md5
from allure_tui.model.pacing import paced
from allure_tui.model.retries import Repeats
from allure_tui.model.signs import lasting_name_of
from allure_tui.model.store import RetryStore, Test
from allure_tui.model.text import brief

Kind = Literal["none", "allure3", "allure2", "report", "results"]
_SAMPLE_SIZE = 200
_FALLBACK_LABEL = "_fallbackTestCaseId"


class Name(NamedTuple):
    """What a test is called, and how a resolution can name it."""

    title: str
    retry_hash: str = ""
    case_id: str = ""


class Past(Struct, eq=False):
    """The earlier runs.

    Allure 2 and generated reports keep entries for each test, but no runs. There, the first run is made of each
    test's newest entry, the second of the entries before those, and so on.
    """

    dialect: Dialect
    kind: Kind = "none"
    source: str = ""
    runs: list[PastRun] = []
    """Newest first."""
    names: dict[TestId, Name] = {}
    repeats: list[str] = []
    """The names of the runs that were found twice, and are kept once."""
    problems: list[Problem] = []
    identities: Identities | None = None
    """Gives lasting keys to earlier results. A history file has Allure's keys instead."""
    is_in_order: bool = True
    """False if neither times nor numbers tell the order of the runs."""

    @property
    def has_real_runs(self) -> bool:
        """Whether the entries of one run belong together, and are not just each test's entries of one age."""
        return self.kind not in ("allure2", "report")

    def add(self, runs: list[PastRun]) -> None:
        """Add runs that are in order, newest first."""
        seen = set()
        for run in runs:
            fingerprint = sum(hash((entry.result, entry.start)) for entry in run.all_entries() if entry.start)
            if fingerprint and fingerprint in seen:
                self.repeats.append(run.name)
            else:
                self.runs.append(run)
            seen.add(fingerprint)
        mark_incidents(self.runs)

    def record_of(self, attempt: Attempt) -> Record:
        """Return the test's earlier results in this environment, leaving out the current run."""
        if not self.runs:
            return Record([])
        entries = self.entries_of(attempt)
        start = attempt.start
        if start is not None and any(entry and (entry.start or 0) >= start for entry in entries):
            entries = [entry for entry in entries if not (entry and self.is_no_past_of(attempt, entry))]
        return Record(entries)

    def precedes(self, attempts: list[Attempt]) -> bool:
        """Whether the past has an earlier run of these tests.

        It takes a sample, since the explorer asks on each frame.
        """
        return not attempts or any(self.record_of(attempt).entries for attempt in _sample_of(attempts))

    def runs_before(self, survivors: list[Attempt]) -> list[PastRun]:
        """Return the runs that have some of these tests and came before them."""
        earlier: set[PastRun] = set()
        others: set[PastRun] = set()
        for attempt in _sample_of(survivors):
            for run, entry in zip(self.runs, self.entries_of(attempt), strict=True):
                if entry:
                    (others if self.is_no_past_of(attempt, entry) else earlier).add(run)
        return [run for run in self.runs if run in earlier and run not in others]

    def entries_of(self, attempt: Attempt) -> list[Entry | None]:
        """Return the test's entry in each earlier run, or None where the run lacks it."""
        key, *fallbacks = self.keys_of(attempt)
        environment = self.environment_of(attempt)
        tables = [run.entries.get(environment, {}) for run in self.runs]
        entries = [table.get(key) for table in tables]
        for fallback in fallbacks:
            if self.kind != "allure2" or not any(entries):
                entries = [entry or table.get(fallback) for entry, table in zip(entries, tables, strict=True)]
        hide_secrets_of(attempt, entries)
        return entries

    def is_no_past_of(self, attempt: Attempt, entry: Entry) -> bool:
        """Whether the entry belongs to the attempt's own run or, if the past is made of results, to a later run."""
        if entry.start is None or attempt.start is None:
            return False
        if entry.start != attempt.start:
            return self.kind == "results" and entry.start > attempt.start
        return not self.has_real_runs or entry.result == self.result_of(attempt)

    def result_of(self, attempt: Attempt) -> int:
        if self.identities and self.identities.goes_by_names:  # a report gives its results new ids
            return hash(attempt.identity.name)
        uuid = attempt.uuid()
        return hash(hex_md5(uuid) if self.kind == "allure3" and not attempt.generated else uuid)

    def environment_of(self, attempt: Attempt) -> str:
        return attempt.environment.name if self.dialect.splits_environments else DEFAULT_ENVIRONMENT.name

    def keys_of(self, attempt: Attempt) -> list[Key]:
        """Return the test's key, and then the keys that it may have had before. A key of None is in no run."""
        if self.kind == "report":
            return [lasting_name_of(attempt)]
        if self.kind == "allure3" and attempt.generated:
            return [attempt.identity.history_id or None]
        if self.kind == "allure2":
            return [self.dialect.retry_hash(attempt), attempt.identity.history_id]
        if self.kind != "allure3":
            return [self.identities.key_of(attempt) if self.identities else attempt.key]
        _, case = ALLURE3.case_of(attempt)
        parameters = hex_md5(ALLURE3.parameters(attempt.raw_parameters))
        fallbacks = [value for name, value in attempt.labels if name == _FALLBACK_LABEL][-1:]
        key = f"{case_hash(case)}.{parameters}" if case else None
        return [key, *(f"{fallback}.{parameters}" for fallback in fallbacks if fallback)]

    def is_new_failure(self, attempt: Attempt) -> bool:
        if not attempt.failing:
            return False
        record = self.record_of(attempt)
        if self.is_in_order:
            return not record.failing_runs
        return not any(entry.failing for entry in record.entries)

    def leaves_in_doubt(self, attempts: list[Attempt]) -> bool:
        """Whether the unknown order of the runs decides if one of the failures is new."""
        failures = () if self.is_in_order else (each for each in attempts if each.failing and not each.hidden_from)
        ran = ({entry.failing for entry in self.record_of(each).entries if entry.really_ran} for each in failures)
        return {True, False} in ran

    def transition(self, attempt: Attempt, record: Record) -> str | None:
        return None if self.kind == "none" else record.transition(attempt.status, self.dialect is ALLURE3)

    def is_flaky_in_allure(self, attempt: Attempt, record: Record) -> bool:
        return bool(attempt.marks & MARKED_FLAKY) or record.is_flaky_in_allure(attempt.status)


def hide_secrets_of(attempt: Attempt, entries: list[Entry | None]) -> None:
    """Mask the attempt's secrets in its earlier messages. A history file does not say which values were masked."""
    for entry in filter(None, entries) if attempt.secrets else ():
        entry.message = attempt.masked(entry.message)


def _sample_of(attempts: list[Attempt]) -> list[Attempt]:
    return attempts[:: max(1, len(attempts) // _SAMPLE_SIZE)]


def as_a_past_run(store: RetryStore, past: Past, name: str, build: Build) -> PastRun:
    """Make an earlier run of the store's tests, and add their names to the past."""
    run = PastRun(name, max((attempt.stop or 0 for attempt in scan.all_attempts(store)), default=0), build=build)
    retried = {test.survivor: test for test in scan.retried_tests(store)}
    flaky = Repeats(store).flaky
    survivors = store.survivors()
    keys = [past.keys_of(survivor)[0] for survivor in paced(survivors)]
    for survivor, key in zip(paced(survivors), keys, strict=True):
        if key is None:
            continue
        environment = past.environment_of(survivor)
        run.enter((environment, key), entry_of(survivor, retried.get(survivor), survivor in flaky, past))
        known = past.names.get((environment, key))
        if known is None or not known.retry_hash:
            past.names[environment, key] = Name(survivor.full_title, ALLURE3.retry_hash(survivor) or "")
    run.shards = _shards(survivors, keys, past)
    return run


def entry_of(survivor: Attempt, retried: Test | None, is_flaky: bool, past: Past) -> Entry:
    entry = Entry(survivor.status, survivor.start, survivor.duration, past.result_of(survivor))
    if survivor.status == "passed" and retried is None:
        return entry
    telling = retried.failures[0] if retried and is_flaky else survivor
    if telling.status != "passed":
        entry.message = sys.intern(brief(telling.message))
    if is_flaky or survivor.failing:
        first = retried.failures[0] if retried else survivor
        time = first.start if first.has_start else None
        entry.failure = Failure(time, sys.intern(telling.cause_lines), retried.time_lost if retried else 0)
    return entry


def _shards(survivors: list[Attempt], keys: list[Key], past: Past) -> dict[tuple[str, str], list[Key]]:
    shards: dict[tuple[str, str], list[Key]] = {}
    for name, survivor, key in zip(_shard_names(survivors), survivors, keys, strict=False):
        if key is not None:
            shards.setdefault((name, past.environment_of(survivor)), []).append(key)
    return shards


def _shard_names(survivors: list[Attempt]) -> list[str]:
    """Return the name of each attempt's shard, or an empty list if there is only one shard.

    Folders tell shards apart. Within one folder, reports or hosts do.
    """
    if len({survivor.folder.shown for survivor in survivors}) > 1:
        return [str(survivor.folder) for survivor in survivors]
    if len({survivor.file_name for survivor in survivors if survivor.shares_its_file}) > 1:
        return [survivor.file_name if survivor.shares_its_file else "" for survivor in survivors]
    one_of_each = {survivor.raw_labels: survivor for survivor in survivors}
    hosts = {labels: survivor.label("host") for labels, survivor in one_of_each.items()}
    if len(set(hosts.values())) > 1:
        return [hosts[survivor.raw_labels] for survivor in survivors]
    return []
