"""Recognise the current run among earlier results, by its place or by its files."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from hashlib import file_digest

from allure_tui.formats.registry import holds_results, is_a_report
from allure_tui.model.attempt import IN_A_REPORT, Attempt, Folder
from allure_tui.sources.listing import scan

_MOST_RESULTS_COMPARED = 50


class OwnRun:
    def __init__(self, folders: list[Folder]) -> None:
        self._folders = list(folders)

    def lies_at(self, path: str) -> bool:
        """Whether the path is one of the run's inputs, lies directly in one, or is the folder or archive around one."""
        real = os.path.realpath(path)
        for folder in self._folders:
            own = os.path.realpath(str(folder))
            is_read_with_it = os.path.isfile(real) and os.path.dirname(real) == own and holds_results(real)
            holds_it = os.path.dirname(own) == real if folder.only else own.startswith(real + os.sep)
            if own == real or is_read_with_it or (holds_it and (folder.only or not has_results_directly(real))):
                return True
        return False

    def is_copied_in(self, attempts: list[Attempt]) -> bool:
        """Whether the files of these attempts are the run's own, or some of them, or hold them all."""
        paths = sorted({attempt.path for attempt in attempts if attempt.marks & IN_A_REPORT})
        if not paths:
            return self._has_results_with(attempts[:_MOST_RESULTS_COMPARED])
        theirs = _digests_of(paths)
        return bool(self._reports) and (theirs <= self._reports or self._reports <= theirs)

    def _has_results_with(self, attempts: list[Attempt]) -> bool:
        """Whether the run has files of the same names and contents. An adapter never uses a name twice."""
        ours = _digests_of(folder.locate(each.file_name) for folder in self._folders for each in attempts)
        return _digests_of(each.path for each in attempts) <= ours

    @cached_property
    def _reports(self) -> set[bytes]:
        paths = [folder.locate(name) for folder in self._folders for name in _names_in(folder)]
        return _digests_of(path for path in paths if is_a_report(path))


def _names_in(folder: Folder) -> list[str]:
    try:
        return scan(folder, lambda files: None).results
    except OSError:
        return []


def has_results_directly(path: str) -> bool:
    """It stops at the first, so a large folder is not listed."""
    with suppress(OSError), os.scandir(path) as entries:
        return any(holds_results(entry.path) for entry in entries)
    return False


def _digests_of(paths: Iterable[str]) -> set[bytes]:
    digests = set()
    for path in paths:
        with suppress(OSError), open(path, "rb") as file:
            digests.add(file_digest(file, "sha256").digest())
    return digests
