import time

import pytest

from allure_tui.explorer.playhead import SPEEDS, Playhead


@pytest.fixture
def playhead():
    playhead = Playhead()
    playhead.resize(10)
    return playhead


def test_only_the_live_end_follows_new_arrivals(playhead):
    playhead.resize(12)
    assert playhead.position == 12
    assert playhead.came_from == 10
    playhead.go_to(4)
    playhead.resize(15)
    assert playhead.position == 4


@pytest.mark.parametrize(("asked", "position", "came_from"), [(4, 4, 3), (10, 10, 9), (99, 10, 9), (0, 0, 0)])
def test_a_position_is_shown_as_stepped_to(playhead, asked, position, came_from):
    playhead.toggle()
    playhead.show_as_stepped_to(asked)
    assert playhead.position == position
    assert playhead.came_from == came_from
    assert not playhead.playing


def test_the_last_move_is_forgotten(playhead):
    playhead.go_to(4)
    assert playhead.came_from == 10
    playhead.forget_last_move()
    assert playhead.came_from == playhead.position == 4


def test_it_plays_from_the_start_and_stops_at_the_live_end(playhead, monkeypatch):
    seconds = [0.0]
    monkeypatch.setattr(time, "monotonic", lambda: seconds[0])
    playhead.toggle()
    positions = []
    while (wait := playhead.tick()) is not None:
        positions.append(playhead.position)
        seconds[0] += wait + 0.001
    assert positions == list(range(11))
    assert playhead.at_the_live_end


def test_the_speed_stops_at_either_end(playhead):
    playhead.change_speed(99)
    assert playhead.speed == SPEEDS[-1]
    playhead.change_speed(-99)
    assert playhead.speed == SPEEDS[0]
