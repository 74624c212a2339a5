"""Record the paths that pytest's process writes under the working directory, and first copy any file that is there.

This file is copied beside the plan and runs in the user's Python. It does nothing unless that folder has a folder
`writes`. There it appends a line of JSON to `log` for each path, with the name of its copy if it made one.
"""

from __future__ import annotations

import json
import os
import shutil
import sys
import uuid
from contextlib import suppress
from typing import Any

_FOLDER = os.path.join(os.path.dirname(__file__), "writes")
_ROOT = os.path.join(os.getcwd(), "")
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT
_MOST_COPIED_BYTES = 2**24
_PATHS_IN = {
    "open": (0,),
    "os.mkdir": (0,),
    "os.remove": (0,),
    "os.rename": (0, 1),
    "os.link": (1,),
    "os.symlink": (1,),
    "sqlite3.connect": (0,),
}
"""For each of Python's audit events that writes, the positions of its paths."""

_seen: set[tuple[int, str]] = set()


def _audit(event: str, arguments: tuple[Any, ...]) -> None:
    positions = _PATHS_IN.get(event)
    if positions is None or (event == "open" and not arguments[2] & _WRITING):
        return
    for position in positions:
        with suppress(OSError, ValueError, TypeError):  # an error here would become the test's
            _record(os.path.abspath(os.fsdecode(arguments[position])))


def _record(path: str) -> None:
    """Each fork records a path anew, since the files are put back between two."""
    key = (os.getpid(), path)
    if key in _seen or not path.startswith(_ROOT) or path.startswith(os.path.dirname(_FOLDER)):
        return
    _seen.add(key)
    copy = ""
    if os.path.isfile(path) and not os.path.islink(path) and os.path.getsize(path) <= _MOST_COPIED_BYTES:
        copy = uuid.uuid4().hex
        shutil.copy2(path, os.path.join(_FOLDER, copy))
    with open(os.path.join(_FOLDER, "log"), "a") as log:
        log.write(json.dumps([path[len(_ROOT) :], copy]) + "\n")


if os.path.isdir(_FOLDER):
    sys.addaudithook(_audit)
