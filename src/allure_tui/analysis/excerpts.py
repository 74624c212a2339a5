"""The lines of code around a failure: as its trace quotes them, or else as the user's own file has them now."""

import os
import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import NamedTuple

from allure_tui.analysis.source_files import plain_path, source_file
from allure_tui.model.text import COLOUR_CODE
from allure_tui.model.trace import MOST_LINES, Frame, frame_in

_CODE_FRAME = re.compile(r" *(?P<mark>>)? *(?P<number>\d{1,9})? ?\|(?: (?P<code>.*))?")
"""A row of code as Jest, Vitest and Playwright quote it. The row that points at a column has no number."""
_LONGEST_MARGIN = 20
_START_OF_A_FUNCTION = ("def ", "async def ", "@")
_PYTEST_MARGIN = "    "
_MOST_AROUND = 12
_MOST_BYTES = 2**20
_SOURCE = re.compile(r".*\.(?:py|[cm]?[jt]sx?|vue|svelte|java|kt|groovy|scala|cs|fs|vb)")
_CONFIG = re.compile(
    r"(?:^|/)\.|(?:^|[/.])(?:conf|config|configuration|(?:local_)?settings|secrets?|credentials|env|allurerc)[/.]",
    re.IGNORECASE,
)
"""A hidden file, or one that is named as a config. It may hold secrets of which we know nothing."""


class Excerpt(NamedTuple):
    place: str
    """The file's name and the line, or nothing if the trace names neither."""
    line: int
    before: list[str]
    failing: str
    after: list[str]
    is_from_the_file: bool = False


class _Site(NamedTuple):
    """A frame of the user's own code, and the row of the trace that names it."""

    row: int
    frame: Frame


def rows_of(text: str) -> list[str]:
    return COLOUR_CODE.sub("", text).splitlines()[:MOST_LINES]


def code_frame_in(row: str) -> re.Match[str] | None:
    return _CODE_FRAME.fullmatch(row) if "|" in row[:_LONGEST_MARGIN] else None


def excerpts_of(text: str, test_name: str, mask: Callable[[str], str]) -> list[Excerpt]:
    """Return the code at the user's innermost frame, and then at the outermost one, which led there.

    `mask` hides the test's secrets in what is read from a file.
    """
    rows = rows_of(text)
    sites = _own_sites(rows, test_name)
    innermost = _code_frame(rows, sites) or (_excerpt_at(sites[0], rows, test_name, mask) if sites else None)
    if innermost is None:
        return []
    is_called = sites and sites[-1].frame.place != innermost.place
    outermost = _excerpt_at(sites[-1], rows, test_name, mask) if is_called else None
    return [innermost, outermost] if outermost else [innermost]


def failing_row(trace: str, test_name: str) -> int:
    """Return the index of the row that quotes the failing line, or else names it. Without either, return 0."""
    rows = rows_of(trace)
    marked = _marked_in_a_code_frame(rows)
    if marked is not None:
        return marked
    for site in _own_sites(rows, test_name)[:1]:
        marked = _marked_by_pytest(site, rows)
        return site.row if marked is None else marked
    return 0


def _own_sites(rows: list[str], test_name: str) -> list[_Site]:
    """Return the user's frames, the innermost first. Of a chain of Python's errors, only the last one counts."""
    sites: list[_Site] = []
    of_python: list[_Site] = []
    has_a_chain_gone_on = False
    for index, row in enumerate(rows):
        has_a_chain_gone_on |= row.startswith(("During handling of the above", "The above exception was"))
        frame = frame_in(row, test_name)
        if not (frame and frame.is_own and frame.line):
            continue
        if has_a_chain_gone_on:
            of_python = []
            has_a_chain_gone_on = False
        (of_python if frame.is_python else sites).append(_Site(index, frame))
    return sites + of_python[::-1]


def _excerpt_at(site: _Site, rows: list[str], test_name: str, mask: Callable[[str], str]) -> Excerpt | None:
    frame = site.frame
    marked = _marked_by_pytest(site, rows)
    if marked is not None:
        return _quoted_by_pytest(frame, rows, marked)
    below = "".join(rows[site.row + 1 : site.row + 2])
    quoted = below.strip() if frame.is_python and below.startswith(_PYTEST_MARGIN) else ""
    in_the_file = _from_the_file(frame, quoted, test_name, mask)
    return in_the_file or (Excerpt(frame.place, frame.line, [], quoted, []) if quoted else None)


