"""Results that lack what the dialect groups attempts by."""

from collections.abc import Iterator

from allure_tui.findings import scan
from allure_tui.findings.finding import Case, Finding
from allure_tui.run.run import Run
from allure_tui.text import plural


def check(run: Run) -> Iterator[Finding]:
    store = run.store
    keyless = [attempt for attempt in scan.all_attempts(store) if store.key_of(attempt) is None]
    if keyless:
        yield Finding(
            code="no-retry-key",
            happened=f"{plural(len(keyless), 'result')} cannot be grouped, for want of any {store.dialect.needs}",
            effect="Each counts as a test of its own, so no retry can retract a failure",
            fix="Update the adapter, or pass the --dialect of the Allure that it was written for",
            cases=[Case(attempt.title, [attempt]) for attempt in keyless],
        )
