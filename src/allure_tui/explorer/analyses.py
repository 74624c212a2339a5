"""What is worked out about a view. Each function here is slow for a large run."""

from copy import copy
from typing import NamedTuple

from msgspec import Struct

from allure_tui.analysis.lanes import Lanes
from allure_tui.analysis.past import HistoryAndCategories
from allure_tui.explorer.causes import Causes
from allure_tui.explorer.view import View, judged_by
from allure_tui.history.past import Past
from allure_tui.model.attempt import Attempt
from allure_tui.model.fate import Fate
from allure_tui.model.store import Test
from allure_tui.model.text import Line
from allure_tui.replay.columns import Numbers
from allure_tui.replay.explanation import Explanation
from allure_tui.replay.orders import Order
from allure_tui.report.explain import explain_lines
from allure_tui.report.story import Risk
from allure_tui.verdict.findings.checks import find
from allure_tui.verdict.findings.finding import Finding, flagged_by

_MOST_TESTS_EXPLAINED = 200


class GateAnalysis(Struct, eq=False):
    """What is kept of an Explanation, whose arrays are too large to hold on to."""

    view: View
    risk: Risk
    red_by_order: dict[Order, bool]
    explained: list[Line]


class Findings(Struct, eq=False):
    all: list[Finding]
    flagged: set[Attempt]
    fates: dict[tuple[str, int], Fate]
    """The fate of each failed attempt, under its file and its place in that file."""

    @property
    def errors_outside_tests(self) -> int:
        return sum(len(each.cases) for each in self.all if each.code == "error-outside-tests")

    def about(self, test: Test) -> list[Finding]:
        members = self.flagged.intersection(test.attempts)
        if not members:
            return []
        return [each for each in self.all if each.is_about(members)]


class Analyses(NamedTuple):
    """Each is None until it is known. As results arrive, the last answer stands in for the next."""

    by_name: Numbers | None = None
    """The indices of the view's results, in the order of their names."""
    gate: GateAnalysis | None = None
    findings: Findings | None = None
    history: HistoryAndCategories | None = None
    lanes: Lanes | None = None
    causes: Causes = Causes()

    @property
    def past(self) -> Past | None:
        return self.history.past if self.history and self.history.past.runs else None


def analyse_gate(view: View) -> GateAnalysis:
    order, batch, dialect, _ = view.options
    shown = copy(view.run)  # so that what it works out is freed afterwards
    as_read = shown
    if view.options.rearranges(view.live.run):
        as_read = judged_by(view.options, copy(view.live.run)).regrouped(dialect)
    explanation = Explanation(as_read, order, batch, arranged=shown, ran_the_tests=bool(view.live.tests))
    explained = list(explain_lines(explanation, _MOST_TESTS_EXPLAINED))
    return GateAnalysis(view, Risk.of(explanation), explanation.red_by_order, explained)


def findings_of(view: View, is_growing: bool) -> Findings:
    run = copy(view.run)
    found = find(run, left_out=["tests-missing"] if is_growing else [])
    return Findings(found, flagged_by(found), run.ledger.by_place)


def lanes_of(view: View) -> Lanes:
    lanes = Lanes(copy(view.run))
    for lane in lanes.all:
        _ = lane.is_shared  # the preview asks, and the screen's thread must not go through a whole lane
    return lanes
