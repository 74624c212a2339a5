"""Follow a source while a test run writes to it."""

import os
import time
from collections.abc import Iterator
from threading import Event
from typing import NamedTuple

from allure_tui.inputs.feed import Feed
from allure_tui.inputs.listing import matters
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Chunk

TICK_SECONDS = 0.2
_TICK_MS = int(TICK_SECONDS * 1000)
_FLOOD = 1000
"""With this many changes at once, the kernel's queue of events may have overflowed."""
_SEARCH_SHARE = 0.003
"""The share of a core that looking for new folders may take."""
_FIRST_SEARCH_SHARE = 0.1
"""The share of a core that looking for folders may take while there is none to watch."""
_ROUND_SHARE = 0.003
"""The share of a core that looking for changes without an event may take."""
_POLLED_ROUND_SHARE = 0.03
_SECONDS_FOR_A_FILE = 0.00003


def follow(feed: Feed, stop: Event, poll: bool = False, review: bool = False) -> Iterator[Chunk]:
    """Yield what changes after `feed.read`, until `stop` is set. With `review`, also report inputs with no results."""
    return _Follower(feed, stop, poll, review).news()


class _Change(NamedTuple):
    path: str
    is_deletion: bool


class _FolderStamp(NamedTuple):
    inode: int
    modified_ns: int


class _FolderGone(Exception):
    """A watched folder was removed, moved or replaced, so the watch must begin again."""


def _stamp_of(folder: Folder) -> _FolderStamp | None:
    try:
        info = os.stat(folder.path)
    except OSError:
        return None
    return _FolderStamp(info.st_ino, info.st_mtime_ns)


class _Follower:
    """Keeps a watch on whichever folders the arguments name, as those come and go."""

    def __init__(self, feed: Feed, stop: Event, poll: bool, review: bool) -> None:
        self._feed = feed
        self._stop = stop
        self._poll = poll
        self._review = review
        self._folders: list[Folder] = []
        self._next_search = 0.0
        self._watched_before: set[Folder] = set()

    def news(self) -> Iterator[Chunk]:
        while not self._stop.is_set():
            self._search()
            present = [folder for folder in self._folders if _stamp_of(folder)]
            yield from self._read_the_unwatchable(present)
            watchable = [folder for folder in present if not folder.is_unpacked]
            if not watchable:
                self._stop.wait(TICK_SECONDS)
                yield from self._look_for_changes()
                continue
            try:
                yield from self._watch(watchable)
            except _FolderGone:
                continue
            except (FileNotFoundError, PermissionError):  # it went, or was locked, as the watch began
                self._stop.wait(TICK_SECONDS)
            except (OSError, RuntimeError):  # the kernel has no more watches to give
                self._poll = True
                self._stop.wait(TICK_SECONDS)

    def _read_the_unwatchable(self, present: list[Folder]) -> Iterator[Chunk]:
        """Catch up with the folders that have gone, and with those of an archive that has just appeared."""
        known = self._feed.folders
        for gone in known.difference(present):
            yield from self._feed.rescan(gone)
        for folder in present:
            if folder.is_unpacked and folder not in known:
                yield from self._feed.rescan(folder)

    def _watch(self, folders: list[Folder]) -> Iterator[Chunk]:
        """Yield what changes in these folders, until the arguments name others."""
        watch = _Watch(self._feed, folders, self._poll, self._watched_before.copy())
        for changes in watch.changes(self._stop):
            yield from watch.catch_up(changes)
            if not watch.has_begun:
                watch.has_begun = True
                self._watched_before.update(folders)
            yield from self._look_for_changes()
            if self._search():
                return

    def _look_for_changes(self) -> Iterator[Chunk]:
        yield from self._feed.give_up()
        if self._review:
            yield from self._feed.review()

    def _search(self) -> bool:
        """Look for folders, if it is time to. Returns whether the arguments now name other ones."""
        if time.monotonic() < self._next_search:
            return False
        before = self._folders
        began = time.thread_time()
        self._folders = self._feed.source.folders()
        cost = time.thread_time() - began
        share = _SEARCH_SHARE if self._folders else _FIRST_SEARCH_SHARE
        self._next_search = time.monotonic() + cost / share
        return self._folders != before


