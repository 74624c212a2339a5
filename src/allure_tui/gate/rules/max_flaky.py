"""`maxFlaky`: at most so many tests failed and then passed. Allure has no such rule."""

from collections.abc import Sequence

from allure_tui.gate.rules.base import Flag, JudgedRun, Rule, Scale, Totals
from allure_tui.gate.rules.counting import left_out
from allure_tui.model.attempt import Attempt
from allure_tui.retries.store import Test


class MaxFlaky(Rule, frozen=True):
    key = "maxFlaky"
    flag = Flag("--max-flaky", "N", "Allow at most N tests that failed and then passed.")
    scale = Scale("flaky tests")
    offence = ("is flaky", "are flaky")
    in_allure = False
    on_flaky_tests = True

    def counts_flaky(self, test: Test) -> bool:
        """Whether the test counts as flaky. It does not if all its failures are muted or accepted."""
        return not all(failure.hidden_from & self.mask for failure in test.failures)

    def holds(self, totals: Totals) -> object:
        return totals[0] <= self.limit

    def note(self, totals: Totals, unseen: Sequence[Attempt], run: JudgedRun) -> str:
        return left_out({"muted or accepted": len(run.flaky_tests()) - totals[0]})
