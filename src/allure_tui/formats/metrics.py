"""Performance samples, and their values in earlier runs."""

import math
import os
from typing import TypeGuard

from allure_tui.errors import InputError, Unreadable
from allure_tui.formats.files import parse_json, read_json
from allure_tui.model.attempt import Folder
from allure_tui.model.fields import record, records, text
from allure_tui.model.metrics import MetricsFile


def is_metrics_file(name: str) -> bool:
    return name.endswith("-perf.json") or name == "performance.json"


def _is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e308


def read_metrics(folder: Folder, name: str) -> MetricsFile:
    """Keeps the samples that Allure keeps: those with an id, a key, a value, a start and a stop."""
    document = read_json(folder.locate(name))
    found = MetricsFile(folder, name, {}, {})
    for sample in records(document):
        key = text(sample.get("key"))
        if key and text(sample.get("id")) and all(_is_number(sample.get(n)) for n in ("value", "start", "stop")):
            found.values.setdefault(key, []).append(sample["value"])
            found.better.setdefault(key, text(sample.get("better")))
    return found


def read_history(path: str, limit: int | None) -> dict[str, float]:
    """Each metric's value at the newest point that has it, among the file's last `limit` lines."""
    if not os.path.exists(path) or limit == 0:
        return {}
    points = []
    try:
        with open(path, "rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    if line.strip():
                        point = record(parse_json(line))
                        points.append((point.get("timestamp"), record(point.get("metrics"))))
                except Unreadable as error:
                    raise InputError(f"Line {number} of the file at historyPath cannot be read: {error}.") from None
    except OSError as error:
        raise InputError(f"The file at historyPath cannot be read: {error.strerror}.") from None
    newest_first = sorted(points[-(limit or 0) :], key=lambda point: -point[0] if _is_number(point[0]) else math.inf)
    return {key: value for _, metrics in reversed(newest_first) for key, value in metrics.items() if _is_number(value)}
