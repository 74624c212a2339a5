"""All that the explorer knows. One thread owns it, and calls `work` to move it on a few milliseconds at a time."""

import time
from collections.abc import Hashable
from copy import copy
from typing import NamedTuple

from allure_tui.explorer.job import Background, Job, Work
from allure_tui.explorer.loader import Loader, News
from allure_tui.explorer.playhead import Playhead
from allure_tui.explorer.test_list import TestList, order_by_name
from allure_tui.explorer.view import View
from allure_tui.findings.checks import find
from allure_tui.findings.finding import Finding
from allure_tui.formats.containers import Containers
from allure_tui.formats.run_info import RunInfo, read_run_info
from allure_tui.gate.rules import Rule
from allure_tui.gate.settle import Settlement
from allure_tui.model.attempt import Attempt
from allure_tui.replay.arrange import Arranger
from allure_tui.replay.columns import Columns, Numbers
from allure_tui.replay.explanation import Explanation
from allure_tui.replay.orders import Order
from allure_tui.report.explain import explain_lines
from allure_tui.report.story import Risk
from allure_tui.retries.store import Test
from allure_tui.run.pipeline import Milestone, Pipeline
from allure_tui.run.run import Run
from allure_tui.runner.command import Command
from allure_tui.runner.output import Output
from allure_tui.text import Line

_SLICE_SECONDS = 0.005
_REDRAW_SECONDS = 0.2
_REDRAW_SHARE_LOADING, _REDRAW_SHARE_LIVE = 0.06, 0.25
"""The most of the time that taking stock of new results may use. A key that comes meanwhile must wait."""


class Analysis(NamedTuple):
    risk: Risk
    red_by_order: dict[Order, bool]
    lines: list[Line]


class Findings(NamedTuple):
    all: list[Finding]
    flagged: set[Attempt]

    def about(self, test: Test) -> list[Finding]:
        if not (members := self.flagged.intersection(test.attempts)):
            return []
        return [each for each in self.all if any(not members.isdisjoint(case.attempts) for case in each.cases)]


