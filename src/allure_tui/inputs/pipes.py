"""Take in what a pipe brings, and keep it in a file whose name says what it is, as all readers expect."""

import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from io import BufferedIOBase
from typing import cast

from allure_tui.formats.archives import MAX_BYTES, ArchiveBudget
from allure_tui.formats.files import reason_of
from allure_tui.formats.foreign import foreign_format
from allure_tui.formats.format import COMMON_SUFFIXES
from allure_tui.formats.registry import has_a_hallmark, holds_results
from allure_tui.model.errors import InputError
from allure_tui.model.pacing import checkpoint
from allure_tui.model.text import file_size

STANDARD_INPUT = "-"
REPORT_NAMES = [f"piped{ending}" for ending in (*COMMON_SUFFIXES, ".html", "-testsuite.xml")]
"""Formats claim files by name, so a report is offered to them under each of these. None suggests tests by itself."""

_DESCRIPTOR = re.compile(r"/dev/stdin|/dev/fd/\d+|/proc/self/fd/\d+")
_START_OF_A_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_DECOMPRESSORS = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\0": "lzma", b"\x5d\0\0": "lzma"}
if sys.version_info >= (3, 14):
    _DECOMPRESSORS[b"\x28\xb5\x2f\xfd"] = "compression.zstd"
_CANNOT_OPEN = {b"\x28\xb5\x2f\xfd": "Zstandard", b"7z\xbc\xaf": "7z", b"Rar!": "RAR", b"\x04\x22\x4d\x18": "LZ4"}
_BLOCK_BYTES = 2**20
_HEAD_BYTES = 2**12

OnBytes = Callable[[int], None]
"""Is told how many bytes have arrived so far. It is not called before the first."""


def is_a_pipe(argument: str) -> bool:
    """Whether the argument names a stream, which can be read only once and has no name to tell what it holds."""
    if argument == STANDARD_INPUT:
        return True
    try:
        mode = os.stat(argument).st_mode
    except (OSError, ValueError):
        return False
    return stat.S_ISFIFO(mode) or (bool(_DESCRIPTOR.fullmatch(argument)) and not stat.S_ISDIR(mode))


def is_standard_input(argument: str) -> bool:
    return argument in (STANDARD_INPUT, "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")


def shown_name(argument: str) -> str:
    return "stdin" if argument == STANDARD_INPUT else argument


def receive(argument: str, folder: str, on_bytes: OnBytes) -> str | None:
    """Read the pipe to its end, and return the archive or report that it made in the folder. Raises InputError.

    Return None if nothing came.
    """
    shown = shown_name(argument)
    file = os.path.join(folder, "received")
    try:
        with _opened(argument) as stream:
            size = _copy(stream, file, shown, on_bytes)
        return _named_by_content(file, shown) if size else None
    except OSError as error:
        raise InputError(f"{shown} cannot be taken into a temporary file: {reason_of(error)}.") from None


@contextmanager
def _opened(argument: str) -> Iterator[BufferedIOBase]:
    if not is_standard_input(argument):
        with open(argument, "rb") as file:
            yield file
    elif sys.stdin is None:
        raise InputError(f"{argument} stands for standard input, which is closed.")
    else:
        yield cast(BufferedIOBase, sys.stdin.buffer)


def _copy(stream: BufferedIOBase, file: str, shown: str, on_bytes: OnBytes) -> int:
    if stream.isatty():
        raise InputError(f"{shown} is a terminal. Pipe the results in, as in: tar cz results | allure-tui -")
    size = 0
    with open(file, "wb") as copy:
        while block := stream.read1(_BLOCK_BYTES):
            checkpoint()
            size += len(block)
            if size > MAX_BYTES:
                raise InputError(f"{shown} is refused: it brings more than the limit of {file_size(MAX_BYTES)}.")
            copy.write(block)
            on_bytes(size)
    return size


def _named_by_content(file: str, shown: str) -> str:
    if not _is_a_tar(file):
        _decompress(file, shown)
    head = _head_of(file)
    if _is_a_tar(file):
        return _renamed(file, "piped.tar")
    if head.startswith(_START_OF_A_ZIP):
        return _renamed(file, "piped.zip")
    for name in REPORT_NAMES:
        file = _renamed(file, name)
        if holds_results(file):
            return file
    for name in REPORT_NAMES:  # it may be a report with no tests, which reading will say
        if has_a_hallmark(name, head) and not foreign_format(file):
            return _renamed(file, name)
    raise InputError(_refusal(file, head, shown))


def _refusal(file: str, head: bytes, shown: str) -> str:
    if its_format := foreign_format(file):
        return f"{shown} is {its_format}, which allure-tui does not read."
    for start, kind in _CANNOT_OPEN.items():
        if head.startswith(start):
            return f"{shown} is packed with {kind}, which allure-tui cannot open. Unpack it first."
    size = file_size(os.path.getsize(file))
    return f"{shown} brought {size}, which is neither a zip, a tar nor a test report. To send a folder, use tar."


def _is_a_tar(file: str) -> bool:
    import tarfile

    try:
        return tarfile.is_tarfile(file)
    except Exception:  # each decompressor has errors of its own, which `_decompress` will meet again
        return False


def _decompress(file: str, shown: str) -> None:
    """If the file is compressed, replace it with what it holds."""
    head = _head_of(file)
    module = next((name for start, name in _DECOMPRESSORS.items() if head.startswith(start)), None)
    if module is None:
        return
    budget = ArchiveBudget(file, shown)
    with open(f"{file}.plain", "wb") as plain:
        for block in _blocks_of(file, module, shown):
            checkpoint()
            budget.spend(0, len(block))
            plain.write(block)
    os.replace(plain.name, file)


def _blocks_of(file: str, module: str, shown: str) -> Iterator[bytes]:
    try:
        with import_module(module).open(file) as source:
            while block := source.read(_BLOCK_BYTES):
                yield block
    except Exception:  # each decompressor has errors of its own
        raise InputError(f"{shown} cannot be unpacked: it is cut short or damaged.") from None


def _head_of(file: str) -> bytes:
    with open(file, "rb") as stream:
        return stream.read(_HEAD_BYTES)


def _renamed(file: str, name: str) -> str:
    path = os.path.join(os.path.dirname(file), name)
    os.rename(file, path)
    return path
