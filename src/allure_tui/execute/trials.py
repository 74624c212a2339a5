"""Run the test command for chosen tests, as often as needed, and leave the user's results as they were."""

import os
import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import NamedTuple

from allure_tui.execute import pytest_command
from allure_tui.execute.backup import Backup, backed_up
from allure_tui.execute.command import Command, Output
from allure_tui.execute.commands import check_can_run, likely_outputs
from allure_tui.execute.leftovers import Leftovers
from allure_tui.execute.trial import Trial
from allure_tui.formats.containers import containers_in
from allure_tui.formats.files import reason_of
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import InputError
from allure_tui.model.fields import milliseconds, records, texts
from allure_tui.model.pacing import checkpoint, uninterrupted
from allure_tui.model.text import plural, shorten
from allure_tui.model.text.wording import SECOND
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.run import Run

_TO_READ_A_PLAN = {
    "robotframework": ": add --prerunmodifier allure_robotframework.testplan",
    "cucumberjs": ": import allure-cucumberjs in a support file",
}
_POLL_SECONDS = 0.2
_POLL_SECONDS_FOR_EACH_RESULT = 2e-5
_SECONDS_TO_START = 60
_SECONDS_TO_FORK = 10
_FOR_AN_UNKNOWN_TEST = SECOND
_TIMES_AS_SLOW = 5
_MOST_UNPLANNED = 20
"""A few unplanned tests are normal, as when one Playwright project depends on another."""
_LINES_QUOTED = 3
_PYTEST_HAS_STARTED = "= test session starts ="

Results = dict[Attempt, list[Attempt]]
"""Each test's attempts in all rounds so far. A test that has none in this round is left out."""
Watch = Callable[[Trial, Command], None]


class How(NamedTuple):
    """How a trial differs from a plain rerun."""

    is_in_order: bool = False
    imports: Sequence[str] | None = ()
    """The other modules that pytest imports. None stands for all."""
    words: Sequence[str] = ()
    """A command to use in place of the user's."""


_AS_A_RERUN = How()


class Stopped(Exception):
    """The user has stopped the trials."""


class Trials:
    """The trials of one rerun or bisection. One thread runs them, and any other may watch, suspend or stop them."""

    def __init__(
        self, words: Sequence[str], pipeline: Pipeline, run: Run, tell: Callable[[str], None], columns: int = 0
    ) -> None:
        """When the trials end, `tell` is called with a notice if any of the user's files was left elsewhere."""
        self.words = list(words)
        self.count = 0
        self.command: Command | None = None
        self.output: Output | None = None
        self.is_stopped = False
        self._pipeline = pipeline
        self._run = run
        self._tell = tell
        self._columns = columns
        self._guard: tuple[Backup, Leftovers] | None = None

    @property
    def results(self) -> list[str]:
        """The paths of the user's results."""
        return self._pipeline.feed.source.paths()

    @property
    def survivors(self) -> list[Attempt]:
        return self._run.store.survivors()

    @contextmanager
    def guarding_the_results(self) -> Iterator[Backup]:
        """Keep the user's results safe during the block, in which all trials must run.

        Raises InputError and Stopped.
        """
        feed = self._pipeline.feed
        history = self._pipeline.setup.config.history_path
        results = [*self.results, *filter(None, [history]), *likely_outputs(self.words)]
        with backed_up(results, self._pipeline.earlier_runs(), self.check_not_stopped, self._tell) as backup:
            self._guard = backup, Leftovers(backup, self._run.store)
            feed.is_paused = True
            try:
                yield backup
            finally:
                feed.is_paused = not backup.is_put_back  # or a trial's results would be taken for the run's

    def stop(self) -> None:
        self.is_stopped = True

    def suspend(self) -> None:
        if self.command:
            self.command.suspend()

    def resume(self) -> None:
        if self.command:
            self.command.resume()

    def new_trial(self, tests: Sequence[Attempt]) -> Trial:
        """Raises InputError if one command cannot run just these tests."""
        check_can_run(tests)
        key_of = self._pipeline.setup.options.dialect.key
        return Trial(tests, self._pipeline.temporary_folder(), key_of, self._run.store.attempts)

    def run(self, trial: Trial, watch: Watch, how: How = _AS_A_RERUN) -> None:
        """Run the trial to its end. `watch` is called a few times a second. Raises InputError and Stopped."""
        assert self._guard
        _, leftovers = self._guard
        with self.started(trial, how) as command:
            self.count += 1
            self._follow(trial, command, leftovers, watch)
        trial.finish()
        self._check_the_plan_is_followed(trial)
        if not any(map(trial.attempts_of, trial.tests)):
            raise self.no_result(trial, trial.tests[-1])

    @contextmanager
    def started(self, trial: Trial, how: How) -> Iterator[Command]:
        """Start the trial's command, and after the block end it and put the results back."""
        assert self._guard
        backup, leftovers = self._guard
        self.check_not_stopped()
        variables = trial.prepare(how.is_in_order, how.imports)
        words = trial.command_from(how.words or self.words)
        command = Command(words, subprocess.PIPE, self._columns, variables, backup.lock)
        backup.begin_trial()
        try:
            assert command.process.stdout
            self.output = Output(command.process.stdout)
            self.command = command
            yield command
        finally:
            if trial.is_of_pytest:  # it tears its fixtures down only after an interrupt
                command.stop_by_interrupt()
            command.stop()
            self._put_back(trial, leftovers)

    def _follow(self, trial: Trial, command: Command, leftovers: Leftovers, watch: Watch) -> None:
        pause = _POLL_SECONDS + len(self._run.store) * _POLL_SECONDS_FOR_EACH_RESULT
        next_look = pause
        while not command.ended.wait(_POLL_SECONDS):
            self.check_not_stopped()
            if command.seconds >= next_look:
                next_look = command.seconds + pause
                trial.look(leftovers.new_results(trial))
                self._check_the_plan_is_followed(trial)
            watch(trial, command)
        self.check_not_stopped()

    def _put_back(self, trial: Trial, leftovers: Leftovers) -> None:
        try:
            with uninterrupted():
                trial.look(leftovers.new_results(trial))
                leftovers.sort_out(trial, follows_its_plan=not self._ignores_the_plan(trial))
        except OSError as error:
            raise InputError(f"The results could not be put back: {reason_of(error)}.") from None

    def check_not_stopped(self) -> None:
        checkpoint()
        if self.is_stopped:
            raise Stopped

    def _ignores_the_plan(self, trial: Trial) -> bool:
        others = max(0, sum(self._run.store.counts().values()) - len(trial.tests))
        return len(trial.unplanned()) > min(_MOST_UNPLANNED, others / 2)

    def _check_the_plan_is_followed(self, trial: Trial) -> None:
        if pytest_command.was_loaded(trial.folder):
            return
        said = "".join(list(self.output.lines)[:100]) if self.output else ""
        if trial.is_of_pytest and (trial.attempts or _PYTEST_HAS_STARTED in said):
            raise InputError(
                "The command would run every test, since it does not pass PYTEST_PLUGINS and PYTHONPATH on to pytest. "
                f"It was stopped. {pytest_command.advice_to_pass_variables(self.words)}"
            )
        if self._ignores_the_plan(trial):
            framework = trial.tests[0].label("framework")
            raise InputError(
                f"The command ran {plural(len(trial.unplanned()), 'test')} that it was not asked to, and was stopped. "
                f"Its Allure adapter has to read ALLURE_TESTPLAN_PATH{_TO_READ_A_PLAN.get(framework, '')}."
            )

    def no_result(self, trial: Trial, test: Attempt) -> InputError:
        """Return the error that says the last trial wrote no result for the test, and why that may be."""
        assert self.command and self.output
        if not trial.is_of_pytest:
            advice = "Does it use its Allure adapter, and write to allure-results or to one of the RESULTS?"
        elif not pytest_command.was_loaded(trial.folder):
            advice = "pytest did not get as far as collecting tests on this machine."
            if "tox" in map(os.path.basename, self.words):
                advice += f" {pytest_command.advice_to_pass_variables(self.words)}"
        elif not trial.node_ids_of(test):
            advice = (
                "pytest did not collect it. Start in the folder where the tests ran, with paths that include the test."
            )
        else:
            advice = ""
        lines = [shorten(line.strip("=!_ "), 160) for line in self.output.last_lines(_LINES_QUOTED)]
        said = f"Its last lines: {' / '.join(lines)}" if lines else ""
        outcome = f"The command {self.command.outcome}, with no result for {test.name}."
        return InputError(" ".join(filter(None, (outcome, advice, said))))


