"""The selected rule across the results as they were read, and the verdict in each standard order."""

import math
from collections.abc import Callable
from itertools import groupby
from typing import ClassVar, NamedTuple

import numpy as np
from textual import events

from allure_tui.explorer.session import Session
from allure_tui.model.text import GLYPHS, Line, Span
from allure_tui.model.text.wrap import width_of
from allure_tui.replay.columns import Numbers
from allure_tui.replay.track import Track
from allure_tui.report.story import order_in_words
from allure_tui.ui.base.pane import FAR, Pane
from allure_tui.ui.messages import Changed
from allure_tui.verdict.rules import Totals

LEGEND: Line = [
    ("Allure ─", "failed"),
    ("  recount ╌", "accent"),
    ("  limit ┄", "dim"),
    ("  fails ▲", "warning"),
    ("  change ◆", "flip"),
]
_SAMPLES_PER_COLUMN = 16
"""A failure whose retry soon follows would fall between single samples."""
_FEWEST_LABEL_DIGITS = 4
_HUGE = 1e300
"""Stands in for an infinite level, so that heights can still be worked out."""
_BLANK: Span = (" ", "text")
_CURSOR: Span = ("┃", "strong")
_BREACH: Span = ("▲", "warning")
_FLIP: Span = ("◆", "flip")
_CELLS_AROUND_A_TITLE = 4


class _Pen(NamedTuple):
    flat: str
    upright: str
    role: str


_RUNNING = _Pen("─", "│", "failed")
_NOW = _Pen("╌", "┊", "accent")


