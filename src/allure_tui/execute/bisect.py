"""Find the earlier test that makes one fail, by running the tests before it in ever smaller sets.

The test runs alone, and then after all the earlier ones. A binary search finds the shortest end of that list after
which it still fails, so the first of those is needed. Searching from the end passes over a polluter whose harm a later
test had undone. If that one test is not enough, the search goes on among the later ones, with it in front.

Last, the test must fail every time after the suspects, and never with any one of them left out. That takes at least
eight runs, so a test that fails by chance gets through less than once in 256 times, however often it fails.
"""

from collections.abc import Callable, Sequence
from math import ceil
from typing import Generic, Literal, NamedTuple, TypeVar

from allure_tui.analysis.lanes import Lanes, start_of
from allure_tui.execute import pytest_command
from allure_tui.execute.commands import check_can_run, command_to_paste
from allure_tui.execute.pytest_command import is_of_pytest
from allure_tui.execute.trial import Trial
from allure_tui.execute.trials import Trials, time_limit
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import InputError
from allure_tui.model.store import Test

T = TypeVar("T")
Outcome = Literal["polluted", "fails-alone", "flaky", "not-reproduced"]

_RUNS_TO_CONFIRM = 8
_RUNS_TO_RULE_OUT_CHANCE = 7
_RUNS_BESIDE_TWO_SEARCHES = 15
_MOST_RUNS_OF_A_SHORT_LIST = 29


class Conclusion(NamedTuple, Generic[T]):
    outcome: Outcome
    before: Sequence[T] = ()
    """The fewest earlier tests after which the test was seen to fail."""
    is_narrowed: bool = True
    """False if the search ran out of runs before it had found the smallest such list."""


def narrow_down(earlier: Sequence[T], fails_after: Callable[[Sequence[T]], bool]) -> Conclusion[T]:
    return _Search(earlier, fails_after).conclude()


class _Search(Generic[T]):
    def __init__(self, earlier: Sequence[T], fails_after: Callable[[Sequence[T]], bool]) -> None:
        self._earlier = list(earlier)
        self._try = fails_after
        self._runs = 0
        self._most_runs = max(_MOST_RUNS_OF_A_SHORT_LIST, 2 * len(earlier).bit_length() + _RUNS_BESIDE_TWO_SEARCHES)

    def _fails_after(self, before: Sequence[T]) -> bool:
        self._runs += 1
        return self._try(tuple(before))

    def conclude(self) -> Conclusion[T]:
        if self._fails_after([]):
            always = all(self._fails_after([]) for _ in range(_RUNS_TO_RULE_OUT_CHANCE - 1))
            return Conclusion("fails-alone" if always else "flaky")
        if self._earlier and self._fails_after(self._earlier):
            return self._find_polluters()
        return self._try_for_luck()

    def _try_for_luck(self) -> Conclusion[T]:
        """Run a test that has not failed yet a few more times. The whole list is slow, so it gets only one more run."""
        while self._runs < _RUNS_TO_RULE_OUT_CHANCE - 1:
            if self._fails_after([]):
                return Conclusion("flaky")
        if self._fails_after(self._earlier):
            return Conclusion("flaky", self._earlier)
        return Conclusion("not-reproduced")

    def _find_polluters(self) -> Conclusion[T]:
        needed: list[T] = []
        rest = self._earlier
        while self._can_afford(len(needed) + 1, rest):
            first, *rest = rest[self._last_start_that_fails(needed, rest) :]
            needed.append(first)
            if not rest or self._fails_after(needed):
                without_each = [needed[:index] + needed[index + 1 :] for index in range(len(needed))]
                return self._confirmed(Conclusion("polluted", needed), without_each)
        return self._confirmed(Conclusion("polluted", needed + rest, is_narrowed=False), [[]])

    def _can_afford(self, suspects: int, rest: list[T]) -> bool:
        searching = (len(rest) - 1).bit_length() + 1
        confirming = _rounds(suspects + 1) * (suspects + 1)
        return self._runs + searching + confirming <= self._most_runs

    def _last_start_that_fails(self, needed: list[T], rest: list[T]) -> int:
        fails = 0
        passes = len(rest)
        while passes - fails > 1:
            middle = (fails + passes) // 2
            if self._fails_after(needed + rest[middle:]):
                fails = middle
            else:
                passes = middle
        return fails

    def _confirmed(self, conclusion: Conclusion[T], harmless: list[list[T]]) -> Conclusion[T]:
        for _ in range(_rounds(len(harmless) + 1)):
            for before in harmless:
                if self._fails_after(before):
                    return Conclusion("flaky", before)
            if not self._fails_after(conclusion.before):
                return Conclusion("flaky", conclusion.before)
        return conclusion


def _rounds(runs_in_a_round: int) -> int:
    return ceil(_RUNS_TO_CONFIRM / runs_in_a_round)


class Observation(NamedTuple):
    before: Sequence[Attempt]
    result: Attempt
    is_the_same_failure: bool


