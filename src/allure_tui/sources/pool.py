"""Read a large directory on several cores."""

import os
import pickle
from collections.abc import Iterator
from itertools import cycle, islice
from typing import TYPE_CHECKING

from allure_tui.errors import InputError
from allure_tui.formats.allure_json import KeyOf
from allure_tui.sources.worker import Batch, read_batch, unpack

if TYPE_CHECKING:
    from allure_tui.sources.child import Child

FILES_PER_HELPER = 5000
"""A helper takes as long to start as this many files take to read."""
MOST_HELPERS = 4
"""The process that stores the attempts cannot keep up with more."""
_JOBS_AHEAD = 25
"""Handed to a helper at once, so that it does not wait for us after each."""


class Helpers:
    """As many processes as the files are worth, which is none for a small directory."""

    def __init__(self, give_way: bool) -> None:
        self._give_way = give_way
        self._children: list[Child] = []

    def expect(self, files: int) -> None:
        """Told while files are still being listed, helpers start on a core that would be idle."""
        wanted = min(_cores(), MOST_HELPERS, files // FILES_PER_HELPER)
        while wanted > max(1, len(self._children)):
            from allure_tui.sources.child import Child

            self._children.append(child := Child.python("allure_tui.sources.worker"))
            if self._give_way:
                child.give_way()

    def read(self, jobs: list[tuple[str, list[str]]], key_of: KeyOf) -> Iterator[Batch]:
        """Each job is a directory and names in it. Helpers take them in turn and are heard in turn, in exact order."""
        self.expect(sum(len(names) for _, names in jobs))
        if not (count := len(self._children)):
            yield from (read_batch(*job, key_of) for job in jobs)
            return
        for start in range(0, len(jobs), count * _JOBS_AHEAD):
            dealt = jobs[start : start + count * _JOBS_AHEAD]
            for number, child in enumerate(self._children):
                child.send(pickle.dumps((dealt[number::count], key_of)))
            turns = cycle((child, dict[int, bytes]()) for child in self._children)
            try:
                for child, labels in islice(turns, len(dealt)):
                    yield unpack(child.receive(), labels)
            except EOFError:
                raise InputError("A process that was reading results has died. Is the machine out of memory?") from None

    def close(self) -> None:
        for child in self._children:
            child.close()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