class Chart:
    """A grid of cells above an axis, with labels to its left. It is drawn once; only the cursor moves."""

    def __init__(self, track: Track, width: int, height: int) -> None:
        self.track = track
        self.size = (width, height)
        self._arrivals = track.replay.size
        label_digits = max(_FEWEST_LABEL_DIGITS, len(f"{self._arrivals:,}"))
        self._margin = min(width // 3, label_digits + 2)
        self._rows = max(1, height - 1)
        self._columns = max(1, width - self._margin)
        self._positions = [self.position_at(self._margin + column) for column in range(self._columns)]
        """The last position that each column shows."""

        rule = track.rule
        running = self._worst_levels(track.running_totals)
        if (
            track.first_breach and self.column_of(track.first_breach) < self._columns - 1
        ):  # a short breach may fall between the samples
            at_the_breach = rule.level(track.running_totals(np.array([track.first_breach])))
            running[self.column_of(track.first_breach)] = _finite(np.ravel(at_the_breach))[0]
        now = self._worst_levels(track.now_totals)
        limits = [rule.limit_level] if np.isfinite(rule.limit_level) else []  # an infinite one has no line
        self._low = min(running.min(), now.min(), *limits)
        self._high = max(running.max(), now.max(), *limits)

        self._grid = [[_BLANK] * self._columns for _ in range(self._rows)]
        for limit in limits:
            self._grid[self._row_of(limit)] = [("┄", "dim")] * self._columns
        running_rows, now_rows = self._rows_of_both(running, now)
        self._draw(now_rows, _NOW, first_column=0)
        if rule.in_allure:
            self._draw(running_rows, _RUNNING, first_column=self.column_of(track.replay.first_boundary))
        self._mark_breach(running_rows)
        self._write_caption(rule.scale.measure)
        self._labels = {self._row_of(level): rule.show_level(level) for level in (self._low, self._high, *limits)}
        self._axis = self._marked_axis()

    def position_at(self, x: int) -> int:
        """Return the position that a click stands for, `x` cells from the left edge."""
        last_column = self._columns - 1
        column = min(max(0, x - self._margin), last_column)
        return column * self._arrivals // max(1, last_column)

    def column_of(self, position: int) -> int:
        """Return the first column that shows this position or a later one."""
        last_column = self._columns - 1
        column = math.ceil(position * last_column / max(1, self._arrivals))
        return min(last_column, column)

    def lines(self, position: int) -> list[Line]:
        """Return the chart with its cursor at a position. Everything after the cursor is dim, except the marks."""
        cursor = self.column_of(position)
        lines = []
        for row, cells in enumerate(self._grid):
            ahead = [cell if cell == _BREACH else (cell[0], "dim") for cell in cells[cursor + 1 :]]
            here = _CURSOR if cells[cursor][1] in ("text", "dim") else cells[cursor]  # it hides no line
            lines.append(self._line(self._labels.get(row, ""), [*cells[:cursor], here, *ahead]))
        axis = self._axis.copy()
        if axis[cursor] != _FLIP:
            axis[cursor] = _CURSOR
        lines.append(self._line("", axis))
        return lines

    def _line(self, label: str, cells: list[Span]) -> Line:
        """Return the label and the cells. Neighbouring cells of one role become one span."""
        room = self._margin - 1
        line = [(label[:room].rjust(room) + " ", "dim")]
        for role, neighbours in groupby(cells, key=lambda cell: cell[1]):
            line.append(("".join(symbol for symbol, _ in neighbours), role))
        return line

    def _worst_levels(self, totals_at: Callable[[Numbers], Totals]) -> Numbers:
        """Return the worst level in each column, from a sample of the positions that it covers."""
        rule = self.track.rule
        positions = self._sampled_positions()
        levels = rule.level(totals_at(positions.ravel()))
        levels = np.broadcast_to(levels, positions.size)  # a rule with no totals gives one level
        levels = _finite(levels)
        by_column = levels.reshape(positions.shape)
        worst: Numbers = by_column.min(axis=0) if rule.scale.lower_is_worse else by_column.max(axis=0)
        return worst

    def _sampled_positions(self) -> Numbers:
        """Return the positions to sample, with a row for each sample and a column for each column of the chart."""
        ends = np.array(self._positions)
        ends_before = np.append(0, ends[:-1])
        starts = np.minimum(ends_before + 1, ends)
        positions = np.linspace(starts, ends, _SAMPLES_PER_COLUMN).astype(int)
        positions[:, -1] = self._arrivals  # so that the last point is the value in the gate's table
        first_position = min(self.track.rule.scale.first_position, self._arrivals)
        sampled: Numbers = np.maximum(positions, first_position)
        return sampled

    def _row_of(self, level: float) -> int:
        """Return the row of a level. Row 0 is at the top."""
        span = (self._high - self._low) or 1
        bottom = self._rows - 1
        return bottom - round((level - self._low) / span * bottom)

    def _rows_of_both(self, running: Numbers, now: Numbers) -> tuple[list[int], list[int]]:
        """Return the row of each line in each column. Two levels that differ never share a row."""
        running_rows = []
        now_rows = []
        for running_level, now_level in zip(running.tolist(), now.tolist(), strict=True):
            running_row = self._row_beside_the_limit(running_level)
            now_row = self._row_beside_the_limit(now_level)
            if running_row == now_row and running_level != now_level:
                outwards = -1 if running_level > now_level else 1
                if 0 <= running_row + outwards < self._rows:
                    running_row += outwards
                else:
                    now_row = self._within_the_grid(now_row - outwards)
            running_rows.append(running_row)
            now_rows.append(now_row)
        return running_rows, now_rows

    def _row_beside_the_limit(self, level: float) -> int:
        """Return the row of a level. A level that is beyond the limit is moved off the limit's row."""
        rule = self.track.rule
        row = self._row_of(level)
        worse = 1 if rule.scale.lower_is_worse else -1
        is_beyond = level < rule.limit_level if rule.scale.lower_is_worse else level > rule.limit_level
        if is_beyond and np.isfinite(rule.limit_level) and row == self._row_of(rule.limit_level):
            return self._within_the_grid(row + worse)
        return row

    def _within_the_grid(self, row: int) -> int:
        return min(max(0, row), self._rows - 1)

    def _mark_breach(self, running_rows: list[int]) -> None:
        """Mark where the running total crosses the limit, or its start if it starts beyond the limit."""
        if not self.track.first_breach:
            return
        column = self.column_of(self.track.first_breach)
        limit = self.track.rule.limit_level
        ends = sorted(running_rows[max(0, column - 1) : column + 1])
        crosses = np.isfinite(limit) and ends[0] <= self._row_of(limit) <= ends[-1]
        self._grid[self._row_of(limit) if crosses else running_rows[column]][column] = _BREACH

    def _draw(self, rows: list[int], pen: _Pen, first_column: int) -> None:
        """Draw a line that moves to each column's row within that column."""
        for column in range(first_column, self._columns):
            before = rows[max(column - 1, 0)]
            row = rows[column]
            if row == before:
                self._grid[row][column] = (pen.flat, pen.role)
                continue
            for between in range(min(before, row), max(before, row)):
                self._grid[between][column] = (pen.upright, pen.role)
            leaving, entering = "╯╭" if row < before else "╮╰"
            self._grid[before][column] = (leaving, pen.role)
            self._grid[row][column] = (entering, pen.role)

    def _write_caption(self, caption: str) -> None:
        """Put the caption in the top left corner, if that is free."""
        top = self._grid[0]
        with_a_gap = len(caption) + 1
        if top[:with_a_gap] == [_BLANK] * with_a_gap:
            top[: len(caption)] = [(letter, "dim") for letter in caption]

    def _marked_axis(self) -> list[Span]:
        """Return the axis, with a mark in each column in which a test's status changes."""
        axis: list[Span] = [("─", "dim")] * self._columns
        store = self.track.replay.run.store
        flips_so_far = 0
        for column, position in enumerate(self._positions):
            flips = store.flips_before(position)
            if flips > flips_so_far:
                axis[column] = _FLIP
            flips_so_far = flips
        return axis


def _finite(levels: Numbers) -> Numbers:
    finite: Numbers = np.nan_to_num(levels.astype(float), posinf=_HUGE, neginf=-_HUGE)
    return finite


class Timeline(Pane):
    HINTS: ClassVar[tuple[str, ...]] = ("space", "right", "b", "n", "o", "B", "plus", "t")

    def __init__(self, session: Session, id: str) -> None:
        super().__init__(session, id)
        self._chart: Chart | None = None
        self._rows: list[Line] = []

    def title(self) -> Line:
        name = [("Timeline", "strong"), (f" {self.session.rule.name}", "text"), (" ─ ", "border")]
        cramped = width_of(name + LEGEND) + _CELLS_AROUND_A_TITLE > self.size.width
        return name + [entry for entry in LEGEND if not (cramped and "limit" in entry[0])]

    def prepare(self) -> int:
        view = self.session.view
        track = view.tracks.get(self.session.rule)
        size = (self.row_width, self.size.height - 1)
        if not view.size or not track:
            self._chart = None
            self._rows = [[("This rule is not evaluated." if view.size else "No result has been read yet.", "dim")]]
            return 1
        if not self._chart or self._chart.track is not track or self._chart.size != size:
            self._chart = Chart(track, *size)
        self._rows = [*self._chart.lines(self.session.position), _orders_line(self.session, self.row_width)]
        return min(len(self._rows), self.size.height)

    def row(self, index: int) -> Line:
        return self._rows[index]

    def action_move(self, by: int) -> None:
        """Home and End go along the timeline, and the other keys through the rules."""
        if abs(by) == FAR:
            self.session.go_to(by)
        else:
            self.session.select_rule(self.session.rule_index + by)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._scrub(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button == 1:
            self._scrub(event)

    def on_mouse_scroll_down(self) -> None:
        self._go_to(self.session.position + 1)

    def on_mouse_scroll_up(self) -> None:
        self._go_to(self.session.position - 1)

    def _scrub(self, event: events.MouseEvent) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and self._chart:
            self._go_to(self._chart.position_at(offset.x - 1))

    def _go_to(self, position: int) -> None:
        self.session.go_to(position)
        self.post_message(Changed())


def _orders_line(session: Session, width: int) -> Line:
    """Return the replay's verdict in each standard order."""
    analysis = session.analyses.gate
    if not analysis or session.tests_are_running:
        return [("order  …", "dim")]
    gap = "  " if width >= 76 else " "
    line = [("order", "dim")]
    run = session.view.run
    for order, red in analysis.red_by_order.items():
        if order_in_words(order, run) != str(order):
            continue
        is_chosen = str(order) == order_in_words(session.options.order, run)
        line.append((f"{gap}[{order}]", "strong") if is_chosen else (f"{gap}{order}", "text"))
        role = "failed" if red else "passed"
        if width > 120:
            line.append((f" {GLYPHS[role]} {'red' if red else 'green'} ", role))
        else:
            line.append((gap[1:] + GLYPHS[role], role))
    return line
