"""Actions on the timeline: where the cursor is, and which order it runs through."""

from collections.abc import Sequence
from typing import TypeVar

from allure_tui.desk.desk import Desk
from allure_tui.desk.navigation import open_detail
from allure_tui.panels.detail import DetailPage
from allure_tui.panels.panel import FAR
from allure_tui.panels.viewer import Viewer
from allure_tui.replay.orders import ORDERS, Order
from allure_tui.retries.dialects import DIALECTS

_T = TypeVar("_T")
_BATCHES = (1, 2, 5, 10, 100, 300)
_LEAPS = 20


def after(current: _T, choices: Sequence[_T], by: int = 1) -> _T:
    return choices[(choices.index(current) + by) % len(choices)]


def step(desk: Desk, by: int) -> None:
    if not isinstance(page := desk.current, DetailPage):
        desk.session.go_to(desk.session.position + by)
    elif len(page.siblings) > 1:
        open_detail(desk, after(page.attempt, page.siblings, by), replacing=True)
    else:
        desk.tell("This test has no other attempt.")


def leap(desk: Desk, by: int) -> None:
    desk.session.go_to(desk.session.position + by * max(2, desk.session.view.size // _LEAPS))


def to_edge(desk: Desk, by: int) -> None:
    desk.session.go_to(by * FAR)


def play_or_pause(desk: Desk) -> None:
    if isinstance(desk.current, Viewer):
        desk.current.move(desk.current.height - 1)
    else:
        desk.session.playhead.toggle()
        desk.session.show_position()


def restart(desk: Desk) -> None:
    desk.session.playhead.restart()
    desk.session.show_position()


def change_speed(desk: Desk, by: int) -> None:
    desk.session.playhead.change_speed(by)
    desk.tell(f"Speed {desk.session.playhead.speed:g}×")


def next_flip(desk: Desk, by: int) -> None:
    if isinstance(viewer := desk.current, Viewer):
        viewer.search(viewer.needle, backwards=by < 0)
    elif (position := desk.session.view.next_flip(desk.session.position, by < 0)) is not None:
        _show_arrival(desk, position - 1)
    else:
        desk.tell("There is no earlier flip." if by < 0 else "There is no later flip. N goes to the one before.")


def to_breach(desk: Desk) -> None:
    view = desk.session.view
    track = view.tracks.get(desk.gate.target)
    if view.breach and not (desk.active in ("gate", "timeline") and track and track.first_breach):
        desk.gate.put_cursor(view.run.rules.index(view.breach.rule))
        _show_arrival(desk, view.breach.position - 1, view.trigger)
    elif track and track.first_breach:
        _show_arrival(desk, track.first_breach - 1)
    else:
        desk.tell("Nothing is breached in this order. Press o for another.")


def to_arrival(desk: Desk) -> None:
    if desk.attempt and (arrival := desk.session.arrival_of(desk.attempt)) is not None:
        _show_arrival(desk, arrival)
    else:
        desk.tell("Select a test first.")


def _show_arrival(desk: Desk, arrival: int, selected: int | None = None) -> None:
    """As if it had just been stepped to, so that the counts show what it changed."""
    desk.close_pages()
    desk.session.go_to(arrival + 1)
    desk.session.playhead.came_from = arrival
    desk.session.tests.select(arrival if selected is None else selected)


def next_order(desk: Desk, by: int) -> None:
    desk.session.order = Order(name := after(desk.session.order.name, list(ORDERS), by))
    desk.session.apply()
    desk.tell(f"Order {name}: {ORDERS[name]}.")


def next_batch(desk: Desk) -> None:
    session = desk.session
    larger = [size for size in _BATCHES if size > session.batch] if session.batch < session.view.size else []
    session.batch = larger[0] if larger else 1
    session.apply()
    desk.tell(f"Allure judges after every {f'{session.batch} results' if larger else 'result'}.")


def next_dialect(desk: Desk) -> None:
    desk.session.dialect = dialect = after(desk.session.dialect, list(DIALECTS.values()))
    desk.session.apply()
    desk.tell(f"Grouped as in {dialect.release}.")
