"""Unpack the results in an archive, and recognise what else a job packs or leaves beside them."""

import os
import re
from collections import defaultdict
from importlib import import_module
from pathlib import PurePath

from msgspec import Struct

from allure_tui.formats import dump
from allure_tui.formats.foreign import foreign_format
from allure_tui.formats.registry import format_of, holds_results
from allure_tui.inputs.archive_entries import CANNOT_OPEN, Entry, can_open, entries, is_packed
from allure_tui.inputs.listing import is_read, listing_of
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Problem
from allure_tui.model.dialects import collation_key
from allure_tui.model.errors import InputError
from allure_tui.model.pacing import checkpoint
from allure_tui.model.text import file_size

_REPORT_SIGNS = ("data", "widgets", "summary.json", "app.js")

NOT_UNPACKED = "it is a compressed report; unpack it"
_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_BYTES_LOOKED_AT = 2**22

MAX_DEPTH = 4
"""Archives one inside another, counting the outermost."""
MAX_ENTRIES = 2_000_000
MAX_BYTES = 16 * 2**30
MAX_RATIO = 200
"""Results shrink about 30 times. The ratio stops a bomb early, and applies only above `ANY_RATIO_BYTES`."""
ANY_RATIO_BYTES = 2**30
_START_OF_A_DUMP = re.compile(rb"PK\x03\x04.{26}(test-results\.json|[0-9a-f]{32})", re.DOTALL)
_START_OF_A_REPORT = re.compile(
    rb'<(\w+:)?(test-?suites?|test-run|test-results|TestRun|assemblies)\b|"elements"\s*:|"CTRF"'
)
_HEAD_BYTES = 2**12
_BLOCK_BYTES = 2**16
_NAMED_LIKE_A_REPORT = re.compile(r"(?i)(test|junit|report|result).*\.xml$|cucumber.*\.json$|^test-results\.json$")


def is_report(path: str) -> bool:
    """Whether the path is a folder with a generated report, and no results beside that."""

    def has(name: str) -> bool:
        return os.path.exists(os.path.join(path, name))

    looks_like_one = has("index.html") and any(map(has, _REPORT_SIGNS))
    if not looks_like_one or not os.access(path, os.R_OK):
        return False
    return not any(holds_results(os.path.join(path, name)) for name in os.listdir(path))


def report_refusal(shown: str) -> str:
    """What to tell a user who passed a report."""
    return (
        f"{shown} is a generated Allure report, not results. Pass the directory that it was made from: "
        "it is usually called allure-results."
    )


def is_a_compressed_report(path: str) -> bool:
    name, suffix = os.path.splitext(os.path.basename(path))
    if suffix.lower() not in _MODULES or not format_of(name):
        return False
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="allure-tui-") as folder:
        unpacked = os.path.join(folder, name)
        try:
            with import_module(_MODULES[suffix.lower()]).open(path) as source, open(unpacked, "wb") as target:
                target.write(source.read(_BYTES_LOOKED_AT))
        except Exception:  # each decompressor has errors of its own, and a damaged file may have held anything
            return True
        return holds_results(unpacked)


def likely_shards(places: list[str], giving: list[str]) -> list[str]:
    """Return the topmost places that gave no results, though they are named like one that did, numbers aside."""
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
    """Those that hold results, metrics or tests in another format."""
    problems: list[Problem] = []
    """What may hold results and had to be left in the archive."""
    has_report: bool = False


class _Damaged(Exception):
    """An archive cannot be unpacked. The message says why."""


