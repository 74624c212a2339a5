"""Which breaches no further result can undo, so that a run may be stopped early."""

from allure_tui.gate.rules import AllTestsContainEnv, Rule
from allure_tui.gate.run import Run
from allure_tui.results.attempt import Attempt
from allure_tui.retries.store import NEVER, Test


class Settlement:
    """Follows a run arrival by arrival. Only a rule that counts harm can be breached for certain."""

    def __init__(self, run: Run) -> None:
        self.run, self.store, self.rules = run, run.store, run.rules
        self.budget = run.setup.options.max_attempts
        self.over_budget: int | None = None
        """The first arrival that exceeded the budget. From there on, nothing is certain."""
        self.certain_at: dict[Rule, int] = {}
        """The position at which each rule's breach became certain."""
        self._settled: dict[Rule, dict[int, Attempt]] = {rule: {} for rule in run.rules if rule.tolerance is not None}
        self._attempts: dict[int, int] = {}
        self._flag_seen = False
        self._observed = 0

    def follow(self, run: Run) -> "Settlement":
        """This one, caught up; or a new one if results were removed or the rules have changed."""
        if run.store is not self.store or run.rules != self.rules:
            return Settlement(run).follow(run)
        for arrival in range(self._observed, len(self.store)):
            if self.over_budget is None:
                self._observe(arrival)
        self._observed = len(self.store)
        return self

    def warning(self) -> str:
        if self.over_budget is None:
            return ""
        name = self.store.attempts[self.over_budget].name
        return f"{name} has more attempts than --max-attempts {self.budget}, so nothing is settled before the end."

    def is_settled(self, test: Test) -> bool:
        """A result with no key can never be superseded, but only a budget says that no retry is coming."""
        if self.budget is None or (self.over_budget is not None and self.over_budget <= test.arrivals[-1]):
            return False
        return len(test.arrivals) == self.budget or self.store.key_of(test.survivor) is None

    def is_certain(self, rule: Rule, position: int = NEVER) -> bool:
        within_budget = self.over_budget is None or position <= self.over_budget
        return within_budget and rule in self.certain_at and self.certain_at[rule] <= position

    def stopping_rule(self) -> Rule | None:
        """The fast rule that justifies ending the run now."""
        return next((rule for rule in self.certain_at if rule.fast and self.is_certain(rule)), None)

    def tests_behind(self, rule: Rule) -> list[Attempt]:
        return list(self._settled[rule].values())

    def _observe(self, arrival: int) -> None:
        attempt, number = self.store.attempts[arrival], self.store.test_of[arrival]
        self._flag_seen = self._flag_seen or bool(attempt.flag)
        if number != arrival and self.budget is not None:
            self._attempts[number] = self._attempts.get(number, 1) + 1
            if self._attempts[number] > self.budget:
                self.over_budget = arrival
                return
        for rule, settled in self._settled.items():
            counts = rule.counters[0].counts
            if self._is_final_at_once(rule):
                deciders = [attempt]
            elif self.budget is not None and (number != arrival or counts(attempt)):
                test = self.store.test(number, arrival + 1)
                # Of tied attempts, the last reading may pick any.
                deciders = test.contenders if self.is_settled(test) else []
            else:
                continue
            if deciders and all(counts(each) and not each.hidden_from & rule.mask for each in deciders):
                settled[number] = deciders[-1]
                if not rule.holds([len(settled)]):
                    self.certain_at.setdefault(rule, arrival + 1)

    def _is_final_at_once(self, rule: Rule) -> bool:
        """Retries share their environment, so only muting or a filter could take such a test out again."""
        return (
            isinstance(rule, AllTestsContainEnv)
            and self.store.dialect.splits_environments
            and not (rule.filtered or self.run.setup.can_mute or self._flag_seen)
        )
