"""Why a gate that would pass is incomplete."""

from collections.abc import Iterator

from allure_tui.config.setup import Setup
from allure_tui.gate.doubts import Gap
from allure_tui.gate.rules import Rule
from allure_tui.retries.store import RetryStore
from allure_tui.run.ledger import Ledger
from allure_tui.text import plural, some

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


def gaps_in_reading(ledger: Ledger, store: RetryStore) -> Iterator[Gap]:
    """Yield the results that may be missing."""
    for kind, (text, code) in _GAPS.items():
        if problems := ledger.problems_in_doubt(kind):
            yield Gap(text.format(some([problem.file for problem in problems], 2)), code)
    if has_no_test_that_ran(store):
        yield Gap("no test ran", "no-test-ran")


def has_no_test_that_ran(store: RetryStore) -> bool:
    counts = store.counts()
    return bool(len(store)) and not (counts["passed"] or counts["failed"] or counts["broken"])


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
