"""Read a large directory on several cores."""

import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle, islice
from typing import TYPE_CHECKING

from allure_tui.errors import InputError
from allure_tui.formats.format import KeyOf
from allure_tui.formats.registry import format_of
from allure_tui.sources.batch import Batch, Job, read_batch
from allure_tui.sources.worker import Answers, request_for

if TYPE_CHECKING:
    from allure_tui.sources.child import Child

FILES_PER_WORKER = 5000
"""A worker takes as long to start as this many files take to read."""
MOST_WORKERS = 4
"""The process that stores the attempts cannot keep up with more."""
_BYTES_OF_A_RESULT = 500
JOBS_PER_REQUEST = 25
"""Handed to a worker at once, so that it does not wait for us after each."""


class Pool:
    """As many worker processes as the files are worth, which is none for a small directory."""

    def __init__(self, low_priority: bool) -> None:
        """With `low_priority`, the workers leave the cores to our screen and to the user's tests."""
        self._low_priority = low_priority
        self._workers: list[Child] = []

    def expect(self, files: int) -> None:
        """Start the workers for this many files. Told during the listing, they start on a core that would be idle."""
        wanted = min(_cores(), MOST_WORKERS, files // FILES_PER_WORKER)
        if wanted < 2:  # one alone is no quicker than we are
            return
        from allure_tui.sources.child import Child

        while len(self._workers) < wanted:
            worker = Child.python("allure_tui.sources.worker")
            self._workers.append(worker)
            if self._low_priority:
                worker.lower_priority()

    def read(self, jobs: list[Job], key_of: KeyOf) -> Iterator[Batch]:
        """One batch for each job, in their order."""
        self.expect(sum(map(_weight_of, jobs)) if len(jobs) > 1 else 0)
        if not self._workers:
            for job in jobs:
                yield read_batch(job, key_of)
            return
        jobs_per_round = len(self._workers) * JOBS_PER_REQUEST
        for start in range(0, len(jobs), jobs_per_round):
            yield from self._read_in_turns(jobs[start : start + jobs_per_round], key_of)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()

    def _read_in_turns(self, jobs: list[Job], key_of: KeyOf) -> Iterator[Batch]:
        """The workers are dealt the jobs in turn and are heard in turn, which keeps the order."""
        for turn, worker in enumerate(self._workers):
            its_jobs = jobs[turn :: len(self._workers)]
            worker.send(request_for(its_jobs, key_of))
        turns = cycle([(worker, Answers()) for worker in self._workers])
        try:
            for worker, answers in islice(turns, len(jobs)):
                yield answers.unpack(worker.receive())
        except EOFError:
            raise InputError("A process that was reading results has died. Is the machine out of memory?") from None


def _weight_of(job: Job) -> int:
    """In files of one result. Reports are weighed by the one in the middle, since a look at each takes time."""
    name = job.names[len(job.names) // 2] if job.names else ""
    its_format = format_of(name)
    results_in_each = 1
    if its_format and not its_format.is_written_once and not job.is_of_asides:
        with suppress(OSError):
            results_in_each += os.path.getsize(os.path.join(job.directory, name)) // _BYTES_OF_A_RESULT
    return len(job.names) * results_in_each


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
