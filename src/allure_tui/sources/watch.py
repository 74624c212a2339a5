"""Follow a source while a test run writes to it."""

import os
import time
from collections.abc import Iterator
from threading import Event

from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Chunk
from allure_tui.sources.feed import Feed
from allure_tui.sources.listing import matters

TICK_SECONDS = 0.2
_FLOOD = 1000
"""With this many changes at once, the kernel's queue of events may have overflowed."""
_IDLE_SHARE = 0.003
"""The share of a core that looking for new folders may take, once there is one to watch."""


def follow(feed: Feed, stop: Event, poll: bool = False, review: bool = False) -> Iterator[Chunk]:
    """News since `feed.read`, until `stop` is set. With `review`, also of the arguments that give no results."""
    return _Watcher(feed, stop, poll, review).news()


def _stat(folder: Folder) -> tuple[int, int] | None:
    try:
        info = os.stat(folder.path)
    except OSError:
        return None
    return info.st_ino, info.st_mtime_ns


class _Watcher:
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
            for gone in self._feed.folders - {folder for folder in self._folders if _stat(folder)}:
                yield from self._feed.rescan(gone)
            for new in self._folders:
                if new.path != new.shown and new not in self._feed.folders:  # from an archive that has just appeared
                    yield from self._feed.rescan(new)
            # A folder from an archive never changes.
            if live := [folder for folder in self._folders if folder.path == folder.shown and _stat(folder)]:
                try:
                    yield from self._watch(live)
                except (FileNotFoundError, PermissionError):  # it went, or was locked, as the watch began
                    self._stop.wait(TICK_SECONDS)
                except (OSError, RuntimeError):  # the kernel has no more watches to give
                    self._poll = True
                    self._stop.wait(TICK_SECONDS)
            else:
                self._stop.wait(TICK_SECONDS)
                yield from self._take_stock()

    def _take_stock(self) -> Iterator[Chunk]:
        yield from self._feed.give_up()
        if self._review:
            yield from self._feed.review()

    def _search(self) -> bool:
        """Whether the arguments now name other folders."""
        if time.monotonic() < self._next_search:
            return False
        began = time.thread_time()
        before, self._folders = self._folders, self._feed.source.folders()
        self._next_search = time.monotonic() + (time.thread_time() - began) / (_IDLE_SHARE if self._folders else 0.1)
        return before != self._folders

    def _watch(self, folders: list[Folder]) -> Iterator[Chunk]:
        """Returns when the set of folders changes."""
        from watchfiles import Change, watch

        real = {folder: os.path.realpath(folder.path) for folder in folders}
        by_path = {path: folder for folder, path in real.items()}
        scanned: dict[Folder, tuple[int, int] | None] = {}
        """Each folder as it was when we last knew all that it held."""
        trusted = not self._poll
        for changes in watch(
            *by_path,
            watch_filter=None,
            recursive=False,
            debounce=100,
            step=50,
            rust_timeout=int(TICK_SECONDS * 1000),
            yield_on_timeout=True,
            stop_event=self._stop,
            force_polling=self._poll or None,
            poll_delay_ms=max(int(TICK_SECONDS * 1000), self._feed.size),  # a poll looks at every file
        ):
            # Polling sees times in whole seconds, so it can miss a file being finished or replaced.
            touched, cleaned = {folder: self._feed.pending_in(folder) for folder in folders}, False
            trusted &= len(changes) < _FLOOD
            for change, path in changes:
                directory, name = os.path.split(path)
                if path in by_path and not self._poll and scanned:  # the folder itself was removed or moved
                    return
                if directory in by_path and matters(name):
                    touched[by_path[directory]].add(name)
                    cleaned |= self._poll and change == Change.deleted
            for folder, names in touched.items():
                before, now = scanned.get(folder), _stat(folder)
                if now is None or (before and before[0] != now[0]):
                    return
                yield from self._feed.refresh(folder, names)
                # Events can be lost: before the watch began, when they overflow, and on network file systems.
                if before is None or cleaned or (before != now and not changes):
                    rewatched = before is None and folder in self._watched_before
                    yield from self._feed.rescan(folder, thorough=cleaned or rewatched)
                    scanned[folder] = now
                elif trusted and any(os.path.dirname(path) == real[folder] for _, path in changes):
                    scanned[folder] = now  # a scan after each result would hold up the next in a large folder
            trusted |= not (changes or self._poll)
            self._watched_before.update(folders)
            yield from self._take_stock()
            if self._search():
                return
