"""Read a large JSON report one result at a time, and find a result again by its place."""

import codecs
import json
import sys
from typing import Any, TypeVar

import msgspec
from msgspec import Raw

from allure_tui.errors import Unreadable
from allure_tui.formats.files import TOO_DEEP, opened, why_blank

MAX_REPORT_BYTES = 512 * 2**20
_HEAD_BYTES = 2**16
_LENGTH_BITS = 30
_SOUGHT_BYTES = 256
_T = TypeVar("_T")


def head_of(path: str) -> str:
    """The start of the file's text, after any white space. Raises Unreadable."""
    with opened(path, sys.maxsize) as file:
        head = file.read(_HEAD_BYTES)
    return head.decode(json.detect_encoding(head), "replace").lstrip()


class Pieces:
    """A report in UTF-8, whatever it was written in."""

    def __init__(self, path: str) -> None:
        with opened(path, MAX_REPORT_BYTES) as file:
            data = file.read()
        encoding = json.detect_encoding(data)
        self.is_plain = encoding == "utf-8"
        self.data = data if self.is_plain else codecs.decode(data, encoding, "replace").encode()
        self._position = 0

    def outline(self, shape: type[_T]) -> _T:
        """The report as that type, in which each result is left `Raw`. Raises Unreadable."""
        if reason := why_blank(self.data):
            raise Unreadable(reason)
        try:
            return msgspec.json.decode(self.data, type=shape)
        except msgspec.ValidationError as error:
            where = str(error).partition(" - at ")[2].replace("`", "") or "its top"
            raise Unreadable(f"it has a value of the wrong type, at {where}") from None
        except (msgspec.DecodeError, UnicodeError):
            has_a_banner = not self.data.lstrip().startswith((b"[", b"{"))
            fault = "has something else before its JSON" if has_a_banner else "is cut off or not JSON"
            raise Unreadable(f"it {fault}") from None
        except RecursionError:
            raise Unreadable(TOO_DEEP) from None

    def span_of(self, piece: Raw) -> tuple[int, int]:
        """Where it starts and ends. Pieces must be asked for in their order."""
        start = self.data.index(bytes(memoryview(piece)[:_SOUGHT_BYTES]), self._position)
        self._position = start + len(piece)
        return start, self._position


def place_of(start: int, end: int) -> int:
    return start << _LENGTH_BITS | end - start


def parsed(piece: bytes | Raw) -> Any:
    """Raises Unreadable."""
    try:
        return json.loads(codecs.decode(memoryview(piece), "utf-8", "replace"))
    except (ValueError, RecursionError):
        raise Unreadable("it has changed, or nests too deep") from None


def pieces_at(path: str, place: int) -> list[Any]:
    """The values that lie at a place, one after another. Raises Unreadable."""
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