def _marked_by_pytest(site: _Site, rows: list[str]) -> int | None:
    """Return the row with `>`. In its long style, pytest puts the code above the frame."""
    if not site.frame.is_python or ": in " in rows[site.row] or rows[site.row].lstrip().startswith("File "):
        return None
    above = takewhile(lambda index: not frame_in(rows[index]), reversed(range(site.row)))
    return next((index for index in above if rows[index].startswith(">   ")), None)


def _quoted_by_pytest(frame: Frame, rows: list[str], marked: int) -> Excerpt:
    first = rows[0]
    if first.startswith(_START_OF_A_FUNCTION):  # the trace was stripped, and its first row has lost its indent
        second = rows[1].replace(">", " ", 1)
        indent = len(second) - len(second.lstrip())
        is_in_the_body = not second.lstrip().startswith(_START_OF_A_FUNCTION) and first.endswith(":")
        rows = [" " * max(4, indent - 4 if is_in_the_body else indent) + first, *rows[1:]]
    before = list(_pytest_code(rows[:marked][::-1]))[:_MOST_AROUND]
    after = list(_pytest_code(rows[marked + 1 :]))[:_MOST_AROUND]
    return Excerpt(frame.place, frame.line, before[::-1], rows[marked][len(_PYTEST_MARGIN) :], after)


def _pytest_code(rows: list[str]) -> Iterator[str]:
    for row in takewhile(lambda row: row.startswith(_PYTEST_MARGIN), rows):
        if row.strip(" ~^") or not row.strip():  # or else it only points at the row above
            yield row.removeprefix(_PYTEST_MARGIN)


def _marked_in_a_code_frame(rows: list[str]) -> int | None:
    """Return the first row of code that has `>` before it or, as in Vitest, a pointer under it."""
    matches = [code_frame_in(row) for row in rows]
    for index, (match, below) in enumerate(zip(matches, [*matches[1:], None], strict=False)):
        is_pointed_at = below and not below["number"] and (below["code"] or "").strip().startswith("^")
        if match and match["number"] and (match["mark"] or is_pointed_at):
            return index
    return None


def _code_frame(rows: list[str], sites: list[_Site]) -> Excerpt | None:
    marked = _marked_in_a_code_frame(rows)
    if marked is None:
        return None
    (line, failing), *after = _numbered_code(rows[marked:])
    before = _numbered_code(rows[:marked][::-1])[::-1]
    place = next((site.frame.place for site in sites if site.frame.line == line), "")
    return Excerpt(place, line, [code for _, code in before], failing, [code for _, code in after])


def _numbered_code(rows: list[str]) -> list[tuple[int, str]]:
    matches = takewhile(bool, map(code_frame_in, rows))
    return [(int(match["number"]), match["code"] or "") for match in matches if match and match["number"]]


def _from_the_file(frame: Frame, quoted: str, test_name: str, mask: Callable[[str], str]) -> Excerpt | None:
    """Return the lines of the user's file, unless something says that it is not the file that ran."""
    file = source_file(frame.path)
    lines = _lines_of(file) if file else []
    if not file or frame.line > len(lines):
        return None
    index = frame.line - 1
    failing = mask(lines[index])
    if quoted:
        is_plausible = failing.strip() == quoted
    else:
        is_code = bool(failing.strip()) and not failing.lstrip().startswith(("#", "//", "/*", "* "))
        is_plausible = is_code and (_is_more_than_a_namesake(file, frame.path) or os.path.basename(file) in test_name)
    if not is_plausible:
        return None
    before = [mask(line) for line in lines[max(0, index - _MOST_AROUND) : index]]
    after = [mask(line) for line in lines[index + 1 : index + 1 + _MOST_AROUND]]
    return Excerpt(frame.place, frame.line, before, failing, after, is_from_the_file=True)


def _is_more_than_a_namesake(file: str, path: str) -> bool:
    """Whether a file shares more than its name with a path, which may be of another machine."""
    path = plain_path(path)
    return bool(os.path.dirname(file)) or "/" not in path or os.path.exists(path)


def _lines_of(file: str) -> list[str]:
    """Return the lines of a source file. A config, and a huge or binary file, have none."""
    if not _SOURCE.fullmatch(file) or _CONFIG.search(file):
        return []
    try:
        with open(file, "rb") as stream:
            data = stream.read(_MOST_BYTES + 1)
    except OSError:
        return []
    if len(data) > _MOST_BYTES or b"\0" in data:
        return []
    return [line.decode("utf-8-sig", "replace") for line in data.splitlines()]
