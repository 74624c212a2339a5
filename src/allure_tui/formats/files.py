"""Bytes and JSON from a file that may be anything."""

import json
import os
import stat
from typing import Any

from allure_tui.errors import Unreadable

MAX_FILE_BYTES = 64 * 2**20
MAX_STEP_DEPTH = 100
TOO_DEEP = f"it nests deeper than the limit of {MAX_STEP_DEPTH} levels of steps"
_USUAL_BYTES = 2**16


def read_bytes(path: str) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # a named pipe must not block
        try:
            data = os.read(descriptor, _USUAL_BYTES)
            if 0 < len(data) < _USUAL_BYTES:
                return data
            info = os.fstat(descriptor)
            if not stat.S_ISREG(info.st_mode):
                raise Unreadable("it is not a regular file")
            if info.st_size > MAX_FILE_BYTES:
                raise Unreadable(f"it is larger than the limit of {MAX_FILE_BYTES // 2**20} MiB")
            with open(descriptor, "rb", closefd=False) as rest:
                return data + rest.read(MAX_FILE_BYTES)
        finally:
            os.close(descriptor)
    except FileNotFoundError:
        raise Unreadable("it is a link to nothing" if os.path.islink(path) else "there is no such file") from None
    except OSError as error:
        raise Unreadable(str(error.strerror).lower()) from None


def parse_json(data: bytes) -> Any:
    """Errors say where, never what: the file may hold secrets."""
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise Unreadable("it is empty") from None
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
    """In whichever Unicode encoding an editor saved it."""
    return (data := read_bytes(path)).decode(json.detect_encoding(data), "replace")
