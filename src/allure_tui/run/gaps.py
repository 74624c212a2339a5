"""Why a gate that would pass is incomplete."""

from collections.abc import Iterator

from allure_tui.config.setup import Options, Setup
from allure_tui.gate.rules import Rule
from allure_tui.retries.store import RetryStore
from allure_tui.run.inventory import Inventory
from allure_tui.text import plural, some


def gaps_in_reading(inventory: Inventory, options: Options) -> Iterator[str]:
    """The results that may be missing, unless the user has allowed that."""
    unreadable = inventory.problems_of("unreadable")
    if unreadable and not options.allow_unreadable:
        yield f"{plural(len(unreadable), 'file')} could not be read"
    foreign = inventory.problems_of("foreign")
    if foreign and not options.allow_unreadable:
        yield f"{plural(len(foreign), 'file')} of tests in another format went unread"
    empty = [problem.file for problem in inventory.problems_of("empty")]
    if empty and not options.allow_empty:
        yield f"{some(empty)} gave no results"


def gaps_in_judging(setup: Setup, rules: list[Rule], store: RetryStore) -> Iterator[str]:
    """The parts of the config that were not applied."""
    custom = [rule for rule in rules if not rule.evaluated]
    if custom:
        yield f"{plural(len(custom), 'custom rule')} could not be evaluated"
    script = setup.unrun_script
    doubt = script.doubt(store, rules) if script else None
    if doubt:
        path = setup.unrun_config
        keys = " or ".join(doubt.keys)
        yield f"{path} was not run, and its {keys} could change that (if you trust it, add --config {path})"


def gaps_in_the_past(setup: Setup, rules: list[Rule], store: RetryStore) -> Iterator[str]:
    """What a rule or a filter lacks of the earlier runs."""
    past = setup.past.if_read if setup.needs_the_past else None
    needy = some([rule.name for rule in rules if rule.needs_the_past])
    is_damaged = setup.baseline_problems or (past and past.problems)
    if past and needy and not past.runs:
        advice = f"{past.source} gave none" if past.source else "name some with --past or --history"
        yield f"{needy} has no earlier run to judge by ({advice})"
    elif past and needy and not past.precedes(store.attempts):
        yield f"{needy} has no earlier run to judge by (none in {past.source} is earlier and has these tests)"
    elif is_damaged and not setup.options.allow_unreadable:
        yield "some of the earlier runs could not be read"
