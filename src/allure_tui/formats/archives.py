"""Recognise archives by their names, and go through their members within limits."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, TYPE_CHECKING, NamedTuple

from allure_tui.formats.format import METADATA_PREFIX, is_attachment_name
from allure_tui.model.errors import InputError
from allure_tui.model.pacing import checkpoint
from allure_tui.model.text import file_size

if TYPE_CHECKING:
    from tarfile import TarFile
    from zipfile import ZipFile, ZipInfo

_ZSTANDARD = (".tar.zst", ".tar.zstd", ".tzst")
_TARS: tuple[str, ...] = (".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tbz2", ".tbz", ".tar.xz", ".txz", ".tar.lzma")
if sys.version_info >= (3, 14):
    _TARS += _ZSTANDARD
_OPENABLE = (".zip", *_TARS)
_OTHERS = (".7z", ".rar", ".zipx", ".cpio", ".tar.lz", ".tar.lz4", ".tar.lzo", ".tar.br", ".tar.z", ".tlz", *_ZSTANDARD)
_SUFFIXES = _OPENABLE + _OTHERS
_ATTACHED_TARS = tuple(f"-attachment{suffix}" for suffix in _SUFFIXES)
_MOST_PADDING = 2**24

MAX_ENTRIES = 2_000_000
MAX_BYTES = 16 * 2**30
MAX_RATIO = 200
"""Results shrink about 30 times. This limit stops a zip bomb early, and applies only above `ANY_RATIO_BYTES`."""
ANY_RATIO_BYTES = 2**30


class Refused(InputError):
    """An archive is damaged, or past a limit."""

    def __init__(self, message: str, reason: str) -> None:
        """The `reason` is for a list of files that could not be read."""
        super().__init__(message)
        self.reason = reason


class ArchiveBudget:
    """Limits how much an archive may unpack to, together with all the archives in it."""

    def __init__(self, archive: str, shown: str = "") -> None:
        self._shown = shown or archive
        by_ratio = max(ANY_RATIO_BYTES, MAX_RATIO * os.path.getsize(archive))
        self._most_bytes = min(MAX_BYTES, by_ratio)
        self._entries = 0
        self._bytes = 0

    def spend(self, count: int, size: int) -> None:
        """Count members and their bytes before they are read. Raises InputError past a limit."""
        self._entries += count
        self._bytes += size
        if self._entries > MAX_ENTRIES:
            raise self._refusal(f"it has more than the limit of {MAX_ENTRIES:,} entries")
        if self._bytes > self._most_bytes:
            limit = file_size(self._most_bytes)
            raise self._refusal(f"it unpacks to more than {limit}, the limit for an archive of its size")

    def _refusal(self, reason: str) -> Refused:
        return Refused(f"{self._shown} is refused: {reason}. If you trust it, unpack it and pass the folder.", reason)


class Member(NamedTuple):
    name: str
    modified: float
    open: Callable[[], IO[bytes] | None] | None
    """None for a folder, and for a link or a device, which is never unpacked."""
    is_folder: bool = False


def is_packed(path: str) -> bool:
    """Whether the name is that of an archive, of any kind, that may hold results."""
    if not path.lower().endswith(_SUFFIXES):
        return False
    return not is_attachment(path) and not os.path.basename(path).startswith(METADATA_PREFIX)


def is_attachment(path: str) -> bool:
    """Whether the name is one that an adapter gives to an attachment, or Playwright to a trace."""
    name = os.path.basename(path)
    return is_attachment_name(name) or name.endswith(_ATTACHED_TARS) or name == "trace.zip"


def can_open(name: str) -> bool:
    """Whether the name is that of a kind of archive that we can unpack."""
    return name.lower().endswith(_OPENABLE)


def is_archive(path: str) -> bool:
    """Whether this is a file that is unpacked to look for results."""
    return is_packed(path) and can_open(path) and os.path.isfile(path)


def members(archive: str, budget: ArchiveBudget) -> Iterator[Member]:
    """Yield the archive's members. Raises InputError past the budget, and the decompressor's error for damage."""
    for member in _tar_members(archive, budget) if _is_a_tar(archive) else _zip_members(archive, budget):
        checkpoint()
        yield member


def _is_a_tar(archive: str) -> bool:
    """The name comes first, since a tar whose last member is a zip also passes for a zip."""
    import tarfile

    return not archive.lower().endswith(".zip") and (can_open(archive) or tarfile.is_tarfile(archive))


def _zip_members(archive: str, budget: ArchiveBudget) -> Iterator[Member]:
    import zipfile

    with open(archive, "rb") as file:
        # ZipFile holds every entry in memory before it tells their number, so ask the end record first.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        declared = end[zipfile._ECD_ENTRIES_TOTAL] if end else 0  # type: ignore[attr-defined]
        budget.spend(declared, 0)
        if not end:
            raise zipfile.BadZipFile("it is cut short, or is not a zip")
        with zipfile.ZipFile(file) as opened:
            if _is_cut_after_an_inner_zip(opened, file):
                raise zipfile.BadZipFile("it is cut short")
            undeclared = len(opened.filelist) - declared
            budget.spend(undeclared, sum(info.file_size for info in opened.filelist))
            for info in opened.filelist:
                yield _zip_member(opened, info)


def _is_cut_after_an_inner_zip(opened: "ZipFile", file: IO[bytes]) -> bool:
    """A zip is found from its end. If that is lost, zipfile takes the end of a zip that is stored in it."""
    file.seek(0)
    starts_with_an_entry = file.read(4) == b"PK\x03\x04"
    return starts_with_an_entry and all(info.header_offset for info in opened.filelist)


def _zip_member(opened: "ZipFile", info: "ZipInfo") -> Member:
    if info.filename.endswith(("/", "\\")):
        return Member(info.filename, 0, None, is_folder=True)
    modified = time.mktime((*info.date_time, 0, 0, -1))
    unix_mode = info.external_attr >> 16
    opener = None if stat.S_ISLNK(unix_mode) else partial(opened.open, info)
    return Member(info.filename, modified, opener)


def _tar_members(archive: str, budget: ArchiveBudget) -> Iterator[Member]:
    import tarfile

    if not tarfile.is_tarfile(archive):
        raise tarfile.ReadError("it is damaged, or is not a tar")
    with tarfile.open(archive) as opened:
        for info in iter(opened.next, None):
            opened.members.clear()  # type: ignore[attr-defined]  # or a million headers stay in memory
            budget.spend(1, info.size)
            opener = partial(opened.extractfile, info) if info.isfile() else None
            yield Member(info.name, info.mtime, opener, is_folder=info.isdir())
        _check_the_end(opened)


def _check_the_end(opened: "TarFile") -> None:
    """tarfile takes a missing or damaged header for the end. The real end is a whole block, and then only padding."""
    import tarfile

    stream = opened.fileobj
    assert stream is not None
    if stream.tell() < opened.offset + tarfile.BLOCKSIZE:
        raise tarfile.ReadError("it is cut short")
    if stream.read(_MOST_PADDING).strip(b"\0"):  # reading on also makes the decompressor check its sum
        raise tarfile.ReadError("it is damaged")
