"""What reading hands on."""

from typing import Literal

from msgspec import Struct

from allure_tui.model.attempt import Attempt, Folder
from allure_tui.model.metrics import MetricsFile


class Problem(Struct, frozen=True):
    kind: Literal["unreadable", "pending", "allure3-skips", "foreign", "empty"]
    file: str
    reason: str


class Chunk(Struct):
    """Some files' worth of news. Removals apply first, and metrics arrive before the attempts."""

    attempts: list[Attempt] = []
    problems: list[Problem] = []
    metrics: list[MetricsFile] = []
    folders: list[Folder] = []
    announced: int = 0
    """How many more result files have been found, for progress."""
    files_read: int = 0
    removed: set[str] = set()
    """Files that are gone or have changed: what was read from them no longer holds."""
    omissions: list[Problem] | None = None
    """What the arguments name in vain. It replaces all that earlier chunks said of that."""
