"""Read some files of one folder, each by its format."""

import os

from msgspec import Struct

from allure_tui.errors import Unreadable
from allure_tui.formats.format import KeyOf
from allure_tui.formats.registry import format_of
from allure_tui.model.attempt import Attempt
from allure_tui.model.chunk import ProblemKind


class Job(Struct):
    """Result files to read in one go."""

    directory: str
    names: list[str]


class Batch(Struct, array_like=True):
    """What a job's files held. A file is known by its index among the job's names."""

    attempts: list[Attempt] = []
    files: list[int] = []
    """The file of each attempt."""
    problems: list[tuple[int, ProblemKind, str]] = []
    """Each with its file and its reason."""


def read_batch(job: Job, key_of: KeyOf) -> Batch:
    batch = Batch()
    prefix = os.path.join(job.directory, "")
    for file, name in enumerate(job.names):
        its_format = format_of(name)
        assert its_format is not None
        try:
            contents = its_format.read(prefix + name, key_of)
        except Unreadable as error:
            batch.problems.append((file, "unreadable", str(error)))
            continue
        for attempt in contents.attempts:
            batch.attempts.append(attempt)
            batch.files.append(file)
        if contents.why_allure3_skips:
            batch.problems.append((file, "allure3-skips", contents.why_allure3_skips))
    return batch
