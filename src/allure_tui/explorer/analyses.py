"""What is worked out about the run in threads, once it has been read."""

from functools import partial
from typing import NamedTuple

from allure_tui.explorer.arrangement import Choice
from allure_tui.explorer.intake import Intake
from allure_tui.explorer.job import Background, Job, Work
from allure_tui.explorer.sorting import order_by_name
from allure_tui.explorer.view import View
from allure_tui.findings.checks import find
from allure_tui.findings.finding import Finding
from allure_tui.formats.run_info import RunInfo, read_run_info
from allure_tui.history.past import Past
from allure_tui.history.trends import Trends, trends_of
from allure_tui.model.attempt import Attempt
from allure_tui.replay.columns import Numbers
from allure_tui.replay.explanation import Explanation
from allure_tui.replay.orders import Order
from allure_tui.report.explain import explain_lines
from allure_tui.report.story import Risk
from allure_tui.retries.store import Test
from allure_tui.run.history_and_categories import HistoryAndCategories, history_and_categories_of
from allure_tui.run.run import Run
from allure_tui.text import Line

_MOST_TESTS_EXPLAINED = 200


class GateAnalysis(NamedTuple):
    """What is kept of an Explanation, whose arrays are too large to hold on to."""

    risk: Risk
    red_by_order: dict[Order, bool]
    explained: list[Line]


class Findings(NamedTuple):
    all: list[Finding]
    flagged: set[Attempt]

    @property
    def errors_outside_tests(self) -> int:
        return sum(len(each.cases) for each in self.all if each.code == "error-outside-tests")

    def about(self, test: Test) -> list[Finding]:
        members = self.flagged.intersection(test.attempts)
        if not members:
            return []
        return [each for each in self.all if any(not members.isdisjoint(case.attempts) for case in each.cases)]


class Analyses:
    """Each is None until it is known. As results arrive, the last answer stands in for the next."""

    def __init__(self, background: Background) -> None:
        self._lineage: object = None
        self._by_name: Job[Numbers] = Job(background)
        self._gate: Job[GateAnalysis] = Job(background)
        self._findings: Job[Findings] = Job(background)
        self._info: Job[RunInfo] = Job(background)
        self._history: Job[HistoryAndCategories] = Job(background, takes_turns=False)
        self._trends: Job[Trends] = Job(background)
        self._trends_are_wanted = False
        self.history: HistoryAndCategories | None = None
        """It stays the same object while it says the same, so that the list keeps what it has worked out."""

    def by_name(self, view: View) -> Numbers | None:
        """The view's arrivals, in the order of their names."""
        return self._by_name.result if self._lineage is view.run.store.lineage else None

    @property
    def gate(self) -> GateAnalysis | None:
        return self._gate.result

    @property
    def findings(self) -> Findings | None:
        return self._findings.result

    @property
    def info(self) -> RunInfo | None:
        return self._info.result

    @property
    def past(self) -> Past | None:
        return self.history.past if self.history and self.history.past.runs else None

    @property
    def trends(self) -> Trends | None:
        return self._trends.result

    def want_trends(self) -> None:
        self._trends_are_wanted = True

    @property
    def busy(self) -> bool:
        jobs = (self._by_name, self._gate, self._findings, self._info, self._history, self._trends)
        return any(job.busy for job in jobs)

    def follow(self, intake: Intake, view: View, choice: Choice) -> bool:
        """Collect what is finished, and start what is out of date. Returns whether any answer has changed."""
        shown = view.run
        lineage = self._lineage = shown.store.lineage
        folders = tuple(shown.folders)
        changed = self._by_name.want(lineage, view.size, lambda: _sorting_names(view))
        if view.size:
            question = (lineage, choice.batch, *shown.rules)
            changed |= self._gate.want(question, intake.edition, lambda: _explaining(intake.run, shown, choice))
        else:
            self._gate.drop()
        changed |= self._follow_the_past(shown, intake.edition)
        known = (intake.edition, self.past, *shown.rules)
        changed |= self._findings.want(lineage, known, lambda: _finding(shown.snapshot()))
        changed |= self._info.want("info", (folders, intake.running), lambda: partial(read_run_info, folders))
        return changed

    def _follow_the_past(self, shown: Run, edition: int) -> bool:
        lineage = shown.store.lineage
        self._history.want(
            shown.setup.past, (lineage, edition), lambda: partial(history_and_categories_of, shown.snapshot())
        )
        changed = self._history.result != self.history
        if changed:
            self.history = self._history.result
        if self._trends_are_wanted and (past := self.past):
            changed |= self._trends.want(lineage, edition, lambda: partial(trends_of, past, shown.store.snapshot()))
        return changed

    def forget(self) -> bool:
        """Drop all that rests on the results. Returns whether anything was known."""
        jobs = (self._by_name, self._gate, self._findings)
        knew_something = any(job.result is not None for job in jobs)
        for job in jobs:
            job.drop()
        return knew_something

    def forget_info(self) -> None:
        """Have the run's own files read again, since they are not watched."""
        self._info.drop()


def _sorting_names(view: View) -> Work[Numbers]:
    attempts = view.run.store.attempts[: view.size]
    return lambda: order_by_name(attempts)


def _explaining(as_read: Run, shown: Run, choice: Choice) -> Work[GateAnalysis]:
    shown = shown.snapshot()
    as_read = as_read.snapshot() if choice.rearranges(as_read) else shown

    def explain() -> GateAnalysis:
        explanation = Explanation(as_read.regrouped(choice.dialect), choice.order, choice.batch, arranged=shown)
        explained = list(explain_lines(explanation, _MOST_TESTS_EXPLAINED))
        return GateAnalysis(Risk.of(explanation), explanation.red_by_order, explained)

    return explain


def _finding(run: Run) -> Work[Findings]:
    def look() -> Findings:
        found = find(run)
        cases = (case for finding in found for case in finding.cases)
        flagged = {attempt for case in cases for attempt in case.attempts}
        return Findings(found, flagged)

    return look
