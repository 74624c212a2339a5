"""Turn listings into chunks on several cores, in Allure 3's order: one folder after another, each by file name."""

import os
import sys
from bisect import bisect
from collections import defaultdict, deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from msgspec import structs

from allure_tui.formats.format import KeyOf
from allure_tui.formats.registry import format_of
from allure_tui.formats.run_info import read_metrics
from allure_tui.inputs.batch import Batch, BatchFiles, read_batch
from allure_tui.inputs.listing import Listing
from allure_tui.model.attempt import DEFAULT_ENVIRONMENT, HAS_AN_ISSUE, Attempt, File
from allure_tui.model.chunk import Chunk, Problem
from allure_tui.model.dialects import collation_key
from allure_tui.model.errors import Unreadable
from allure_tui.model.losses import Loss, misread, misread_among
from allure_tui.model.text.masking import SECRETS

if TYPE_CHECKING:
    from allure_tui.inputs.batch import ReadingProcess

FILES_PER_CORE = 5000
"""A worker takes as long to start as this many files take to read."""
_MOST_CORES = 4
"""The process that stores the attempts cannot keep up with more."""
_BYTES_OF_A_RESULT = 500
_MOST_JOBS_IN_HAND = 4
"""Enough that a worker does not wait for us between two."""

BATCH_FILES = 500
_BATCH_REPORTS = 25


