"""Find the file that a test is written in, for readers that link to it. If two could be meant, name neither."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property, lru_cache
from itertools import islice

from allure_tui.analysis.source_files import SourceLine, is_absolute, plain_path, source_file
from allure_tui.formats import junit, junit_case
from allure_tui.formats.registry import format_of_attempt
from allure_tui.formats.writers import PYTEST
from allure_tui.inputs.project_tree import Listing, ProjectTree
from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import Unreadable
from allure_tui.model.trace import frame_in, own_frames_in

_MOST_DEPTH = 30
_MOST_FRAMES = 200
_MOST_REREAD = 2000
"""This many failures are looked up in their reports again, for the file that the report names."""
_LONGEST_NAME = 1000
_OF_A_BUILD = frozenset({"target", "build", "dist", "out", "obj"})
"""These folders hold copies of sources, unless they lie among the sources themselves."""
_PATH_IN_A_NAME = re.compile(r"(?:[^:]{2,}:)??([^:›]+\.(?:[cm]?[jt]sx?|feature|py|rb|php|robot))(?:$|:| ›)")
"""Matches `cart.spec.js › adds`, and `shop:tests/cart.test.js`, where the name of a package comes first."""
_JVM_CLASS = re.compile(r"((?:[a-z_]\w*\.)+[A-Z]\w*|Test\w+|[A-Z]\w*(?:Tests?|IT|Spec))(?:\$[\w$]*)?")
_JVM_SUFFIXES = (".java", ".kt", ".groovy", ".scala")
_PYTHON_MODULE = re.compile(r"(\w+(?:\.[^\WA-Z]\w*)*)(?:\.[A-Z]\w*)*")
_NAMED_AS_PYTHON_TESTS = re.compile(r"(?:^|\.)(?:test_\w+|\w+_test)$")


class ProjectFiles:
    """The files under the working directory. They are listed once, when the first is looked for."""

    def __init__(self) -> None:
        self._tree = ProjectTree(os.curdir, _MOST_DEPTH)
        self._only_file = cache(self._find)
        self._only_one_of = cache(self._find_one_of)
        self._is_a_frame_here = lru_cache(2**14)(self._names_a_file_here)  # traces share most of their lines
        self._lines_in = cache(_count_lines)
        self._reread = 0

    def place_of(self, test: Attempt, trace: str) -> SourceLine:
        """Return the test's file and the line of it that failed. What is not known is empty, or 0.

        The file is the one that its report names, or that its own names spell, or else one in the trace.
        """
        frames = list(islice(self._frames(test, trace), _MOST_FRAMES)) if trace else []
        paths = _paths_named_by(test)
        file = self._named_by_its_report(test) or self._only_one_of(paths) or _outermost(frames, paths)
        if not file or not trace:
            return SourceLine(file, 0)
        lines = [frame.line for frame in frames if frame.file == file] or self._lines_mentioned(file, trace)
        is_in_the_file = lines and lines[0] <= self._lines_in(file)  # or it is of generated code, or another version
        return SourceLine(file, lines[0] if is_in_the_file else 0)

    def file_of(self, test: Attempt) -> str:
        """Return the test's file without reading its result again, or an empty string."""
        failing_file = test.clues.test_line.rpartition(":")[0]
        return self._only_one_of(_paths_named_by(test)) or self._only_file(failing_file)

    def _frames(self, test: Attempt, trace: str) -> Iterator[SourceLine]:
        lines = filter(self._is_a_frame_here, trace.splitlines())
        for frame in own_frames_in("\n".join(lines), test.identity.full_name):
            yield SourceLine(self._only_file(frame.path), frame.line)

    def _names_a_file_here(self, line: str) -> bool:
        frame = frame_in(line)
        return bool(frame and frame.line and self._only_file(frame.path))

    def _lines_mentioned(self, file: str, trace: str) -> list[int]:
        """PHPUnit, RSpec and googletest write a bare `path:line`."""
        name = os.path.basename(file)
        words = (word.split(":") for word in trace.split() if name in word)
        places = ((path, rest[0]) for path, *rest in words if rest and re.fullmatch(r"[0-9]{1,9}", rest[0]))
        return [int(line) for path, line in places if self._only_file(path) == file]

    def _named_by_its_report(self, test: Attempt) -> str:
        if not (test.failing and test.shares_its_file) or self._reread >= _MOST_REREAD:
            return ""
        self._reread += 1
        with suppress(Unreadable):
            if format_of_attempt(test) is junit.FORMAT:
                return self._only_file(junit_case.file_of(test.path, test.place))
        return ""

    def _find_one_of(self, paths: tuple[str, ...]) -> str:
        if len(paths) == 1:
            return self._only_file(paths[0])
        return _the_only([file for path in paths for file in self._ending_in(path)])

    def _find(self, path: str) -> str:
        """Return the one file that the path can mean, or an empty string."""
        path = plain_path(path)
        if not path or not path.isprintable():
            return ""
        if not is_absolute(path):
            return _the_only(self._ending_in(os.path.normpath(path)))
        file = source_file(path) or ""
        return file if os.path.exists(path) or self._ending_in(file) == [file] else ""

    def _ending_in(self, path: str) -> list[str]:
        """Return the files with this path, from any folder. In a tree too large to list, only the root is tried."""
        namesakes = self._by_name.get(os.path.basename(path), [])
        if self._tree.is_too_large:
            return [path] if os.path.isfile(path) and source_file(path) == path else []
        found = [file for file in namesakes if file == path or file.endswith(f"/{path}")]
        if len(found) == 1 and source_file(found[0]) != found[0]:
            return []
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for listing in self._tree.walk(_may_hold_sources):
            for name in listing.files:
                files.setdefault(name, []).append(os.path.join(listing.path, name))
        return files


