"""A failure among attempts that went on after a pass, which retries never do."""

from collections.abc import Iterator

from allure_tui.findings.finding import Finding
from allure_tui.findings.repeats import Repeats
from allure_tui.text import plural


def check(repeats: Repeats) -> Iterator[Finding]:
    if cases := repeats.cases("ran after passing"):
        yield Finding(
            code="ran-after-passing",
            happened=f"{plural(len(cases), 'test')} ran again after passing, as data rows, instances or repeats do",
            effect="They have one key, so only the last counts and the failure passes for a retried one",
            fix="Give each row, instance or repeat a text parameter of its own",
            cases=cases,
        )
