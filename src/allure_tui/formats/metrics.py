"""Performance samples."""

from typing import Any, TypeGuard

from allure_tui.formats.files import read_json
from allure_tui.model.attempt import Folder
from allure_tui.model.fields import records, text
from allure_tui.model.metrics import MetricsFile


def is_metrics_file(name: str) -> bool:
    return name.endswith("-perf.json") or name == "performance.json"


def is_number(value: object) -> TypeGuard[float]:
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
    return has_names and all(is_number(sample.get(field)) for field in ("value", "start", "stop"))
