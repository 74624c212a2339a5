"""Reduce a run's attempts to what the past keeps of them."""

import sys

from allure_tui.background import paced
from allure_tui.history.past import Name, Past
from allure_tui.history.past_run import Key, PastRun
from allure_tui.history.record import Entry, Failure
from allure_tui.model.attempt import IN_A_REPORT, Attempt
from allure_tui.model.build import Build
from allure_tui.retries.dialects import ALLURE3
from allure_tui.retries.store import RetryStore, Test
from allure_tui.text import brief


def as_a_past_run(store: RetryStore, past: Past, name: str, build: Build) -> PastRun:
    """Make an earlier run of the store's tests, and add their names to the past."""
    run = PastRun(name, max((attempt.stop or 0 for attempt in store.attempts), default=0), build=build)
    retried = {test.survivor: test for test in store.retried()}
    keys = {}
    for survivor in paced(store.survivors()):
        key = past.keys_of(survivor)[0]
        if key is None:
            continue
        keys[survivor] = key
        environment = past.environment_of(survivor)
        entries = run.entries.setdefault(environment, {})
        if key not in entries or entries[key].failing:  # of tests that cannot be told apart, none excuses another
            entries[key] = entry_of(survivor, retried.get(survivor), past)
        known = past.names.get((environment, key))
        if known is None or not known.retry_hash:
            past.names[environment, key] = Name(survivor.full_title, ALLURE3.retry_hash(survivor) or "")
    run.shards = _shards(keys, past)
    return run


def entry_of(survivor: Attempt, retried: Test | None, past: Past) -> Entry:
    entry = Entry(survivor.status, survivor.start, survivor.duration, past.result_of(survivor))
    is_flaky = retried is not None and retried.flaky
    telling = retried.failures[0] if retried and is_flaky else survivor
    if telling.status != "passed":
        entry.message = sys.intern(brief(telling.message))
    if is_flaky or survivor.failing:
        first = retried.failures[0] if retried else survivor
        time = first.start if first.has_start else None
        entry.failure = Failure(time, sys.intern(telling.cause_lines), retried.time_lost if retried else 0)
    return entry


def _shards(keys: dict[Attempt, Key], past: Past) -> dict[tuple[str, str], list[Key]]:
    """Shards that were copied into one folder are still known by their reports, or by their hosts."""
    if len({attempt.folder for attempt in keys}) > 1:
        names = [str(attempt.folder) for attempt in keys]
    else:
        one_of_each = {attempt.raw_labels: attempt for attempt in keys}
        hosts = {labels: attempt.label("host") for labels, attempt in one_of_each.items()}
        names = [attempt.file_name if attempt.marks & IN_A_REPORT else hosts[attempt.raw_labels] for attempt in keys]
    shards: dict[tuple[str, str], list[Key]] = {}
    if len(set(names)) > 1:
        for name, (attempt, key) in zip(names, keys.items(), strict=True):
            shards.setdefault((name, past.environment_of(attempt)), []).append(key)
    return shards
