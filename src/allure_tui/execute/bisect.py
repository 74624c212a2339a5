"""Find why a test's outcome depends on others: a polluter that makes it fail, or a test that it needs.

The test first runs alone. If it passes, the suspects are the tests that ran before it, and then the modules that were
imported. If it fails, they are the tests that precede it in the suite.

With pytest the search is first tried in forks, which spare the time of collecting. Forks share what was drawn at
random on import, so their answer is confirmed under two more starts of pytest, and then in a plain process. If anything
disagrees, the search is done again with a new process for each run.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from operator import attrgetter
from typing import Literal, NamedTuple

from allure_tui.analysis.lanes import Lanes
from allure_tui.execute import pytest_command, suspects
from allure_tui.execute.commands import check_can_run, command_to_paste
from allure_tui.execute.experiments import Experiments, Observation, is_the_same_failure, paths_among, tests_among
from allure_tui.execute.forks import CannotFork, Forks
from allure_tui.execute.leaks import Leak
from allure_tui.execute.left_files import LeftFiles
from allure_tui.execute.narrowing import HasEffect, Narrowed, is_confirmed, narrow_down
from allure_tui.execute.pytest_command import is_of_pytest
from allure_tui.execute.suspects import Module, Suspect
from allure_tui.execute.trials import Trials
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import InputError
from allure_tui.model.store import Test

Outcome = Literal["polluted", "brittle", "fails-alone", "flaky", "not-reproduced"]
Dependence = Literal["polluted", "brittle"]

_RUNS_TO_RULE_OUT_CHANCE = 7
_ROUNDS_IN_THE_FIRST_FORKS = 2
_EFFECTS: dict[Dependence, Callable[[Observation], bool]] = {
    "polluted": attrgetter("is_the_same_failure"),
    "brittle": attrgetter("passed"),
}


class Conclusion(NamedTuple):
    outcome: Outcome
    before: Sequence[Suspect] = ()
    """The fewest suspects after which a polluted test failed, or a brittle one passed."""
    is_narrowed: bool = True
    """False if the search ran out of runs before it had found the smallest such list."""
    leaked: Sequence[Leak] = ()
    also_explains: Sequence[Attempt] = ()


class Bisection:
    """The search for what one test's failure depends on. Another thread may look at it while it runs."""

    def __init__(self, test: Test, lanes: Lanes, trials: Trials, timeout: int | None) -> None:
        """Raises InputError if the test never failed, or cannot be run by itself."""
        if not test.failures:
            raise InputError(f"{test.survivor.full_title} did not fail in these results, so there is nothing to find.")
        self.failure = test.failures[-1]
        check_can_run([self.failure])
        self.lanes = lanes
        self.lane = lanes.lane_of(self.failure)
        self.earlier = suspects.earlier_tests(self.failure, lanes)
        self.trials = trials
        self.observations: list[Observation] = []
        self.not_found: set[Attempt] = set()
        """Earlier tests that the command did not run."""
        self.rewritten: list[str] = []
        """The files that were there at the start, and that the trials wrote to."""
        self.conclusion: Conclusion | None = None
        self.command: list[str] | None = None
        """The shortest command that shows the failure."""
        self._timeout = timeout
        self._is_of_pytest = is_of_pytest(self.failure)
        self._run: Experiments

    def culprits(self, outcome: Dependence) -> Sequence[Suspect]:
        """Return the polluters, or what a brittle test needs."""
        found = self.conclusion
        return found.before if found and found.outcome == outcome and found.is_narrowed else ()

    def run(self, on_progress: Callable[[Observation], None]) -> None:
        """Run the search, and report each run of the test to `on_progress`. Raises InputError and Stopped."""

        def tell(observation: Observation) -> None:
            self.observations.append(observation)
            on_progress(observation)

        with self.trials.guarding_the_results() as backup:
            files = LeftFiles(backup, self.trials.results)
            self._run = Experiments(self.failure, self.trials, files, self._timeout, tell)
            self.not_found = self._run.not_found
            leaked: Sequence[Leak] = ()
            try:
                conclusion = self._conclude()
                if conclusion.outcome == "flaky" and files.take_the_doubtful():  # they may have spoilt the runs
                    self.observations.clear()
                    conclusion = self._conclude()
                leaked = conclusion.leaked
            finally:
                files.give_back_the_doubtful(but=[leak.what for leak in leaked])
            self.rewritten = files.rewritten()
        self.conclusion = conclusion

    def _conclude(self) -> Conclusion:
        self.command = None
        fails_alone = self._run.after(()).is_the_same_failure
        conclusion = self._find_what_it_needs() if fails_alone else self._find_polluters()
        if conclusion.outcome not in ("polluted", "not-reproduced"):
            self.command = self._command_of(self._first_failure())
        return conclusion

    def _find_polluters(self) -> Conclusion:
        if self.earlier and (found := self._among(self.earlier, "polluted")):
            return found
        if self._is_of_pytest:
            for tests in [(), self.earlier] if self.earlier else [()]:
                imported = self._run.with_every_module(tests)
                if imported.is_the_same_failure:
                    return self._in_new_processes(imported.before, "polluted")
        elif self._run.after(self.earlier).is_the_same_failure:
            return Conclusion("flaky")
        return Conclusion("not-reproduced" if self._stays_so(is_failing=False) else "flaky")

    def _find_what_it_needs(self) -> Conclusion:
        if self._is_of_pytest:
            imported = self._run.with_every_module()
            if imported.passed:
                return self._in_new_processes(imported.before, "brittle")
            whole = imported.trial.collection
            node_ids = imported.trial.node_ids_of(self.failure)
            lists = suspects.predecessors(node_ids, whole) if whole and node_ids else []
        else:
            lists = [suspects.tests_of_its_suite(self.failure, self.lanes)]
        for tests in filter(None, lists):
            if found := self._among(tests, "brittle"):
                return found
        return Conclusion("fails-alone" if self._stays_so(is_failing=True) else "flaky")

    def _stays_so(self, is_failing: bool) -> bool:
        """Run the test alone until enough runs agree to rule out chance, and tell whether they do."""
        while sum(each.is_the_same_failure == is_failing for each in self.observations) < _RUNS_TO_RULE_OUT_CHANCE:
            if self._run.after(()).is_the_same_failure != is_failing:
                return False
        return all(each.is_the_same_failure == is_failing for each in self.observations if not each.before)

    def _among(self, tests: Sequence[Attempt], kind: Dependence) -> Conclusion | None:
        """Search among these tests. Return None if all of them together have no effect."""
        seen = len(self.observations)
        with suppress(CannotFork):
            if self._is_of_pytest and (found := self._in_forks(tests, kind)):
                return found
        del self.observations[seen:]  # what only forks have shown is no evidence
        self.command = None
        return self._in_new_processes(tests, kind) if self._has_effect(kind)(tests) else None

    def _has_effect(self, kind: Dependence, forks: Forks | None = None) -> HasEffect[Suspect]:
        return lambda before: _EFFECTS[kind](self._run.after(before, forks))

    def _in_forks(self, tests: Sequence[Attempt], kind: Dependence) -> Conclusion | None:
        with self._run.forks_of(tests) as forks:
            has_effect = self._has_effect(kind, forks)
            if has_effect(()) or not has_effect(tests):
                return None
            found: Narrowed[Suspect] = narrow_down(tests, has_effect, runs_are_cheap=True)
            if found.is_least and not is_confirmed(found, has_effect, _ROUNDS_IN_THE_FIRST_FORKS):
                return None
        if not found.is_least:  # a second search would have fewer runs, and get no further
            return self._confirmed(found, kind)
        needed = tests_among(found.needed)
        with self._run.forks_of(needed) as forks:
            if not is_confirmed(found, self._has_effect(kind, forks), rounds=1):
                return None
        is_shown = kind == "polluted" and self._find_the_command()
        if not (is_shown or self._has_effect(kind)(needed)):
            return None
        with self._run.forks_of([*needed, *self._other_failures(needed)]) as forks:
            if is_confirmed(found, self._has_effect(kind, forks), rounds=1):
                return self._explained(Conclusion(kind, needed), forks)
        return None

    def _in_new_processes(self, all_suspects: Sequence[Suspect], kind: Dependence) -> Conclusion:
        """Search among suspects that have just been seen to have the effect."""
        if not all_suspects:
            return Conclusion("flaky")
        has_effect = self._has_effect(kind)
        found = self._down_to_an_import(narrow_down(all_suspects, has_effect), has_effect)
        return self._confirmed(found, kind) or Conclusion("flaky")

    def _confirmed(self, found: Narrowed[Suspect], kind: Dependence) -> Conclusion | None:
        """Return the conclusion if new processes bear the suspects out."""
        if not is_confirmed(found, self._has_effect(kind)):
            return None
        if kind == "polluted":
            self._find_the_command()
        conclusion = Conclusion(kind, found.needed, found.is_least)
        return self._explained(conclusion, None) if found.is_least else conclusion

    def _down_to_an_import(self, found: Narrowed[Suspect], has_effect: HasEffect[Suspect]) -> Narrowed[Suspect]:
        """Running a test imports its module, and that its conftest.py. If an import has the effect, it is to blame."""
        suspect = found.needed[0]
        trial = next(each.trial for each in reversed(self.observations) if suspect in each.before)
        own = trial.node_ids_of(self.failure)
        if len(found.needed) > 1 or not own:
            return found
        places = [suspect.path] if isinstance(suspect, Module) else trial.node_ids_of(suspect)
        for module in suspects.imported_with(places[0], beside=own[0]) if places else ():
            if module != suspect and has_effect([module]):
                return Narrowed([module])
        return found

    def _explained(self, conclusion: Conclusion, forks: Forks | None) -> Conclusion:
        """Add what the suspects have changed, and which of the run's other failures go with this one."""
        in_python = self._run.leaks_after(conclusion.before, forks) if self._is_of_pytest else []
        files = self._files_left_by(conclusion.before)
        others = self._other_failures(tests_among(conclusion.before))
        for _ in range(2):  # the second round is only for those that the first found, to rule out chance
            others = others and self._those_that_depend(others, conclusion, forks)
        return conclusion._replace(leaked=files + in_python, also_explains=others)

    def _files_left_by(self, before: Sequence[Suspect]) -> list[Leak]:
        """Return what every run after these suspects did to the files, and no run of the test alone."""
        with_them = [set(each.files) for each in self.observations if list(each.before) == list(before)]
        alone = [each.files for each in self.observations if not each.before]
        return sorted(set.intersection(*with_them).difference(*alone), key=attrgetter("what"))

    def _other_failures(self, culprits: list[Attempt]) -> list[Attempt]:
        return suspects.other_failures(self.trials.survivors, [self.failure, *culprits])

    def _those_that_depend(self, others: list[Attempt], found: Conclusion, forks: Forks | None) -> list[Attempt]:
        """Return the failures that come back with the polluters and not without, or the reverse for a brittle test."""
        try:
            with_them = self._run.others_after(found.before, others, forks)
            without = self._run.others_after((), others, forks)
        except InputError:  # the answer for the test itself stands
            return []
        failing, passing = (with_them, without) if found.outcome == "polluted" else (without, with_them)
        come_back = (other for other in others if any(is_the_same_failure(each, other) for each in failing[other]))
        return [other for other in come_back if [each.status for each in passing[other]] == ["passed"]]

    def _first_failure(self) -> Observation:
        return next(each for each in self.observations if each.is_the_same_failure)

    def _find_the_command(self) -> bool:
        """Find the command that repeats the last run, which failed, and tell whether a run of it has failed too.

        It lacks some of the user's options, and a plugin may reorder its tests, so it has to be tried.
        """
        last = self.observations[-1]
        collection = last.trial.collection
        self.command = self._command_of(last)
        if not collection:
            return False
        exact = pytest_command.command_for(self.trials.words, collection.node_ids, collection, paths_among(last.before))
        with suppress(InputError):
            tried = self._run.after(last.before, words=exact)
            if tried.is_the_same_failure and tried.trial.collection and tried.trial.collection.chose_the_same:
                return True
            self.observations.remove(tried)  # it tells of the command, and not of the suspects
        self.command = None
        return False

    def _command_of(self, run: Observation) -> list[str]:
        """Return the command that repeats a run. A node id that would show a secret gives way to its function's."""
        tests = [*tests_among(run.before), self.failure]
        trial = run.trial
        if not trial.collection:
            return command_to_paste(self.trials.words, tests)
        shown = {each: pytest_command.without_secrets(each, test) for test in tests for each in trial.node_ids_of(test)}
        node_ids = list(dict.fromkeys(shown[each] for each in trial.collection.node_ids if each in shown))
        return pytest_command.command_for(self.trials.words, node_ids, trial.collection, paths_among(run.before))
