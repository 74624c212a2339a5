"""A rule across the arrivals: Allure's running total against the recount, drawn in characters."""

from collections.abc import Callable
from itertools import groupby

import numpy as np

from allure_tui.gate.rules import MinTestsCount, SuccessRate, Totals
from allure_tui.replay.columns import Numbers
from allure_tui.replay.replay import Track
from allure_tui.text import Line, Span

LEGEND: Line = [
    ("running ─", "failed"),
    ("  now ╌", "accent"),
    ("  limit ┄", "dim"),
    ("  breach ▲", "warning"),
    ("  flip ◆", "flip"),
]
_SAMPLES_PER_COLUMN = 16
"""A failure that is soon retracted would fall between single samples."""


class Chart:
    def __init__(self, track: Track, width: int, height: int) -> None:
        self.track, self.size = track, (width, height)
        rule, self._arrivals = track.rule, track.replay.size
        self._rows = max(1, height - 1)
        self._left = min(width // 3, max(4, len(f"{self._arrivals:,}")) + 2)
        self._columns = max(1, width - self._left)

        running, now = self._levels(track.running_totals), self._levels(track.now_totals)
        limits = [rule.limit_level] if np.isfinite(rule.limit_level) else []  # an infinite one has no line
        low = min(running.min(), now.min(), *limits)
        high = max(running.max(), now.max(), *limits)
        self._low, self._span = low, (high - low) or 1
        self._grid: list[list[Span]] = [[(" ", "text")] * self._columns for _ in range(self._rows)]
        for limit in limits:
            self._grid[self._row(limit)] = [("┄", "dim")] * self._columns
        self._draw(now, "╌┊", "accent", 0)
        self._draw(running, "─│", "failed", self.column_of(track.replay.first_boundary))
        if all(text == " " for text, _ in self._grid[0][: len(rule.measure) + 1]) and len(rule.measure) < self._columns:
            self._grid[0][: len(rule.measure)] = [(letter, "dim") for letter in rule.measure]
        self._labels = {self._row(level): rule.show_level(level) for level in (low, high, *limits)}

        self._axis: list[Span] = [("─", "dim")] * self._columns
        flips = track.replay.run.store.flips_before
        edges = [flips(self.position_at(self._left + column)) for column in range(self._columns)]
        for column, count in enumerate(edges):
            if count > (edges[column - 1] if column else 0):
                self._axis[column] = ("◆", "flip")
        if track.first_breach:
            self._axis[self.column_of(track.first_breach)] = ("▲", "warning")

    def position_at(self, x: int) -> int:
        column = min(max(0, x - self._left), self._columns - 1)
        return column * self._arrivals // max(1, self._columns - 1)

    def column_of(self, position: int) -> int:
        """The first that shows this position, or a later one."""
        return min(self._columns - 1, -(-position * (self._columns - 1) // max(1, self._arrivals)))

    def lines(self, position: int) -> list[Line]:
        """What has not arrived at the position is dim."""
        cursor, lines = self.column_of(position), []
        for number, cells in enumerate([*self._grid, self._axis]):
            symbol, role = cells[cursor]
            at_cursor = (symbol, role) if symbol in "▲◆" else ("┃", "strong")
            ahead = cells[cursor + 1 :] if cells is self._axis else [(text, "dim") for text, _ in cells[cursor + 1 :]]
            label = f"{self._labels.get(number, '')[: self._left - 1]:>{max(0, self._left - 1)}} "
            runs = groupby([*cells[:cursor], at_cursor, *ahead], key=lambda cell: cell[1])
            lines.append([(label, "dim"), *(("".join(text for text, _ in run), role) for role, run in runs)])
        return lines

    def _levels(self, totals_at: Callable[[Numbers], Totals]) -> Numbers:
        """The worst level in each column."""
        ends = np.array([self.position_at(self._left + column) for column in range(self._columns)])
        starts = np.minimum(np.append(0, ends[:-1]) + 1, ends)
        positions = (
            np.linspace(starts, ends, _SAMPLES_PER_COLUMN).astype(int).clip(min(1, self._arrivals) * self._skips_zero)
        )
        rule = self.track.rule
        levels = np.broadcast_to(rule.level(totals_at(positions.ravel())), positions.size).reshape(positions.shape)
        levels = np.nan_to_num(levels.astype(float), posinf=1e300, neginf=-1e300)
        worst: Numbers = levels.min(axis=0) if isinstance(rule, SuccessRate | MinTestsCount) else levels.max(axis=0)
        return worst

    @property
    def _skips_zero(self) -> bool:
        """The rate of no tests is 0, which would flatten the chart."""
        return isinstance(self.track.rule, SuccessRate)

    def _row(self, level: float) -> int:
        return self._rows - 1 - round((level - self._low) / self._span * (self._rows - 1))

    def _draw(self, levels: Numbers, strokes: str, role: str, first: int) -> None:
        rows = list(map(self._row, levels.tolist()))
        for column in range(first, self._columns):
            before, row = rows[max(column - 1, 0)], rows[column]
            for between in range(min(before, row), max(before, row)):
                self._grid[between][column] = (strokes[1], role)
            leave, enter = "╯╭" if row < before else "╮╰"
            self._grid[before][column] = (leave, role)
            self._grid[row][column] = (strokes[0] if row == before else enter, role)
