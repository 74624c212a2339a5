"""Results that two listeners wrote of one attempt."""

from collections.abc import Iterator

from allure_tui.findings.finding import Finding
from allure_tui.findings.repeats import Repeats
from allure_tui.text import plural


def check(repeats: Repeats) -> Iterator[Finding]:
    if cases := repeats.cases("written twice"):
        yield Finding(
            code="written-twice",
            happened=f"One attempt was written twice, for {plural(len(cases), 'test')}",
            effect="The counts are right, but each shows a retry that never ran, which a fast-fail rule may count",
            fix="Register Allure's listener once: most adapters register it themselves",
            cases=cases,
        )
