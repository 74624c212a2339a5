"""Read some files of one folder, each by its format."""

import os

from msgspec import Struct

from allure_tui.errors import Unreadable
from allure_tui.formats.files import read_bytes
from allure_tui.formats.format import KeyOf
from allure_tui.formats.registry import NO_TESTS, is_a_report_of_no_tests, read_file
from allure_tui.formats.secrets import secrets_in
from allure_tui.formats.sidecar_files import outside_errors_in
from allure_tui.model.attempt import Attempt
from allure_tui.model.chunk import Problem
from allure_tui.model.outside_error import OutsideTestError
from allure_tui.sources.warming import Warmer

_warmer = Warmer()


class BatchFiles(Struct):
    """Files to read in one go."""

    directory: str
    names: list[str]
    is_of_sidecars: bool = False


class Batch(Struct, array_like=True):
    """What a job's files held. A file is known by its index among the job's names."""

    attempts: list[Attempt] = []
    files: list[int] = []
    """The file of each attempt."""
    problems: list[tuple[int, Problem]] = []
    """Each with its file."""
    outside_errors: dict[int, list[OutsideTestError]] = {}
    """By file."""
    has_reports: bool = False
    secrets: list[str] = []


def read_batch(job: BatchFiles, key_of: KeyOf) -> Batch:
    _warmer.warm(job.directory, job.names)
    return _read_sidecars(job) if job.is_of_sidecars else _read_results(job, key_of)


def _read_sidecars(job: BatchFiles) -> Batch:
    batch = Batch()
    prefix = os.path.join(job.directory, "")
    for file, name in enumerate(job.names):
        try:
            data = read_bytes(prefix + name)
            batch.secrets += secrets_in(data)
            if outside_errors := outside_errors_in(prefix + name, data):
                batch.outside_errors[file] = outside_errors
        except Unreadable as error:
            batch.problems.append((file, Problem("unreadable-sidecar", "", str(error))))
    return batch


def _read_results(job: BatchFiles, key_of: KeyOf) -> Batch:
    batch = Batch()
    prefix = os.path.join(job.directory, "")
    for file, name in enumerate(job.names):
        try:
            found = read_file(prefix + name, name, key_of)
        except Unreadable as error:
            batch.problems.append((file, Problem("unreadable", "", str(error))))
            continue
        if not (found and found[1].attempts) and is_a_report_of_no_tests(prefix + name):
            batch.problems.append((file, Problem("empty", "", NO_TESTS)))
        if found is None:
            continue
        its_format, contents = found
        if not its_format.is_written_once and contents.attempts:
            batch.has_reports = True
        batch.secrets += contents.secrets
        batch.attempts += contents.attempts
        batch.files += [file] * len(contents.attempts)
        if contents.problem:
            batch.problems.append((file, contents.problem))
    return batch
