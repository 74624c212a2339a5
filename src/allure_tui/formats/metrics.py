"""Performance samples, and their values in earlier runs."""

import math
import os
from typing import Any, NamedTuple, TypeGuard

from allure_tui.errors import InputError, Unreadable
from allure_tui.formats.files import parse_json, read_json
from allure_tui.model.attempt import Folder
from allure_tui.model.fields import record, records, text
from allure_tui.model.metrics import MetricsFile


class _Point(NamedTuple):
    """One line of a history file."""

    timestamp: float
    metrics: dict[str, Any]


def is_metrics_file(name: str) -> bool:
    return name.endswith("-perf.json") or name == "performance.json"


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e308


def read_metrics(folder: Folder, name: str) -> MetricsFile:
    """The samples of a file that Allure would keep. Raises Unreadable."""
    document = read_json(folder.locate(name))
    found = MetricsFile(folder, name, values={}, better={})
    for sample in filter(_is_complete, records(document)):
        key = text(sample["key"])
        found.values.setdefault(key, []).append(sample["value"])
        found.better.setdefault(key, text(sample.get("better")))
    return found


def _is_complete(sample: dict[str, Any]) -> bool:
    has_names = all(text(sample.get(field)) for field in ("id", "key"))
    return has_names and all(_is_number(sample.get(field)) for field in ("value", "start", "stop"))


def read_history(path: str, limit: int | None) -> dict[str, float]:
    """Each metric's value at the newest point that has it, among the file's last `limit` lines."""
    if not os.path.exists(path) or limit == 0:
        return {}
    points = _read_points(path)
    if limit is not None:
        points = points[-limit:]
    newest: dict[str, float] = {}
    for point in sorted(points, key=lambda point: point.timestamp, reverse=True):
        for key, value in point.metrics.items():
            if _is_number(value):
                newest.setdefault(key, value)
    return newest


def _read_points(path: str) -> list[_Point]:
    try:
        with open(path, "rb") as lines:
            return [_point(line, number) for number, line in enumerate(lines, 1) if line.strip()]
    except OSError as error:
        raise InputError(f"The file at historyPath cannot be read: {error.strerror}.") from None


def _point(line: bytes, number: int) -> _Point:
    try:
        document = record(parse_json(line))
    except Unreadable as error:
        raise InputError(f"Line {number} of the file at historyPath cannot be read: {error}.") from None
    written = document.get("timestamp")
    timestamp = written if _is_number(written) else -math.inf
    return _Point(timestamp, record(document.get("metrics")))
