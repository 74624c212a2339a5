"""Tell whether a file has changed, by its time and size."""

import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from allure_tui.background import paced
from allure_tui.formats.registry import format_of
from allure_tui.model.attempt import Folder
from allure_tui.sources.listing import matters

CLOCK_SLACK_NS = 20_000_000
"""File times come from a clock that ticks only every few milliseconds."""


class Stamp(NamedTuple):
    modified_ns: int
    size: int


def stamp_of(path: str) -> Stamp | None:
    """Return the file's stamp, or None if there is no such file. A link to nothing has a stamp of its own."""
    try:
        info = os.stat(path) if os.path.exists(path) else os.lstat(path)
    except OSError:
        return None
    return Stamp(info.st_mtime_ns, info.st_size)


def modified_ns(path: str) -> int:
    """When the file was last written, or 0 if it has gone."""
    stamp = stamp_of(path)
    return stamp.modified_ns if stamp else 0


def _is_rewritable(name: str) -> bool:
    its_format = format_of(name)
    return its_format is not None and not its_format.is_written_once


class Changes(NamedTuple):
    """A file that was written again is in both."""

    outdated: list[str]
    """Known files that have gone or changed."""
    written: dict[str, Stamp]
    """Files that are new or have changed."""


class KnownFiles:
    """The files of one folder, as they were when they were last looked at.

    Stamping every file would slow the first read. So those of the first listing have no stamp, and are taken for
    unchanged while they are older than that listing.
    """

    def __init__(self, folder: Folder, first_names: Collection[str] = (), listed_at_ns: int = 0) -> None:
        self.first_count = len(first_names)
        self._folder = folder
        self._first_names = first_names
        self._listed_at_ns = listed_at_ns
        self._stamps: dict[str, Stamp | None] | None = None
        """Made when it is first needed, which for a finished run is never."""

    @property
    def names(self) -> Collection[str]:
        return self._first_names if self._stamps is None else self._stamps

    @cached_property
    def rewritable(self) -> set[str]:
        """The names of those that a runner may write again."""
        return set(filter(_is_rewritable, paced(self.names)))

    def names_to_check(self, thorough: bool) -> set[str]:
        """List the folder for the files that have appeared or gone, or are rewritable. If `thorough`, for all."""
        if self._folder.only:
            return {self._folder.only}
        names = set(paced(self.names))
        with suppress(OSError), os.scandir(self._folder.path) as entries:
            present = paced(entry.name for entry in entries)  # one by one: a million names take 100 MB
            for name in filter(matters, present):
                if name in names and not thorough:
                    names.remove(name)
                else:
                    names.add(name)
        names.update(self.rewritable)
        return names

    def check(self, names: Iterable[str]) -> Changes:
        """Find which of these files are not as they were, and remember how they are now."""
        if self._stamps is None:
            self._stamps = dict.fromkeys(paced(self._first_names))
            self._first_names = ()
        changes = Changes(outdated=[], written={})
        for name in names:
            stamp = stamp_of(self._folder.locate(name))
            if name in self._stamps:
                if self._is_unchanged(self._stamps[name], stamp):
                    continue
                del self._stamps[name]
                self.rewritable.discard(name)
                changes.outdated.append(name)
            if stamp:
                self._stamps[name] = stamp
                if _is_rewritable(name):
                    self.rewritable.add(name)
                changes.written[name] = stamp
        return changes

    def _is_unchanged(self, before: Stamp | None, now: Stamp | None) -> bool:
        if now is None:
            return False
        if before is None:
            return now.modified_ns < self._listed_at_ns
        return now == before
