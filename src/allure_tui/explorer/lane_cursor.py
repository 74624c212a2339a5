"""Which attempt is selected among the lanes, and which stretch of time is in view."""

from bisect import bisect_left

from allure_tui.analysis.lanes import Lane, start_of, stop_of
from allure_tui.analysis.schedule import Schedule
from allure_tui.model.attempt import Attempt
from allure_tui.report.workers import Window


class LaneCursor:
    """The cursor starts on the longest test of the lane that ends last."""

    def __init__(self, schedule: Schedule) -> None:
        self._schedule = schedule
        self._whole = Window.of_the_whole(schedule, cells=1)
        self.window = self._whole
        self.row = schedule.times.index(schedule.long_pole)
        self.attempt = max(self.lane.attempts, key=lambda attempt: attempt.duration)

    @property
    def lane(self) -> Lane:
        return self._schedule.times[self.row].lane

    @property
    def zoom(self) -> int:
        return round(self._whole.length / self.window.length)

    @property
    def cells(self) -> range:
        """The cells that the selected attempt covers."""
        first = self.window.cell_at(start_of(self.attempt))
        return range(first, max(first, self.window.cell_at(stop_of(self.attempt) - 1)) + 1)

    def resize(self, cells: int) -> None:
        self.window = self.window._replace(cells=cells)

    def zoom_by(self, steps: int) -> None:
        """A cell is never less than a millisecond."""
        length = self.window.length / 2**steps
        if steps < 0 or length >= self.window.cells:
            self._centre(min(length, self._whole.length))

    def go_to_row(self, row: int, cell: int | None = None) -> None:
        """Go to a lane, and select the test that ran at the same time or at the given cell."""
        time = self._middle if cell is None else self.window.start + (cell + 0.5) * self.window.cell_time
        self.row = max(0, min(row, len(self._schedule.times) - 1))
        after = bisect_left(self.lane.attempts, time, key=start_of)
        nearest = self.lane.attempts[max(0, after - 1) : after + 1]
        self._select(min(nearest, key=lambda attempt: _distance(attempt, time)))

    def step(self, by: int) -> None:
        """Go to the next test or, where many share a cell, to the first of the next cell."""
        attempts = self.lane.attempts
        index = self.lane.index_of(self.attempt) + by
        if len(attempts) > self.window.cells and self.window.cell_time > 2:
            edge = self.window.start + (self.cells.start + (by > 0)) * self.window.cell_time
            in_the_next_cell = bisect_left(attempts, edge, key=start_of) - (by < 0)
            index = max(index, in_the_next_cell) if by > 0 else min(index, in_the_next_cell)
        self._select(attempts[max(0, min(index, len(attempts) - 1))])

    def go_to_next(self, attempts: list[Attempt]) -> bool:
        """Select the next of these attempts, or else the first. Return False if there are none."""
        after = attempts.index(self.attempt) + 1 if self.attempt in attempts else 0
        for attempt in attempts[after:] + attempts[:after]:
            if (row := self._schedule.row_of(attempt)) is not None:
                self.row = row
                self._select(attempt)
                return True
        return False

    @property
    def _middle(self) -> float:
        return start_of(self.attempt) + self.attempt.duration / 2

    def _select(self, attempt: Attempt) -> None:
        self.attempt = attempt
        if self.cells.stop <= 0 or self.cells.start >= self.window.cells:
            self._centre(self.window.length)

    def _centre(self, length: float) -> None:
        latest = self._whole.start + self._whole.length - length
        start = max(self._whole.start, min(self._middle - length / 2, latest))
        self.window = Window(start, length, self.window.cells)


def _distance(attempt: Attempt, time: float) -> float:
    """Return how far a time lies from the attempt. A time during the attempt gives a negative number."""
    return max(start_of(attempt) - time, time - stop_of(attempt))
