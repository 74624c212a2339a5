"""Read some files of one folder, each by its format, here or in a child process."""

import os
import pickle
import resource
from contextlib import suppress
from operator import attrgetter
from threading import Thread

from msgspec import Struct, msgpack, structs

from allure_tui.formats.allure_detail import secrets_in
from allure_tui.formats.files import read_bytes
from allure_tui.formats.format import KeyOf
from allure_tui.formats.probe import NO_TESTS, is_a_report_of_no_tests
from allure_tui.formats.registry import read_file
from allure_tui.formats.sidecar_files import outside_errors_in
from allure_tui.inputs.child import Child, serve
from allure_tui.model.attempt import Attempt
from allure_tui.model.chunk import OutsideTestError, Problem
from allure_tui.model.errors import InputError, Unreadable

_THREADS = 4

_FIELDS = Attempt.__struct_fields__
_fields_to_send = attrgetter(*_FIELDS[: _FIELDS.index("file_name")])
"""Only the fields that a format sets are sent. The shared defaults of the others would arrive as copies."""


class Warmer:
    """Asks the kernel to read files ahead. That opens each file once more, so it is done only on a cold cache."""

    def __init__(self) -> None:
        self._blocks_read = _blocks_read()

    def warm(self, directory: str, names: list[str]) -> None:
        before = self._blocks_read
        self._blocks_read = _blocks_read()
        if self._blocks_read - before < len(names) or not hasattr(os, "posix_fadvise"):
            return
        paths = [os.path.join(directory, name) for name in names]
        threads = [Thread(target=_ask_for, args=(paths[turn::_THREADS],)) for turn in range(_THREADS)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


def _blocks_read() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_inblock


def _ask_for(paths: list[str]) -> None:
    for path in paths:
        with suppress(OSError):  # the reader will say what is wrong with it
            descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                os.posix_fadvise(descriptor, 0, 2**20, os.POSIX_FADV_WILLNEED)
            finally:
                os.close(descriptor)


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
    """Each problem, with the index of its file."""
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
        if contents.outside_errors:
            batch.outside_errors[file] = list(contents.outside_errors)
        if contents.problem:
            batch.problems.append((file, contents.problem))
    return batch


_decode_batch = msgpack.Decoder(Batch).decode


class ReadingProcess:
    """The parent's side of a process that reads batches. It answers jobs in the order in which it took them."""

    def __init__(self, low_priority: bool) -> None:
        self.jobs_in_hand = 0
        self._child = Child.python(__name__)
        if low_priority:
            self._child.lower_priority()

    def take(self, job: BatchFiles, key_of: KeyOf) -> None:
        self._child.send(pickle.dumps((job, key_of)))
        self.jobs_in_hand += 1

    def has_a_batch(self) -> bool:
        return self._child.has_answered()

    def batch(self) -> Batch:
        """Wait for the batch of the oldest job, and return it."""
        self.jobs_in_hand -= 1
        try:
            return _decode_batch(self._child.receive())
        except EOFError:
            raise InputError("A process that was reading results has died. Is the machine out of memory?") from None

    def close(self) -> None:
        self._child.close()


def _answer(request: bytes) -> bytes:
    batch = read_batch(*pickle.loads(request))
    attempts = list(map(_fields_to_send, batch.attempts))
    _, *others = structs.astuple(batch)
    return msgpack.encode((attempts, *others))


if __name__ == "__main__":
    serve(_answer)
