"""Keys that filter, sort and group the tests."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from allure_tui.errors import InputError
from allure_tui.explorer.cycle import after
from allure_tui.explorer.groups import GROUPINGS
from allure_tui.explorer.query import Query, complete
from allure_tui.explorer.sorting import SORTS
from allure_tui.ui.screens.panes import PanesScreen
from allure_tui.ui.widgets.prompt import Request
from allure_tui.ui.widgets.tabs import TestsTab
from allure_tui.ui.widgets.text_page import TextPage


class FilteringKeys(PanesScreen):
    SECTION = "Find"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "filter", "find", tooltip="Filter the tests; in a text, search"),
        Binding("f", "toggle_term('is:failing')", tooltip="Only failures"),
        Binding("K", "toggle_term('is:flaky')", tooltip="Only flaky tests"),
        Binding("R", "toggle_term('is:retried')", tooltip="Only retried tests"),
        Binding("F", "toggle_term('is:flipped')", tooltip="Only flipped tests"),
        Binding("s", "next_sort", tooltip="Sort by status, name, duration, attempts or arrival"),
        Binding("v", "next_grouping", "group", tooltip="Group by suite, environment, cause or category"),
    ]

    def action_filter(self) -> None:
        tests = self.session.tests
        before = tests.query

        def apply(text: str) -> None:
            tests.filter_by(Query.parse(text))
            if tests.query.mistake:
                raise InputError(tests.query.mistake)

        self._go_to_tests()
        request = Request(
            label="/",
            text=f"{before.text.rstrip()} " if before.text else "",
            placeholder="text, status:failed, is:flipped, env:chrome, label:severity=critical",
            on_change=apply,
            on_cancel=lambda: tests.filter_by(before),
            complete=complete,
        )
        self.ask_for(request)

    def action_search(self) -> None:
        if isinstance(self.front, TextPage):
            self.ask_for(Request("Search", placeholder="Enter finds it; then n and N", on_submit=self.front.search))

    def action_toggle_term(self, term: str) -> None:
        self._go_to_tests()
        tests = self.session.tests
        tests.filter_by(tests.query.toggled(term))

    def action_next_sort(self) -> None:
        self._go_to_tests()
        tests = self.session.tests
        tests.sort_by(after(tests.sort, SORTS))
        self.tell(f"Sorted by {tests.sort}.")

    def action_next_grouping(self) -> None:
        self._go_to_tests()
        tests = self.session.tests
        tests.group_by(after(tests.grouping, list(GROUPINGS)))
        if tests.grouping == "none":
            self.tell("Not grouped.")
        else:
            self.tell(f"Grouped by {tests.grouping}. Enter folds and unfolds a group.")

    def _go_to_tests(self) -> None:
        self.go_to_pane(self.query_one(TestsTab))
