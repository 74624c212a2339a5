"""Walk the user's own part of a project, quickly even if it is huge or is a home folder."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

MOST_ENTRIES = 200_000
"""A walk gives up when it has seen this many files and folders."""

_DEPENDENCIES = frozenset(
    {"node_modules", "bower_components", "vendor", "third_party", "third-party", "site-packages", "dist-packages"}
    | {"Pods", "__pycache__", "__MACOSX"}
)
_OF_AN_INSTALLATION = frozenset({"pyvenv.cfg", "conda-meta"})
"""A folder that holds one of these is a virtual environment, whatever it is called."""


class Listing(NamedTuple):
    path: str
    """The folder, as reached from the root. The root itself is an empty string."""
    folders: list[str]
    files: list[str]


class ProjectTree:
    def __init__(self, root: str, most_depth: int) -> None:
        self._root = root
        self._most_depth = most_depth
        self._entries = 0
        self.is_too_deep = False
        """Whether a folder was left out for its depth."""

    @property
    def is_too_large(self) -> bool:
        """Whether folders were left out because there were too many entries."""
        return self._entries > MOST_ENTRIES

    def walk(self, enters: Callable[[Listing, str], bool]) -> Iterator[Listing]:
        """Yield each folder, the nearest first. Dependencies, hidden folders and links are never entered."""
        waiting = deque([("", 0)])
        while waiting and not self.is_too_large:
            path, depth = waiting.popleft()
            listing = self.listing_of(path)
            if path and not _OF_AN_INSTALLATION.isdisjoint([*listing.files, *listing.folders]):
                continue
            yield listing
            own = (name for name in listing.folders if not name.startswith(".") and name not in _DEPENDENCIES)
            inside = [os.path.join(path, name) for name in own if enters(listing, name)]
            if depth < self._most_depth:
                waiting += ((each, depth + 1) for each in inside)
            elif inside:
                self.is_too_deep = True

    def listing_of(self, path: str) -> Listing:
        """List a folder. One that cannot be opened is empty."""
        listing = Listing(path, [], [])
        with suppress(OSError), os.scandir(os.path.join(self._root, path)) as entries:
            for entry in entries:
                self._entries += 1
                if self.is_too_large:
                    break
                if entry.is_dir(follow_symlinks=False):
                    listing.folders.append(entry.name)
                elif entry.is_file():
                    listing.files.append(entry.name)
        listing.folders.sort()
        listing.files.sort()
        return listing
