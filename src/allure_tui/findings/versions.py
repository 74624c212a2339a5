"""Results that another generation of Allure would count differently."""

from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.gate.run import Run
from allure_tui.retries.dialects import DIALECTS
from allure_tui.retries.store import NEVER, RetryStore


def versions_disagree(run: Run) -> Iterator[Finding]:
    ours = run.store
    counts = {ours.dialect: ours.counts()}
    cases: dict[int, Case] = {}
    for dialect in DIALECTS.values():
        if dialect is ours.dialect:
            continue
        theirs = RetryStore(dialect, rekey=True)
        for attempt in ours.attempts:
            theirs.add(attempt)
        counts[dialect] = theirs.counts()
        for arrival, (here, there) in enumerate(zip(ours.superseded_at, theirs.superseded_at, strict=True)):
            if (here == NEVER) != (there == NEVER):
                attempt, number = ours.attempts[arrival], ours.test_of[arrival]
                hidden = there == NEVER and attempt.failing and not ours.test(number).survivor.failing
                if number not in cases or (hidden and not cases[number].hides_failure):
                    role = "counted" if there == NEVER else "a retry"
                    text = f"{attempt.title}: a {attempt.status} result is {role} in {dialect.name}"
                    cases[number] = Case(text, [attempt], hides_failure=hidden)
    if cases:
        width = max(map(len, DIALECTS)) + 1
        notes = [
            f"{dialect.name + ':':<{width}} {sum(counts[dialect].values()):,} in all, "
            + ", ".join(f"{count:,} {status}" for status, count in counts[dialect].items() if count)
            for dialect in DIALECTS.values()
        ]
        yield Finding(
            "versions-disagree",
            "Another version of Allure groups these results differently",
            "Its report has other counts or shows other attempts",
            "Pass the --dialect of the Allure that builds your report",
            list(cases.values()),
            notes,
        )
