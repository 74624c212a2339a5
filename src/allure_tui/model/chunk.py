"""What reading hands on."""

from typing import Literal

from msgspec import Struct

from allure_tui.model.attempt import Attempt, File, Folder
from allure_tui.model.metrics import MetricsFile
from allure_tui.model.mishap import Mishap

ProblemKind = Literal["unreadable", "pending", "allure3-skips", "foreign", "empty", "unreadable-aside"]


class Problem(Struct, frozen=True):
    """Why a file or an input gave no attempts; or, for `allure3-skips`, why Allure 3 misses those that it gave."""

    kind: ProblemKind
    file: str
    reason: str


class Chunk(Struct):
    """Some files' worth of news. Removals apply first, and metrics arrive before the attempts.

    The attempts of one file come in one chunk.
    """

    attempts: list[Attempt] = []
    problems: list[Problem] = []
    metrics: list[MetricsFile] = []
    mishaps: dict[File, list[Mishap]] = {}
    folders: list[Folder] = []
    announced: int = 0
    """How many more files have been found, for progress."""
    files_read: int = 0
    has_reports: bool = False
    """Whether any attempt is from a file that holds many."""
    removed: set[str] = set()
    """Files that are gone or have changed: what was read from them no longer holds."""
    omissions: list[Problem] | None = None
    """What the arguments name in vain. It replaces all that earlier chunks said of that."""