def time_limit(tests: Sequence[Attempt], seconds: int | None, began: float = 0) -> Watch:
    """Return a `watch` that ends a run which hangs. The default limit goes by the time that the tests once took.

    `began` is the age of the command when the run began, if it serves several.
    """
    in_tests = sum(test.duration if test.file_name else _FOR_AN_UNKNOWN_TEST for test in tests)
    in_fixtures = cache(lambda: _time_in_fixtures(tests))  # it reads every container
    to_start = _SECONDS_TO_FORK if began else _SECONDS_TO_START

    def allowed(recorded: float) -> float:
        return seconds or to_start + _TIMES_AS_SLOW * recorded / SECOND

    def watch(trial: Trial, command: Command) -> None:
        took = command.seconds - began
        if took > allowed(in_tests) and took > (limit := allowed(in_tests + in_fixtures())):
            raise InputError(
                f"The command did not end within {limit:,.0f} s for {plural(len(tests), 'test')}, and was stopped. "
                "If it needs longer, pass --timeout SECONDS."
            )

    return watch


def _time_in_fixtures(tests: Sequence[Attempt]) -> float:
    uuids = {test.uuid() for test in tests}
    total = 0.0
    for container in containers_in(tests[-1].folder):
        if not uuids.isdisjoint(texts(container.get("children"))):
            for fixture in records(container.get("befores")) + records(container.get("afters")):
                start = milliseconds(fixture.get("start"))
                total += max(0, (milliseconds(fixture.get("stop")) or 0) - start) if start else 0
    return total


def repeat(trials: Trials, tests: Sequence[Attempt], rounds: int, tell: Callable[[Results, bool], None]) -> None:
    """Run the tests `rounds` times, each time in a new process. Raises InputError and Stopped.

    `tell` is called with the results so far, and with whether this is the last round.
    """
    earlier: Results = {}
    finished = 0

    def results_of(trial: Trial) -> Results:
        found = {test: trial.attempts_of(test) for test in tests} if trial.attempts else {}
        return {test: earlier.get(test, []) + attempts for test, attempts in found.items() if attempts}

    def watch(trial: Trial, command: object) -> None:
        tell(results_of(trial) if trial.is_redirected else {}, finished + 1 == rounds)  # others' files are yet to move

    with trials.guarding_the_results():
        while finished < rounds:
            trial = trials.new_trial(tests)
            trials.run(trial, watch)
            earlier |= results_of(trial)
            finished += 1
            tell(earlier.copy(), finished == rounds)
