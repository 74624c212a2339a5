"""Find the tests that match a filter, for the commands that have no screen."""

from functools import cached_property

from allure_tui.analysis.past import HistoryAndCategories, history_and_categories_of
from allure_tui.analysis.query import Query, Term
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import InputError
from allure_tui.model.store import Test
from allure_tui.model.text import plural, some
from allure_tui.verdict.findings.checks import find
from allure_tui.verdict.findings.finding import Finding, flagged_by
from allure_tui.verdict.run import Run

_MOST_NAMED = 5


def checked_query(text: str) -> Query:
    """Parse a filter. Raises InputError if a term is mistyped."""
    query = Query.parse(text)
    if query.mistake:
        raise InputError(f"The filter is mistyped. {query.mistake}.")
    return query


class Search:
    """Filters a run's tests. The history and the findings are worked out once, and only if something asks for them."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @cached_property
    def history(self) -> HistoryAndCategories:
        return history_and_categories_of(self._run)

    @cached_property
    def findings(self) -> list[Finding]:
        return find(self._run)

    def matching_tests(self, text: str) -> list[Test]:
        terms = checked_query(text).terms

        def matches(test: Test) -> bool:
            return all(self._holds(term, test) != term.negated for term in terms)

        return list(filter(matches, self._run.store.tests()))

    def the_one_test(self, text: str) -> Test:
        """Return the one test that the text names. Raises InputError if it matches none, or several.

        A whole name is preferred to a part of a name, and a part of a name to any other match.
        """
        tests = list(self._run.store.tests())
        named = [test for test in tests if text in _names_of(test.survivor)]
        found = named or self.matching_tests(text)
        in_the_name = [test for test in found if text.casefold() in test.survivor.name.casefold()]
        found = in_the_name or found

        if not found:
            raise InputError(f"No test matches {text}. TEST is a part of a name, a node id or another filter.")
        if len(found) > 1:
            found.sort(key=lambda test: not test.failures)
            names = some([test.survivor.full_title for test in found], _MOST_NAMED)
            raise InputError(
                f"{text} matches {plural(len(found), 'test')}: {names}. "
                "Give more of the name, or add a term such as is:failing, inside the same quotes."
            )
        return found[0]

    def _holds(self, term: Term, test: Test) -> bool:
        if term.by_history:
            return term.by_history(self.history, test.survivor)
        if term.matches:
            return any(map(term.matches, [test.survivor] if term.scope == "survivor" else test.as_they_arrived))
        if term.scope == "flagged":
            return not self._flagged.isdisjoint(test.as_they_arrived)
        return {
            "flipped": test.flipped,
            "flaky": test.survivor in self._run.flaky,
            "retried": bool(test.retries_count),
        }[term.scope]

    @cached_property
    def _flagged(self) -> set[Attempt]:
        return flagged_by(self.findings)


def _names_of(attempt: Attempt) -> tuple[str, ...]:
    return attempt.name, attempt.identity.full_name, attempt.title, attempt.full_title
