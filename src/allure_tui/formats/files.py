"""Read bytes and JSON, whole or in pieces, from a file that may hold anything."""

import codecs
import json
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any, BinaryIO, TypeVar

import msgspec
from msgspec import Raw

from allure_tui.model.attempt import Folder
from allure_tui.model.errors import Unreadable
from allure_tui.model.pacing import paced
from allure_tui.model.text import file_size

MAX_FILE_BYTES = 64 * 2**20
MAX_STEP_DEPTH = 100
TOO_DEEP = f"it nests deeper than the limit of {MAX_STEP_DEPTH} levels of steps"
_USUAL_BYTES = 2**16

MAX_REPORT_BYTES = 512 * 2**20
_HEAD_BYTES = 2**16
_LENGTH_BITS = 30
_SOUGHT_BYTES = 256
_T = TypeVar("_T")


def read_bytes(path: str) -> bytes:
    """Return the whole file. Raises Unreadable, also for a device, a pipe or a file past the limit."""
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # a named pipe must not block
        try:
            start = os.read(descriptor, _USUAL_BYTES)
            if 0 < len(start) < _USUAL_BYTES:
                return start
            return start + _read_the_rest(descriptor)
        finally:
            os.close(descriptor)
    except FileNotFoundError:
        reason = "it is a link to nothing" if os.path.islink(path) else "there is no such file"
        raise Unreadable(reason) from None
    except OSError as error:
        raise Unreadable(reason_of(error)) from None


def _read_the_rest(descriptor: int) -> bytes:
    info = os.fstat(descriptor)
    if not stat.S_ISREG(info.st_mode):
        raise Unreadable("it is not a regular file")
    if info.st_size > MAX_FILE_BYTES:
        raise Unreadable(f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
    with open(descriptor, "rb", closefd=False) as file:
        return file.read(MAX_FILE_BYTES)


@contextmanager
def opened(path: str, most_bytes: int) -> Iterator[BinaryIO]:
    """Open a regular file of at most that size. Raises Unreadable, also for an OSError while the file is read."""
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK), "rb") as file:
            info = os.fstat(file.fileno())
            if not stat.S_ISREG(info.st_mode):
                raise Unreadable("it is not a regular file")
            if info.st_size > most_bytes:
                raise Unreadable(f"it is larger than the limit of {file_size(most_bytes)}")
            yield file
    except OSError as error:
        raise Unreadable(reason_of(error)) from None


def why_blank(data: bytes) -> str:
    """Return the reason if the data is blank. A machine that dies while it writes can leave a file of NUL bytes."""
    if data.strip(b" \t\r\n\0\xef\xbb\xbf"):
        return ""
    return "it holds only NUL bytes" if b"\0" in data else "it is empty"


def parse_json(data: bytes) -> Any:
    """Parse JSON. Raises Unreadable, which gives the position and never the text, since that may hold secrets."""
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        if reason := why_blank(data):
            raise Unreadable(reason) from None
        raise Unreadable(f"it is cut off or not JSON (line {error.lineno}, column {error.colno})") from None
    except UnicodeDecodeError as error:
        raise Unreadable(f"it is not valid {error.encoding.upper()} (byte {error.start})") from None
    except ValueError:
        raise Unreadable("it holds a number with thousands of digits") from None
    except RecursionError:
        raise Unreadable(TOO_DEEP) from None


def read_json(path: str) -> Any:
    return parse_json(read_bytes(path))


def read_text(path: str) -> str:
    """Return the file's text, in whichever Unicode encoding an editor saved it."""
    data = read_bytes(path)
    return data.decode(json.detect_encoding(data), "replace")


def confine(folder: Folder, name: str) -> str:
    """Return the real path of a file whose contents will be shown.

    Raises Unreadable if it lies neither in the folder nor in anything else that the user named.
    """
    try:
        path = os.path.realpath(folder.locate(name))
    except ValueError:
        raise Unreadable("its name is not a valid path") from None
    around = {path, *map(str, PurePath(path).parents)}
    is_named = folder.named is not None and not around.isdisjoint(folder.named.real_paths)
    if not is_named and os.path.realpath(folder.path) not in around:
        raise Unreadable("it lies outside the results directory")
    return path


def reason_of(error: OSError) -> str:
    """Return the system's words for the error, in a form that fits into the middle of a sentence."""
    return str(error.strerror).lower()


def head_of(path: str) -> str:
    """Return the start of the file's text, after any white space. Raises Unreadable."""
    with opened(path, sys.maxsize) as file:
        head = file.read(_HEAD_BYTES)
    return head.decode(json.detect_encoding(head), "replace").lstrip()


class Pieces:
    """A JSON report that is parsed one test at a time. It is kept in UTF-8, whatever it was written in."""

    def __init__(self, path: str) -> None:
        with opened(path, MAX_REPORT_BYTES) as file:
            data = file.read()
        encoding = json.detect_encoding(data)
        self.is_plain = encoding == "utf-8"
        self.data = data if self.is_plain else codecs.decode(data, encoding, "replace").encode()
        self._position = 0

    def outline(self, shape: type[_T]) -> _T:
        """Decode the report into a shape that leaves each result `Raw`. Raises Unreadable."""
        if reason := why_blank(self.data):
            raise Unreadable(reason)
        try:
            return msgspec.json.decode(self.data, type=shape)
        except msgspec.ValidationError as error:
            where = str(error).partition(" - at ")[2].replace("`", "") or "the top level"
            raise Unreadable(f"it has a value of the wrong type, at {where}") from None
        except (msgspec.DecodeError, UnicodeError):
            has_a_banner = not self.data.lstrip().startswith((b"[", b"{"))
            fault = "has other text before its JSON" if has_a_banner else "is cut off or not JSON"
            raise Unreadable(f"it {fault}") from None
        except RecursionError:
            raise Unreadable(TOO_DEEP) from None

    def values(self, pieces: Iterable[Raw]) -> Iterator[tuple[Any, int, int]]:
        """Yield each piece's value, start and end. Pieces must come in the order of the file. Raises Unreadable."""
        for piece in paced(pieces):
            start = self.data.index(bytes(memoryview(piece)[:_SOUGHT_BYTES]), self._position)
            self._position = start + len(piece)
            yield parsed(piece), start, self._position


def place_of(start: int, end: int) -> int:
    return start << _LENGTH_BITS | end - start


def parsed(piece: bytes | Raw) -> Any:
    """Parse one piece of a report. Raises Unreadable."""
    try:
        return json.loads(codecs.decode(memoryview(piece), "utf-8", "replace"))
    except (ValueError, RecursionError):
        raise Unreadable("it has changed, or is nested too deeply") from None


def pieces_at(path: str, place: int) -> list[Any]:
    """Return the values that lie at a place, one after another. Raises Unreadable."""
    start, length = divmod(place, 1 << _LENGTH_BITS)
    with opened(path, MAX_REPORT_BYTES) as file:
        is_plain = json.detect_encoding(file.read(4)) == "utf-8"
        file.seek(start)
        data = file.read(length) if is_plain else Pieces(path).data[start : start + length]
    values: list[Any] = parsed(b"[" + data + b"]")
    if not values:
        raise Unreadable("it has changed")
    return values


def is_whole_json(path: str) -> bool:
    try:
        Pieces(path).outline(Raw)
    except Unreadable:
        return False
    return True
