"""The earlier values of the metrics, which the rules on their change compare with."""

import math
import os
from collections import deque
from typing import Any

import msgspec
from msgspec import Struct

from allure_tui.errors import Unreadable
from allure_tui.formats.metrics import is_number
from allure_tui.history.files import damaged_line, lines_of
from allure_tui.model.chunk import Problem
from allure_tui.model.fields import record


class _Point(Struct):
    """One line of Allure 3's history."""

    timestamp: Any = None
    metrics: Any = None

    @property
    def time(self) -> float:
        return self.timestamp if is_number(self.timestamp) else -math.inf


def read_baseline(path: str, limit: int | None, problems: list[Problem]) -> dict[str, float]:
    """Each metric's value at the newest point that has it, among the file's last `limit` lines."""
    shown = os.path.relpath(path)
    points: deque[_Point] = deque(maxlen=limit)
    try:
        for number, line in lines_of(path):
            try:
                points.append(msgspec.json.decode(line, type=_Point))
            except (ValueError, RecursionError):
                problems.append(damaged_line(shown, number))
    except Unreadable as error:
        problems.append(Problem("unreadable", shown, str(error)))

    newest: dict[str, float] = {}
    for point in sorted(points, key=lambda point: point.time, reverse=True):
        for key, value in record(point.metrics).items():
            if is_number(value):
                newest.setdefault(key, value)
    return newest
