"""Sort the entries of a results folder by what they are, and tell which have changed or are half written."""

import os
import time
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from allure_tui.formats.format import METADATA_PREFIX, is_generated
from allure_tui.formats.generated_files import may_be_a_page
from allure_tui.formats.probe import is_surely_read
from allure_tui.formats.registry import FORMATS, format_of, holds_results
from allure_tui.formats.run_info import is_metrics_file
from allure_tui.formats.sidecar_files import is_sidecar
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Problem
from allure_tui.model.dialects import sort_names
from allure_tui.model.pacing import paced

_ENTRIES_AT_A_TIME = 1000

CLOCK_SLACK_NS = 20_000_000
"""File times come from a clock that ticks only every few milliseconds."""

PENDING_SECONDS = 10
"""How long a file that does not parse may stay unchanged before it is called unreadable."""


class Listing(Struct):
    """The names in a folder that can change a count, a verdict or a finding."""

    folder: Folder
    results: list[str] = []
    """The files that a format claims, in the order in which they are to be read."""
    metrics: list[str] = []
    sidecars: list[str] = []
    """Containers and globals, in no order."""
    rest: list[str] = []
    """Subfolders, archives and all other files that are not read, except those that an adapter has named."""
    links: set[str] = set()
    """The names that are symbolic links."""
    has_pages: bool = False
    """Whether some of the results may be generated reports."""

    @property
    def names(self) -> list[str]:
        if not self.metrics and not self.sidecars:  # the usual case, and a copy of a million names is 8 MB
            return self.results
        return self.results + self.metrics + self.sidecars

    def add(self, names: Iterable[str]) -> None:
        is_the_usual = FORMATS[0].claims  # nearly every file is an Allure result, and is spared the other questions
        for name in names:
            if is_the_usual(name) and name[0] != ".":
                self.results.append(name)
            elif not name.startswith(METADATA_PREFIX):
                self._add_another(name)

    def _add_another(self, name: str) -> None:
        if is_sidecar(name) and not self._is_a_report(name):
            self.sidecars.append(name)
        elif is_metrics_file(name) and not self._is_a_report(name):
            self.metrics.append(name)
        elif is_generated(name):
            return
        elif format_of(name):
            self.results.append(name)
            self.has_pages = self.has_pages or may_be_a_page(name)
        else:
            self.rest.append(name)

    def _is_a_report(self, name: str) -> bool:
        """Whether the file is a report after all. A person may call one docker-container.json."""
        return not is_generated(name) and holds_results(self.folder.locate(name))

    def sort(self) -> None:
        """Put the names in the order in which Allure 3 reads them, with generated reports after what they repeat."""
        sort_names(self.results)
        if self.has_pages:
            self.results.sort(key=may_be_a_page)
        sort_names(self.metrics)


def matters(name: str) -> bool:
    """Whether a file with this name can change a count, a verdict or a finding."""
    return format_of(name) is not None or is_sidecar(name) or is_surely_read(name)


def listing_of(folder: Folder, names: Iterable[str]) -> Listing:
    """Make a listing of some of a folder's files. It does not know which are links."""
    listing = Listing(folder)
    listing.add(names)
    listing.sort()
    return listing


def scan(folder: Folder, on_progress: Callable[[int], None]) -> Listing:
    """List a whole folder, and now and then report how many files to read it has found. Raises OSError."""
    if folder.only:
        return listing_of(folder, [folder.only])
    listing = Listing(folder)
    with os.scandir(folder.path) as entries:
        while some := list(islice(entries, _ENTRIES_AT_A_TIME)):
            listing.add([entry.name for entry in some])
            listing.links.update(entry.name for entry in filter(os.DirEntry.is_symlink, some))
            on_progress(len(listing.results) + len(listing.sidecars))
    listing.sort()
    return listing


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
    """What has changed in a folder. A file that was written again is in both fields."""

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
        """The stamps are made when they are first needed, which for a finished run is never."""

    @property
    def names(self) -> Collection[str]:
        return self._first_names if self._stamps is None else self._stamps

    @cached_property
    def rewritable(self) -> set[str]:
        """The names of the files that a runner may write again."""
        return set(filter(_is_rewritable, paced(self.names)))

    def names_to_check(self, thorough: bool) -> set[str]:
        """Return the files that have appeared or gone, or may be rewritten. If `thorough`, return all files."""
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


class _Held(NamedTuple):
    problem: Problem
    since: float


class Pending:
    def __init__(self) -> None:
        self._by_file: dict[str, _Held] = {}

    def __bool__(self) -> bool:
        return bool(self._by_file)

    def hold(self, problem: Problem) -> Problem:
        """Turn an unreadable file's problem into a pending one, as it may be half written. Others stay as they are."""
        if problem.kind != "unreadable":
            return problem
        self._by_file[problem.file] = _Held(problem, time.monotonic())
        return Problem("pending", problem.file, problem.reason)

    def hold_if_recent(self, problem: Problem) -> Problem:
        """Like `hold`, unless the file has already been unchanged for too long."""
        age = time.time() - modified_ns(problem.file) / 1e9
        return self.hold(problem) if age < PENDING_SECONDS else problem

    def forget(self, file: str) -> None:
        self._by_file.pop(file, None)

    def names_in(self, folder: Folder) -> set[str]:
        names = map(os.path.basename, self._by_file)
        return {name for name in names if folder.show(name) in self._by_file}

    def release(self, after: float) -> list[Problem]:
        """Stop holding the problems that have been pending for this many seconds, and return them."""
        now = time.monotonic()
        overdue = [held.problem for held in self._by_file.values() if now - held.since >= after]
        for problem in overdue:
            self.forget(problem.file)
        return overdue
