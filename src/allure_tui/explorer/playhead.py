"""The cursor on the timeline."""

import time
from collections.abc import Sequence
from typing import TypeVar

SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16)
_SLOWEST_RATE = 1.5
"""Results a second at normal speed."""
_SECONDS_PER_RUN = 30
_FRAME_SECONDS = 0.15

_T = TypeVar("_T")


class Playhead:
    """A position from 0 to `size`, the number of results. At `size` it is at the live end, and follows new ones."""

    def __init__(self) -> None:
        self._size = 0
        self._cursor: int | None = None
        """None at the live end."""
        self._came_from = 0
        self._playing = False
        self._speed: float = 1
        self._moved_at = 0.0

    @property
    def size(self) -> int:
        return self._size

    @property
    def position(self) -> int:
        if self._cursor is None:
            return self._size
        return min(self._cursor, self._size)

    @property
    def at_the_live_end(self) -> bool:
        return self._cursor is None

    @property
    def came_from(self) -> int:
        """The position before the last move, for showing what changed."""
        return self._came_from

    @property
    def playing(self) -> bool:
        return self._playing

    @property
    def speed(self) -> float:
        """One of `SPEEDS`."""
        return self._speed

    def resize(self, size: int) -> None:
        """Take the run's new number of results. At the live end, that is a move."""
        if self.at_the_live_end and size != self._size:
            self._came_from = self._size
        self._size = size

    def go_to(self, position: int) -> None:
        """Stop playing, and move to the nearest position that there is."""
        self._playing = False
        self._move(position)

    def show_as_stepped_to(self, position: int) -> None:
        """Go there as if from the position before, so that the counts show what that one result changed."""
        self.go_to(position)
        self._came_from = max(0, self.position - 1)

    def forget_last_move(self) -> None:
        """Stay, and show nothing as changed."""
        self._came_from = self.position

    def _restart(self) -> None:
        """Play from the start."""
        self._cursor = 0
        self.forget_last_move()
        self._play()

    def toggle(self) -> None:
        """Pause, or play on. At the live end, play from the start."""
        if self.at_the_live_end:
            self._restart()
        elif self._playing:
            self._playing = False
        else:
            self._play()

    def change_speed(self, by: int) -> None:
        """Go so many steps up `SPEEDS`, or down if negative, and stop at either end."""
        index = SPEEDS.index(self._speed) + by
        self._speed = SPEEDS[_clamp(index, len(SPEEDS) - 1)]

    def tick(self) -> float | None:
        """Move on if that is due. Returns the seconds until the next move, or None if not playing."""
        if not self._playing or self._size == 0:
            return None
        rate = self._speed * max(_SLOWEST_RATE, self._size / _SECONDS_PER_RUN)
        frame = max(_FRAME_SECONDS, 1 / rate)
        now = time.monotonic()
        waited = now - self._moved_at
        if waited < frame:
            return frame - waited
        self._moved_at = now
        played = min(waited, 2 * frame)  # a late tick must not make the replay leap
        self._move(self.position + max(1, round(played * rate)))
        return frame

    def _play(self) -> None:
        self._playing = True
        self._moved_at = time.monotonic()

    def _move(self, position: int) -> None:
        position = _clamp(position, self._size)
        if position != self.position:
            self._came_from = self.position
        if position == self._size:
            self._cursor = None
            self._playing = False
        else:
            self._cursor = position


def _clamp(number: int, highest: int) -> int:
    return min(max(0, number), highest)


def after(current: _T, choices: Sequence[_T], by: int = 1) -> _T:
    return choices[(choices.index(current) + by) % len(choices)]
