"""Tests whose survivor is not the attempt that a person would pick."""

from collections.abc import Iterator

from allure_tui.background import paced
from allure_tui.findings.finding import Case, Finding, covers_a_failure
from allure_tui.run.run import Run
from allure_tui.text import plural


def skip_hides_failure(run: Run) -> Iterator[Finding]:
    cases = []
    for test in paced(run.store.retried()):
        if test.survivor.status in ("skipped", "unknown"):
            last_judged = next((each for each in test.retries if each.status not in ("skipped", "unknown")), None)
            if last_judged and last_judged.failing:
                text = f"{test.survivor.title}: {last_judged.status}, then {test.survivor.status}"
                cases.append(Case(text, test.attempts, hides_failure=True))
    if cases:
        yield Finding(
            "skip-hides-failure",
            f"A skipped or unknown attempt superseded the failure of {plural(len(cases), 'test')}",
            "The failure left the counts and the gate, though no retry passed",
            "Find out why the retry did not run, and make that cause fail the test",
            cases,
        )


def doubtful_starts(run: Run) -> Iterator[Finding]:
    tied, missing = [], []
    for test in paced(run.store.retried()):
        survivor = test.survivor
        if not test.retries_status_change:
            continue
        if timeless := [attempt for attempt in test.attempts if not attempt.has_start]:
            text = f"{survivor.title}: a {timeless[0].status} attempt has no start, and {survivor.status} is shown"
            missing.append(Case(text, test.attempts, "", covers_a_failure(survivor, test.retries)))
        elif rivals := [each for each in test.contenders if each.status != survivor.status]:
            text = f"{survivor.title}: {survivor.status} was read after {rivals[0].status}"
            tied.append(Case(text, test.contenders, "", covers_a_failure(survivor, rivals)))
    if tied:
        yield Finding(
            "tied-start",
            f"The newest attempts at {plural(len(tied), 'test')} have the same start",
            "The one read last is counted, so file names decide the verdict",
            "Make the adapter stamp each attempt with its own start",
            tied,
        )
    if missing:
        yield Finding(
            "missing-start",
            f"A missing start decides the survivor of {plural(len(missing), 'test')}",
            "Allure 3 goes by the stop or else takes such an attempt for the newest, and Allure 2 for the oldest",
            "Make the adapter write a start in every result",
            missing,
        )
