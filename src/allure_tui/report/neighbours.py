"""What ran just before a test on its worker, and what ran at the same time."""

from collections.abc import Iterator
from itertools import islice

from allure_tui.analysis.lanes import Lane, Lanes, restarts_the_worker
from allure_tui.model.attempt import Attempt
from allure_tui.model.text import Line
from allure_tui.report.parts import and_more, attempt_line
from allure_tui.report.section import heading

_MOST_BEFORE = 3
MOST_ALONGSIDE = 5


def just_before(attempt: Attempt, lanes: Lanes, most: int) -> list[Attempt]:
    """Return the tests that ran just before an attempt on its worker, the latest first.

    That is not known on a shard, nor where several tests ran at once under the thread's name.
    """
    lane = lanes.lane_of(attempt)
    return _ended_before(attempt, lane, most) if lane and lane.thread and not lane.is_shared else []


def _ended_before(attempt: Attempt, lane: Lane, most: int) -> list[Attempt]:
    others = (
        each
        for each in lane.before(attempt)
        if each.status != "skipped" and (each.key is None or each.key != attempt.key)
    )
    return list(islice(others, most))


def neighbour_lines(attempt: Attempt, lanes: Lanes) -> Iterator[Line]:
    lane = lanes.lane_of(attempt)
    if lane is None:
        return
    if lane.thread:
        earlier = _ended_before(attempt, lane, _MOST_BEFORE)
        if lane.is_shared:
            yield from heading("Ended before it", f"on {lane.name}, where several tests ran at once")
        else:
            yield from heading("Ran before it", f"on {lane.name}{', the latest first' if len(earlier) > 1 else ''}")
        for other in earlier:
            yield attempt_line(
                other, [("  then the worker was restarted", "dim")] if restarts_the_worker(other) else []
            )
        if not earlier:
            yield [("  no other test", "dim")]
    yield from alongside_lines(attempt, lanes)


def alongside_lines(attempt: Attempt, lanes: Lanes, most: int = MOST_ALONGSIDE) -> Iterator[Line]:
    others = lanes.alongside(attempt)
    if others:
        yield from heading("Ran at the same time")
    for other, lane in others[:most]:
        yield attempt_line(other, [(f"  on {lane.name}", "dim")] if lane.thread or len(lanes.all) > 1 else [])
    yield from and_more(len(others), most)
