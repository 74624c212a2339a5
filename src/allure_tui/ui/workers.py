"""The page of workers: a lane for each, over wall time."""

from functools import lru_cache
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType

from allure_tui.analysis.lanes import start_of
from allure_tui.analysis.schedule import Schedule
from allure_tui.explorer.lane_cursor import LaneCursor
from allure_tui.explorer.session import Session
from allure_tui.model.attempt import Attempt
from allure_tui.model.text import GLYPHS, Line, duration
from allure_tui.model.text.wrap import clipped, spread
from allure_tui.report import workers
from allure_tui.report.parts import title_spans
from allure_tui.report.workers import LEGEND, axis, bar, lane_name, name_width
from allure_tui.ui.base.pane import Pane
from allure_tui.ui.base.state import Followed
from allure_tui.ui.messages import Changed

_ROWS_UNDER_THE_LANES = 2
_ROWS_OF_TWO_HEADINGS = 4
_BARS_KEPT = 256


class WorkersPage(Pane):
    """The lanes scroll between the headline and the axis. If they are few, the slowest tests and fixtures follow."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("right,l", "step(1)", "test", key_display="←→", tooltip="Go along a worker's tests"),
        Binding("left,h", "step(-1)"),
        Binding("plus,equals_sign", "zoom(1)", "zoom", key_display="+ -", tooltip="Zoom the lanes in or out"),
        Binding("minus", "zoom(-1)"),
        Binding("n", "next_failure", "failure", tooltip="Go to the next failure"),
        Binding("s", "next_slow_test", "slowest", tooltip="Go to the next of the slowest tests"),
    ]
    HINTS: ClassVar[tuple[str, ...]] = ("enter", "right", "plus", "n", "s", "r", "escape")
    FOLLOWS: ClassVar[Followed] = ()

    def __init__(self, session: Session, schedule: Schedule) -> None:
        super().__init__(session)
        self._schedule = schedule
        self._cursor = LaneCursor(schedule)
        self._bar = lru_cache(_BARS_KEPT)(bar)
        self._headline = [workers.headline(schedule), *workers.notes(schedule)]
        self._rows: list[Line] = []
        self._lanes_in_view = range(0)
        self._first_lane_row = 0
        self._name_cells = 0

    def title(self) -> Line:
        return [("Workers", "strong"), (" ─ ", "border"), *LEGEND]

    @property
    def target(self) -> Attempt:
        return self._cursor.attempt

    def prepare(self) -> int:
        width = self.row_width
        height = self.size.height
        self._name_cells = name_width(self._schedule, width) + len("▸ ")
        self._cursor.resize(max(1, width - self._name_cells - workers.TIME_CELLS))

        rows = [*clipped(self._headline, width, height // 3), []]
        self._first_lane_row = len(rows)
        self._keep_the_cursor_in_view(max(1, height - len(rows) - _ROWS_UNDER_THE_LANES))
        rows += map(self._lane, self._lanes_in_view)
        rows += [self._axis(), self._selection()]

        of_each = (height - len(rows) - _ROWS_OF_TWO_HEADINGS) // 2
        self._rows = [*rows, *workers.slowest_lines(self._schedule, max(0, of_each))][:height]
        return len(self._rows)

    def row(self, index: int) -> Line:
        return self._rows[index]

    def _keep_the_cursor_in_view(self, room: int) -> None:
        lanes = len(self._schedule.times)
        top = self._lanes_in_view.start
        if not top <= self._cursor.row < top + room:
            top = self._cursor.row - room // 2
        top = max(0, min(top, lanes - room))
        self._lanes_in_view = range(top, min(lanes, top + room))

    def _lane(self, row: int) -> Line:
        times = self._schedule.times[row]
        is_selected = row == self._cursor.row
        name = lane_name(times, self._name_cells - len("▸ "))
        label = (f"▸{name} ", "accent") if is_selected else (f" {name} ", "text")
        cells = self._bar(times, self._cursor.window, self._cursor.cells if is_selected else range(0))
        return [label, *cells, *workers.lane_time(times)]

    def _axis(self) -> Line:
        zoom = [(f" {self._cursor.zoom:,}×", "accent")] if self._cursor.zoom > 1 else []
        ticks = axis(self._cursor.window, self._schedule.start)
        return spread([(" " * self._name_cells, "text"), *ticks], zoom, self.row_width)

    def _selection(self) -> Line:
        attempt = self._cursor.attempt
        times = f"  began at {duration(start_of(attempt) - self._schedule.start)}, took {duration(attempt.duration)}"
        lanes = len(self._schedule.times)
        place = f"  lane {self._cursor.row + 1} of {lanes}" if len(self._lanes_in_view) < lanes else ""
        title = title_spans(attempt, max(1, self.row_width - len(times) - len(place) - 3))
        line = [(f" {GLYPHS[attempt.status]} ", attempt.status), *title, (times, "dim")]
        return spread(line, [(place, "dim")], self.row_width)

    def action_move(self, by: int) -> None:
        self._cursor.go_to_row(self._cursor.row + by)

    def action_step(self, by: int) -> None:
        self._cursor.step(by)

    def action_zoom(self, steps: int) -> None:
        self._cursor.zoom_by(steps)

    def action_next_failure(self) -> None:
        if not self._cursor.go_to_next(self._schedule.failures):
            self.tell("No test on a lane has failed.")

    def action_next_slow_test(self) -> None:
        self._cursor.go_to_next(self._schedule.slowest_tests)

    def on_click(self, event: events.Click) -> None:
        """A click on the test that is already selected opens it."""
        event.prevent_default()
        offset = event.get_content_offset(self)
        place = offset.y - self._first_lane_row if offset else -1
        if offset and 0 <= place < len(self._lanes_in_view):
            before = self._cursor.attempt
            self._cursor.go_to_row(self._lanes_in_view[place], cell=offset.x - 1 - self._name_cells)
            if self._cursor.attempt is before:
                self.action_open()
            self.post_message(Changed())

    def on_mouse_scroll_down(self) -> None:
        self.action_move(1)
        self.redraw()

    def on_mouse_scroll_up(self) -> None:
        self.action_move(-1)
        self.redraw()
