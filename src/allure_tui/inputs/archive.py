"""Unpack the results in an archive, and recognise generated reports and empty shards."""

import os
import re
from collections import defaultdict
from pathlib import PurePath

from msgspec import Struct

from allure_tui.formats.archives import ArchiveBudget, Member, can_open, is_packed, members
from allure_tui.formats.format import name_suggests_tests
from allure_tui.formats.probe import CANNOT_OPEN, Kind, is_named_like_a_compressed_report, is_surely_read, probe
from allure_tui.formats.registry import format_of, holds_results
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Problem
from allure_tui.model.dialects import collation_key
from allure_tui.model.errors import InputError
from allure_tui.model.pacing import checkpoint

_REPORT_SIGNS = ("data", "widgets", "summary.json", "app.js")

MAX_DEPTH = 4
"""How many archives may lie one inside another, counting the outermost."""
_START_OF_A_DUMP = re.compile(rb"PK\x03\x04.{26}(test-results\.json|[0-9a-f]{32})", re.DOTALL)
_BLOCK_BYTES = 2**16
_WORTH_READING = (Kind.RESULT, Kind.REPORT, Kind.FOREIGN)


def is_a_generated_report(path: str) -> bool:
    """Whether the path is a folder with a generated report, and no results beside that."""

    def has(name: str) -> bool:
        return os.path.exists(os.path.join(path, name))

    looks_like_one = has("index.html") and any(map(has, _REPORT_SIGNS))
    if not looks_like_one or not os.access(path, os.R_OK):
        return False
    return not any(holds_results(os.path.join(path, name)) for name in os.listdir(path))


def report_refusal(shown: str) -> str:
    """Return the message for a user who passed a generated report."""
    return (
        f"{shown} is a generated Allure report, not results. Pass the directory that it was made from: "
        "it is usually called allure-results."
    )


def likely_shards(places: list[str], giving: list[str]) -> list[str]:
    """Return the folders and archives that look like shards and gave no results.

    A path looks like a shard if, numbers aside, it is named like one of those in `giving`. Of nested paths, only the
    topmost is returned.
    """
    giving_paths = [PurePath(path) for path in giving]
    giving_names = {path.name for path in giving_paths}
    leading_to_results = set(giving_paths)
    for path in giving_paths:
        leading_to_results.update(path.parents)
    shapes = set(map(_shape, leading_to_results))
    likely = {}
    for place in places:
        path = PurePath(place)
        looks_alike = path.name in giving_names or _shape(path) in shapes
        if looks_alike and path not in leading_to_results:
            likely[path] = place
    return [place for path, place in likely.items() if likely.keys().isdisjoint(path.parents)]


def _shape(path: PurePath) -> str:
    return re.sub(r"\d+", "0", str(path))


class Unpacked(Struct):
    """What an archive turned out to hold."""

    folders: list[Folder] = []
    """The folders that hold results, metrics, or tests in a format that we do not read."""
    problems: list[Problem] = []
    """The members that may hold results and could not be unpacked."""
    has_report: bool = False


class _Damaged(Exception):
    """An archive cannot be unpacked. The message says why."""


def unpack(archive: str, target: str) -> Unpacked:
    """Unpack into the target folder. Raises InputError past a limit, and for a damaged archive that is not a dump."""
    unpacker = _Unpacker(target, ArchiveBudget(archive))
    try:
        unpacker.unpack(archive, archive, depth=1)
    except _Damaged as damage:
        if not _was_a_dump(archive):
            raise InputError(f"{archive} cannot be unpacked: {damage}.") from None
        return Unpacked(problems=[Problem("unreadable", archive, f"it is a dump that cannot be unpacked: {damage}")])
    unpacker.note_empty_shards()
    unpacker.found.folders.sort(key=lambda folder: collation_key(folder.shown))
    return unpacker.found


def _was_a_dump(archive: str) -> bool:
    """Whether a damaged archive is a dump. A dump starts with its results, or with an attachment named by a hash."""
    with open(archive, "rb") as file:
        return bool(_START_OF_A_DUMP.match(file.read(100)))


