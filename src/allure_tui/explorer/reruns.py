"""What has been rerun from the explorer. It lies beside the run, whose counts and verdict stay as they are."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Literal, get_args

from allure_tui.execute.bisect import Bisection
from allure_tui.execute.trials import Trials
from allure_tui.model.attempt import Attempt
from allure_tui.model.text import plural
from allure_tui.report.bisect import cause_found_by

Fate = Literal["passed", "failed", "skipped", "not run", "running"]


class Reruns:
    """Each test is identified by the attempt that counts for it in the run."""

    def __init__(self, words: Sequence[str], timeout: int | None) -> None:
        self.words = list(words)
        """The test command, once it is known."""
        self.is_command_settled = bool(words)
        """False while the user must be asked for the command: at first, and after it has gone wrong."""
        self.timeout = timeout
        self.trials: Trials | None = None
        """The latest rerun, repeat or bisect."""
        self.is_running = False
        self.bisection: Bisection | None = None
        """The search that the latest trials belong to, if they are a bisect."""
        self.attempts: dict[Attempt, list[Attempt]] = {}
        """The attempts of each test's latest rerun, oldest first."""
        self.latest: Mapping[Attempt, Attempt] = {}
        """How each rerun test stands now. It is replaced when a rerun ends, and never changed, so threads share it."""
        self.answers: Mapping[Attempt, str] = {}
        """What a bisect has found, for each failure that it explains. It too is replaced, and never changed."""
        self.notices: list[str] = []
        """Sentences that say where the user's files have been left. They are printed when the explorer ends."""
        self.version = 0
        self._last_asked: Sequence[Attempt] = ()
        self.rounds = 1
        """How many times the last rerun ran its tests."""
        self.unmended: list[Attempt] = []
        """The tests of the last rerun that still fail."""
        self.has_edited = False
        """Whether the user has opened the editor."""
        self._earlier: dict[Attempt, list[Attempt]] = {}
        """The attempts that the last rerun has replaced."""
        self._waiting: set[Attempt] = set()

    def start(
        self, trials: Trials, tests: Sequence[Attempt] = (), rounds: int = 1, bisection: Bisection | None = None
    ) -> None:
        self.trials = trials
        self.bisection = bisection
        self.is_running = True
        self._earlier = {test: self.attempts[test] for test in tests if test in self.attempts}
        self.attempts |= {test: [] for test in tests}
        if tests:
            self._last_asked = tests
            self.rounds = rounds
        self._waiting = set(tests)
        self.version += 1

    def learn(self, attempts: Mapping[Attempt, list[Attempt]], is_last_round: bool) -> None:
        self.attempts.update(attempts)
        if is_last_round:
            self._waiting -= attempts.keys()
        self.version += 1

    def end(self, was_cut_short: bool) -> None:
        """End the rerun. If it was cut short, the tests that it did not reach stay as they were."""
        for test in self._waiting if was_cut_short else ():
            if not self.attempts[test] and test in self._earlier:
                self.attempts[test] = self._earlier[test]
            elif not self.attempts[test]:
                del self.attempts[test]
        if was_cut_short and self.trials and not self.trials.is_stopped:
            self.is_command_settled = False
        self._waiting = set()
        self._take_outcomes()
        self._take_the_answer()
        self.unmended = [test for test in self._last_asked if self.current(test).failing]
        self.is_running = False
        self.version += 1

    def _take_outcomes(self) -> None:
        """One failure among a test's reruns outweighs its passes. A skip mends nothing, and undoes an earlier pass."""
        latest = dict(self.latest)
        for test, attempts in self.attempts.items():
            failures = [attempt for attempt in attempts if attempt.failing]
            if failures:
                latest[test] = failures[-1]
            elif self.fate_of(test) == "passed":
                latest[test] = next(attempt for attempt in reversed(attempts) if attempt.status == "passed")
            elif not self.current(test).failing:
                latest.pop(test, None)
        if latest != self.latest:
            self.latest = latest

    def _take_the_answer(self) -> None:
        bisection = self.bisection
        if bisection and bisection.conclusion and (answer := cause_found_by(bisection)):
            explained = [bisection.failure, *bisection.conclusion.also_explains]
            self.answers = {**self.answers, **dict.fromkeys(explained, answer)}

    def current(self, test: Attempt) -> Attempt:
        """Return the attempt that tells how the test stands now: that of its last finished rerun, or else its own."""
        return self.latest.get(test, test)

    def next_tests(self, left: Sequence[Attempt]) -> Sequence[Attempt]:
        """Return what to run again: the last rerun's tests that still fail, or else all that are left.

        A repeat is run again as it was, and so is the last rerun when no failure is left.
        """
        if self.rounds > 1:
            return self._last_asked
        return self.unmended or left or self._last_asked

    def fate_of(self, test: Attempt) -> Fate | None:
        attempts = self.attempts.get(test)
        if attempts is None:
            return None
        if test in self._waiting:
            return "running"
        if any(attempt.may_have_failed for attempt in attempts):
            return "failed"
        if any(attempt.status == "passed" for attempt in attempts):
            return "passed"
        return "skipped" if attempts else "not run"

    @property
    def has_a_lone_failure_passed(self) -> bool:
        """Whether the last rerun was of one failing test, which passed though nothing suggests that it was mended."""
        if self.has_edited or self._earlier:
            return False
        return [(test.failing, self.fate_of(test)) for test in self._last_asked[:2]] == [(True, "passed")]

    def original_of(self, attempt: Attempt) -> Attempt | None:
        recent = (test for test, attempts in self.attempts.items() if attempt in attempts)
        standing = (test for test, latest in self.latest.items() if latest is attempt)
        return next(chain(recent, standing), None)

    def tally(self, tests: Iterable[Attempt]) -> str:
        """Return the outcomes of these tests' reruns, such as "9 passed, 1 failed"."""
        fates = Counter(map(self.fate_of, tests))
        return ", ".join(f"{fates[fate]:,} {fate}" for fate in get_args(Fate) if fates[fate])

    def sentence(self, tests_in_the_run: int) -> str:
        """Return what must be said beside the verdict, if anything."""
        if self.is_running and self.bisection and self.trials:
            return f"Bisecting {self.bisection.failure.name}: run {max(1, self.trials.count)}. S stops."
        if not self.attempts:
            return ""
        everything = plural(tests_in_the_run, "test")
        if self.is_running:
            return f"Rerunning {len(self._last_asked):,} of {everything}: {self.tally(self._last_asked)}. S stops."
        share = f"{len(self.attempts):,} of {everything}"
        only = "only " if len(self.attempts) < tests_in_the_run else ""
        return f"Reran {only}{share}: {self.tally(self.attempts)}. The verdict is the original run's."


def progress_sentence(left: int, mended: int) -> str:
    if left:
        passed = f", and {mended:,} passed on a rerun" if mended else ""
        return f"{plural(left, 'failure')} {'is' if left == 1 else 'are'} left{passed}."
    return "No failure is left: each has passed on a rerun. Well done! Now run the whole suite." if mended else ""
