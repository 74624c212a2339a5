"""Why a gate that would pass is incomplete."""

from collections.abc import Iterator

from allure_tui.config.setup import Setup
from allure_tui.gate.doubts import Gap
from allure_tui.gate.rules import Rule
from allure_tui.model.chunk import Problem
from allure_tui.retries.store import RetryStore
from allure_tui.run.inventory import Inventory
from allure_tui.text import plural, some


def gaps_in_reading(inventory: Inventory, unread: list[Problem], store: RetryStore) -> Iterator[Gap]:
    """Yield the results that may be missing."""
    if unreadable := inventory.problems_of("unreadable"):
        yield Gap(f"{_files(unreadable)} could not be read", "unreadable-file")
    if sidecars := inventory.problems_of("unreadable-sidecar"):
        yield Gap(f"{_files(sidecars)}, with fixtures or global errors, could not be read", "unreadable-fixtures")
    if foreign := inventory.problems_of("foreign") + [each for each in unread if each.kind == "foreign-failures"]:
        yield Gap(f"the tests in {_files(foreign)} are in a format that is not read", "unread-format")
    if nearby := [each for each in unread if each.kind == "unread"]:
        yield Gap(f"the results in {_files(nearby)} were not read", "unread-results")
    if headers := inventory.problems_of("header"):
        yield Gap(f"the header of {_files(headers)} counts failures that no test shows", "failures-in-header")
    if lost := some([failure.full_title for failure in inventory.overwritten], 2):
        yield Gap(f"the command overwrote or removed the failure of {lost}", "overwritten-failure")
    if empty := inventory.problems_of("empty"):
        yield Gap(f"{_files(empty)} gave no results", "empty-input")
    if held := inventory.problems_of("held"):
        yield Gap(f"{_files(held)} may hold the results of a rerun", "unfinished-rerun")
    if has_no_test_that_ran(store):
        yield Gap("no test ran", "no-test-ran")


def unread_failures(inventory: Inventory, store: RetryStore) -> list[Problem]:
    """Leave out the files that may tell of the run's own failures, as a runner's second report does."""
    counts = store.counts()
    has_failures = counts["failed"] or counts["broken"]
    foreign = [] if has_failures else inventory.problems_of("foreign-failures")
    nearby = inventory.problems_of("unread")
    known = {attempt.name for attempt in store.attempts if attempt.went_wrong} if nearby else set()
    return foreign + [each for each in nearby if not each.failures or not known.issuperset(each.failures)]


def has_no_test_that_ran(store: RetryStore) -> bool:
    counts = store.counts()
    return bool(len(store)) and not (counts["passed"] or counts["failed"] or counts["broken"])


def _files(problems: list[Problem]) -> str:
    return some([problem.file for problem in problems], 2)


def gaps_in_judging(setup: Setup, rules: list[Rule], store: RetryStore) -> Iterator[Gap]:
    """Yield the parts of the config that were not applied."""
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
    """Yield what a rule or a filter lacks of the earlier runs."""
    past = setup.past.if_read if setup.needs_the_past else None
    needy = some([rule.name for rule in rules if rule.needs_the_past])
    is_damaged = setup.baseline_problems or (past and past.problems)
    if past and needy and not past.runs:
        advice = f"{past.source} gave none" if past.source else "name some with --past or --history"
        yield Gap(f"{needy} has no earlier run to judge by ({advice})")
    elif past and needy and not past.precedes(store.attempts):
        yield Gap(f"{needy} has no earlier run to judge by (none in {past.source} is earlier and has these tests)")
    elif past and needy and past.leaves_in_doubt(store.attempts):
        advice = "have the runner write timestamps, or number the runs"
        yield Gap(f"{needy} depends on the order of the earlier runs, which is not known ({advice})")
    elif is_damaged:
        yield Gap("some of the earlier runs could not be read", "unreadable-file")
