"""Keys that run tests again or open their source, and what the screen says of a rerun or a bisect."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.message import Message

from allure_tui.execute.bisect import Bisection
from allure_tui.execute.commands import check_can_run, parse_command, suggested_command
from allure_tui.execute.trials import Results, Stopped, repeat
from allure_tui.explorer.attempt_detail import editor_command
from allure_tui.explorer.examples import Choice, choice_for
from allure_tui.explorer.reruns import Reruns
from allure_tui.explorer.session import Session
from allure_tui.explorer.test_list import Heading
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import InputError
from allure_tui.model.store import Test
from allure_tui.model.text import Line, Linked, duration, plural, status_span
from allure_tui.model.text.wrap import fit, spread
from allure_tui.report.bisect import conclusion_lines, observation_line, opening
from allure_tui.ui.base.document import Document
from allure_tui.ui.base.page_stack import PageStack
from allure_tui.ui.base.prompt import Question
from allure_tui.ui.base.state import Followed, State
from allure_tui.ui.base.workers import in_thread
from allure_tui.ui.messages import Ask, Changed, Notice, RunProgram

_MOST_ROWS = 3

_RUNS_IN_VIEW = 10

_MOST_TESTS_UNASKED = 100
_MOST_ROUNDS = 1000


def rerun_mark(reruns: Reruns, test: Attempt) -> Line:
    fate = reruns.fate_of(test)
    if fate is None:
        return []
    attempts = reruns.attempts[test]
    failures = sum(attempt.may_have_failed for attempt in attempts)
    if fate == "running":
        return [(f" running… {failures} of {len(attempts)} failed" if attempts else " running…", "accent")]
    if len(attempts) > 1:
        return [(f" failed {failures} of {len(attempts)} reruns", "failed" if failures else "passed")]
    if fate == "failed":
        if not test.failing:
            return [(" failed on rerun", "failed")]
        return [(" still failing" if reruns.current(test).cause == test.cause else " new error", "failed")]
    return [(f" {fate} on rerun", "passed" if fate == "passed" else "warning")]


def rerun_rows(reruns: Reruns, test: Attempt, width: int) -> Iterator[Line]:
    """Yield a test's newest reruns, failures first. A rerun that failed in another way also gets its message."""
    newest_first = list(enumerate(reruns.attempts.get(test, ()), 1))[::-1]
    newest_first.sort(key=lambda each: not each[1].may_have_failed)
    for number, attempt in newest_first[:_MOST_ROWS]:
        label = f"rerun {number}  " if len(newest_first) > 1 else "rerun  "
        line = [(label, "accent"), status_span(attempt.status)]
        yield Linked(spread(line, [(f" {duration(attempt.duration)}", "dim")], width), attempt)
        if attempt.failing and attempt.cause != test.cause:
            yield fit([(f"  {attempt.headline}", "failed")], width)


class BisectPage(Document):
    HINTS: ClassVar[tuple[str, ...]] = ("S", "down", "enter", "y", "escape")
    FOLLOWS: ClassVar[Followed] = (State.reruns,)

    def __init__(self, session: Session, bisection: Bisection, error: str = "") -> None:
        super().__init__(session)
        self.bisection = bisection
        self._error = error

    def title(self) -> Line:
        hint = [(" ─ ", "border"), ("y copies the command", "dim")] if self.bisection.command else []
        return [("Bisect", "strong"), *hint]

    def lines(self, width: int) -> Iterator[Line]:
        bisection = self.bisection
        runs = list(map(observation_line, bisection.observations.copy()))
        if bisection.conclusion:
            yield from conclusion_lines(bisection)
            yield from runs
            return
        yield [(opening(bisection), "text")]
        yield []
        yield from runs[-_RUNS_IN_VIEW:]
        yield [(self._error, "warning")] if self._error else [("running…", "accent")]


@dataclass
class Progressed(Message, bubble=False):
    results: Results
    is_last_round: bool


@dataclass
class Ended(Message, bubble=False):
    error: str
    notice: str


