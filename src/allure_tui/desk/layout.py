"""Where each pane lies, at any size."""

from typing import NamedTuple

WIDE, TALL = 110, 27
"""Columns from which panes lie side by side, and rows from which the timeline has a place of its own."""
LEAST_HEIGHT = 18
"""Below this, only the active pane is shown."""


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int
    joins_above: bool = False
    joins_below: bool = False
    """Stacked panes share a border, since rows are scarce."""

    @property
    def inner(self) -> tuple[int, int]:
        return max(1, self.width - 4), max(1, self.height - 2 + self.joins_below)

    def holds(self, x: int, y: int) -> bool:
        return self.x <= x < self.x + self.width and self.y <= y < self.y + self.height


def arrange(body: Box, rules: int, slot: str, has_output: bool, wordy_list: bool) -> dict[str, Box]:
    """`slot` is the one to show, of the panes that must share a place: attempts, timeline and output."""
    if body.width >= WIDE:
        return _side_by_side(body, rules, slot, has_output)
    return _stacked(body, rules, slot, with_attempts=not wordy_list)


def output_width(columns: int) -> int:
    return arrange(Box(0, 0, columns, LEAST_HEIGHT), 1, "output", True, False)["output"].inner[0]


def _side_by_side(body: Box, rules: int, slot: str, has_output: bool) -> dict[str, Box]:
    _, top, width, height, _, _ = body
    right = min(width // 2, 90)
    left, lower = width - right, min(14, height // 3 - 1) * (height >= TALL)
    upper = height - lower
    gate = min(12 + rules, max(upper - 8, upper // 2))
    boxes = {
        "list": Box(0, top, left, upper),
        "gate": Box(left, top, right, gate),
        "attempts" if lower else slot: Box(left, top + gate, right, upper - gate),
    }
    if lower:
        boxes["timeline"] = Box(0, top + upper, width - right * has_output, lower)
    if lower and has_output:
        boxes["output"] = Box(left, top + upper, right, lower)
    return boxes


def _stacked(body: Box, rules: int, slot: str, with_attempts: bool) -> dict[str, Box]:
    heights = {"attempts": body.height // 4, "timeline": 7, "output": 7}
    middle = [slot] if body.height < TALL else ["attempts", "output" if slot == "output" else "timeline"]
    middle = [name for name in middle if name != "attempts" or with_attempts]
    rows = {name: heights[name] for name in middle} | {
        "gate": min(max(7, 5 + rules, body.height // 4), body.height // 2)
    }
    rows = {"list": body.height - sum(rows.values())} | rows
    boxes, y = {}, body.y
    for name, height in rows.items():
        boxes[name] = Box(0, y, body.width, height, joins_above=name != "list", joins_below=name != "gate")
        y += height
    return boxes
