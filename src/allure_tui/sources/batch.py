"""Read some files of one folder, each by its format."""

import os

from msgspec import Struct

from allure_tui.errors import Unreadable
from allure_tui.formats.asides import read_mishaps
from allure_tui.formats.foreign import foreign_format
from allure_tui.formats.format import KeyOf
from allure_tui.formats.registry import read_file
from allure_tui.model.attempt import Attempt
from allure_tui.model.chunk import ProblemKind
from allure_tui.model.mishap import Mishap
from allure_tui.sources.warming import Warmer

_warmer = Warmer()


class Job(Struct):
    """Files to read in one go."""

    directory: str
    names: list[str]
    is_of_asides: bool = False


class Batch(Struct, array_like=True):
    """What a job's files held. A file is known by its index among the job's names."""

    attempts: list[Attempt] = []
    files: list[int] = []
    """The file of each attempt."""
    problems: list[tuple[int, ProblemKind, str]] = []
    """Each with its file and its reason."""
    mishaps: dict[int, list[Mishap]] = {}
    """By file."""
    has_reports: bool = False


def read_batch(job: Job, key_of: KeyOf) -> Batch:
    _warmer.warm(job.directory, job.names)
    return _read_asides(job) if job.is_of_asides else _read_results(job, key_of)


def _read_asides(job: Job) -> Batch:
    batch = Batch()
    prefix = os.path.join(job.directory, "")
    for file, name in enumerate(job.names):
        try:
            if mishaps := read_mishaps(prefix + name):
                batch.mishaps[file] = mishaps
        except Unreadable as error:
            batch.problems.append((file, "unreadable-aside", str(error)))
    return batch


def _read_results(job: Job, key_of: KeyOf) -> Batch:
    batch = Batch()
    prefix = os.path.join(job.directory, "")
    for file, name in enumerate(job.names):
        try:
            found = read_file(prefix + name, name, key_of)
        except Unreadable as error:
            batch.problems.append((file, "unreadable", str(error)))
            continue
        if found is None:
            if foreign := foreign_format(prefix + name):
                batch.problems.append((file, "foreign", foreign))
            continue
        its_format, contents = found
        if not its_format.is_written_once and contents.attempts:
            batch.has_reports = True
        for attempt in contents.attempts:
            batch.attempts.append(attempt)
            batch.files.append(file)
        if contents.why_allure3_skips:
            batch.problems.append((file, "allure3-skips", contents.why_allure3_skips))
    return batch