class RerunKeys(Vertical):
    """Holds the panes and the pages, so that its keys work in all of them."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "rerun", "rerun", tooltip="Rerun it; R reruns what is left"),
        Binding("R", "rerun_again", "again"),
        Binding("e", "edit", "edit", tooltip="Edit the line that failed"),
    ]
    PALETTE: ClassVar[dict[str, str]] = {
        "rerun_failures": "Rerun all failures that are left",
        "rerun_listed": "Rerun the filtered list",
        "repeat": "Repeat the test, to see how often it fails",
        "bisect": "Bisect: find the test that makes this one fail, or that it needs",
        "change_command": "Change the command that reruns tests",
    }

    def __init__(self, session: Session, pages: PageStack, columns: Callable[[], int]) -> None:
        """`columns` gives the width for the command's output."""
        super().__init__()
        self.session = session
        self._pages = pages
        self._columns = columns

    def _warn(self, text: str) -> None:
        self.post_message(Notice(text, "warning"))

    def _selected_test(self) -> Test | None:
        attempt = self._pages.attempt
        test = self.session.test_of(self.session.reruns.original_of(attempt) or attempt) if attempt else None
        if not test:
            self._warn("Select a test first.")
        return test

    async def action_rerun(self) -> None:
        subject = None if self._pages.pages else self._pages.tab.subject
        if isinstance(subject, Heading):
            await self._rerun(self.session.tests.members(subject))
        elif test := self._selected_test():
            await self._rerun([test.survivor])

    async def action_rerun_failures(self) -> None:
        await self._rerun(self.session.failures_left())

    async def action_rerun_again(self) -> None:
        reruns = self.session.reruns
        tests = list(reruns.next_tests(self.session.failures_left()))
        if tests and all(test in reruns.attempts for test in tests):  # the user has agreed to these before
            self._once_ready(tests, partial(self._start_rerun, tests, reruns.rounds))
        else:
            await self._rerun(tests)

    async def action_rerun_listed(self) -> None:
        if self.session.tests.query.terms:
            await self._rerun(self.session.tests.members())
        else:
            self._warn("The list is not filtered, so that would be every test. Press / first.")

    async def _rerun(self, tests: list[Attempt]) -> None:
        def start(agreed: bool | None = True) -> None:
            if agreed:
                self._once_ready(tests, partial(self._start_rerun, tests, 1))

        if len(tests) > _MOST_TESTS_UNASKED and not self.session.reruns.is_running:  # or `start` says why not
            await self.app.push_screen(Question(f"Rerun {plural(len(tests), 'test')}?"), start)
        else:
            start()

    def action_repeat(self) -> None:
        def start(tests: list[Attempt], typed: str) -> None:
            if not typed.strip().isdecimal() or not 0 < int(typed) <= _MOST_ROUNDS:
                raise InputError(f"Give a number from 1 to {_MOST_ROUNDS:,}.")
            self.call_later(self._once_ready, tests, partial(self._start_rerun, tests, int(typed)))

        if test := self._selected_test():
            ask = Ask("How many times?", "10", replace_on_typing=True, on_submit=partial(start, [test.survivor]))
            self.post_message(ask)

    def action_bisect(self) -> None:
        if test := self._selected_test():
            self._once_ready([test.survivor], partial(self._start_bisect, test))

    def action_change_command(self) -> None:
        attempt = self._pages.attempt
        self._ask_for_the_command(suggested_command(attempt) if attempt else "", then=lambda: None)

    def _once_ready(self, tests: list[Attempt], start: Callable[[], object]) -> None:
        try:
            self.session.check_can_rerun()
            check_can_run(tests)
        except InputError as error:
            self._warn(str(error))
            return
        if self.session.reruns.is_command_settled:
            self.call_later(start)
        else:
            self._ask_for_the_command(suggested_command(tests[0]), then=start)

    def _ask_for_the_command(self, suggestion: str, then: Callable[[], object]) -> None:
        reruns = self.session.reruns

        def take(typed: str) -> None:
            reruns.words = parse_command(typed)
            reruns.is_command_settled = True
            self.call_later(then)

        text = shlex.join(reruns.words) or suggestion
        self.post_message(Ask("Run with", text, placeholder="the command that runs all the tests", on_submit=take))

    def _start_rerun(self, tests: list[Attempt], rounds: int) -> None:
        if self.session.reruns.is_running:
            return
        trials = self.session.new_trials(self._columns())
        self.session.reruns.start(trials, tests, rounds)
        self._work(partial(repeat, trials, tests, rounds, self._tell))
        self.post_message(Changed())

    async def _start_bisect(self, test: Test) -> None:
        session = self.session
        lanes = session.analyses.lanes
        if lanes is None or session.reruns.is_running:
            self._warn("The workers are not known yet. Try again in a moment.")
            return
        try:
            bisection = Bisection(test, lanes, session.new_trials(self._columns()), session.reruns.timeout)
        except InputError as error:
            self._warn(str(error))
            return
        session.reruns.start(bisection.trials, bisection=bisection)
        self._work(partial(bisection.run, lambda observation: self._tell({}, False)))
        await self._pages.push(BisectPage(session, bisection))

    def _tell(self, results: Results, is_last_round: bool) -> None:
        self.post_message(Progressed(results, is_last_round))

    @in_thread("rerun")
    def _work(self, run_trials: Callable[[], None]) -> None:
        notices = self.session.reruns.notices
        told = len(notices)
        error = ""
        try:
            run_trials()
        except Stopped:
            error = "Stopped."
        except (InputError, OSError) as failure:
            error = str(failure)
        self.post_message(Ended(error, " ".join(notices[told:])))

    def on_progressed(self, message: Progressed) -> None:
        self.session.reruns.learn(message.results, message.is_last_round)
        self.post_message(Changed())

    async def on_ended(self, message: Ended) -> None:
        reruns = self.session.reruns
        reruns.end(was_cut_short=bool(message.error))
        if reruns.bisection:
            if reruns.bisection.conclusion and reruns.bisection.conclusion.also_explains:
                self.session.tests.group_by("cause")
            await self._pages.push(BisectPage(self.session, reruns.bisection, message.error))
            if message.notice:
                self._warn(message.notice)
        elif message.error or message.notice:
            self._warn(f"{message.error} {message.notice}".strip())
        elif reruns.has_a_lone_failure_passed:
            self.post_message(Notice("It passes alone, so another test may break it. Press : and type bisect."))
        self.post_message(Changed())

    def action_edit(self) -> None:
        if attempt := self._pages.telling_attempt:
            self.session.reruns.has_edited = True
            choice = None if self._pages.pages else choice_for(self.session, self._pages.tab.subject)
            self._find_the_source(choice or Choice(attempt))
        else:
            self._warn("Select a test first.")

    @in_thread("open")
    def _find_the_source(self, choice: Choice) -> None:
        """For a cause, open the example that the preview shows."""
        try:
            self.post_message(RunProgram(editor_command(choice.example(self.session)), "The editor"))
        except InputError as error:
            self._warn(str(error))
