"""Results that another generation of Allure would count differently."""

from collections.abc import Iterator

from allure_tui.background import paced
from allure_tui.findings.finding import Case, Finding
from allure_tui.findings.repeats import may_share
from allure_tui.retries.dialects import DIALECTS
from allure_tui.retries.store import NEVER, RetryStore
from allure_tui.run.run import Run


def versions_disagree(run: Run) -> Iterator[Finding]:
    ours = run.store
    counts = {ours.dialect: ours.counts()}
    cases: dict[int, Case] = {}
    retried = {arrival for test in paced(ours.retried()) for arrival in test.arrivals}
    for dialect in DIALECTS.values():
        if dialect is ours.dialect:
            continue
        theirs = RetryStore(dialect, rekey=True)
        # Any other attempt is alone in its test, both here and there.
        grouped = sorted(retried.union(may_share(ours.attempts, theirs.key_of)))
        for arrival in paced(grouped):
            theirs.add(ours.attempts[arrival])
        counts[dialect] = ours.counts()
        for arrival, there in zip(paced(grouped), theirs.superseded_at, strict=True):
            if (ours.superseded_at[arrival] == NEVER) != (there == NEVER):
                attempt, number = ours.attempts[arrival], ours.test_of[arrival]
                counts[dialect][attempt.status] += 1 if there == NEVER else -1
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
