"""Read a source once, then keep in step with it: files that appear, change or go."""

import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, suppress

from allure_tui.background import paced
from allure_tui.formats.allure_json import KeyOf
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Chunk, Problem
from allure_tui.sources.listing import CLOCK_SLACK_NS, RESULT_SUFFIX, Listing, listing_of, matters, scan
from allure_tui.sources.omissions import Holding, Input
from allure_tui.sources.pool import Helpers
from allure_tui.sources.reader import Reader
from allure_tui.sources.source import Source

PENDING_SECONDS = 10
"""How long a file that does not parse may stay unchanged before it is called unreadable."""

_Stamp = tuple[int, int]


def _stamp(path: str) -> _Stamp | None:
    try:
        info = os.stat(path) if os.path.exists(path) else os.lstat(path)
    except OSError:
        return None
    return info.st_mtime_ns, info.st_size


def _is_fresh(path: str) -> bool:
    return bool((stamp := _stamp(path)) and time.time() - stamp[0] / 1e9 < PENDING_SECONDS)


class Feed:
    def __init__(self, source: Source, key_of: KeyOf) -> None:
        self.source = source
        self._reader = Reader(key_of)
        self._first_read: dict[Folder, tuple[int, list[str]]] = {}
        """When each folder was first listed, and what it held. Stamping every file would slow the first read."""
        self._stamps: dict[Folder, dict[str, _Stamp | None]] = {}
        self._left_out: dict[str, _Stamp | None] = {}
        self._pending: dict[str, tuple[float, Problem]] = {}
        self._follows_a_command = False
        self._holdings: dict[Folder, Holding] = {}
        """What each folder gave, unless it has changed since."""
        self._reviewed: tuple[list[Input], dict[Folder, Holding]] | None = None

    def leave_out_present(self) -> int:
        """Ignore the files that are there now, unless they are written again. Returns how many are results."""
        self._follows_a_command = True
        for listing in self._scan_all()[0]:
            paths = map(listing.folder.locate, listing.results + listing.others)
            self._left_out.update((path, _stamp(path)) for path in paths)
        return sum(path.endswith(RESULT_SUFFIX) for path in self._left_out)

    def read(self, live: bool = False) -> Iterator[Chunk]:
        """Everything that is there now, from the start.

        If `live`, more may come: a fresh file may still be half written, and it is the caller who asks for a `review`.
        """
        with closing(Helpers(give_way=live)) as helpers:
            yield from self._read(helpers, live)
        if not live:
            yield from self.review()

    def _read(self, helpers: Helpers, live: bool) -> Iterator[Chunk]:
        began = time.time_ns() - CLOCK_SLACK_NS
        listings, problems = self._scan_all(helpers.expect)
        for listing in listings if self._follows_a_command else ():
            locate = listing.folder.locate
            for names in (listing.results, listing.others):
                names[:] = [name for name in names if not self._is_left_out(locate(name))]
            if live:  # what the command wrote before we looked arrives as the rest will
                listing.results.sort(key=lambda name: (_stamp(locate(name)) or (0, 0))[0])
        self._first_read = {listing.folder: (began, listing.results + listing.others) for listing in listings}
        self._stamps = {}
        self._pending = {}
        self._holdings = {}
        self._reviewed = None
        yield Chunk(folders=[listing.folder for listing in listings], problems=problems + self.source.problems)
        for chunk in self._reader.read(listings, helpers):
            if live:
                chunk.problems = [self._hold(p) if _is_fresh(p.file) else p for p in chunk.problems]
            yield chunk

    def review(self) -> Iterator[Chunk]:
        """Say what the arguments name in vain, if that may have changed since it was last said."""
        for folder in self.folders - self._holdings.keys():
            self._holdings[folder] = self._holding(folder)
        state = (self.source.inputs, self._holdings.copy())
        if state != self._reviewed:
            self._reviewed = state
            yield Chunk(omissions=self.source.review(self._holdings))

    def _holding(self, folder: Folder) -> Holding:
        if folder in self._stamps:
            names: Collection[str] = self._stamps[folder]
        else:
            names = self._first_read[folder][1]
        others = []
        for name in names:
            if self._is_left_out(folder.locate(name)):
                continue
            if name.endswith(RESULT_SUFFIX):
                return "results"
            others.append(name)
        listing = listing_of(folder, others, set())
        return "other files" if listing.metrics or listing.foreign() else "nothing"

    @property
    def folders(self) -> set[Folder]:
        return {*self._first_read, *self._stamps}

    def rescan(self, folder: Folder, thorough: bool = False) -> Iterator[Chunk]:
        """Catch up with files that appeared or went; if `thorough`, with those that changed too."""
        names = set(paced(self._known(folder)))
        with suppress(OSError), os.scandir(folder.path) as entries:  # one by one: a million names take 100 MB
            for name in filter(matters, paced(entry.name for entry in entries)):
                if name in names and not thorough:
                    names.remove(name)
                else:
                    names.add(name)
        yield from self.refresh(folder, names)

    def pending_in(self, folder: Folder) -> set[str]:
        return {name for file in self._pending if folder.show(name := os.path.basename(file)) == file}

    @property
    def size(self) -> int:
        """How many files there were at first."""
        return sum(len(names) for _, names in self._first_read.values())

    def refresh(self, folder: Folder, names: Collection[str]) -> Iterator[Chunk]:
        """Read again those of the named files that are not as they were."""
        is_new = folder not in self.folders
        known = self._known(folder)
        first_listed = self._first_read.get(folder, (0, []))[0]
        removed, fresh = set(), []
        for name in names:
            stamp = _stamp(path := folder.locate(name))
            if name in known:
                if stamp and (stamp == known[name] or (known[name] is None and stamp[0] < first_listed)):
                    continue
                del known[name]
                removed.add(folder.show(name))
                self._pending.pop(folder.show(name), None)
            if stamp:
                known[name] = stamp
                if self._left_out.get(path) != stamp:
                    fresh.append(name)
        if removed or fresh:
            self._holdings.pop(folder, None)
        if is_new or removed:
            yield Chunk(folders=[folder], removed=removed)
        if fresh:
            listing = listing_of(folder, fresh, {name for name in fresh if os.path.islink(folder.locate(name))})
            listing.results.sort(key=lambda name: (known[name] or (0, 0))[0])
            with closing(Helpers(give_way=True)) as helpers:
                for chunk in self._reader.read([listing], helpers):
                    chunk.problems = list(map(self._hold, chunk.problems))
                    yield chunk

    def give_up(self, after: float = PENDING_SECONDS) -> Iterator[Chunk]:
        """Call unreadable what has been pending for this long."""
        overdue = [file for file, (since, _) in self._pending.items() if time.monotonic() - since >= after]
        if overdue:
            yield Chunk(problems=[self._pending.pop(file)[1] for file in overdue])

    def _hold(self, problem: Problem) -> Problem:
        if problem.kind != "unreadable":
            return problem
        self._pending[problem.file] = time.monotonic(), problem
        return Problem("pending", problem.file, problem.reason)

    def _known(self, folder: Folder) -> dict[str, _Stamp | None]:
        if folder not in self._stamps:
            self._stamps[folder] = dict.fromkeys(paced(self._first_read.get(folder, (0, []))[1]))
        return self._stamps[folder]

    def _is_left_out(self, path: str) -> bool:
        return path in self._left_out and self._left_out[path] == _stamp(path)

    def _scan_all(self, on_progress: Callable[[int], None] = lambda files: None) -> tuple[list[Listing], list[Problem]]:
        listings, problems = [], []
        for folder in self.source.folders(afresh=True):
            try:
                listings.append(scan(folder, on_progress))
            except OSError as error:
                problems.append(Problem("unreadable", folder.shown, str(error.strerror).lower()))
        return listings, problems
