"""Find the user's own source file for a path from a result, which may have been written on another machine."""

import os
import re
from collections.abc import Iterator
from functools import cache
from glob import escape, glob
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from allure_tui.formats.registry import read_detail
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import Unreadable
from allure_tui.model.text import COLOUR_CODE
from allure_tui.model.trace import Frame, own_frames_in

_ROOTS = ("*", "src/*/*", "*/src/*/*", "*/*")
"""Where a relative path may start: in a project of a monorepo, or in Maven's and Gradle's layout."""
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
_MOST_FRAMES = 20


class SourceLine(NamedTuple):
    file: str
    """The path, relative to the working directory."""
    line: int


def failing_line(*attempts: Attempt) -> SourceLine | None:
    """Return the innermost line of the user's own code in a trace, from the first attempt that has one.

    Only files under the working directory count.
    """
    file_at = cache(source_file)  # a search may list large folders
    for attempt in attempts:
        for frame in _own_frames_of(attempt):
            if frame.line and (file := file_at(frame.path)):
                return SourceLine(file, frame.line)
    return None


def _own_frames_of(attempt: Attempt) -> Iterator[Frame]:
    try:
        body = read_detail(attempt).body
    except Unreadable:
        return
    for text in (body.error_trace, body.error_message):
        yield from islice(own_frames_in(COLOUR_CODE.sub("", text), attempt.identity.full_name), _MOST_FRAMES)


def source_file(path: str) -> str | None:
    """Return the one file under the working directory that the path can mean."""
    path = plain_path(path)
    if not path.isprintable():
        return None
    if os.path.exists(path):
        return _if_it_is_here(path)

    if is_absolute(path):  # in a checkout that lay elsewhere
        parts = path.split("/")
        endings = ("/".join(parts[start:]) for start in range(1, len(parts)))
        return next(filter(None, map(_if_it_is_here, endings)), None)

    for root in _ROOTS:
        if found := glob(f"{root}/{escape(path)}"):
            return _if_it_is_here(found[0]) if len(found) == 1 else None
    return None


def plain_path(path: str) -> str:
    """Return a path or a file's address as a path with forward slashes."""
    if path.startswith("file://"):
        path = unquote(path.removeprefix("file://"))
    return path.replace("\\", "/")


def is_absolute(path: str) -> bool:
    """Whether a plain path is absolute, on any system."""
    return bool(_ABSOLUTE.match(path))


def _if_it_is_here(path: str) -> str | None:
    relative = os.path.relpath(os.path.realpath(path)) if os.path.isfile(path) else os.pardir
    return None if relative.split(os.sep)[0] == os.pardir else relative
