"""Unpack a .zip or .tar.gz of results into a temporary folder, within limits."""

import os
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, NamedTuple

from allure_tui.errors import InputError
from allure_tui.results.attempt import Folder
from allure_tui.results.chunk import Problem
from allure_tui.results.collation import collation_key
from allure_tui.results.listing import RESULT_SUFFIX, matters
from allure_tui.results.metrics import is_metrics_file
from allure_tui.text import file_size

MAX_ENTRIES = 2_000_000
MAX_BYTES = 16 * 2**30
MAX_RATIO = 200
"""Results shrink about 30 times. The ratio stops a bomb early, and applies only above `ANY_RATIO_BYTES`."""
ANY_RATIO_BYTES = 2**30


class _Entry(NamedTuple):
    name: str
    size: int
    modified: float
    open: Callable[[], IO[bytes] | None] | None
    """None for a link or a device, which is never unpacked."""


class _Refused(Exception):
    pass


def is_archive(path: str) -> bool:
    return path[-7:].lower().endswith((".zip", ".tar.gz", ".tgz")) and os.path.isfile(path)


def unpack(archive: str, target: str) -> tuple[list[Folder], list[Problem]]:
    """The folders in the archive that hold results, and the results that had to be left in it."""
    import gzip
    import shutil
    import tarfile
    import zipfile
    import zlib

    directories: set[str] = set()
    problems: list[Problem] = []
    try:
        entries = _zip_entries if archive.lower().endswith(".zip") else _tar_entries
        for entry in entries(archive):
            # Windows tools write backslashes, and `tar -P` a leading slash.
            parts = [part for part in entry.name.replace("\\", "/").split("/") if part not in ("", ".")]
            if not parts:
                continue
            path, name = os.path.join(target, *parts), parts[-1]
            counts = matters(name) and (name.endswith(RESULT_SUFFIX) or is_metrics_file(name))
            if entry.open is None or ".." in parts or os.path.exists(path):
                if counts:
                    reason = "it is a link, leads out of the archive, or repeats an earlier entry's name"
                    problems.append(Problem("unreadable", f"{archive}/{entry.name}", reason))
                continue
            os.makedirs(os.path.dirname(path), exist_ok=True)
            source = entry.open()
            assert source is not None
            with source, open(path, "wb") as copy:
                shutil.copyfileobj(source, copy)
            os.utime(path, (entry.modified, entry.modified))
            if counts:
                directories.add("/".join(parts[:-1]))
    except _Refused as limit:
        raise InputError(f"{archive} is refused: {limit}. If you trust it, unpack it and pass the folder.") from None
    except gzip.BadGzipFile:
        raise InputError(f"{archive} cannot be unpacked: it is damaged, or no .tar.gz at all.") from None
    except (
        OSError,
        EOFError,
        ValueError,
        OverflowError,
        RuntimeError,
        zlib.error,
        tarfile.TarError,
        zipfile.BadZipFile,
    ) as error:
        raise InputError(f"{archive} cannot be unpacked: {getattr(error, 'strerror', None) or error}.") from None
    ordered = sorted(directories, key=collation_key)
    return [Folder(os.path.join(target, name), os.path.join(archive, name)) for name in ordered], problems


def _check_limits(archive_size: int, entries: int, size: int) -> None:
    most = min(MAX_BYTES, max(ANY_RATIO_BYTES, MAX_RATIO * archive_size))
    if entries > MAX_ENTRIES:
        raise _Refused(f"it has more than the limit of {MAX_ENTRIES:,} entries")
    if size > most:
        raise _Refused(f"it unpacks to more than {file_size(most)}, the limit for an archive of its size")


def _zip_entries(archive: str) -> Iterator[_Entry]:
    import stat
    import zipfile

    packed = os.path.getsize(archive)
    with open(archive, "rb") as file:
        # ZipFile holds every entry in memory before it tells their number, so ask the end record first.
        if end := zipfile._EndRecData(file):  # type: ignore[attr-defined]
            _check_limits(packed, end[zipfile._ECD_ENTRIES_TOTAL], 0)  # type: ignore[attr-defined]
        with zipfile.ZipFile(file) as opened:
            _check_limits(packed, len(opened.filelist), sum(info.file_size for info in opened.filelist))
            for info in opened.filelist:
                if not info.filename.endswith(("/", "\\")):
                    opener = None if stat.S_ISLNK(info.external_attr >> 16) else partial(opened.open, info)
                    yield _Entry(info.filename, info.file_size, time.mktime((*info.date_time, 0, 0, -1)), opener)


def _tar_entries(archive: str) -> Iterator[_Entry]:
    import gzip
    import tarfile

    packed, size = os.path.getsize(archive), 0
    with gzip.open(archive) as stream, tarfile.open(fileobj=stream, mode="r:") as opened:
        for count, info in enumerate(iter(opened.next, None), 1):
            opened.members.clear()  # type: ignore[attr-defined]  # or a million headers stay in memory
            size += info.size
            _check_limits(packed, count, size)
            if not info.isdir():
                yield _Entry(
                    info.name, info.size, info.mtime, partial(opened.extractfile, info) if info.isfile() else None
                )
        # tarfile takes a damaged header for the end. Only padding may follow, and then gzip checks its sum.
        if stream.read(2**24).strip(b"\0"):
            raise tarfile.ReadError("it is damaged")
