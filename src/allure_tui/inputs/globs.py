"""Patterns as Allure reads them, and the paths that they match.

wcmatch decides whether a name matches. The walk from folder to folder is here, because wcmatch's own goes round a
loop of links, keeps quiet about a folder that it cannot open, and lists every folder anew each time.
"""

import os
import re
import stat
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct

from allure_tui.formats.archives import is_packed
from allure_tui.formats.files import reason_of
from allure_tui.formats.probe import is_named_like_a_compressed_report
from allure_tui.formats.registry import format_of
from allure_tui.inputs.listing import CLOCK_SLACK_NS
from allure_tui.inputs.report_folders import own_subfolders
from allure_tui.model.dialects import collation_key
from allure_tui.model.errors import InputError

MAX_ALTERNATIVES = 10_000
_MAGIC = re.compile(
    r"""
    [*?\[\\]            # a wildcard, a class or a backslash
    | [@+!]\(           # an extended glob
    | \{.*(,|\.\.).*\}  # braces around alternatives or a range
    """,
    re.VERBOSE,
)


def has_magic(text: str) -> bool:
    """Whether the text has characters that mean something in a pattern."""
    return bool(_MAGIC.search(text))


def is_pattern(text: str) -> bool:
    """Whether an argument is a pattern. A path that exists is never one."""
    return has_magic(text) and not os.path.exists(text)


def alternatives(pattern: str) -> list[str]:
    """Return the pattern with its braces expanded. As in Allure, a backslash is a slash and escapes nothing."""
    pattern = pattern.replace("\\", "/")
    if "{" not in pattern:
        return [pattern]
    import bracex

    try:
        expanded = bracex.expand(pattern, limit=MAX_ALTERNATIVES)
    except bracex.ExpansionLimitException:
        raise InputError(f"{pattern} has more than {MAX_ALTERNATIVES:,} alternatives. Use * for the braces.") from None
    return list(dict.fromkeys(expanded))


def matcher(part: str) -> Callable[[str], bool]:
    """Return a function that says whether a name matches one part of a pattern."""
    if part == "*":
        return lambda name: True
    from wcmatch import fnmatch

    # To a shell, and so to wcmatch, `!(old)*` matches "old-1" too. To Allure it does not.
    start, negation, rest = part.partition("!(")
    excluded = None
    if negation and not has_magic(start):
        excluded = f"{start}@({rest}"
    compiled = fnmatch.compile(part, flags=fnmatch.EXTMATCH | fnmatch.DOTMATCH, exclude=excluded)
    return lambda name: name == part or compiled.match(name)


class Matches(Struct):
    """What a pattern led to."""

    paths: list[str] = []
    """The folders, archives, links and possible reports, in order."""
    locked: dict[str, str] = {}
    """Folders on the way that could not be opened, each with the reason."""
    parents: list[str] = []
    last_part: str = ""
    """Plain files can be many, so they are not kept. They are the files in `parents` that match this part."""

    def files_in(self, parent: str) -> list[str]:
        """Return the paths of all that matches in one of the parents."""
        matches = matcher(self.last_part)
        try:
            names = sorted(filter(matches, os.listdir(parent or ".")))
        except OSError:
            return []
        return [os.path.join(parent, name) for name in names]


class FolderContents(Struct):
    """What a folder held when it was listed."""

    inode: int = 0
    link_count: int = 0
    """On most file systems it follows the number of subfolders."""
    modified: int | None = None
    folders: list[str] = []
    links: list[str] = []
    archives: list[str] = []
    reports: list[str] = []
    """The files whose names suggest a report."""
    compressed: list[str] = []
    """The files whose names suggest a compressed report."""
    has_results: bool = False
    has_files: bool = False

    def still_holds(self, info: os.stat_result) -> bool:
        """Whether a folder that now has this status need not be listed again."""
        if self.inode != info.st_ino or self.link_count != info.st_nlink:
            return False
        return self.has_results or self.modified == info.st_mtime_ns  # a list after each new result costs too much


