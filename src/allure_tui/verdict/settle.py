"""Tell when a rule has failed for certain, so that the tests may be stopped early.

A test is settled when it has failed as often as the runner tries. That does not hold for a key that several tests
share, as data rows with one title do, since the next row would replace the earlier ones. So a key that shows any sign
of being shared is never settled.
"""

from allure_tui.model.attempt import Attempt
from allure_tui.model.dialects import ALLURE3
from allure_tui.model.signs import changes_on_retry
from allure_tui.model.store import NEVER, Test
from allure_tui.verdict.rules import Rule
from allure_tui.verdict.rules.base import JudgedRun


class Settlement:
    """Follows a run result by result. Only a rule that sets a ceiling on bad tests can fail for certain."""

    def __init__(self, run: JudgedRun) -> None:
        self.run = run
        self.store = run.store
        self.rules = run.rules
        self.budget = run.max_attempts
        """How often the runner tries a test, if the user has said."""
        self.over_budget: int | None = None
        """The first arrival that exceeded the budget. From there on, nothing is certain."""
        self.certain_at: dict[Rule, int] = {}
        """The position at which each rule's breach became certain."""
        self._settled: dict[Rule, dict[int, Attempt]] = {rule: {} for rule in run.rules if rule.tolerance is not None}
        """For each rule that counts harm, the settled tests that count against it, by their number."""
        self._shared: set[int] = set()
        """The tests, by number, that have turned out to be several."""
        self._flag_seen = False
        """Whether some result has marked itself as muted or accepted."""
        self._observed = 0

    def follow(self, run: JudgedRun) -> "Settlement":
        """Catch up with the run, and return self. Return a new settlement if results were removed or rules changed."""
        if run.store.lineage is not self.store.lineage or run.rules != self.rules:
            return Settlement(run).follow(run)
        self.run = run
        self.store = run.store
        for arrival in range(self._observed, len(self.store)):
            if self.over_budget is None:
                self._observe(arrival)
        self._observed = len(self.store)
        return self

    def warning(self) -> str:
        """Return a warning if a test had more attempts than --max-attempts, or else ""."""
        if self.over_budget is None:
            return ""
        name = self.store.attempts[self.over_budget].name
        return f"{name} has more attempts than --max-attempts {self.budget}, so the tests run to their end."

    def is_settled(self, test: Test) -> bool:
        """Whether no further result can change this test."""
        if self.budget is None:
            return False
        if self.over_budget is not None and self.over_budget <= test.arrivals[-1]:
            return False
        if self.store.key_of(test.survivor) is None:  # nothing can supersede it
            return True
        if len(test.arrivals) != self.budget or not test.survivor.failing:
            return False
        return not _are_several_tests(test.attempts) and not self._key_omits_a_parameter(test.survivor)

    def is_certain(self, rule: Rule, position: int = NEVER) -> bool:
        """Whether, at this position, no further result could undo the rule's breach."""
        if self.over_budget is not None and position > self.over_budget:
            return False
        return rule in self.certain_at and self.certain_at[rule] <= position

    def stopping_rule(self) -> Rule | None:
        """Return the fast-fail rule that justifies ending the run now, if there is one."""
        return next((rule for rule in self.certain_at if rule.fast and self.is_certain(rule)), None)

    def tests_behind(self, rule: Rule) -> list[Attempt]:
        """Return the last attempt of each settled test that counts against the rule."""
        return list(self._settled[rule].values())

    def _observe(self, arrival: int) -> None:
        if self.store.attempts[arrival].flag:
            self._flag_seen = True
        number = self.store.test_of[arrival]
        if number != arrival:
            self._check_budget(number, arrival)
            if self.over_budget is not None:
                return
        for rule, settled in self._settled.items():
            survivors = self._final_survivors(rule, arrival)
            if survivors and all(_counts_against(rule, each) for each in survivors):
                settled[number] = survivors[-1]
                if not rule.holds([len(settled)]):
                    self.certain_at.setdefault(rule, arrival + 1)

    def _final_survivors(self, rule: Rule, arrival: int) -> list[Attempt]:
        """Return the attempts that may end up counting for this arrival's test, or [] if more may come."""
        attempt = self.store.attempts[arrival]
        if self._is_final_at_once(rule):
            return [attempt]
        number = self.store.test_of[arrival]
        if self.budget is None or number in self._shared:
            return []
        if number == arrival and not rule.counters[0].counts(attempt):  # most arrivals, so spare them the rest
            return []
        test = self.store.test(number, arrival + 1)
        # Of tied attempts, the last reading may pick any.
        return test.contenders if self.is_settled(test) else []

    def _check_budget(self, number: int, arrival: int) -> None:
        """Note what a further attempt at a test shows: that its key is shared, or that the budget is too low."""
        if self.budget is None or number in self._shared:
            return
        attempts = self.store.test(number, arrival + 1).attempts
        if self.is_settled(self.store.test(number, arrival)):
            self.over_budget = arrival
        elif _are_several_tests(attempts):
            self._shared.add(number)
        elif len(attempts) > self.budget:
            self.over_budget = arrival

    def _key_omits_a_parameter(self, attempt: Attempt) -> bool:
        """Tell whether several data rows may share the attempt's key. Allure 3 hashes only the values that are text."""
        values = (each for each in attempt.parameters if each.value is not None and not each.excluded)
        return self.store.dialect is ALLURE3 and not all(each.is_text for each in values)

    def _is_final_at_once(self, rule: Rule) -> bool:
        """Tell whether a test's first attempt already decides how the rule counts it.

        That holds for a rule on environments, since retries share theirs, unless muting or a filter could hide the
        test.
        """
        if not (rule.counters[0].by_environment and self.store.dialect.splits_environments):
            return False
        return not (rule.filtered or self.run.can_mute or self._flag_seen)


def _counts_against(rule: Rule, attempt: Attempt) -> bool:
    return rule.counters[0].counts(attempt) and not attempt.hidden_from & rule.mask


def _are_several_tests(oldest_first: list[Attempt]) -> bool:
    """Tell whether the attempts must belong to several tests, and not to one test and its retries."""
    if not all(map(_spends_a_retry, oldest_first[:-1])):
        return True
    return len(set(map(_what_ran, oldest_first))) > 1


def _spends_a_retry(attempt: Attempt) -> bool:
    """Tell whether a runner would retry after this attempt. TestNG marks a failure that it will retry as skipped."""
    if attempt.status == "skipped":
        return attempt.label("framework").lower() == "testng"
    return attempt.failing


def _what_ran(attempt: Attempt) -> object:
    """Return all that a retry has in common with the attempt before it."""
    parameters = frozenset((each.name, each.value) for each in attempt.parameters if not each.excluded)
    labels = frozenset((name, value) for name, value in attempt.labels if not changes_on_retry(name))
    return attempt.name, attempt.identity.full_name, parameters, labels
