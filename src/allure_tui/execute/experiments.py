"""Run one failing test after chosen suspects, in a new process or in a fork, and keep what was seen."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from allure_tui.execute.forks import Forks, forks_of
from allure_tui.execute.leaks import Leak, ask_for_leaks, leaks_in
from allure_tui.execute.left_files import LeftFiles
from allure_tui.execute.suspects import Module, Suspect
from allure_tui.execute.trial import Trial
from allure_tui.execute.trials import How, Stopped, Trials, time_limit
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import InputError


class Observation(NamedTuple):
    number: int
    before: Sequence[Suspect]
    result: Attempt
    is_the_same_failure: bool
    trial: Trial
    files: Sequence[Leak] = ()
    """What the run did to the files under the working directory."""

    @property
    def passed(self) -> bool:
        return self.result.status == "passed"


def is_the_same_failure(result: Attempt, failure: Attempt) -> bool:
    """A message may show the state that leaked, so the same kind of error at the same line is enough."""
    if not result.went_wrong:
        return False
    if not failure.clues.line and result.cause.startswith(f"{failure.cause}, at "):  # it was recorded with no trace
        return True
    return result.cause == failure.cause or result.clues.is_the_same_failure_as(failure.clues)


class Experiments:
    """Every method raises InputError and Stopped. One that is given `forks` also raises CannotFork."""

    def __init__(
        self,
        failure: Attempt,
        trials: Trials,
        files: LeftFiles,
        timeout: int | None,
        tell: Callable[[Observation], None],
    ) -> None:
        self.not_found: set[Attempt] = set()
        """The suspects that the command has never run."""
        self._failure = failure
        self._as_it_fails = failure
        """The failure itself or, if its result shows no line, the first run that failed in the same way."""
        self._found: set[Attempt] = set()
        self._trials = trials
        self._files = files
        self._timeout = timeout
        self._tell = tell

    def new_trial(self, tests: Sequence[Attempt]) -> Trial:
        return self._files.watch(self._trials.new_trial(tests))

    def after(self, before: Sequence[Suspect], forks: Forks | None = None, words: Sequence[str] = ()) -> Observation:
        """Run the failing test after the suspects. `words` are a command to use in place of the user's."""
        tests = [*tests_among(before), self._failure]
        if forks:
            return self._observed(before, forks.trial, self._in_a_fork(tests, forks))
        trial = self.new_trial(tests)
        return self._observed(before, trial, self._in_a_process(trial, How(True, paths_among(before), words)))

    def with_every_module(self, before: Sequence[Attempt] = ()) -> Observation:
        """Run it after these tests, with every module of the suite imported. Those come first in `before`."""
        trial = self.new_trial([*before, self._failure])
        results = self._in_a_process(trial, How(is_in_order=True, imports=None))
        own = {node_id.partition("::")[0] for node_id in trial.node_ids_of(self._failure)}
        paths = trial.collection.modules if trial.collection else []
        return self._observed([*(Module(path) for path in paths if path not in own), *before], trial, results)

    def leaks_after(self, before: Sequence[Suspect], forks: Forks | None) -> list[Leak]:
        """Run it once more after the suspects, and return what they have changed in Python."""
        tests = [*tests_among(before), self._failure]
        trial = forks.trial if forks else self.new_trial(tests)
        ask_for_leaks(trial.folder, paths_among(before))
        how = How(is_in_order=True, imports=paths_among(before))
        try:
            results = self._in_a_fork(tests, forks) if forks else self._in_a_process(trial, how)
        finally:
            leaks = leaks_in(trial.folder, tests)  # which also deletes the values that it read
        self._observed(before, trial, results)
        return leaks

    def others_after(
        self, before: Sequence[Suspect], others: Sequence[Attempt], forks: Forks | None
    ) -> dict[Attempt, list[Attempt]]:
        """Run other failing tests after the suspects, and return the results of each."""
        tests = [*tests_among(before), *others]
        trial = forks.trial if forks else self.new_trial(tests)
        how = How(is_in_order=True, imports=paths_among(before))
        results = self._in_a_fork(tests, forks) if forks else self._in_a_process(trial, how)
        self._files.undo(trial)
        return results

    @contextmanager
    def forks_of(self, tests: Sequence[Attempt]) -> Iterator[Forks]:
        """Start a pytest that can run these tests, and then the failing one."""
        trial = self.new_trial([*tests, self._failure])
        try:
            with forks_of(self._trials, trial, self._timeout) as forks:
                yield forks
        finally:
            self._files.undo(trial)

    def _in_a_fork(self, tests: Sequence[Attempt], forks: Forks) -> dict[Attempt, list[Attempt]]:
        ended = forks.run(tests)
        return {test: [ended[test]] if test in ended else [] for test in tests}

    def _in_a_process(self, trial: Trial, how: How) -> dict[Attempt, list[Attempt]]:
        try:
            self._trials.run(trial, time_limit(trial.tests, self._timeout), how)
        except (InputError, Stopped):
            self._files.undo(trial)
            raise
        return {test: trial.attempts_of(test) for test in trial.tests}

    def _observed(self, before: Sequence[Suspect], trial: Trial, results: dict[Attempt, list[Attempt]]) -> Observation:
        files = self._files.undo(trial)
        self._found.update(test for test, attempts in results.items() if attempts)
        self.not_found.update(results)
        self.not_found -= self._found
        own = results[self._failure]
        if not own:
            raise self._trials.no_result(trial, self._failure)
        if self._trials.count == 1 and all(result.status == "skipped" and not result.went_wrong for result in own):
            raise InputError(f"The command skips {self._failure.name}, so its failure cannot be looked for here.")
        same = [result for result in own if is_the_same_failure(result, self._as_it_fails)]
        if same and not self._as_it_fails.clues.line:
            self._as_it_fails = same[0]
        observation = Observation(self._trials.count, tuple(before), (same or own)[0], bool(same), trial, files)
        self._tell(observation)
        return observation


def tests_among(suspects: Sequence[Suspect]) -> list[Attempt]:
    return [each for each in suspects if isinstance(each, Attempt)]


def paths_among(suspects: Sequence[Suspect]) -> list[str]:
    return [each.path for each in suspects if isinstance(each, Module)]
