"""What reading hands on besides attempts: problems, metrics, errors outside tests and the build."""

from typing import Literal

from msgspec import Struct

from allure_tui.model.attempt import Attempt, File, Folder

ProblemKind = Literal[
    "unreadable",
    "unreadable-sidecar",
    "pending",  # unreadable, and perhaps half written
    "empty",  # an input with no results
    "foreign",  # a named file in a format that is not read
    "foreign-failures",  # such a file that was not named, and shows failures
    "header",  # a report that counts failures which none of its tests shows
    "held",  # a path that may hold a rerun's results
    "unread",  # results that lie in or below a named folder
]


class MetricsFile(Struct, eq=False):
    folder: Folder
    file_name: str
    values: dict[str, list[float]]
    """The samples of each metric."""
    better: dict[str, str]
    """Which way each metric improves."""

    @property
    def file(self) -> str:
        return self.folder.show(self.file_name)


class OutsideTestError(Struct, array_like=True):
    """A fixture that failed, or a global error."""

    message: str
    time: float | None
    fixture: str | None = None
    """The fixture's name, or None for a global error."""
    scope: str = ""
    """The name of the fixture's container."""
    children: list[str] = []
    """The uuids of the results, or of other containers, that the fixture ran for."""
    secrets: list[str] = []
    """The masked values of the fixture's own steps."""


class Build(Struct, eq=False):
    name: str = ""
    url: str = ""
    settings: dict[str, dict[str, str]] = {}
    """Names and values, by the name of their usual file. A value may be a secret: print it through `shown_setting`."""
    unreadable: list[str] = []
    """The files of settings that could not be read."""


class Problem(Struct, frozen=True):
    """Why a file or an input gave no attempts, or not all that it should."""

    kind: ProblemKind
    file: str
    reason: str
    failures: tuple[str, ...] = ()
    """The full names of the tests that fail in a file that was not read, if they are known."""
    count: int = 1
    """How many failures it shows."""


class Chunk(Struct):
    """What was learnt from some files. Removals apply first, and metrics come before the attempts.

    The attempts of one file come in one chunk.
    """

    attempts: list[Attempt] = []
    problems: list[Problem] = []
    metrics: list[MetricsFile] = []
    outside_errors: dict[File, list[OutsideTestError]] = {}
    folders: list[Folder] = []
    announced: int = 0
    """How many more files have been found, for progress."""
    files_read: int = 0
    has_reports: bool = False
    """Whether any attempt is from a file that holds many."""
    has_losses: bool = False
    """Whether Allure 3 misses or misreads any of the attempts."""
    removed: set[str] = set()
    """Files that are gone or have changed: what was read from them no longer holds."""
    omissions: list[Problem] | None = None
    """The inputs that gave no results, or went unread. This replaces the omissions of all earlier chunks."""
