"""Tell archives by their names, and go through their entries within limits."""

import os
import stat
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, TYPE_CHECKING, NamedTuple

from allure_tui.formats.format import METADATA_PREFIX, is_attachment_name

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

CANNOT_OPEN = "it is an archive of a kind that allure-tui cannot open; unpack it and pass the folder"

Spend = Callable[[int, int], None]
"""Told of entries and their bytes before they are read. Raises to stop the reading."""


class Entry(NamedTuple):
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


def entries(archive: str, spend: Spend) -> Iterator[Entry]:
    """The archive's entries. If the archive is damaged, raises whatever its decompressor does."""
    import tarfile

    # The name comes first, since a tar whose last member is a zip also passes for a zip.
    if archive.lower().endswith(".zip"):
        return _zip_entries(archive, spend)
    if can_open(archive) or tarfile.is_tarfile(archive):
        return _tar_entries(archive, spend)
    return _zip_entries(archive, spend)


def _zip_entries(archive: str, spend: Spend) -> Iterator[Entry]:
    import zipfile

    with open(archive, "rb") as file:
        # ZipFile holds every entry in memory before it tells their number, so ask the end record first.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        declared = end[zipfile._ECD_ENTRIES_TOTAL] if end else 0  # type: ignore[attr-defined]
        spend(declared, 0)
        with zipfile.ZipFile(file) as opened:
            undeclared = len(opened.filelist) - declared
            spend(undeclared, sum(info.file_size for info in opened.filelist))
            for info in opened.filelist:
                yield _zip_entry(opened, info)


def _zip_entry(opened: "ZipFile", info: "ZipInfo") -> Entry:
    if info.filename.endswith(("/", "\\")):
        return Entry(info.filename, 0, None, is_folder=True)
    modified = time.mktime((*info.date_time, 0, 0, -1))
    unix_mode = info.external_attr >> 16
    opener = None if stat.S_ISLNK(unix_mode) else partial(opened.open, info)
    return Entry(info.filename, modified, opener)


def _tar_entries(archive: str, spend: Spend) -> Iterator[Entry]:
    import tarfile

    if not tarfile.is_tarfile(archive):
        raise tarfile.ReadError("it is damaged, or no tar at all")
    with tarfile.open(archive) as opened:
        for info in iter(opened.next, None):
            opened.members.clear()  # type: ignore[attr-defined]  # or a million headers stay in memory
            spend(1, info.size)
            opener = partial(opened.extractfile, info) if info.isfile() else None
            yield Entry(info.name, info.mtime, opener, is_folder=info.isdir())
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
