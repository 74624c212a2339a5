"""Reduce a run's attempts to what the past keeps of them."""

import sys

from allure_tui.background import paced
from allure_tui.history.past import Name, Past
from allure_tui.history.past_run import Key, PastRun
from allure_tui.history.record import Entry, Failure
from allure_tui.model.attempt import IN_A_REPORT, Attempt
from allure_tui.model.build import Build
from allure_tui.retries.dialects import ALLURE3
from allure_tui.retries.repeats import Repeats
from allure_tui.retries.store import RetryStore, Test
from allure_tui.text import brief


def as_a_past_run(store: RetryStore, past: Past, name: str, build: Build) -> PastRun:
    """Make an earlier run of the store's tests, and add their names to the past."""
    run = PastRun(name, max((attempt.stop or 0 for attempt in store.attempts), default=0), build=build)
    retried = {test.survivor: test for test in store.retried()}
    flaky = Repeats(store).flaky
    survivors = store.survivors()
    keys = [past.keys_of(survivor)[0] for survivor in paced(survivors)]
    for survivor, key in zip(paced(survivors), keys, strict=True):
        if key is None:
            continue
        environment = past.environment_of(survivor)
        entries = run.entries.setdefault(environment, {})
        if key not in entries or entries[key].failing:  # of tests that cannot be told apart, none excuses another
            entries[key] = entry_of(survivor, retried.get(survivor), survivor in flaky, past)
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
    """Return each one's, or none if all are of one shard. In a shared folder, reports or hosts tell shards apart."""
    if len({survivor.folder.shown for survivor in survivors}) > 1:
        return [str(survivor.folder) for survivor in survivors]
    if len({survivor.file_name for survivor in survivors if survivor.marks & IN_A_REPORT}) > 1:
        return [survivor.file_name if survivor.marks & IN_A_REPORT else "" for survivor in survivors]
    one_of_each = {survivor.raw_labels: survivor for survivor in survivors}
    hosts = {labels: survivor.label("host") for labels, survivor in one_of_each.items()}
    if len(set(hosts.values())) > 1:
        return [hosts[survivor.raw_labels] for survivor in survivors]
    return []