class _Watch:
    """One watch on a fixed set of folders.

    Events can be lost: before the watch began, when they overflow, and on network file systems. So a folder is also
    scanned at the start, and at a quiet moment whenever its own time has moved in a way that no event explains.
    """

    def __init__(self, feed: Feed, folders: list[Folder], poll: bool, watched_before: set[Folder]) -> None:
        self._feed = feed
        self._folders = folders
        self._poll = poll
        self._watched_before = watched_before
        self._by_real_path: dict[str, list[Folder]] = {}
        """Reports that are named by themselves may share a directory."""
        for folder in folders:
            self._by_real_path.setdefault(os.path.realpath(folder.path), []).append(folder)
        self._scanned: dict[Folder, _FolderStamp] = {}
        """Each folder as it was when we last knew all that it held."""
        self._trusts_events = not poll
        self._next_round = 0.0
        self.has_begun = False

    def changes(self, stop: Event) -> Iterator[list[_Change]]:
        """Yield the changes at every tick or sooner, until `stop` is set."""
        from watchfiles import Change, watch

        for changes in watch(
            *self._by_real_path,
            watch_filter=None,
            recursive=False,
            debounce=100,
            step=50,
            rust_timeout=_TICK_MS,
            yield_on_timeout=True,
            stop_event=stop,
            force_polling=self._poll or None,
            poll_delay_ms=max(_TICK_MS, self._feed.size + len(self._folders)),  # a poll looks at every file
        ):
            yield [_Change(path, kind == Change.deleted) for kind, path in changes]

    def catch_up(self, changes: list[_Change]) -> Iterator[Chunk]:
        """Read what the changes name, and what they may have missed. Raises _FolderGone."""
        if len(changes) >= _FLOOD:
            self._trusts_events = False
        to_check = self._due(is_quiet=not changes)
        cleaned = False
        with_events = set()
        for change in changes:
            if change.path in self._by_real_path and self._scanned and not self._poll:
                raise _FolderGone
            directory, name = os.path.split(change.path)
            for folder in self._by_real_path.get(directory, ()):
                with_events.add(folder)
                to_check.setdefault(folder, self._in_doubt(folder))
                if folder.has_a_part_in(name) and matters(name):
                    to_check[folder].add(name)
                    cleaned |= self._poll and change.is_deletion  # new files may have taken the old names unseen

        if cleaned:
            to_check = {folder: self._in_doubt(folder) for folder in self._folders} | to_check
        for folder, names in to_check.items():
            before = self._scanned.get(folder)
            now = _stamp_of(folder)
            if now is None or (before and before.inode != now.inode):
                raise _FolderGone
            yield from self._feed.refresh(folder, names)
            is_first_look = before is None
            moved_in_silence = before != now and not changes
            if is_first_look or cleaned or moved_in_silence:
                had_a_break = is_first_look and folder in self._watched_before
                yield from self._feed.rescan(folder, thorough=cleaned or had_a_break)
                self._scanned[folder] = now
            elif self._trusts_events and folder in with_events:
                self._scanned[folder] = now  # a scan after each result would hold up the next in a large folder

        if not changes and not self._poll:
            self._trusts_events = True

    def _due(self, is_quiet: bool) -> dict[Folder, set[str]]:
        """Return the folders to look at though no event names them. All are looked at only as often as is cheap."""
        pending = self._folders if self._feed.has_pending_files else []
        due = {folder: names for folder in pending if (names := self._feed.pending_in(folder))}
        if time.monotonic() >= self._next_round and (is_quiet or self._poll or not self._scanned):
            began = time.thread_time()
            for folder in self._folders:
                names = self._in_doubt(folder)
                stamp = _stamp_of(folder)
                if names or stamp is None or stamp != self._scanned.get(folder):
                    due[folder] = names
            cost = time.thread_time() - began + _SECONDS_FOR_A_FILE * sum(map(len, due.values()))
            self._next_round = time.monotonic() + cost / (_POLLED_ROUND_SHARE if self._poll else _ROUND_SHARE)
        return due

    def _in_doubt(self, folder: Folder) -> set[str]:
        """Return the files to check even without an event.

        Polling sees whole seconds, so it can miss a second write.
        """
        names = self._feed.pending_in(folder)
        if self._poll:
            names |= self._feed.rewritable_in(folder)
        return names
