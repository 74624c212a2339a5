"""Draw lanes over wall time."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np

from allure_tui.replay.columns import Numbers
from allure_tui.text import Line, shorten_in_the_middle
from allure_tui.text.lines import FLAKY, cells_of
from allure_tui.text.wording import HOUR, MINUTE, SECOND
from allure_tui.workers.schedule import LaneTimes, Schedule

_IDLE, _TEST, _END_OF_A_TEST, _FIXTURE, _FLAKE, _FAILURE = range(6)
_SIGNS = [(" ", "text"), ("▆", "passed"), ("▄", "passed"), ("░", "warning"), (FLAKY, "flip"), ("✗", "failed")]
LEGEND: Line = [
    *(_SIGNS[_TEST], (" tests  ", "dim")),
    *(_SIGNS[_FIXTURE], (" fixtures  ", "dim")),
    *(_SIGNS[_FAILURE], (" failed  ", "dim")),
    *(_SIGNS[_FLAKE], (" failed, then passed", "dim")),
]
_CELLS_OF_A_LONG_TEST = 3
_CELLS_OF_A_TICK = 12
_STEPS = [
    1,
    2,
    5,
    10,
    20,
    50,
    100,
    200,
    500,
    *(unit * count for unit in (SECOND, MINUTE) for count in (1, 2, 5, 10, 30)),
]


class Window(NamedTuple):
    """The stretch of time that so many cells show."""

    start: float
    length: float
    cells: int

    @classmethod
    def of_the_whole(cls, schedule: Schedule, cells: int) -> "Window":
        return cls(schedule.start, schedule.wall_time + 1, cells)

    @property
    def cell_time(self) -> float:
        return self.length / self.cells

    @property
    def edges(self) -> Numbers:
        return np.linspace(self.start, self.start + self.length, self.cells + 1)

    def cell_at(self, time: float) -> int:
        return int((time - self.start) // self.cell_time)


def name_width(schedule: Schedule, width: int) -> int:
    return min(width // 3, max(cells_of(each.lane.name) for each in schedule.times))


def lane_name(times: LaneTimes, width: int) -> str:
    """Return it in exactly so many cells."""
    name = times.lane.name
    name = shorten_in_the_middle(name, width if cells_of(name) == len(name) else max(1, width // 2))
    return name + " " * (width - cells_of(name))


def bar(times: LaneTimes, window: Window, selected: range = range(0)) -> Line:
    """A cell shows a failure if it has any, and else what took most of it. Those that are `selected` stand out."""
    edges = window.edges
    tests = times.tests
    kinds = np.where(tests.touch(edges), _TEST, _IDLE)

    is_long = tests.stops - tests.starts >= _CELLS_OF_A_LONG_TEST * window.cell_time
    kinds[np.diff(np.searchsorted(tests.stops[is_long], edges, "right")) > 0] = _END_OF_A_TEST
    kinds[times.fixtures.covered(edges) > tests.covered(edges)] = _FIXTURE
    kinds[times.flakes.touch(edges)] = _FLAKE
    kinds[times.failures.touch(edges)] = _FAILURE

    line = []
    for (kind, is_selected), cells in groupby((kind, cell in selected) for cell, kind in enumerate(kinds.tolist())):
        sign, role = _SIGNS[kind]
        count = len(list(cells))
        line.append(_selected(kind, count) if is_selected else (sign * count, role))
    return line


def _selected(kind: int, count: int) -> tuple[str, str]:
    sign, role = _SIGNS[kind]
    return (sign * count, f"{role} reverse") if kind in (_FLAKE, _FAILURE) else ("█" * count, "accent")


def axis(window: Window, origin: float) -> Line:
    """Label round times since the run began."""
    row = ""
    for cell, label in _ticks(window, origin):
        if len(row) <= cell <= window.cells - len(label):
            row = f"{row.ljust(cell)}{label} "
    return [(row.rstrip(), "dim")]


def _ticks(window: Window, origin: float) -> Iterator[tuple[int, str]]:
    least = _CELLS_OF_A_TICK * window.cell_time
    step = next((step for step in _STEPS if step >= least), -(-least // HOUR) * HOUR)
    first = -(-(window.start - origin) // step) * step
    for time in np.arange(first, window.start + window.length - origin, step).tolist():
        yield window.cell_at(origin + time), f"|{_since_the_start(round(time))}"


def _since_the_start(ms: int) -> str:
    """As in "2 min 30 s"."""
    minutes, rest = divmod(ms, MINUTE)
    hours, minutes = divmod(minutes, 60)
    parts = ((hours, "h"), (minutes, "min"), (rest / SECOND, "s"))
    return " ".join(f"{count:g} {unit}" for count, unit in parts if count) or "0"
