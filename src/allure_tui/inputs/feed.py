"""Read a source once, then keep in step with it: files that appear, change or go."""

import os
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, nullcontext

from allure_tui.formats.files import reason_of
from allure_tui.formats.format import KeyOf
from allure_tui.formats.registry import holds_results
from allure_tui.formats.run_info import is_metrics_file
from allure_tui.inputs.empty_inputs import Holding, Input
from allure_tui.inputs.holds import held_among
from allure_tui.inputs.listing import (
    CLOCK_SLACK_NS,
    PENDING_SECONDS,
    KnownFiles,
    Listing,
    Pending,
    Stamp,
    listing_of,
    modified_ns,
    scan,
    stamp_of,
)
from allure_tui.inputs.reader import Pool, Reader
from allure_tui.inputs.source import Source
from allure_tui.inputs.unread import UnreadSearch
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Chunk, Problem
from allure_tui.model.pacing import checkpoint

_PAUSE_SECONDS = 0.05


class Feed:
    """Gives the chunks that bring a run up to date. A file that changes is removed whole, and read again."""

    def __init__(self, source: Source, key_of: KeyOf, search: UnreadSearch | None = None) -> None:
        self.source = source
        self.is_paused = False
        """True while another thread has changed the folders and has yet to put them back."""
        self._reader = Reader(key_of)
        self._search = search
        self._rest: dict[Folder, list[str]] = {}
        """The names in each folder's first listing that are not read."""
        self._unread: list[Problem] | None = None
        self._held: list[Problem] = []
        self._known: dict[Folder, KnownFiles] = {}
        self._pending = Pending()
        self._follows_a_command = False
        self._is_live = False
        self._left_out: dict[str, Stamp | None] = {}
        """The files from before the command started, by path."""
        self._holdings: dict[Folder, Holding] = {}
        """What each folder gave, unless it has changed since."""
        self._reviewed: tuple[list[Input], dict[Folder, Holding], list[Problem]] | None = None
        """What the last review was made from."""
        self._is_as_reviewed = False

    @property
    def folders(self) -> set[Folder]:
        return set(self._known)

    @property
    def size(self) -> int:
        """How many files there were at first."""
        return sum(known.first_count for known in self._known.values())

    def leave_out_present(self) -> int:
        """Ignore the files that are there now, unless they are written again. Returns how many hold results."""
        self._follows_a_command = True
        if self._search:
            self._search.leave_out_present()
        listings, _ = self._scan_all()
        for listing in listings:
            for path in map(listing.folder.locate, listing.names):
                self._left_out[path] = stamp_of(path)
        return sum(1 for path in self._left_out if holds_results(path))

    def read(self, live: bool = False, shared_pool: Pool | None = None) -> Iterator[Chunk]:
        """Read everything that is there now, from the start.

        If `live`, more may come: a fresh file may still be half written, and it is the caller who asks for a `review`.
        """
        with nullcontext(shared_pool) if shared_pool else closing(Pool(low_priority=live)) as pool:
            began_ns = time.time_ns() - CLOCK_SLACK_NS
            listings, problems = self._scan_all(pool.expect)
            self._held = list(held_among(self.source.paths()))
            if self._follows_a_command:
                for listing in listings:
                    self._keep_what_the_command_wrote(listing, live)
            self._start_over(listings, began_ns)
            folders = [listing.folder for listing in listings]
            self._is_live = live
            yield Chunk(folders=folders, problems=problems if live else problems + self.source.problems)
            for chunk in self._reader.read(listings, pool):
                if live:
                    chunk.problems = list(map(self._pending.hold_if_recent, chunk.problems))
                yield chunk
        if not live:
            yield from self.review()

    def review(self, afresh: bool = False) -> Iterator[Chunk]:
        """Report the inputs that gave no results, if they may have changed.

        Subfolders are searched once, or `afresh`.
        """
        if afresh:
            self._rest = {}
            self._unread = None
            self._reviewed = None
        if self._reviewed and self._reviewed[0] is self.source.inputs and self._is_as_reviewed:
            return
        self._is_as_reviewed = True
        for folder in self.folders - self._holdings.keys():
            self._holdings[folder] = self._holding(folder)
        passing = self.source.problems if self._is_live else []  # an archive may be whole by the next review
        state = (self.source.inputs, self._holdings.copy(), passing)
        has_changed = state != self._reviewed
        self._reviewed = state
        if has_changed:
            empty = self.source.review(self._holdings)
            yield Chunk(omissions=[*passing, *empty, *self._unread_results(), *self._held_paths()])

    def _held_paths(self) -> list[Problem]:
        """Return the paths that a rerun held when reading began, or holds now.

        Our own command's results never count.
        """
        held = [] if self._follows_a_command else [*self._held, *held_among(self.source.paths())]
        self._held = []
        return list(dict.fromkeys(held))

    def _unread_results(self) -> list[Problem]:
        if self._unread is None and self._search:
            covered = self.source.searched_folders()
            folders = [each for each in self._known if self._holdings[each] == "results" and each not in covered]
            self._unread = self._search.find(folders, self._rest, named=self.source.paths())
        return self._unread or []

    def rescan(self, folder: Folder, thorough: bool = False) -> Iterator[Chunk]:
        """Catch up with files that appeared or went; if `thorough`, with those that changed too."""
        known = self._known.get(folder) or KnownFiles(folder)
        yield from self.refresh(folder, known.names_to_check(thorough))

    def refresh(self, folder: Folder, names: Collection[str]) -> Iterator[Chunk]:
        """Read again those of the named files that are not as they were."""
        while self.is_paused:
            checkpoint()
            time.sleep(_PAUSE_SECONDS)
        is_new = folder not in self._known
        if is_new:
            self._known[folder] = KnownFiles(folder)
        changes = self._known[folder].check(filter(folder.has_a_part_in, names))
        removed = set(map(folder.show, changes.outdated))
        for file in removed:
            self._pending.forget(file)
        written = {}
        for name, stamp in changes.written.items():
            if self._left_out.get(folder.locate(name)) != stamp:
                written[name] = stamp

        if is_new or removed or written:
            self._holdings.pop(folder, None)
            self._is_as_reviewed = False
        if is_new or removed:
            yield Chunk(folders=[folder], removed=removed)
        if written:
            yield from self._read_as_written(folder, written)

    @property
    def has_pending_files(self) -> bool:
        return bool(self._pending)

    def pending_in(self, folder: Folder) -> set[str]:
        """Return the names of the folder's files that may be half written."""
        return self._pending.names_in(folder)

    def rewritable_in(self, folder: Folder) -> set[str]:
        """Return the names of the folder's files that a runner may write again."""
        known = self._known.get(folder)
        return known.rewritable if known else set()

    def give_up(self, after: float = PENDING_SECONDS) -> Iterator[Chunk]:
        """Report files as unreadable once they have been pending for this many seconds."""
        if overdue := self._pending.release(after):
            yield Chunk(problems=overdue)

    def _scan_all(self, on_progress: Callable[[int], None] = lambda files: None) -> tuple[list[Listing], list[Problem]]:
        listings = []
        problems = []
        for folder in self.source.folders(afresh=True):
            try:
                listings.append(scan(folder, on_progress))
            except OSError as error:
                problems.append(Problem("unreadable", folder.shown, reason_of(error)))
        return listings, problems

    def _keep_what_the_command_wrote(self, listing: Listing, live: bool) -> None:
        folder = listing.folder
        listing.results = [name for name in listing.results if not self._is_left_out(folder, name)]
        listing.metrics = [name for name in listing.metrics if not self._is_left_out(folder, name)]
        listing.sidecars = [name for name in listing.sidecars if not self._is_left_out(folder, name)]
        if live:  # what the command wrote before we looked arrives as the rest will
            listing.results.sort(key=lambda name: modified_ns(folder.locate(name)))

    def _start_over(self, listings: list[Listing], listed_at_ns: int) -> None:
        self._known = {each.folder: KnownFiles(each.folder, each.names, listed_at_ns) for each in listings}
        self._pending = Pending()
        self._rest = {listing.folder: listing.rest for listing in listings}
        self._unread = None
        self._holdings = {}
        self._reviewed = None

    def _read_as_written(self, folder: Folder, stamps: dict[str, Stamp]) -> Iterator[Chunk]:
        listing = listing_of(folder, stamps)
        listing.links = {name for name in stamps if os.path.islink(folder.locate(name))}
        listing.results.sort(key=lambda name: stamps[name].modified_ns)
        with closing(Pool(low_priority=True)) as pool:
            for chunk in self._reader.read([listing], pool):
                chunk.problems = list(map(self._pending.hold, chunk.problems))
                yield chunk

    def _holding(self, folder: Folder) -> Holding:
        others = []
        for name in self._known[folder].names:
            if self._is_left_out(folder, name):
                continue
            if holds_results(folder.locate(name)):
                return "results"
            others.append(name)
        return "metrics" if any(map(is_metrics_file, others)) else "nothing"

    def _is_left_out(self, folder: Folder, name: str) -> bool:
        path = folder.locate(name)
        return path in self._left_out and self._left_out[path] == stamp_of(path)
