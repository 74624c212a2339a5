"""Results that Allure takes for attempts at one test, though they are probably different tests."""

from collections.abc import Iterator

from allure_tui.findings.finding import Finding
from allure_tui.findings.repeats import Repeats
from allure_tui.text import plural


def check(repeats: Repeats) -> Iterator[Finding]:
    if cases := repeats.cases("different tests"):
        yield Finding(
            code="merged-different-tests",
            happened=f"What look like different tests share one key, in {plural(len(cases), 'group')}",
            effect="Only the newest of each group is counted, and the others pass for its retries",
            fix="Give each test its own Allure id, full name or text parameter",
            cases=cases,
        )