class Globber:
    """Remembers what each folder holds until it changes, so that asking again costs one `stat` a folder."""

    def __init__(self) -> None:
        self._known: dict[str, FolderContents] = {}

    def forget(self) -> None:
        self._known = {}

    def glob(self, pattern: str) -> Matches:
        """Return what a pattern with no braces matches. A folder that it reaches in two ways is entered once."""
        found = Matches()
        parts = [part for part in pattern.split("/") if part not in ("", ".")]
        *leading, last = parts or ["."]
        parents = ["/" if pattern.startswith("/") else ""]
        for part in leading:
            parents = self._step(parents, part, found)
        paths = self._everything(parents, found) if last == "**" else self._children(parents, last, found)
        if pattern.endswith("/"):
            paths = [path for path in paths if os.path.isdir(path)]
        elif last != "**" and has_magic(last):
            found.parents = parents
            found.last_part = last
        found.paths = sorted(paths, key=collation_key)
        return found

    def _step(self, parents: list[str], part: str, found: Matches) -> list[str]:
        """Return the folders that one more part of the pattern leads to."""
        if part == "**":
            return [path for path, _ in self._descend(parents, found)]
        children = sorted(self._children(parents, part, found), key=os.path.islink)
        seen: set[tuple[int, int]] = set()
        return [path for path in children if enter(path, seen, found)]

    def _children(self, parents: list[str], part: str, found: Matches) -> list[str]:
        """Return what one part of the pattern matches in the parents. The only files a wildcard finds are reports."""
        if not has_magic(part):
            return [os.path.join(parent, part) for parent in parents if _has_child(parent, part, found)]
        matches = matcher(part)
        children = []
        for parent in parents:
            if info := enter(parent, set(), found):
                contents = self.contents(parent, info, found)
                names = (*contents.folders, *contents.links, *contents.archives, *contents.reports)
                children += [os.path.join(parent, name) for name in filter(matches, names)]
        return children

    def _everything(self, tops: list[str], found: Matches) -> list[str]:
        """Return every folder and archive at or under these folders."""
        paths = []
        for path, contents in self._descend(tops, found):
            paths.append(path or ".")
            archives = (*contents.archives, *filter(is_packed, contents.links))
            paths += [os.path.join(path, name) for name in archives]
        return paths

    def _descend(self, tops: Iterable[str], found: Matches) -> Iterator[tuple[str, FolderContents]]:
        """Yield each folder at or under these, once. Links come last, so that a folder keeps its own name."""
        seen: set[tuple[int, int]] = set()
        folders = deque(tops)
        links: deque[str] = deque()
        while folders or links:
            queue = folders or links
            path = queue.popleft()
            if info := enter(path, seen, found):
                contents = self.contents(path, info, found)
                yield path, contents
                of_a_report = own_subfolders(path or ".", contents.folders)
                folders += (os.path.join(path, name) for name in contents.folders if name not in of_a_report)
                links += (os.path.join(path, name) for name in contents.links)

    def contents(self, path: str, info: os.stat_result, found: Matches) -> FolderContents:
        """Return what the folder holds. If it cannot be opened, note that in `found`."""
        known = self._known.get(path)
        if known and known.still_holds(info):
            return known
        try:
            contents = _list(path or ".", info)
        except OSError as error:
            if not isinstance(error, FileNotFoundError):
                _note_locked(path, error, found)
            return FolderContents()
        self._known[path] = contents
        return contents


def _list(path: str, info: os.stat_result) -> FolderContents:
    contents = FolderContents(inode=info.st_ino, link_count=info.st_nlink)
    if time.time_ns() - info.st_mtime_ns > CLOCK_SLACK_NS:  # or it could change again and keep its time
        contents.modified = info.st_mtime_ns
    with os.scandir(path) as entries:
        for entry in entries:
            name = entry.name
            if entry.is_dir(follow_symlinks=False):
                contents.folders.append(name)
                continue
            contents.has_files = True
            if its_format := format_of(name):
                contents.has_results = contents.has_results or its_format.is_written_once
                if not its_format.is_written_once:
                    contents.reports.append(name)
            elif entry.is_symlink():
                contents.links.append(name)
            elif name.endswith(".json"):  # this spares most names the other tests
                continue
            elif is_packed(name):
                contents.archives.append(name)
            elif is_named_like_a_compressed_report(name):
                contents.compressed.append(name)
    contents.folders.sort()
    contents.links.sort()
    return contents


def enter(path: str, seen: set[tuple[int, int]], found: Matches) -> os.stat_result | None:
    """Return a folder's status and add it to `seen`. Return None if it was seen before, or is not a folder."""
    try:
        info = os.stat(path or ".")
    except (OSError, ValueError) as error:
        if isinstance(error, PermissionError):
            _note_locked(path, error, found)
        return None
    identity = (info.st_dev, info.st_ino)
    if not stat.S_ISDIR(info.st_mode) or identity in seen:
        return None
    seen.add(identity)
    return info


def _has_child(parent: str, name: str, found: Matches) -> bool:
    try:
        os.lstat(os.path.join(parent, name))
    except (OSError, ValueError) as error:
        if isinstance(error, PermissionError):
            _note_locked(parent, error, found)
        return False
    return True


def _note_locked(path: str, error: OSError, found: Matches) -> None:
    found.locked[path or "."] = reason_of(error)
