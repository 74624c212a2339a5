"""`allure-tui workers`, as text and JSON. The explorer shows the same parts."""

from collections.abc import Iterator
from heapq import nlargest
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from allure_tui.analysis.lanes import Lanes
from allure_tui.analysis.schedule import FixtureCost, LaneTimes, Schedule
from allure_tui.formats.writers import PYTEST
from allure_tui.model.text import Line, Linked, duration, plural, shorten, shorten_in_the_middle, some
from allure_tui.model.text.lines import FLAKY, cells_of
from allure_tui.model.text.wording import HOUR, MINUTE, SECOND
from allure_tui.replay.columns import Numbers
from allure_tui.report.parts import attempt_line
from allure_tui.report.section import heading

_IDLE, _MOSTLY_IDLE, _PARTLY_IDLE, _TEST, _END_OF_A_TEST, _FIXTURE, _FLAKE, _FAILURE = range(8)
_SIGNS = [
    (" ", "text"),
    ("·", "dim"),
    ("━", "passed"),
    ("▆", "passed"),
    ("▄", "passed"),
    ("░", "warning"),
    (FLAKY, "flip"),
    ("✗", "failed"),
]
_PARTLY_BUSY = 0.25
_BUSY = 0.75
"""A cell is drawn in full if tests and fixtures took this share of its time."""
LEGEND: Line = [
    *(_SIGNS[_TEST], (" tests  ", "dim")),
    *(_SIGNS[_PARTLY_IDLE], _SIGNS[_MOSTLY_IDLE], (" gaps  ", "dim")),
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

_MOST_LANES = 64
_WORTH_SAYING = 0.1
"""A delay or a saving is mentioned only if it is above this share of the wall time."""
_MUCH_OF_A_RUN = 0.25
_LONGEST_NAME = 50
_LEAST_FIXTURE_MS = 50
_MOST_SLOW = 5
TIME_CELLS = 9


class Window(NamedTuple):
    """The stretch of time that a row of cells shows."""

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
    """Return a lane's name in exactly `width` cells."""
    name = times.lane.name
    name = shorten_in_the_middle(name, width if cells_of(name) == len(name) else max(1, width // 2))
    return name + " " * (width - cells_of(name))


def bar(times: LaneTimes, window: Window, selected: range = range(0)) -> Line:
    """Draw a lane. A cell shows a failure if it has one, or else how busy it was, and with what."""
    edges = window.edges
    tests = times.tests
    kinds = np.where(tests.touch(edges), _TEST, _IDLE)

    is_long = tests.stops - tests.starts >= _CELLS_OF_A_LONG_TEST * window.cell_time
    kinds[np.diff(np.searchsorted(tests.stops[is_long], edges, "right")) > 0] = _END_OF_A_TEST
    kinds[times.fixtures.covered(edges) > tests.covered(edges)] = _FIXTURE
    busy = times.work.covered(edges) / window.cell_time
    has_work = kinds != _IDLE
    kinds[(busy < _BUSY) & has_work] = _PARTLY_IDLE
    kinds[(busy < _PARTLY_BUSY) & has_work] = _MOSTLY_IDLE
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
    """Return a time such as "2 min 30 s"."""
    minutes, rest = divmod(ms, MINUTE)
    hours, minutes = divmod(minutes, 60)
    parts = ((hours, "h"), (minutes, "min"), (rest / SECOND, "s"))
    return " ".join(f"{count:g} {unit}" for count, unit in parts if count) or "0"


def headline(schedule: Schedule) -> Line:
    """Answer why the run took as long as it did."""
    if not schedule.times:
        return [(what_is_missing(schedule.lanes), "warning")]
    if schedule.spent.is_mostly_between_tests:
        return _mostly_between_tests(schedule)
    sentences = [_share_between_tests(schedule) + ".", _slowest_test(schedule), _slowest_fixture(schedule)]
    return [*_balance(schedule), (_following(sentences), "text")]


def _following(sentences: list[str]) -> str:
    return "".join(f" {sentence}" for sentence in sentences if sentence)


def _share_between_tests(schedule: Schedule) -> str:
    spent = schedule.spent
    percent = round(100 * spent.between_tests / spent.total) if spent.total else 0
    return f"{min(percent, 99) if spent.in_tests else percent}% of the time lay between tests"


def _mostly_between_tests(schedule: Schedule) -> Line:
    """Say where the time went. Sharing the tests out differently would not bring it back, so no split is offered."""
    spent = schedule.spent
    wall = duration(schedule.wall_time)
    of_the_whole = f"the run's {wall}"
    if duration(spent.total) != wall:
        of_the_whole = f"{duration(spent.total)} on all lanes together, in a run of {wall}"
    sentences = [f"Tests took {duration(spent.in_tests)} of {of_the_whole}."]
    if spent.in_fixtures > _WORTH_SAYING * spent.between_tests:
        sentences += [f"Fixtures took {duration(spent.in_fixtures)}.", _slowest_fixture(schedule)]
    unexplained = spent.between_tests - spent.in_fixtures
    if unexplained > _WORTH_SAYING * spent.total:
        sentences.append(
            f"The results do not show what took {duration(unexplained)}: look at start-up, hooks and waits."
        )
    if schedule.slowest_tests[0].duration > _MUCH_OF_A_RUN * schedule.wall_time:
        sentences.append(_slowest_test(schedule))
    return [(f"{_share_between_tests(schedule)}.", "strong"), (_following(sentences), "text")]


def _balance(schedule: Schedule) -> Line:
    wall = duration(schedule.wall_time)
    if schedule.has_inferred_lanes:
        return [(f"The run took {wall}", "strong"), (f", on up to {plural(schedule.workers, 'lane')} at once.", "text")]
    if schedule.workers == 1:
        return [(f"The run took {wall}", "strong"), (f", on one {_kind_of_lane(schedule)} at a time.", "text")]

    pole = schedule.long_pole
    delay = pole.start - schedule.start
    late = f" began {duration(delay)} late and" if delay > _WORTH_SAYING * schedule.wall_time else ""
    sentences = f": it{late} ends after {wall}. {_even_split(schedule)}"
    return [(f"{pole.lane.name} is the long pole", "strong"), (sentences, "text")]


def _even_split(schedule: Schedule) -> str:
    split = f"An even split over {plural(schedule.workers, _kind_of_lane(schedule))}"
    saving = schedule.wall_time - schedule.even_split
    if saving <= _WORTH_SAYING * schedule.wall_time:
        return f"{split} would save little."
    return f"{split} could take {duration(schedule.even_split)}, and save up to {duration(saving)}."


def _kind_of_lane(schedule: Schedule) -> str:
    return "worker" if all(lane.thread for lane in schedule.lanes.all) else "shard"


def _slowest_test(schedule: Schedule) -> str:
    test = schedule.slowest_tests[0]
    return f"The slowest test is {shorten(test.name, _LONGEST_NAME)}, at {duration(test.duration)}."


def _slowest_fixture(schedule: Schedule) -> str:
    for fixture in _worth_listing(schedule.slowest_fixtures):
        times = f" in {fixture.runs:,} runs" if fixture.runs > 1 else ""
        return f"The fixture {shorten(fixture.name, _LONGEST_NAME)} takes {duration(fixture.total)}{times}."
    return ""


def _worth_listing(fixtures: list[FixtureCost]) -> list[FixtureCost]:
    return [fixture for fixture in fixtures if fixture.total >= _LEAST_FIXTURE_MS]


def what_is_missing(lanes: Lanes) -> str:
    """Say why some or all of the results are on no known worker, and how to fix that."""
    untimed = next((attempt for attempt in lanes.current if not attempt.has_start), None) if lanes.untimed else None
    if untimed and untimed.shares_its_file:
        way = "install allure-pytest and add --alluredir" if untimed.writer == PYTEST.name else "add an Allure adapter"
        which = f"{plural(lanes.untimed, 'result')} are on no lane" if lanes.all else "There are no lanes"
        return f"{which}: a report such as {untimed.file} gives its tests no worker and no start. For those, {way}."
    if lanes.untimed:
        return f"Left out, for want of a real start: {plural(lanes.untimed, 'result')}."
    if not (lanes.all and all(lane.thread for lane in lanes.all)):
        effect = "the workers are not known" if lanes.all else "there are no lanes"
        return f"The label thread is missing, so {effect}. An Allure adapter writes it, with the label host."
    return ""


def notes(schedule: Schedule) -> list[Line]:
    """Say what the lanes leave out, and which of them are inferred."""
    lanes = schedule.lanes
    found = []
    if schedule.has_inferred_lanes:
        found.append("Lanes with ~ are inferred from tests that overlap. Which tests shared a worker is not known.")
    if lanes.all and (missing := what_is_missing(lanes)):
        found.append(missing)
    if lanes.left_over:
        found.append(f"Left out, because they are from an earlier run: {plural(lanes.left_over, 'result')}.")
    if others := schedule.of_other_rounds:
        results = f"{plural(len(others), 'result')} in {some(sorted({each.folder.shown for each in others}))}"
        found.append(f"Left out, because they are from another run of the same tests: {results}.")
    return [[(note, "warning")] for note in found]


def lane_time(times: LaneTimes) -> Line:
    return [(f"{duration(times.stop - times.start):>{TIME_CELLS}}", "dim")]


def workers_lines(schedule: Schedule, width: int) -> Iterator[Line]:
    yield headline(schedule)
    yield from notes(schedule)
    if schedule.times:
        yield []
        yield from _chart(schedule, width)
    yield from slowest_lines(schedule)


def _chart(schedule: Schedule, width: int) -> Iterator[Line]:
    names = name_width(schedule, width)
    window = Window.of_the_whole(schedule, max(1, width - names - 1 - TIME_CELLS))
    last_to_end = set(nlargest(_MOST_LANES, schedule.times, key=lambda each: each.stop))
    for times in filter(last_to_end.__contains__, schedule.times):
        yield [(f"{lane_name(times, names)} ", "text"), *bar(times, window), *lane_time(times)]
    yield [(" " * (names + 1), "text"), *axis(window, schedule.start)]
    yield [(" " * (names + 1), "text"), *LEGEND]
    if left_out := len(schedule.times) - len(last_to_end):
        yield [(f"{plural(left_out, 'lane')} that ended earlier are left out. --json has them all.", "dim")]


def slowest_lines(schedule: Schedule, most: int = _MOST_SLOW) -> Iterator[Line]:
    if tests := [test for test in schedule.slowest_tests[:most] if test.duration]:
        yield from heading("Slowest tests")
    for test in tests:
        lane = schedule.lanes.lane_of(test)
        took = (f"{duration(test.duration):>{TIME_CELLS}}", "text")
        yield Linked([took, *attempt_line(test, [(f"  on {lane.name}", "dim")] if lane else [])], test)

    if fixtures := _worth_listing(schedule.slowest_fixtures)[:most]:
        yield from heading("Slowest fixtures", "by total time")
    for fixture in fixtures:
        runs = f"  {fixture.runs:,} runs of up to {duration(fixture.longest)}" if fixture.runs > 1 else ""
        yield [(f"{duration(fixture.total):>{TIME_CELLS}}  {fixture.name}", "text"), (runs, "dim")]


def workers_document(schedule: Schedule) -> dict[str, Any]:
    has_lanes = bool(schedule.times)
    return {
        "lanes": [_lane(times) for times in sorted(schedule.times, key=lambda each: -each.stop)],
        "wall_time": schedule.wall_time if has_lanes else None,
        "even_split": schedule.even_split if has_lanes else None,
        "time_spent": _time_spent(schedule) if has_lanes else None,
        "left_out": schedule.lanes.left_over + len(schedule.of_other_rounds),
        "slowest_tests": [
            {"name": test.name, "full_name": test.full_name or None, "duration": test.duration}
            for test in schedule.slowest_tests
        ],
        "slowest_fixtures": [fixture._asdict() for fixture in schedule.slowest_fixtures],
        "missing": what_is_missing(schedule.lanes) or None,
    }


def _time_spent(schedule: Schedule) -> dict[str, int]:
    spent = schedule.spent
    return {
        "tests": round(spent.in_tests),
        "between_tests": round(spent.between_tests),
        "fixtures": round(spent.in_fixtures),
    }


def _lane(times: LaneTimes) -> dict[str, Any]:
    lane = times.lane
    return {
        "input": lane.input,
        "host": lane.host or None,
        "thread": lane.thread or None,
        "inferred": lane.is_inferred,
        "tests": times.test_count,
        "start": times.start,
        "stop": times.stop,
        "busy": round(times.work.total),
    }
