"""`allure-tui workers`, as text and JSON. The explorer shows the same parts."""

from collections.abc import Iterator
from heapq import nlargest
from typing import Any

from allure_tui.formats.writers import PYTEST
from allure_tui.model.attempt import IN_A_REPORT
from allure_tui.report.lanes import LEGEND, Window, axis, bar, lane_name, name_width
from allure_tui.report.parts import attempt_line, heading
from allure_tui.text import Line, Linked, duration, plural, shorten
from allure_tui.workers.lanes import Lanes
from allure_tui.workers.schedule import FixtureCost, LaneTimes, Schedule

_MOST_LANES = 64
_WORTH_SAYING = 0.1
"""Of the wall time."""
_LONGEST_NAME = 50
_LEAST_FIXTURE_MS = 50
_MOST_SLOW = 5
TIME_CELLS = 9


def headline(schedule: Schedule) -> Line:
    """Answer why the run took as long as it did."""
    if not schedule.times:
        return [(what_is_missing(schedule.lanes), "warning")]
    return [*_balance(schedule), (_slowest(schedule), "text")]


def _balance(schedule: Schedule) -> Line:
    wall = duration(schedule.wall_time)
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


def _slowest(schedule: Schedule) -> str:
    test = schedule.slowest_tests[0]
    sentence = f" The slowest test is {shorten(test.name, _LONGEST_NAME)}, at {duration(test.duration)}."
    for fixture in _worth_listing(schedule.slowest_fixtures)[:1]:
        times = f" in {fixture.runs:,} runs" if fixture.runs > 1 else ""
        sentence += f" The fixture {shorten(fixture.name, _LONGEST_NAME)} takes {duration(fixture.total)}{times}."
    return sentence


def _worth_listing(fixtures: list[FixtureCost]) -> list[FixtureCost]:
    return [fixture for fixture in fixtures if fixture.total >= _LEAST_FIXTURE_MS]


def what_is_missing(lanes: Lanes) -> str:
    """Say why some or all of the results are on no known worker, and how to mend that."""
    untimed = next((attempt for attempt in lanes.current if not attempt.has_start), None) if lanes.untimed else None
    if untimed and untimed.marks & IN_A_REPORT:
        way = "install allure-pytest and add --alluredir" if untimed.writer == PYTEST.name else "add an Allure adapter"
        which = f"{plural(lanes.untimed, 'result')} are on no lane" if lanes.all else "There are no lanes"
        return f"{which}: a report such as {untimed.file} gives its tests no worker and no start. For those, {way}."
    if lanes.untimed:
        return f"Left out, for want of a real start: {plural(lanes.untimed, 'result')}."
    if not (lanes.all and all(lane.thread for lane in lanes.all)):
        effect = "a lane may hold several workers" if lanes.all else "there are no lanes"
        return f"The label thread is missing, so {effect}. An Allure adapter writes it, with the label host."
    return ""


def notes(lanes: Lanes) -> list[Line]:
    """What the lanes leave out."""
    missing = what_is_missing(lanes) if lanes.all else ""
    earlier = f"Left out, as of an earlier run: {plural(lanes.left_over, 'result')}." if lanes.left_over else ""
    return [[(note, "warning")] for note in (missing, earlier) if note]


def lane_time(times: LaneTimes) -> Line:
    return [(f"{duration(times.stop - times.start):>{TIME_CELLS}}", "dim")]


def workers_lines(schedule: Schedule, width: int) -> Iterator[Line]:
    yield headline(schedule)
    yield from notes(schedule.lanes)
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
        yield from heading("Slowest fixtures", "in all")
    for fixture in fixtures:
        runs = f"  {fixture.runs:,} runs of up to {duration(fixture.longest)}" if fixture.runs > 1 else ""
        yield [(f"{duration(fixture.total):>{TIME_CELLS}}  {fixture.name}", "text"), (runs, "dim")]


def workers_document(schedule: Schedule) -> dict[str, Any]:
    has_lanes = bool(schedule.times)
    return {
        "lanes": [_lane(times) for times in sorted(schedule.times, key=lambda each: -each.stop)],
        "wall_time": schedule.wall_time if has_lanes else None,
        "even_split": schedule.even_split if has_lanes else None,
        "slowest_tests": [
            {"name": test.name, "full_name": test.full_name or None, "duration": test.duration}
            for test in schedule.slowest_tests
        ],
        "slowest_fixtures": [fixture._asdict() for fixture in schedule.slowest_fixtures],
        "missing": what_is_missing(schedule.lanes) or None,
    }


def _lane(times: LaneTimes) -> dict[str, Any]:
    lane = times.lane
    return {
        "input": lane.input,
        "host": lane.host or None,
        "thread": lane.thread or None,
        "tests": times.test_count,
        "start": times.start,
        "stop": times.stop,
        "busy": round(times.busy),
    }
