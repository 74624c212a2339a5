"""Read a large directory on several cores."""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from allure_tui.formats.format import KeyOf
from allure_tui.formats.registry import format_of
from allure_tui.sources.batch import Batch, BatchFiles, read_batch

if TYPE_CHECKING:
    from allure_tui.sources.reading_process import ReadingProcess

FILES_PER_CORE = 5000
"""A worker takes as long to start as this many files take to read."""
_MOST_CORES = 4
"""The process that stores the attempts cannot keep up with more."""
_BYTES_OF_A_RESULT = 500
_MOST_JOBS_IN_HAND = 4
"""Enough that a worker does not wait for us between two."""


class Pool:
    """As many worker processes as the files are worth, which is none for a small directory."""

    def __init__(self, low_priority: bool) -> None:
        """With `low_priority`, workers do all the reading, and leave the cores to our screen and the user's tests.

        Otherwise this process reads too, whenever it would wait for them.
        """
        self._low_priority = low_priority
        self._workers: list[ReadingProcess] = []

    def expect(self, files: int) -> None:
        """Start the workers for this many files. Told during the listing, they start on a core that would be idle."""
        cores = min(_cores(), _MOST_CORES, files // FILES_PER_CORE)
        if cores < 2:
            return
        from allure_tui.sources.reading_process import ReadingProcess

        wanted = cores if self._low_priority else cores - 1
        while len(self._workers) < wanted:
            self._workers.append(ReadingProcess(self._low_priority))

    def read(self, jobs: list[BatchFiles], key_of: KeyOf) -> Iterator[Batch]:
        """One batch for each job, in their order."""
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
        """The least busy one, unless it has its share of what is left."""
        share = min(_MOST_JOBS_IN_HAND, jobs_waiting / (len(self._workers) + 1))
        with_room = [worker for worker in self._workers if worker.jobs_in_hand < share]
        return min(with_room, key=lambda worker: worker.jobs_in_hand, default=None)

    def _has_time_to_read(self, first: "Batch | ReadingProcess") -> bool:
        return not (self._low_priority or isinstance(first, Batch) or first.has_a_batch())


def _weight_of(job: BatchFiles) -> int:
    """In files of one result. Reports are weighed by the one in the middle, since a look at each takes time."""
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
