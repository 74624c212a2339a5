"""All that the explorer knows. Only the screen's thread changes it."""

from collections.abc import Callable
from typing import Any

from allure_tui.execute.trials import Trials
from allure_tui.explorer.analyses import Analyses
from allure_tui.explorer.playhead import Playhead
from allure_tui.explorer.reruns import Reruns
from allure_tui.explorer.test_list import Heading, TestList
from allure_tui.explorer.view import RunningTests, View, ViewMaker, ViewOptions, nothing_yet
from allure_tui.formats.containers import Containers
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import InputError
from allure_tui.model.store import Test
from allure_tui.replay.orders import Order
from allure_tui.run.pipeline import Pipeline
from allure_tui.verdict.rules import Rule

_READ_IN_A_MOMENT = 5000
"""A run of up to so many results is read before the user could act on its list."""


class Session:
    def __init__(
        self,
        pipeline: Pipeline,
        order: Order,
        batch: int,
        start_tests: Callable[[], RunningTests] | None = None,
        poll: bool = False,
        reruns: Reruns | None = None,
    ) -> None:
        """Starts the test command, if there is one. Raises InputError."""
        self.pipeline = pipeline
        self.start_tests = start_tests
        self.poll = poll
        self.reruns = reruns or Reruns((), timeout=None)
        self.command_to_explore: list[str] = []
        """The command that opens another run with this run's options. It lacks only the path."""
        self.demo_red_run: list[str] = []
        """In the demo, the command that opens its red run."""
        self.is_nested = False
        """Whether another explorer has opened this one."""
        self.containers = Containers()
        self.view_maker = ViewMaker()

        self.latest = nothing_yet(pipeline, start_tests() if start_tests else None)
        self.options = ViewOptions(order, batch, pipeline.setup.options.dialect)
        self.view = self.view_maker.make(self.latest, self.options)
        """What is shown. It follows `latest` and `options` after a moment."""
        self.analyses = Analyses()
        self.playhead = Playhead()
        self.tests = TestList(self.view)
        self.marked: Attempt | None = None
        self.is_replay = (order, batch) != (Order(), 1)
        """Whether the screen shows the replay, with its orders and running totals. The other mode is triage."""
        self._replay_was_seen = self.is_replay
        self._rule_index = 0
        self._rerun_by_group: dict[int, list[Attempt]] = {}
        self._rerun_by_group_for: object = None

    @property
    def position(self) -> int:
        return self.playhead.position

    @property
    def is_stale(self) -> bool:
        return self.view.live is not self.latest or self.rearranging

    @property
    def rearranging(self) -> bool:
        return self.view.options != self.options

    @property
    def tests_are_running(self) -> bool:
        """Whether our command runs, or results have lately come in."""
        return self.view.live.running or self.view.live.live_for > 0

    @property
    def last_command(self) -> RunningTests | None:
        """The test command that was started last, by the run or by a rerun."""
        bisection = self.reruns.bisection
        has_an_answer = bisection and bisection.conclusion  # the output of its last trial would only mislead
        trials = None if has_an_answer else self.reruns.trials
        if trials and trials.command and trials.output and not self.view.live.running:
            return RunningTests(trials.command, trials.output, started=0)
        return self.view.live.tests

    def check_can_rerun(self) -> None:
        if self.reruns.is_running or self.latest.running:
            raise InputError("Tests are running already. Wait for them, or stop them with S.")
        if self.view.live.loading:
            raise InputError("There is no rerun until every result has been read.")

    def new_trials(self, columns: int) -> Trials:
        return Trials(self.reruns.words, self.pipeline, self.view.run, self.reruns.notices.append, columns)

    def failures_left(self) -> list[Attempt]:
        """Return the tests that fail now, be it in the run or in their last rerun."""
        return [test for test in self.view.run.store.survivors() if self.reruns.current(test).failing]

    def fates_in(self, heading: Heading) -> str:
        """Return what became of the reruns of a group's tests, if there were any."""
        versions = (self.tests.version, len(self.reruns.attempts))
        if versions != self._rerun_by_group_for:
            self._rerun_by_group_for = versions
            self._rerun_by_group = self.tests.by_group(self.reruns.attempts)
        return self.reruns.tally(self._rerun_by_group.get(heading.number, ()))

    @property
    def shows_flips(self) -> bool:
        return self.is_replay or self.tests_are_running

    @property
    def list_is_settling(self) -> bool:
        """Whether the list is about to change in a way that the user expects to have happened already."""
        if self.tests.filtering:
            return True
        is_small = self.latest.run.announced <= _READ_IN_A_MOMENT
        if self.view.live.loading or self.rearranging:
            return is_small
        if is_small and not self._knows_the_causes:
            return True
        return self.analyses.by_name is None and (is_small or bool(self.tests.query.terms))

    @property
    def _knows_the_causes(self) -> bool:
        causes = self.analyses.causes
        return causes.fits(self.view) and causes.latest is self.reruns.latest

    def show(self, view: View) -> None:
        before = self.view
        if not view.has_the_order_of(before):
            self.analyses = Analyses(history=self.analyses.history, causes=self.analyses.causes)
        if view.options != before.options or not view.size:
            self.analyses = self.analyses._replace(gate=None)
        self.view = view
        self.playhead.resize(view.size)
        if before.live.provisional and not view.live.provisional:
            self.playhead.forget_last_move()
        self.show_position()

    def learn(self, view: View, name: str, answer: Any) -> None:
        """Keep an analysis of a view, unless it no longer fits the view that is shown."""
        is_outdated = not view.has_the_order_of(self.view) or (name == "gate" and view.options != self.view.options)
        if not is_outdated:
            self.analyses = self.analyses._replace(**{name: answer})
            self.show_position()

    def show_position(self) -> None:
        """Bring the list to where the playhead is."""
        findings = self.analyses.findings
        self.tests.learn(self.analyses.history, self.analyses.causes)
        self.tests.show(self.view, self.position, self.analyses.by_name, findings.flagged if findings else None)

    def set_replay(self, is_open: bool) -> None:
        self.is_replay = is_open
        self._replay_was_seen = True
        if not is_open:
            self.go_to(self.view.size)
            self.playhead.forget_last_move()

    def open_replay_if_due(self) -> None:
        """Open the replay once, when the user's own gate turns out to depend on order."""
        gate = self.analyses.gate
        if self._replay_was_seen or self.view.run.rules_assumed or self.tests_are_running or gate is None:
            return
        if gate.risk.can_disagree and gate.risk.verdict.word == "passed":
            self.set_replay(True)

    def go_to(self, position: int) -> None:
        self.playhead.go_to(position)
        self.show_position()

    def show_arrival(self, arrival: int, selected: int | None = None) -> None:
        """Go to a result as if by one step, so that the counts show what it changed. Select it, or `selected`."""
        self.playhead.show_as_stepped_to(arrival + 1)
        self.show_position()
        self.tests.select(arrival if selected is None else selected)

    def play_or_pause(self) -> None:
        self.set_replay(True)
        self.playhead.toggle()
        self.show_position()

    def arrival_of(self, attempt: Attempt) -> int | None:
        """Return the attempt's index in the view, or None if its file has since been removed."""
        return self.view.run.store.arrival_of(attempt)

    def test_of(self, attempt: Attempt) -> Test | None:
        """Return the attempt's test as it stands at the playhead, or when the attempt is read if that is later."""
        arrival = self.arrival_of(attempt)
        if arrival is None:
            return None
        return self.view.run.store.test(arrival, max(self.position, arrival + 1))

    def telling_attempt(self, subject: object) -> Attempt | None:
        """Return a test's last failure, or else the attempt that counts. For a cause, return its first test."""
        if isinstance(subject, Test):
            if (current := self.reruns.current(subject.survivor)).failing:
                return current
            failures = subject.failures
            return failures[-1] if failures else subject.survivor
        if isinstance(subject, Heading) and subject.failing and self.tests.grouping == "cause":
            return next(map(self.reruns.current, self.tests.members(subject, most=1)), None)
        return None

    def is_settled(self, subject: Test | Rule) -> bool | None:
        """Return whether no further result can change a failed test or rule, or None if no run is going on."""
        live = self.view.live
        settlement = self.view.settlement
        if not live.tests and not settlement.budget:
            return None
        if live.tests and not live.provisional and self.playhead.at_the_live_end:
            return None
        if isinstance(subject, Test):
            return settlement.is_settled(subject)
        return settlement.is_certain(subject, self.position)

    @property
    def rules(self) -> list[Rule]:
        """The rules with all edits so far, which the view may not have yet."""
        return list(self.options.rules or self.latest.run.rules)

    def judge_by(self, rules: list[Rule] | None) -> None:
        """Use these rules. None restores the rules of the config or the flags."""
        self.options = self.options._replace(rules=None if rules is None else tuple(rules))

    @property
    def rule_index(self) -> int:
        return min(self._rule_index, len(self.rules) - 1)

    @property
    def rule(self) -> Rule:
        """The view's rule that is selected, which the timeline charts."""
        rules = self.view.run.rules
        return rules[min(self._rule_index, len(rules) - 1)]

    def select_rule(self, index: int) -> None:
        self._rule_index = max(0, min(index, len(self.rules) - 1))
