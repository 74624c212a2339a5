"""Recognise the page of a generated Allure report, and read its data files. Its scripts are never run.

The files lie beside the page or, in a single-file report, inside it, as calls such as `d('name','BASE64')`.
"""

import binascii
import mmap
import os
import re
import sys
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial

import pybase64
from msgspec import structs

from allure_tui.formats.files import MAX_FILE_BYTES, opened, read_bytes
from allure_tui.formats.format import may_be_a_report
from allure_tui.model.attempt import Folder
from allure_tui.model.detail import Attachment
from allure_tui.model.errors import Unreadable
from allure_tui.model.pacing import checkpoint
from allure_tui.model.text import file_size

PAGE = "index.html"
MAX_PAGE_BYTES = 2**30
HALLMARK = rb'(?s)<html dir="ltr".*(?:[Aa]llure|rel="icon" href="data:)'

_FOLDERS_OF_TESTS = ("data/test-cases", "data/test-results")
_HEAD_BYTES = 2**12
_OF_ALLURE2 = b'<span class="spinner__circle">'
_OF_ALLURE3 = b"window.allureReportOptions"
_OF_A_DASHBOARD = b'"report": "dashboard"'
_OF_AN_OVERVIEW = b"window.reportSummaries"
_START_OF_THE_DATA = b"function d(name, value)"
_ENTRY = re.compile(rb"""d\((["'])([^"'\n]{1,500})\1,\s*\1""")


def may_be_a_page(name: str) -> bool:
    return may_be_a_report(name, ".html", ".htm")


def is_a_page(path: str) -> bool:
    """Whether the file is the page of a generated report, which may be damaged or hold no tests."""
    directory, name = os.path.split(path)
    has_data_beside_it = any(os.path.isdir(os.path.join(directory, each)) for each in _FOLDERS_OF_TESTS)
    if has_data_beside_it:
        return name == PAGE
    try:
        return _looks_like_a_page(path, os.stat(path).st_mtime_ns)
    except (OSError, Unreadable):
        return False


@lru_cache(256)
def _looks_like_a_page(path: str, changed: int) -> bool:
    with _mapped(path, sys.maxsize) as page:
        if _has_an_overview_above(path) and _has(page, _OF_A_DASHBOARD):  # its tests are in the report beside it
            return False
        if _has(page, _OF_ALLURE3) or (_has(page, _OF_ALLURE2) and _has(page, b'<div id="popup">')):
            return True
        return _is_cut_off(page) and bool(re.search(HALLMARK, page[:_HEAD_BYTES]))


def _has_an_overview_above(path: str) -> bool:
    """Allure 3 gives each of several plugins a folder, below a page that links to them."""
    above = os.path.join(os.path.dirname(path), os.pardir, PAGE)
    with suppress(Unreadable), _mapped(above, MAX_PAGE_BYTES) as page:
        return _has(page, _OF_AN_OVERVIEW)
    return False


def pages_in(folder: Folder) -> list[str]:
    """Return the names of the pages of generated reports that are read with the folder."""
    try:
        names = [folder.only] if folder.only else os.listdir(folder.path)
    except OSError:
        return []
    possible = (name for name in names if not name.endswith(".json") and may_be_a_page(name))
    return sorted(name for name in possible if is_a_page(folder.locate(name)))


@contextmanager
def _mapped(path: str, most_bytes: int) -> Iterator[mmap.mmap]:
    with opened(path, most_bytes) as file:
        if not os.fstat(file.fileno()).st_size:
            raise Unreadable("it is empty")
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as page:
            yield page


def _has(page: mmap.mmap, text: bytes) -> bool:
    return page.find(text) >= 0


def _is_cut_off(page: mmap.mmap) -> bool:
    return b"</html>" not in page[-_HEAD_BYTES:]


class ReportFiles:
    """The data files of one report, by names such as `widgets/summary.json`."""

    def __init__(self, page: str) -> None:
        """Raises Unreadable if the page is cut off, or past the limit."""
        self._directory = os.path.join(os.path.dirname(page), "")
        with opened(page, MAX_PAGE_BYTES) as file:
            info = os.fstat(file.fileno())
            self._descriptor = os.dup(file.fileno())  # to open the page for each test would take too long
        weakref.finalize(self, os.close, self._descriptor)
        self._embedded = _embedded_in(page, info.st_mtime_ns) if info.st_size else {}

    def has(self, name: str) -> bool:
        """Whether there is a file with this name or, if it ends in a slash, a folder."""
        if not self._embedded:
            return os.path.exists(self._directory + name)
        return any(each.startswith(name) for each in self._embedded) if name.endswith("/") else name in self._embedded

    def read(self, name: str) -> bytes:
        """Raises Unreadable."""
        if not self._embedded:
            return read_bytes(self._directory + name)
        if name not in self._embedded:
            raise Unreadable("there is no such file")
        return self._decoded(*self._embedded[name])

    def attached(self, attachment: Attachment) -> Attachment:
        """Return the attachment with the means to read it, if it lies inside the page."""
        if attachment.source not in self._embedded:
            return attachment
        start, length = self._embedded[attachment.source]
        size = length * 3 // 4  # two bytes too many, at most
        return structs.replace(attachment, embedded=partial(self._decoded, start, length), size=size)

    def _decoded(self, start: int, length: int) -> bytes:
        if length * 3 // 4 > MAX_FILE_BYTES:
            raise Unreadable(f"it is larger than the limit of {file_size(MAX_FILE_BYTES)}")
        try:
            return pybase64.b64decode(os.pread(self._descriptor, length, start), validate=True)
        except (OSError, binascii.Error):
            raise Unreadable("it is damaged, or the report has changed") from None


@lru_cache(2)
def _embedded_in(path: str, changed: int) -> dict[str, tuple[int, int]]:
    """Return the start and the length of each file inside the page. Nothing is decoded."""
    places = {}
    with _mapped(path, MAX_PAGE_BYTES) as page:
        position = page.find(_START_OF_THE_DATA)
        if _is_cut_off(page) and (position >= 0 or len(page) > _HEAD_BYTES):
            raise Unreadable("it is a generated report that is cut off")
        while position >= 0 and (entry := _ENTRY.search(page, position)):
            checkpoint()
            quote, name = entry.groups()
            position = page.find(quote, entry.end())
            places[name.decode(errors="replace")] = (entry.end(), max(0, position - entry.end()))
    return places