class _Budget:
    """What an archive may unpack to, together with all the archives in it."""

    def __init__(self, archive: str) -> None:
        self._archive = archive
        by_ratio = max(ANY_RATIO_BYTES, MAX_RATIO * os.path.getsize(archive))
        self._most_bytes = min(MAX_BYTES, by_ratio)
        self._entries = 0
        self._bytes = 0

    def spend(self, count: int, size: int) -> None:
        """Count entries and their bytes. Raises InputError past a limit."""
        self._entries += count
        self._bytes += size
        if self._entries > MAX_ENTRIES:
            raise self._refusal(f"it has more than the limit of {MAX_ENTRIES:,} entries")
        if self._bytes > self._most_bytes:
            limit = file_size(self._most_bytes)
            raise self._refusal(f"it unpacks to more than {limit}, the limit for an archive of its size")

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{self._archive} is refused: {reason}. If you trust it, unpack it and pass the folder.")


def unpack(archive: str, target: str) -> Unpacked:
    """Unpack into the target folder. Raises InputError if the archive is past a limit, or is damaged and no dump."""
    unpacker = _Unpacker(target, _Budget(archive))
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
    """By the name of its first entry: the results, or else an attachment, which is named by a hash."""
    with open(archive, "rb") as file:
        return bool(_START_OF_A_DUMP.match(file.read(100)))


def lists_a_result(path: str) -> bool:
    """Whether the file, whatever its name, is a zip or a tar with a result among its entries. Unpacks nothing."""
    try:
        return any(map(_looks_like_results, entries(path, _Budget(path).spend)))
    except InputError:  # too large to look through, so it may
        return True
    except Exception:  # each decompressor has errors of its own
        return False


def _looks_like_results(entry: Entry) -> bool:
    checkpoint()
    name = os.path.basename(entry.name)
    if is_read(name) or is_packed(name) or name == dump.RESULTS:
        return True
    stream = entry.open() if entry.open and format_of(name) else None
    if stream is None:
        return False
    with stream:
        return bool(_START_OF_A_REPORT.search(stream.read(_HEAD_BYTES)))


def _is_named_like_results(name: str) -> bool:
    return is_read(name) or bool(_NAMED_LIKE_A_REPORT.search(name))


class _Unpacker:
    """Unpacks each archive into a numbered folder of its own under the target."""

    def __init__(self, target: str, budget: _Budget) -> None:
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
            if is_report(folder.path):
                self.found.has_report = True
            if _is_worth_reading(folder, names):
                self.found.folders.append(folder)
            for name in filter(is_packed, names):
                self._unpack_inner(folder.locate(name), folder.show(name), depth + 1)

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
        for entry in entries(archive, self._budget.spend):
            checkpoint()
            parts = _parts_of(entry.name)
            if not parts:
                continue
            *directories, name = parts
            self._places[root.show("/".join(parts if entry.is_folder else directories))] = None
            if entry.is_folder:
                continue
            path = os.path.join(root.path, *parts)
            if entry.open and ".." not in parts and not os.path.exists(path):
                _write(entry, path)
                written["/".join(directories)].append(name)
            elif _is_named_like_results(name) or is_packed(name):
                reason = "it is a link, leads out of the archive, or repeats an earlier entry's name"
                self._leave(f"{root.shown}/{entry.name}", reason)
        return written

    def _leave(self, shown: str, reason: str) -> None:
        self.found.problems.append(Problem("unreadable", shown, reason))


def _is_worth_reading(folder: Folder, names: list[str]) -> bool:
    if any(holds_results(folder.locate(name)) for name in names):
        return True
    listing = listing_of(folder, names)
    return bool(listing.metrics) or any(foreign_format(folder.locate(name)) for name in listing.results)


def _parts_of(entry_name: str) -> list[str]:
    # Windows tools write backslashes, and `tar -P` a leading slash.
    parts = entry_name.replace("\\", "/").split("/")
    return [part for part in parts if part not in ("", ".")]


def _write(entry: Entry, path: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    source = entry.open() if entry.open else None
    assert source is not None
    with source, open(path, "wb") as copy:
        while block := source.read(_BLOCK_BYTES):
            checkpoint()
            copy.write(block)
    os.utime(path, (entry.modified, entry.modified))
