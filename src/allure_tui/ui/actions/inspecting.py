"""Keys that open a page about the selection or the run."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import Binding, BindingType

from allure_tui.model.attempt import Attempt
from allure_tui.retries.store import Test
from allure_tui.text import Line
from allure_tui.ui.lines.compare import compare_lines
from allure_tui.ui.lines.detail import run_info_lines
from allure_tui.ui.lines.why import why_lines
from allure_tui.ui.screens.panes import PanesScreen
from allure_tui.ui.widgets.document import Page
from allure_tui.ui.widgets.trends import TrendsPage


class InspectingKeys(PanesScreen):
    SECTION = "Inspect"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("x", "explain", "explain", tooltip="Explain the gate: culprits, odds and the fix"),
        Binding("w", "why", "why", tooltip="Why this group? The test's key and survivor"),
        Binding("c", "compare", "compare", tooltip="Compare two attempts, or with the marked result"),
        Binding("m", "mark", tooltip="Mark a result, to compare it with any other"),
        Binding("W", "trends", "trends", tooltip="Show the trends: flaky, newly failing, fixed and slower tests"),
        Binding("i", "run_info", tooltip="Show the run's environment, executor and errors"),
    ]

    async def action_explain(self) -> None:
        analyses = self.session.analyses

        def lines(width: int) -> Iterable[Line]:
            if analyses.gate:
                return analyses.gate.explained
            return [[("Working it out…" if self.session.view.size else "No result has been read yet.", "dim")]]

        await self.open_page(Page(self.session, "Explain", lines, edition=lambda: analyses.gate))

    async def action_trends(self) -> None:
        self.session.analyses.want_trends()
        self.session.follow_analyses()
        await self.open_page(TrendsPage(self.session))

    async def action_why(self) -> None:
        if not (selection := self._selection()):
            return
        _, test = selection
        analyses = self.session.analyses
        dialect = self.session.view.run.store.dialect

        def lines(width: int) -> Iterable[Line]:
            return why_lines(test, dialect, analyses.findings.about(test) if analyses.findings else [])

        await self.open_page(Page(self.session, "Why this group?", lines, edition=lambda: analyses.findings))

    async def action_compare(self) -> None:
        if not (selection := self._selection()):
            return
        attempt, test = selection
        marked = self.session.marked
        if marked and marked is not attempt:
            pair = [marked, attempt]
            self.session.mark(None)
        elif attempt is not test.survivor:
            pair = [attempt, test.survivor]
        elif test.retries:
            pair = test.attempts[-2:]
        else:
            self.tell("It has one attempt. To compare two results: m on one, then c on the other.")
            return
        left, right = pair
        dialect = self.session.view.run.store.dialect
        await self.open_page(Page(self.session, "Compare", lambda width: compare_lines(left, right, dialect, width)))

    def action_mark(self) -> None:
        if not (selection := self._selection()):
            return
        attempt, _ = selection
        if self.session.marked is attempt:
            self.session.mark(None)
            self.tell("Unmarked.")
        else:
            self.session.mark(attempt)
            self.tell("Marked. Select another result, and press c to compare the two.")

    async def action_run_info(self) -> None:
        analyses = self.session.analyses
        analyses.forget_info()

        def lines(width: int) -> Iterable[Line]:
            if not analyses.info:
                return [[("Reading…", "dim")]]
            _leading_blank, *rest = run_info_lines(analyses.info)
            return rest

        await self.open_page(Page(self.session, "The run", lines, edition=lambda: analyses.info))

    def _selection(self) -> tuple[Attempt, Test] | None:
        """Says so if there is none."""
        attempt = self.attempt
        if attempt and (test := self.session.test_of(attempt)):
            return attempt, test
        self.tell("Select a test first.")
        return None
