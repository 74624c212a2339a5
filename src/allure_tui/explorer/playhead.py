"""The cursor on the timeline."""

import time

SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16)
_SLOWEST_RATE = 1.5
"""Arrivals a second at normal speed."""
_SECONDS_PER_RUN = 30
_FRAME_SECONDS = 0.15


class Playhead:
    def __init__(self) -> None:
        self.size = 0
        self.playing = False
        self.speed: float = 1
        self.came_from = 0
        """The position before the last move, for showing what changed."""
        self._cursor: int | None = None
        self._moved_at = 0.0

    @property
    def position(self) -> int:
        return self.size if self._cursor is None else min(self._cursor, self.size)

    @property
    def at_the_live_end(self) -> bool:
        return self._cursor is None

    def resize(self, size: int) -> None:
        if self._cursor is None and size != self.size:
            self.came_from = self.size
        self.size = size

    def go_to(self, position: int) -> None:
        self.playing = False
        self._move(position)

    def restart(self) -> None:
        self._cursor = self.came_from = 0
        self.playing, self._moved_at = True, time.monotonic()

    def toggle(self) -> None:
        if self._cursor is None:
            self.restart()
        else:
            self.playing, self._moved_at = not self.playing, time.monotonic()

    def change_speed(self, by: int) -> None:
        self.speed = SPEEDS[min(max(0, SPEEDS.index(self.speed) + by), len(SPEEDS) - 1)]

    def tick(self) -> float | None:
        """Move on if playing. Returns the seconds until the next move."""
        if not self.playing or not self.size:
            return None
        rate = self.speed * max(_SLOWEST_RATE, self.size / _SECONDS_PER_RUN)
        frame, waited = max(_FRAME_SECONDS, 1 / rate), time.monotonic() - self._moved_at
        if waited < frame:
            return frame - waited
        self._moved_at = time.monotonic()
        self._move(self.position + max(1, round(min(waited, 2 * frame) * rate)))
        return frame

    def _move(self, position: int) -> None:
        if (position := min(max(0, position), self.size)) != self.position:
            self.came_from = self.position
        self._cursor = None if position == self.size else position
        self.playing &= self._cursor is not None