def _is_named_like_results(name: str) -> bool:
    return is_surely_read(name) or is_packed(name) or bool(format_of(name) and name_suggests_tests(name))


class _Unpacker:
    """Unpacks each archive into a numbered folder of its own under the target."""

    def __init__(self, target: str, budget: ArchiveBudget) -> None:
        self.found = Unpacked()
        self._target = target
        self._budget = budget
        self._opened = 0
        self._places: dict[str, None] = {}
        """Every folder and inner archive, as it is shown."""

    def note_empty_shards(self) -> None:
        giving = [folder.shown for folder in self.found.folders] + [each.file for each in self.found.problems]
        for shard in likely_shards(list(self._places), giving):
            self.found.problems.append(Problem("empty", shard, "it holds no results"))

    def unpack(self, archive: str, shown: str, depth: int) -> None:
        self._opened += 1
        root = Folder(os.path.join(self._target, str(self._opened)), shown)
        try:
            names_by_directory = self._extract(archive, root)
        except InputError:
            raise
        except Exception as error:  # each decompressor has errors of its own
            reason = getattr(error, "strerror", None) or str(error)
            raise _Damaged(reason or "it is cut short") from None
        for directory, names in names_by_directory.items():
            folder = Folder(root.locate(directory), root.show(directory))
            if is_a_generated_report(folder.path):
                self.found.has_report = True
            if _is_worth_reading(folder, names):
                self.found.folders.append(folder)
            for name in filter(is_packed, names):
                self._unpack_inner(folder.locate(name), folder.show(name), depth + 1)
            for name in filter(is_named_like_a_compressed_report, names):
                kind, reason = probe(folder.locate(name))
                if kind is Kind.COMPRESSED:
                    self._leave(folder.show(name), reason)

    def _unpack_inner(self, archive: str, shown: str, depth: int) -> None:
        self._places[shown] = None
        if not can_open(archive):
            self._leave(shown, CANNOT_OPEN)
        elif depth > MAX_DEPTH:
            self._leave(shown, f"it is past the limit of {MAX_DEPTH} archives, one inside another")
        else:
            try:
                self.unpack(archive, shown, depth)
            except _Damaged as damage:
                self._leave(shown, f"it cannot be unpacked: {damage}")

    def _extract(self, archive: str, root: Folder) -> dict[str, list[str]]:
        """Write the entries under the root. Returns the names of those written, by their directory."""
        written = defaultdict(list)
        for member in members(archive, self._budget):
            parts = _parts_of(member.name)
            if not parts:
                continue
            *directories, name = parts
            self._places[root.show("/".join(parts if member.is_folder else directories))] = None
            if member.is_folder:
                continue
            path = os.path.join(root.path, *parts)
            if member.open and ".." not in parts and not os.path.exists(path):
                _write(member, path)
                written["/".join(directories)].append(name)
            elif _is_named_like_results(name):
                reason = "it is a link, leads out of the archive, or repeats an earlier entry's name"
                self._leave(f"{root.shown}/{member.name}", reason)
        return written

    def _leave(self, shown: str, reason: str) -> None:
        self.found.problems.append(Problem("unreadable", shown, reason))


def _is_worth_reading(folder: Folder, names: list[str]) -> bool:
    candidates = (name for name in names if format_of(name) or is_surely_read(name))
    return any(probe(folder.locate(name)).kind in _WORTH_READING for name in candidates)


def _parts_of(member_name: str) -> list[str]:
    # Windows tools write backslashes, and `tar -P` a leading slash.
    parts = member_name.replace("\\", "/").split("/")
    return [part for part in parts if part not in ("", ".")]


def _write(member: Member, path: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    source = member.open() if member.open else None
    assert source is not None
    with source, open(path, "wb") as copy:
        while block := source.read(_BLOCK_BYTES):
            checkpoint()
            copy.write(block)
    os.utime(path, (member.modified, member.modified))
