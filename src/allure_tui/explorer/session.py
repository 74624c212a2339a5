"""All that the explorer knows. One thread owns it."""

from copy import copy

from allure_tui.background import end_all_workers
from allure_tui.explorer.analyses import Analyses
from allure_tui.explorer.arrangement import Arrangement, Choice
from allure_tui.explorer.intake import Intake
from allure_tui.explorer.job import Background
from allure_tui.explorer.playhead import Playhead
from allure_tui.explorer.test_list import TestList
from allure_tui.formats.containers import Containers
from allure_tui.gate.rules import Rule
from allure_tui.gate.settle import Settlement
from allure_tui.model.attempt import Attempt
from allure_tui.replay.orders import Order
from allure_tui.retries.store import Test
from allure_tui.run.pipeline import Pipeline
from allure_tui.run.run import Run
from allure_tui.runner.command import Command
from allure_tui.runner.output import Output

_READ_IN_A_MOMENT = 5000
"""Results."""


class Session:
    """Its attributes are for reading. Every change goes through a method, here or on one of its parts."""

    def __init__(
        self, pipeline: Pipeline, order: Order, batch: int, command: Command | None = None, poll: bool = False
    ) -> None:
        self.pipeline = pipeline
        self.command = command
        self.background = Background()
        self.choice = Choice(order, batch, pipeline.setup.options.dialect)
        self.marked: Attempt | None = None
        self.containers = Containers()
        self.output = None
        if command and command.process.stdout:
            self.output = Output(command.process.stdout, self.background.wake)

        self._poll = poll
        self._arrangement = Arrangement(self.background)
        self._shown_edition = -1
        self._rule_index = 0
        self.intake = Intake(pipeline, command, poll, self.background)
        self.analyses = Analyses(self.background)
        self.view = self._arrangement.view(self.run, batch, finished=False, loading=True)
        """The run as it is shown: rearranged, and as it stood when stock was last taken."""
        self.settlement = Settlement(copy(self.run))
        self.playhead = Playhead()
        self.timeline_is_open = False
        self._reasons_for_the_timeline: set[str] = set()
        self.tests = TestList(self.view)

    def close(self) -> None:
        end_all_workers()

    @property
    def run(self) -> Run:
        """In the order of reading, and up to the minute."""
        return self.intake.run

    @property
    def position(self) -> int:
        return self.playhead.position

    @property
    def is_stale(self) -> bool:
        """Whether there is news that `view` does not have."""
        return self._shown_edition != self.intake.edition

    @property
    def rearranging(self) -> bool:
        """Whether the order or the dialect that was chosen is not shown yet."""
        return self._arrangement.busy

    @property
    def idle(self) -> bool:
        return not (self.intake.loading or self.is_stale or self.rearranging or self.tests.busy or self.analyses.busy)

    @property
    def list_is_settling(self) -> bool:
        """Whether the list is about to change in a way that the user expects to have happened already."""
        if self.tests.filtering:
            return True
        is_small = self.run.announced <= _READ_IN_A_MOMENT
        if self.intake.loading:
            return is_small
        return self.analyses.by_name(self.view) is None and (is_small or bool(self.tests.query.terms))

    @property
    def shows_the_replay(self) -> bool:
        """Whether the screen speaks of arrivals, orders and running totals."""
        return self.timeline_is_open or bool(self._why_order_matters())

    def _why_order_matters(self) -> set[str]:
        view = self.view
        gate = self.analyses.gate
        is_falsely_red = view.finished and view.breach is not None and view.passes_at(view.size)
        reasons = {
            "the playhead": not self.playhead.at_the_live_end,
            "the order": self.choice.order != Order() or self.choice.batch != 1,
            "a live run": self.intake.running or self.intake.is_live,
            "the gate": is_falsely_red or (view.finished and gate is not None and gate.risk.can_disagree),
        }
        return {reason for reason, holds in reasons.items() if holds}

    def open_the_timeline_if_due(self) -> bool:
        """Open it when order comes to matter for a new reason, even if the user had closed it. Returns whether so."""
        reasons = self._why_order_matters()
        is_due = not reasons <= self._reasons_for_the_timeline
        self._reasons_for_the_timeline = reasons | (self._reasons_for_the_timeline - {"the playhead"})
        self.timeline_is_open |= is_due
        return is_due

    def show_timeline(self, is_open: bool) -> None:
        self.timeline_is_open = is_open

    def arrival_of(self, attempt: Attempt) -> int | None:
        """None if its file has since been removed."""
        try:
            return self.view.run.store.attempts.index(attempt, 0, self.view.size)
        except ValueError:
            return None

    def test_of(self, attempt: Attempt) -> Test | None:
        """Its test at the playhead or, if it has not arrived by then, when it does."""
        arrival = self.arrival_of(attempt)
        if arrival is None:
            return None
        return self.view.run.store.test(arrival, max(self.position, arrival + 1))

    def is_settled(self, subject: Test | Rule) -> bool | None:
        """Whether no further result can change a failure or a breach. None when no run is known to be going on."""
        if not self.command and not self.settlement.budget:
            return None
        if self.command and not self.intake.provisional and self.playhead.at_the_live_end:
            return True
        if isinstance(subject, Test):
            return self.settlement.is_settled(subject)
        return self.settlement.is_certain(subject, self.position)

    @property
    def rule_index(self) -> int:
        return min(self._rule_index, len(self.view.run.rules) - 1)

    @property
    def rule(self) -> Rule:
        """The selected one, which the timeline charts."""
        return self.view.run.rules[self.rule_index]

    def select_rule(self, index: int) -> None:
        self._rule_index = max(0, min(index, len(self.view.run.rules) - 1))

    def mark(self, attempt: Attempt | None) -> None:
        self.marked = attempt

    def go_to(self, position: int) -> None:
        self.playhead.go_to(position)
        self.show_position()

    def show_arrival(self, arrival: int, selected: int | None = None) -> None:
        """Go there as if by one step, so that the counts show what it changed, and select it or another."""
        self.playhead.show_as_stepped_to(arrival + 1)
        self.show_position()
        self.tests.select(arrival if selected is None else selected)

    def play_or_pause(self) -> None:
        self.playhead.toggle()
        self.show_position()

    def restart(self) -> None:
        self.playhead.restart()
        self.show_position()

    def show_position(self) -> None:
        """Bring the list to where the playhead is."""
        findings = self.analyses.findings
        flagged = findings.flagged if findings else None
        self.tests.learn(self.analyses.history)
        self.tests.show(self.view, self.position, self.analyses.by_name(self.view), flagged)

    def choose(self, choice: Choice) -> None:
        self.choice = choice
        self._show_at_once()

    def judge_by(self, rules: list[Rule]) -> None:
        self.run.judge_by(rules)
        self._show_at_once()

    def trust_config(self) -> None:
        """Run the config that was only found, and read everything again under it. Raises InputError."""
        self.pipeline.trust_config()
        self.intake.close()
        self.intake = Intake(self.pipeline, self.command, self._poll, self.background)
        self._show_at_once()

    def follow_arrangement(self) -> bool:
        """Returns whether another arrangement is now to be shown."""
        return self._arrangement.follow(self.run, self.choice, self.intake.loading)

    def follow_analyses(self) -> bool:
        """Returns whether any has a new answer."""
        if self.is_stale:
            return False
        if self.intake.loading or self.rearranging:
            changed = self.analyses.forget()
        else:
            changed = self.analyses.follow(self.intake, self.view, self.choice)
        if changed:
            self.show_position()
        return changed

    def take_stock(self) -> None:
        """Show all that has been read."""
        was_finished = self.view.finished
        intake = self.intake
        self.view = self._arrangement.view(self.run, self.choice.batch, not intake.provisional, intake.loading)
        self._shown_edition = self.intake.edition
        self.playhead.resize(self.view.size)
        if self.view.finished and not was_finished and not self.command:
            self.playhead.forget_last_move()
        if self.run.max_attempts or self.command:
            self.settlement = self.settlement.follow(self.view.run)
        self.show_position()

    def _show_at_once(self) -> None:
        self.follow_arrangement()
        self.take_stock()
        self.follow_analyses()