class Bisection:
    """The search for the tests that make one test fail. Another thread may look at it while it runs."""

    def __init__(self, test: Test, lanes: Lanes, trials: Trials, timeout: int | None) -> None:
        """Raises InputError if the test never failed, or cannot be run by itself."""
        if not test.failures:
            raise InputError(f"{test.survivor.full_title} did not fail in these results, so there is nothing to find.")
        self.failure = test.failures[-1]
        check_can_run([self.failure])
        self.lanes = lanes
        self.lane = lanes.lane_of(self.failure)
        self.earlier = self._earlier_tests()
        self.trials = trials
        self.observations: list[Observation] = []
        self.not_found: set[Attempt] = set()
        """Earlier tests that the command did not run."""
        self.conclusion: Conclusion[Attempt] | None = None
        self.command: list[str] | None = None
        """The shortest command that shows the failure."""
        self._timeout = timeout
        self._last_trial_after: dict[tuple[Attempt, ...], Trial] = {}

    @property
    def polluters(self) -> Sequence[Attempt]:
        found = self.conclusion
        return found.before if found and found.outcome == "polluted" and found.is_narrowed else ()

    def _earlier_tests(self) -> list[Attempt]:
        """Return the tests that ran before the failure on its worker, each once, in the order in which they last ran.

        If no worker is known, return all that may have run before it.
        """
        failure = self.failure
        if self.lane:
            latest_first = list(self.lane.before(failure))
        else:
            is_in_a_report = failure.shares_its_file
            nearby = [each for each in self.lanes.current if each.folder == failure.folder or each is failure]
            nearby = [each for each in nearby if each.file_name == failure.file_name] if is_in_a_report else nearby
            in_order = nearby if is_in_a_report else sorted(nearby, key=start_of)
            latest_first = in_order[: in_order.index(failure)][::-1] if failure in in_order else []

        distinct = {_selector_of(failure): failure}
        for attempt in latest_first:
            if (
                is_of_pytest(attempt) == is_of_pytest(failure)
                and attempt.identity.full_name
                and _did_something(attempt)
            ):
                distinct.setdefault(_selector_of(attempt), attempt)
        return list(distinct.values())[:0:-1]

    def run(self, on_progress: Callable[[Observation], None]) -> None:
        """Run the search, and report each trial to `on_progress`. Raises InputError and Stopped."""

        def fails_after(before: Sequence[Attempt]) -> bool:
            observation = self._observe(before)
            self.observations.append(observation)
            on_progress(observation)
            return observation.is_the_same_failure

        with self.trials.guarding_the_results():
            conclusion = narrow_down(self.earlier, fails_after)
            if conclusion.outcome != "not-reproduced":
                self.command = self._shortest_command(conclusion)
        self.conclusion = conclusion

    def _observe(self, before: Sequence[Attempt], words: Sequence[str] = ()) -> Observation:
        tests = [*before, self.failure]
        trial = self.trials.run(tests, time_limit(tests, self._timeout), is_in_order=True, words=words)
        self._last_trial_after[tuple(before)] = trial
        self.not_found.update(test for test in before if not trial.attempts_of(test))

        results = trial.attempts_of(self.failure)
        if not results:
            raise self.trials.no_result(trial, self.failure)
        if not self.observations and all(result.status == "skipped" and not result.went_wrong for result in results):
            raise InputError(f"The command skips {self.failure.name}, so its failure cannot be looked for here.")
        same = [result for result in results if result.went_wrong and result.cause == self.failure.cause]
        return Observation(before, (same or results)[0], bool(same))

    def _shortest_command(self, conclusion: Conclusion[Attempt]) -> list[str] | None:
        tests = [*conclusion.before, self.failure]
        trial = self._last_trial_after[tuple(conclusion.before)]
        if not trial.collection:
            return command_to_paste(self.trials.words, tests)

        shown = {each: pytest_command.without_secrets(each, test) for test in tests for each in trial.node_ids_of(test)}
        node_ids = trial.collection.node_ids
        if conclusion.outcome == "polluted":
            exact = pytest_command.command_for(self.trials.words, node_ids, trial.collection)
            if not self._shows_the_failure(exact, conclusion.before):
                return None
        without_secrets = list(dict.fromkeys(map(shown.__getitem__, node_ids)))
        return pytest_command.command_for(self.trials.words, without_secrets, trial.collection)

    def _shows_the_failure(self, command: list[str], before: Sequence[Attempt]) -> bool:
        """Run the command once to see that it fails too. It lacks some options, and a plugin may reorder its tests."""
        try:
            observation = self._observe(before, command)
        except InputError:
            return False
        collection = self._last_trial_after[tuple(before)].collection
        return observation.is_the_same_failure and collection is not None and collection.chose_the_same


def _selector_of(test: Attempt) -> object:
    """Return what a trial selects the test by. Only pytest can select one variant, and a test plan cannot."""
    return (test.key or test) if is_of_pytest(test) else test.identity.full_name


def _did_something(attempt: Attempt) -> bool:
    """Tell whether the attempt may have run any code. In pytest a skip may be an expected failure, or come halfway."""
    return attempt.status != "skipped" or is_of_pytest(attempt)
