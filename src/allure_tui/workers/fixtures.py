"""When fixtures ran, and on which lanes. That takes every container, so it is read only for the view of the workers."""

from collections.abc import Iterator
from typing import NamedTuple

from allure_tui.background import paced
from allure_tui.formats.containers import containers_in
from allure_tui.model.fields import milliseconds, records, text, texts
from allure_tui.text.wording import DAY
from allure_tui.workers.lanes import Lane, Lanes, start_of, stop_of


class FixtureRun(NamedTuple):
    name: str
    start: float
    stop: float


def fixtures_by_lane(lanes: Lanes) -> dict[Lane, list[FixtureRun]]:
    """A fixture is on the lane of the first test that it ran for."""
    children_of: dict[str, list[str]] = {}
    found: list[tuple[list[FixtureRun], list[str]]] = []
    for folder in {lane.attempts[0].folder for lane in lanes.all}:
        for container in containers_in(folder):
            children = children_of[text(container.get("uuid"))] = texts(container.get("children"))
            fixtures = [*_runs_in(container.get("befores"), ""), *_runs_in(container.get("afters"), " (tear-down)")]
            if fixtures:
                found.append((fixtures, children))

    by_lane: dict[Lane, list[FixtureRun]] = {lane: [] for lane in lanes.all}
    if not found:
        return by_lane
    lane_of = {attempt.uuid(): lane for lane in lanes.all for attempt in paced(lane.attempts)}
    for fixtures, children in paced(found):
        if lane := next(filter(None, map(lane_of.get, _descendants(children, children_of))), None):
            by_lane[lane] += [fixture for fixture in fixtures if _is_near(fixture, lane)]
    return by_lane


def _runs_in(entries: object, remark: str) -> Iterator[FixtureRun]:
    for entry in records(entries):
        start = milliseconds(entry.get("start"))
        stop = milliseconds(entry.get("stop"))
        if start is not None and stop is not None and start < stop:
            name = text(entry.get("name")).partition("::")[0]  # pytest numbers the finalisers of a fixture
            yield FixtureRun((name or "(no name)") + remark, start, stop)


def _descendants(children: list[str], children_of: dict[str, list[str]]) -> Iterator[str]:
    seen = set()
    waiting = children[::-1]
    while waiting:
        uuid = waiting.pop()
        if uuid not in seen:
            seen.add(uuid)
            yield uuid
            waiting += reversed(children_of.get(uuid, ()))


def _is_near(fixture: FixtureRun, lane: Lane) -> bool:
    """Otherwise one of its times is a placeholder."""
    return start_of(lane.attempts[0]) - DAY < fixture.start and fixture.stop < stop_of(lane.attempts[-1]) + DAY