def in_the_checkout(file: str, checkout: str | None) -> str:
    """Return a path under the working directory as from the root of the checkout, if it lies in that."""
    relative = os.path.relpath(file, os.path.realpath(checkout)) if checkout else file
    return file if relative.split(os.sep)[0] == os.pardir else relative


def _paths_named_by(test: Attempt) -> tuple[str, ...]:
    """Return the paths that the test's file may end in, if its names say anything about that."""
    test_class = test.label("testClass")
    name, hash_sign, _ = (test_class or test.identity.full_name)[:_LONGEST_NAME].partition("#")
    is_of_pytest = test.writer == PYTEST.name or test.label("framework") == "pytest"
    return _paths_spelled_by(name, bool(test_class or hash_sign), is_of_pytest)


@lru_cache(4096)
def _paths_spelled_by(name: str, is_a_class: bool, is_of_pytest: bool) -> tuple[str, ...]:
    module = _PYTHON_MODULE.fullmatch(name) if is_a_class else None
    if module and (is_of_pytest or _NAMED_AS_PYTHON_TESTS.search(module[1])):
        return (module[1].replace(".", "/") + ".py",)
    if path := _PATH_IN_A_NAME.match(name):
        return (plain_path(path[1]),)
    if is_a_class and (jvm_class := _JVM_CLASS.fullmatch(name)):
        return tuple(jvm_class[1].replace(".", "/") + suffix for suffix in _JVM_SUFFIXES)
    return ()


def _outermost(frames: list[SourceLine], paths: tuple[str, ...]) -> str:
    """Return the file nearest to the runner. If the test's names spell paths, no other file will do."""
    endings = tuple(f"/{path}" for path in paths)
    files = (frame.file for frame in reversed(frames))
    return next((file for file in files if not paths or f"/{file}".endswith(endings)), "")


def _may_hold_sources(parent: Listing, name: str) -> bool:
    is_among_sources = not {"src", "test", "tests"}.isdisjoint(parent.path.split(os.sep))
    return not name.startswith(("allure-results", "allure-report")) and (name not in _OF_A_BUILD or is_among_sources)


def _the_only(files: list[str]) -> str:
    return files[0] if len(files) == 1 else ""


def _count_lines(file: str) -> int:
    try:
        with open(file, "rb") as stream:
            return sum(1 for _ in stream)
    except OSError:
        return 0