class Pool:
    """Starts as many worker processes as the files are worth, which is none for a small directory."""

    def __init__(self, low_priority: bool) -> None:
        """With `low_priority`, workers do all the reading, and leave the cores to our screen and the user's tests.

        Otherwise this process reads too, whenever it would wait for them.
        """
        self._low_priority = low_priority
        self._workers: list[ReadingProcess] = []

    def expect(self, files: int) -> None:
        """Start the workers for this many files. If this is called during the listing, they start on an idle core."""
        cores = min(_cores(), _MOST_CORES, files // FILES_PER_CORE)
        if cores < 2:
            return
        from allure_tui.inputs.batch import ReadingProcess

        wanted = cores if self._low_priority else cores - 1
        while len(self._workers) < wanted:
            self._workers.append(ReadingProcess(self._low_priority))

    def read(self, jobs: list[BatchFiles], key_of: KeyOf) -> Iterator[Batch]:
        """Yield one batch for each job, in the order of the jobs."""
        self.expect(sum(map(_weight_of, jobs)) if len(jobs) > 1 else 0)
        waiting = deque(jobs)
        begun: deque[Batch | ReadingProcess] = deque()  # for each job, its batch or the worker that owes it
        try:
            while waiting or begun:
                while worker := self._worker_with_room(len(waiting)):
                    worker.take(waiting.popleft(), key_of)
                    begun.append(worker)
                if not begun or (waiting and self._has_time_to_read(begun[0])):
                    begun.append(read_batch(waiting.popleft(), key_of))
                else:
                    first = begun.popleft()
                    yield first if isinstance(first, Batch) else first.batch()
        finally:
            if begun:  # or the next reading would get their answers
                self.close()

    def close(self) -> None:
        while self._workers:
            self._workers.pop().close()

    def _worker_with_room(self, jobs_waiting: int) -> "ReadingProcess | None":
        """Return the least busy worker, unless it already has its share of the remaining jobs."""
        share = min(_MOST_JOBS_IN_HAND, jobs_waiting / (len(self._workers) + 1))
        with_room = [worker for worker in self._workers if worker.jobs_in_hand < share]
        return min(with_room, key=lambda worker: worker.jobs_in_hand, default=None)

    def _has_time_to_read(self, first: "Batch | ReadingProcess") -> bool:
        return not (self._low_priority or isinstance(first, Batch) or first.has_a_batch())


def _weight_of(job: BatchFiles) -> int:
    """Estimate how many results a job holds. Only its middle report is measured, since each look takes time."""
    name = job.names[len(job.names) // 2] if job.names else ""
    its_format = format_of(name)
    results_in_each = 1
    if its_format and not its_format.is_written_once and not job.is_of_sidecars:
        with suppress(OSError):
            results_in_each += os.path.getsize(os.path.join(job.directory, name)) // _BYTES_OF_A_RESULT
    return len(job.names) * results_in_each


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class _Part(NamedTuple):
    """The files of a listing that make one chunk. The metrics come before the results."""

    listing: Listing
    metrics: list[str]
    names: list[str]
    is_of_sidecars: bool = False


class Reader:
    def __init__(self, key_of: KeyOf) -> None:
        self._key_of = key_of
        self._shared: dict[bytes, bytes] = {}
        """One copy of each set of labels or parameters, for all the attempts that have it."""
        self._environments = {DEFAULT_ENVIRONMENT: DEFAULT_ENVIRONMENT}

    def read(self, listings: list[Listing], pool: Pool) -> Iterator[Chunk]:
        """Yield a chunk that announces how many files there are, and then the chunks with their contents."""
        announcement = Chunk()
        parts: list[_Part] = []
        for listing in listings:
            announcement.announced += len(listing.results) + len(listing.sidecars)
            parts += _parts_of(listing)
        yield announcement

        parts += [part for listing in listings for part in _parts_of_sidecars(listing)]  # the counts come first
        jobs = [BatchFiles(part.listing.folder.path, part.names, part.is_of_sidecars) for part in parts]
        for part, batch in zip(parts, pool.read(jobs, self._key_of), strict=True):
            chunk = Chunk(attempts=batch.attempts, files_read=len(part.names), has_reports=batch.has_reports)
            SECRETS.add_long(batch.secrets)
            self._complete_attempts(part, batch)
            if batch.has_reports:
                self._restore_from_dumps(batch.attempts)
            if part.listing.links:
                _note_links(part.listing, batch.attempts)
            chunk.has_losses = bool(misread_among(batch.attempts))
            _add_metrics(part, chunk)
            chunk.problems += _problems_of(part, batch)
            for file, outside_errors in batch.outside_errors.items():
                chunk.outside_errors[File(part.listing.folder, part.names[file])] = outside_errors
            yield chunk

    def _restore_from_dumps(self, attempts: list[Attempt]) -> None:
        """Give attempts from a dump the environment and the issue that Allure had found for them."""
        for attempt in attempts:
            if attempt.was_judged_by_allure:
                environment = attempt.identity.environment or DEFAULT_ENVIRONMENT
                attempt.environment = self._environments.setdefault(environment, environment)
                if attempt.marks & HAS_AN_ISSUE:
                    attempt.resolution = "issue"

    def _complete_attempts(self, part: _Part, batch: Batch) -> None:
        """Set each attempt's file, and let attempts with equal labels or parameters share one copy."""
        names = part.names
        folder = part.listing.folder
        share = self._shared.setdefault
        for attempt, file in zip(batch.attempts, batch.files, strict=True):
            attempt.file_name = names[file]
            attempt.folder = folder
            attempt.raw_labels = share(attempt.raw_labels, attempt.raw_labels)
            attempt.raw_parameters = share(attempt.raw_parameters, attempt.raw_parameters)
            if attempt.cause_lines:
                attempt.cause_lines = sys.intern(attempt.cause_lines)


def _parts_of(listing: Listing) -> Iterator[_Part]:
    """Cut the results into batches, and also wherever a file of metrics sorts between them."""
    results = listing.results
    metrics_before: dict[int, list[str]] = defaultdict(list)
    for name in listing.metrics:
        index = bisect(results, collation_key(name), key=collation_key)
        metrics_before[index].append(name)
    starts = sorted({*range(0, len(results), _batch_size(results)), *metrics_before})
    for start, stop in pairwise([*starts, len(results)]):
        yield _Part(listing, metrics_before[start], results[start:stop])


def _batch_size(names: list[str]) -> int:
    """Return how many files make a batch. A report holds many results, so a few reports keep a core busy."""
    usual = format_of(names[len(names) // 2]) if names else None
    return _BATCH_REPORTS if usual and not usual.is_written_once else BATCH_FILES


def _parts_of_sidecars(listing: Listing) -> Iterator[_Part]:
    for start in range(0, len(listing.sidecars), BATCH_FILES):
        yield _Part(listing, [], listing.sidecars[start : start + BATCH_FILES], is_of_sidecars=True)


def _add_metrics(part: _Part, chunk: Chunk) -> None:
    folder = part.listing.folder
    for name in part.metrics:
        try:
            chunk.metrics.append(read_metrics(folder, name))
        except Unreadable as error:
            chunk.problems.append(Problem("unreadable", folder.show(name), str(error)))


def _note_links(listing: Listing, attempts: list[Attempt]) -> None:
    for attempt in attempts:
        if attempt.file_name in listing.links:
            misread(attempt, None, Loss.LINK)


def _problems_of(part: _Part, batch: Batch) -> Iterator[Problem]:
    folder = part.listing.folder
    for file, problem in batch.problems:
        yield structs.replace(problem, file=folder.show(part.names[file]))
