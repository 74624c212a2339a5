"""Actions that filter, sort and group the tests."""

from allure_tui.desk.desk import Desk
from allure_tui.desk.navigation import show_tab
from allure_tui.desk.prompt import Prompt
from allure_tui.desk.replaying import after
from allure_tui.errors import InputError
from allure_tui.explorer.groups import GROUPINGS
from allure_tui.explorer.query import Query
from allure_tui.explorer.test_list import SORTS
from allure_tui.panels.viewer import Viewer


def start_filter(desk: Desk) -> None:
    if isinstance(viewer := desk.current, Viewer):
        desk.prompt = Prompt("Search", on_submit=viewer.search, hint="Enter finds it; then n and N")
        return
    before = desk.session.tests.query

    def apply(text: str) -> None:
        _filter_by(desk, query := Query.parse(text))
        if query.mistake:
            raise InputError(query.mistake)

    show_tab(desk, 0)
    hint = "text, status:failed, is:flipped, env:chrome, label:severity=critical"
    text = before.text and f"{before.text.rstrip()} "
    desk.prompt = Prompt("/", text, apply, on_cancel=lambda: _filter_by(desk, before), hint=hint)


def toggle_term(desk: Desk, term: str) -> None:
    _filter_by(desk, desk.session.tests.query.toggled(term))


def _filter_by(desk: Desk, query: Query) -> None:
    show_tab(desk, 0)
    desk.session.tests.query = query
    desk.session.tests.refresh()


def next_sort(desk: Desk) -> None:
    show_tab(desk, 0)
    tests = desk.session.tests
    tests.sort = after(tests.sort, SORTS)
    tests.refresh()
    desk.tell(f"Sorted by {tests.sort}.")


def next_grouping(desk: Desk) -> None:
    show_tab(desk, 0)
    desk.session.tests.group_by(grouping := after(desk.session.tests.grouping, list(GROUPINGS)))
    desk.tell("Not grouped." if grouping == "none" else f"Grouped by {grouping}. Enter folds and unfolds a group.")
