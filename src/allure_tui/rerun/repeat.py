"""Rerun tests once or several times, and tell of their results as they come."""

from collections.abc import Callable, Sequence

from allure_tui.model.attempt import Attempt
from allure_tui.rerun.trial import Trial
from allure_tui.rerun.trials import Trials

Results = dict[Attempt, list[Attempt]]
"""Each test's attempts in all rounds so far. A test that has none in this round is left out."""


def repeat(trials: Trials, tests: Sequence[Attempt], rounds: int, tell: Callable[[Results, bool], None]) -> None:
    """Each round is a new process. `tell` also hears whether it is the last. Raises InputError and Stopped."""
    earlier: Results = {}
    finished = 0

    def results_of(trial: Trial) -> Results:
        found = {test: trial.attempts_of(test) for test in tests} if trial.attempts else {}
        return {test: earlier.get(test, []) + attempts for test, attempts in found.items() if attempts}

    def watch(trial: Trial, command: object) -> None:
        tell(results_of(trial) if trial.is_redirected else {}, finished + 1 == rounds)  # others' files are yet to move

    with trials.guarding_the_results():
        while finished < rounds:
            earlier |= results_of(trials.run(tests, watch))
            finished += 1
            tell(earlier.copy(), finished == rounds)
