"""Run tests in forks of one pytest, which has collected them once. `pytest_forks.py` is the other side."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from msgspec import structs

from allure_tui.execute import pytest_command
from allure_tui.execute.command import Command
from allure_tui.execute.trial import Trial
from allure_tui.execute.trials import How, Trials, Watch, time_limit
from allure_tui.formats.building import describe_error
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import InputError

_POLL_SECONDS = 0.003
_SECONDS_TO_END = 10


class CannotFork(Exception):
    """Forking is not safe in this suite, or has gone wrong."""


class Forks:
    def __init__(self, trials: Trials, trial: Trial, command: Command, timeout: int | None) -> None:
        self.trial = trial
        self._trials = trials
        self._command = command
        self._timeout = timeout
        self._requests = 0
        self._position_of = {test: position for position, test in enumerate(trial.tests)}

    def run(self, tests: Sequence[Attempt]) -> dict[Attempt, Attempt]:
        """Run some of the trial's tests in a new fork, and return how each that was found ended."""
        self._trials.count += 1
        self.ask([self._position_of[test] for test in tests])
        try:
            self.wait_for(f"ended-{self._requests}", time_limit(tests, self._timeout, began=self._command.seconds))
        except InputError:  # it may hang only because it is a fork
            raise CannotFork from None
        outcomes = self._read(f"answer-{self._requests}.json")
        pairs = zip(self.trial.tests, outcomes, strict=True)
        return {test: _ended_as(test, outcome) for test, outcome in pairs if outcome}

    def ask(self, positions: list[int]) -> None:
        self._requests += 1
        draft = self.trial.folder / "request.tmp"
        draft.write_text(json.dumps(positions))
        draft.rename(self.trial.folder / f"request-{self._requests}.json")

    def wait_for(self, name: str, watch: Watch) -> Any:
        """Return what pytest writes under this name. Raises CannotFork if it ends first, InputError and Stopped."""
        while not ((self.trial.folder / name).exists() or self._command.ended.wait(_POLL_SECONDS)):
            self._trials.check_not_stopped()
            watch(self.trial, self._command)
        return self._read(name)

    def _read(self, name: str) -> Any:
        try:
            return json.loads((self.trial.folder / name).read_text())
        except FileNotFoundError:
            raise CannotFork from None


@contextmanager
def forks_of(trials: Trials, trial: Trial, timeout: int | None) -> Iterator[Forks]:
    """Start a pytest that can run any of the trial's tests. Raises CannotFork, InputError and Stopped."""
    (trial.folder / "serve").touch()
    with trials.started(trial, How(is_in_order=True)) as command:
        forks = Forks(trials, trial, command, timeout)
        can_fork = forks.wait_for("ready", time_limit(trial.tests, timeout))
        trial.collection = pytest_command.collection_in(trial.folder)
        if can_fork:
            yield forks
        forks.ask([])
        command.ended.wait(_SECONDS_TO_END)  # so that the suite cleans up after itself
    if not can_fork:
        raise CannotFork


def _ended_as(test: Attempt, outcome: dict[str, str]) -> Attempt:
    result = structs.replace(test, status=outcome["status"], message="", cause_lines="", marks=0)
    if result.failing:
        describe_error(result, test.identity, outcome["message"], outcome["trace"])
    return result
