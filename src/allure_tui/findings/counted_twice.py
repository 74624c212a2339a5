"""One run that was written both as a report and as Allure's results, under other keys."""

import re
from collections.abc import Iterator

from allure_tui.findings.finding import Case, Finding
from allure_tui.model.attempt import IN_A_REPORT, Attempt
from allure_tui.retries import scan
from allure_tui.run.run import Run
from allure_tui.text import plural

_WORD = re.compile(r"\w+")
_OF_ANY_SUITE = {"com", "org", "js", "ts", "mjs", "py", "java", "test", "tests", "spec", "src", "feature", "features"}
_MOST_NAMESAKES = 20
_MOST_WORDS_BEFORE_A_NAME = 12


def check(run: Run) -> Iterator[Finding]:
    if not run.has_reports or all(attempt.marks & IN_A_REPORT for attempt in scan.all_attempts(run.store)):
        return
    in_reports = []
    by_name: dict[str, list[Attempt]] = {}
    for _, survivor in scan.attempts_at(run.store, scan.surviving_arrivals(run.store)):
        if survivor.marks & IN_A_REPORT:
            in_reports.append(survivor)
        else:
            by_name.setdefault(survivor.name, []).append(survivor)
    pairs = [(test, twin) for test in in_reports if (twin := _twin_of(test, by_name))]
    fewer = min(len(in_reports), sum(map(len, by_name.values())))
    if pairs and 2 * len(pairs) >= fewer:
        yield Finding(
            code="counted-twice",
            happened=f"{plural(len(pairs), 'test')} came both in a report and as Allure's results",
            effect="Their keys differ, so each is counted twice, here as in Allure",
            fix="Write the report outside the results directory, or pass only one of the two",
            cases=[Case(f"{twin.full_title}: also in {test.file}", [test, twin]) for test, twin in pairs],
        )


def _twin_of(test: Attempt, by_name: dict[str, list[Attempt]]) -> Attempt | None:
    """A result with its name, or with the end of it, since a report may put the suites in front, and of its suite."""
    words = test.name.split(" ")
    for skipped in range(min(len(words), _MOST_WORDS_BEFORE_A_NAME)):
        name = " ".join(words[skipped:])
        for twin in by_name.get(name, [])[:_MOST_NAMESAKES]:
            if _surroundings(test, name) & _surroundings(twin, name):
                return twin
    return None


def _surroundings(attempt: Attempt, name: str) -> set[str]:
    """The words of its suite, file and class."""
    words = set(_WORD.findall(f"{attempt.identity.full_name} {attempt.title}".casefold()))
    return words - set(_WORD.findall(name.casefold())) - _OF_ANY_SUITE