class Session:
    def __init__(
        self, pipeline: Pipeline, order: Order, batch: int, command: Command | None = None, poll: bool = False
    ):
        self.pipeline, self.order, self.batch, self.command, self._poll = pipeline, order, batch, command, poll
        self.background = Background()
        self.version = 0
        """Goes up whenever anything that is shown may have changed."""
        self.dialect = pipeline.setup.options.dialect
        self.playhead, self.containers = Playhead(), Containers()
        self.marked: Attempt | None = None
        self.output = Output(command.process.stdout, self.wake) if command and command.process.stdout else None
        self._arranged: Job[View] = Job(self.background, takes_turns=False)
        self._names: Job[Numbers] = Job(self.background)
        self.analysis: Job[Analysis] = Job(self.background)
        self.findings: Job[Findings] = Job(self.background)
        self.info: Job[RunInfo] = Job(self.background)
        self._output_version = 0
        self._begin()
        self.tests = TestList(self.view)

    def _begin(self) -> None:
        self.run = Run(self.pipeline.setup)
        """In the order of reading. The run that is shown is `view.run`."""
        self._columns = Columns()
        self.view = View(copy(self.run), self._columns, self.batch, finished=False)
        self.settlement = Settlement(self.view.run)
        self.loading, self.running = True, self.command is not None
        self.loaded_size = 0
        self._chunks, self._stale, self._redraw_at = 0, True, 0.0
        self.loader = Loader(self.pipeline, self.command, self._poll, self.background)

    def wake(self) -> None:
        self.background.wake()

    def close(self) -> None:
        self.loader.close()

    def reload(self) -> None:
        """Read everything again, under the inputs' present set-up."""
        self.loader.close()
        self._begin()
        self.apply()

    @property
    def position(self) -> int:
        return self.playhead.position

    @property
    def provisional(self) -> bool:
        return self.loading or self.running

    @property
    def rearranging(self) -> bool:
        """Whether the order or the dialect that was asked for is not shown yet."""
        return self._needs_arranging and self._arranged.result is None

    @property
    def idle(self) -> bool:
        jobs = (self._arranged, self._names, self.analysis, self.findings, self.info)
        return not (self.loading or self._stale or self.tests.busy or any(job.busy for job in jobs))

    def arrival_of(self, attempt: Attempt) -> int | None:
        """None if its file has since been removed."""
        try:
            return self.view.run.store.attempts.index(attempt, 0, self.view.size)
        except ValueError:
            return None

    def settled_word(self, subject: Test | Rule) -> str:
        """Whether further results could change a failure or a rule. Empty when no run is known to be going on."""
        if not self.command and not self.settlement.budget:
            return ""
        if self.command and not self.provisional and self.playhead.at_the_live_end:
            return "settled"
        if isinstance(subject, Test):
            return "settled" if self.settlement.is_settled(subject) else "provisional"
        return "settled" if self.settlement.is_certain(subject, self.position) else "provisional"

    def go_to(self, position: int) -> None:
        self.playhead.go_to(position)
        self.show_position()

    def show_position(self) -> None:
        self.tests.show(self.view, self.position)
        self.version += 1

    def judge_by(self, rules: list[Rule]) -> None:
        self.run.judge_by(rules)
        self.apply()

    def apply(self) -> None:
        """After a change to the rules, the order, the batch or the dialect."""
        self._arrange()
        self._redraw()
        self._tend_jobs()
        self.wake()

    def work(self) -> float | None:
        """Returns the seconds until there is more to do, or None to wait for news. Raises InputError."""
        deadline, waits = time.monotonic() + _SLICE_SECONDS, []
        while news := self.loader.take():
            self._take(news)
            if time.monotonic() > deadline:
                waits.append(0.0)
                break
        if self.output and self.output.version != self._output_version and time.monotonic() >= self._redraw_at:
            self._output_version, self.version = self.output.version, self.version + 1
            self._redraw_at = self._redraw_at if self._stale else time.monotonic() + _REDRAW_SECONDS / 2
        if self._arrange() or (self._stale and time.monotonic() >= self._redraw_at):
            self._redraw()
        self._tend_jobs()
        before = self.position
        if (frame := self.playhead.tick()) is not None:
            waits.append(frame)
        if self.position != before:
            self.show_position()
        if self.tests.busy:
            self.tests.work(time.monotonic() + _SLICE_SECONDS)
            self.version += not self.tests.busy
            waits.append(0.0)
        if not self.idle or (self.output and self.output.version != self._output_version):
            waits.append(0.05)
        return min(waits, default=None)

    def _take(self, news: News) -> None:
        self._stale, self._chunks = True, self._chunks + 1
        if news is Milestone.LOADED:
            self.loading, self.loaded_size, self._redraw_at = False, len(self.run.store), 0
        elif news is Milestone.COMMAND_ENDED:
            self.running = False
        else:
            self.run.add(news)
        if self.command and not self.running:
            self.run.account_for(self.command)

    def _redraw(self) -> None:
        self.background.right_of_way.claim()
        began = time.thread_time()
        shown, columns = copy(self.run), self._columns
        if arranged := self._arranged.result:
            shown, columns = self.run.extend(arranged.run), arranged.columns
        was_finished = self.view.finished
        self.view = View(shown, columns, self.batch, finished=not self.provisional)
        self.playhead.resize(self.view.size)
        if self.view.finished and not was_finished and not self.command:
            self.playhead.came_from = self.position
        if self.settlement.budget or self.command:
            self.settlement = self.settlement.follow(shown)
        self.show_position()
        _ = self.view.breach, self.view.passes_at(self.view.size)  # the screen asks next; this way it is timed
        self._stale = False
        share = _REDRAW_SHARE_LOADING if self.loading else _REDRAW_SHARE_LIVE
        self._redraw_at = time.monotonic() + max(_REDRAW_SECONDS, (time.thread_time() - began) / share)

    @property
    def _needs_arranging(self) -> bool:
        return self.order != Order() or self.dialect is not self.run.store.dialect

    def _arrange(self) -> bool:
        """Whether another arrangement is now to be shown."""
        if self.loading or not self._needs_arranging or not len(self.run.store):
            had_one = self._arranged.result is not None
            self._arranged.drop()
            return had_one
        order, batch, dialect = self.order, self.batch, self.dialect

        def prepare() -> Work[View]:
            run = self.run.snapshot()

            def arrange() -> View:
                arranged = Arranger(run.regrouped(dialect), Columns(), batch).arranged(order)
                return View(arranged, Columns(), batch)

            return arrange

        judged_by = (batch, *self.run.rules) if order.name in ("worst", "best") else None
        return self._arranged.want((self.run.store.lineage, order, dialect, judged_by), True, prepare)

    def _tend_jobs(self) -> None:
        if self._stale:
            return
        if self.loading or (self.rearranging and len(self.run.store)):
            self.version += self.analysis.result is not None
            for job in (self._names, self.analysis, self.findings):
                job.drop()
            return
        shown, data = self.view.run, self._chunks
        lineage: Hashable = shown.store.lineage
        if self._names.want(lineage, self.view.size, self._name_order):
            self.tests.by_name = self._names.result
            self.show_position()
        if self.view.size:
            self.version += self.analysis.want((lineage, self.batch, *shown.rules), data, self._analysis)
        else:
            self.analysis.drop()
        if self.findings.want(lineage, (data, *shown.rules), self._findings):
            self.tests.flag(self.findings.result.flagged if self.findings.result else ())
            self.show_position()
        folders = tuple(shown.folders)
        self.version += self.info.want("info", (folders, self.running), lambda: lambda: read_run_info(folders))

    def _name_order(self) -> Work[Numbers]:
        attempts = self.view.run.store.attempts[: self.view.size]
        return lambda: order_by_name(attempts)

    def _analysis(self) -> Work[Analysis]:
        order, batch, dialect, shown = self.order, self.batch, self.dialect, self.view.run.snapshot()
        as_read = self.run.snapshot() if self._needs_arranging else shown

        def analyse() -> Analysis:
            explanation = Explanation(as_read.regrouped(dialect), order, batch, arranged=shown)
            lines = list(explain_lines(explanation, most=200))
            return Analysis(Risk.of(explanation), explanation.red_by_order, lines)

        return analyse

    def _findings(self) -> Work[Findings]:
        run = self.view.run.snapshot()

        def look() -> Findings:
            found = find(run)
            return Findings(found, {each for finding in found for case in finding.cases for each in case.attempts})

        return look
