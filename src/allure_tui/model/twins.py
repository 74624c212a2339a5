"""Recognise a runner's report, such as JUnit XML, that tells of the same tests as Allure's results."""

import re
from collections.abc import Iterable

from allure_tui.model.attempt import Attempt
from allure_tui.model.pacing import paced
from allure_tui.model.store import RetryStore, Test

_WORD = re.compile(r"\w+")
_OF_ANY_SUITE = {"com", "org", "js", "ts", "mjs", "py", "java", "test", "tests", "spec", "src", "feature", "features"}
_MOST_NAMESAKES = 20
_MOST_WORDS_BEFORE_A_NAME = 12


def name_in_any_format(attempt: Attempt) -> str:
    """Return the test's full name as a report spells it: with dots, and with pytest's id of its variant."""
    full_name = (attempt.identity.full_name or attempt.written_name).replace("#", ".")
    function, bracket, variant = attempt.written_name.partition("[")
    return full_name + bracket + variant if full_name.endswith(f".{function}") else full_name


class Twins:
    """Finds the Allure result that is the same test as one from a report."""

    def __init__(self, survivors: Iterable[Attempt]) -> None:
        self._by_name: dict[str, list[Attempt]] = {}
        self._by_full_name: dict[str, Attempt] = {}
        for survivor in paced(survivors):
            if not survivor.shares_its_file:
                self._by_name.setdefault(survivor.name, []).append(survivor)
                self._by_full_name[name_in_any_format(survivor)] = survivor

    def of(self, test: Attempt) -> Attempt | None:
        """Return the test's twin, which has its full name, or else its name and a word of its suites.

        A report may put the suites in front of the name, so the result's name has only to match the end of it.
        """
        if twin := self._by_full_name.get(name_in_any_format(test)):
            return twin
        words = test.name.split(" ")
        for skipped in range(min(len(words), _MOST_WORDS_BEFORE_A_NAME)):
            name = " ".join(words[skipped:])
            for twin in self._by_name.get(name, [])[:_MOST_NAMESAKES]:
                if _surroundings(test, name) & _surroundings(twin, name):
                    return twin
        return None


def _surroundings(attempt: Attempt, name: str) -> set[str]:
    """Return the words of the attempt's suite, file and class."""
    words = set(_WORD.findall(f"{attempt.identity.full_name} {attempt.title}".casefold()))
    return words - set(_WORD.findall(name.casefold())) - _OF_ANY_SUITE


def repeats_of_results(store: RetryStore) -> list[Attempt]:
    """Return the attempts of the reports that a search found, and that mostly repeat Allure's results.

    A job often keeps its run in both forms. A failure that the results do not show is never taken for a repeat. Nor is
    a report among the results, which Allure would count too.
    """
    with_results = {attempt.folder for attempt in paced(store.attempts) if not attempt.shares_its_file}
    by_file: dict[str, list[Test]] = {}
    for arrival in paced(sorted(set(store.test_of))) if with_results else ():
        first = store.attempts[arrival]
        if first.shares_its_file and first.folder.was_searched_for and first.folder not in with_results:
            by_file.setdefault(first.file, []).append(store.test(arrival))
    if not by_file:
        return []
    twins = Twins(store.survivors())
    repeats = []
    for tests in by_file.values():
        found = [twins.of(test.survivor) for test in paced(tests)]
        if 2 * sum(twin is not None for twin in found) > len(tests):
            told = (test for test, twin in zip(tests, found, strict=True) if _adds_no_failure(test, twin))
            repeats += [attempt for test in told for attempt in test.attempts if attempt.shares_its_file]
    return repeats


def _adds_no_failure(test: Test, twin: Attempt | None) -> bool:
    if twin is None:
        return not any(attempt.may_have_failed for attempt in test.attempts)
    return twin.may_have_failed or not test.survivor.may_have_failed
