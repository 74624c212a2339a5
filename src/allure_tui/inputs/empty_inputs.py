"""Find what the arguments name in vain: inputs that gave no results, and files whose tests went unread."""

import os
import sys
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from allure_tui.formats.files import opened, why_blank
from allure_tui.formats.foreign import foreign_format
from allure_tui.formats.format import is_generated
from allure_tui.formats.registry import NO_TESTS, format_by_content, format_of, holds_results, is_a_report_of_no_tests
from allure_tui.inputs.archive import NOT_UNPACKED, is_a_compressed_report, is_report, likely_shards, lists_a_result
from allure_tui.inputs.archive_entries import CANNOT_OPEN, can_open, is_archive, is_attachment, is_packed
from allure_tui.inputs.globs import Globber, Matches
from allure_tui.inputs.listing import is_read
from allure_tui.model.chunk import Problem
from allure_tui.model.errors import Unreadable
from allure_tui.model.text import some

Holding = Literal["results", "metrics", "report", "nothing"]
"""What a folder or an archive gave."""
_GIVING = ("results", "metrics")
_HEAD_BYTES = 2**12
LOCKED = "it cannot be opened: permission denied"


class Input(Struct):
    """An argument, or one alternative of its braces."""

    name: str
    matches: Matches
    is_pattern: bool = False

    @property
    def sweeps(self) -> bool:
        """Whether it matches every folder of a tree, and so says nothing of which ones should hold results."""
        parts = self.name.rstrip("/").split("/")
        return self.is_pattern and "**" in parts and parts[-1] in ("*", "**")


class Omissions:
    """Examines the inputs when it is made, and keeps what it found."""

    def __init__(self, inputs: list[Input], holdings: Mapping[str, Holding], globber: Globber) -> None:
        """`holdings` has each folder and archive that was read, by its real path."""
        self._holdings = holdings
        self._globber = globber
        self.problems: dict[str, Problem] = {}
        self.plain_files: list[str] = []
        """Those that hold no tests, so that nothing is lost with them."""
        self.unmatched: list[str] = []
        """Patterns that match nothing at all."""
        self.further_down: list[str] = []
        """Folders and archives with results that lie under an input and were not read."""
        self._examined: set[str] = set()
        for given in inputs:
            self._examine_input(given)

    def _examine_input(self, given: Input) -> None:
        """Report what the input names in vain, or the input itself if it is a pattern that led nowhere."""
        matches = given.matches
        self._report_locked(matches)
        places = list(filter(_is_place, matches.paths))
        expected = likely_shards(places, list(filter(self._gave, places))) if given.sweeps else places
        for path in expected:
            self._examine_place(path)

        files, matches_what_was_read = self._files_among(matches, places)
        files_with_tests = [path for path in files if self._examine_file(path, given)]

        gave_results = matches_what_was_read or any(map(self._gave, places))
        is_accounted_for = gave_results or expected or matches.locked or files_with_tests
        if is_accounted_for or not given.is_pattern:
            return
        if places or files:
            self._empty(given.name, "nothing that it matches holds results")
        else:
            self.unmatched.append(given.name)
            self._empty(given.name, "it matches nothing")

    def _files_among(self, matches: Matches, places: list[str]) -> tuple[list[str], bool]:
        """The matched files that need a look, and whether others were matched in a folder that was read."""
        files = set(matches.paths).difference(places)
        matches_what_was_read = False
        for parent in matches.parents:
            matched = matches.files_in(parent)
            if not self._gave(parent):
                files.update(path for path in matched if not _is_place(path))
            elif matched:
                matches_what_was_read = True
        return sorted(files), matches_what_was_read

    def _examine_place(self, path: str) -> None:
        """Report a folder or an archive that gave no results."""
        real = os.path.realpath(path)
        holding = self._holdings.get(real)
        if holding == "results" or real in self._examined:
            return
        self._examined.add(real)
        if holding == "report" or is_report(path):
            self._empty(path, "it is a generated Allure report, not results")
        elif os.path.isdir(path):
            self._examine_folder(path)
        elif not self._gave(path):
            self._empty(path, "it holds no results")

    def _examine_folder(self, folder: str) -> None:
        """Report a folder with no results of its own, unless some lie under it and all of those were read."""
        if not os.access(folder, os.R_OK | os.X_OK):
            self._empty(folder, LOCKED)
            return
        below = self._globber.below(folder)
        unread = [path for path in below.paths if self._has_unread_results(path)]
        if unread:
            self.further_down += unread
            self._empty(folder, f"its results lie further down, in {some(unread)}")
        elif any(map(self._gave, below.paths)):
            self._report_locked(below)
        elif foreign := _foreign_files_in(folder):
            self.problems |= {problem.file: problem for problem in foreign}
        elif self._globber.has_results(folder):
            self._empty(folder, "it holds only results from before the command started")
        else:
            self._empty(folder, "it holds no results")

    def _has_unread_results(self, path: str) -> bool:
        has_results = self._globber.has_results(path)
        if not has_results and not is_archive(path):
            return False
        if os.path.realpath(path) in self._holdings:
            return False
        return has_results or lists_a_result(path)

    def _examine_file(self, path: str, given: Input) -> bool:
        """Report a file whose tests went unread. Returns false if it holds none, and was not read with its folder."""
        folder = os.path.dirname(path) or "."
        if is_packed(path) and not can_open(path):
            self.problems[path] = Problem("unreadable", path, CANNOT_OPEN)
            return True
        if not os.path.exists(path):
            if given.sweeps:
                return False
            self._empty(path, why_absent(path))
            return True
        if not given.sweeps and (problem := _holds_nothing(path)):
            self.problems[path] = problem
            return True
        if self._gave(folder):
            if not given.sweeps and (name := foreign_format(path)):
                self.problems[path] = Problem("foreign", path, name)
            return True
        if os.path.realpath(path) in self._holdings and not self._gave(path):
            self._empty(path, "it is from before the command started")
        if os.path.realpath(path) in self._holdings:
            return True
        if problem := tests_in(path):
            self.problems[path] = problem
            return True
        if not given.sweeps and path not in self._examined:
            self._examined.add(path)
            self.plain_files.append(path)
        return False

    def _gave(self, path: str) -> bool:
        return self._holdings.get(os.path.realpath(path)) in _GIVING

    def _report_locked(self, matches: Matches) -> None:
        for folder, reason in matches.locked.items():
            self._empty(folder, f"it cannot be opened: {reason}")

    def _empty(self, name: str, reason: str) -> None:
        self.problems.setdefault(name, Problem("empty", name, reason))


def _is_place(path: str) -> bool:
    """Whether results are looked for in it."""
    return os.path.isdir(path) or is_archive(path)


def why_absent(path: str) -> str:
    """Why a path does not seem to exist."""
    try:
        os.stat(path)
    except PermissionError:
        return LOCKED
    except (OSError, ValueError):
        pass
    return "it is a link to nothing" if os.path.islink(path) else "it does not exist"


def _holds_nothing(file: str) -> Problem | None:
    """Say so if a file that was named as a report is blank, or has no tests."""
    name = os.path.basename(file)
    if not format_of(name) or is_read(name) or holds_results(file):
        return None
    if is_a_report_of_no_tests(file):
        return Problem("empty", file, NO_TESTS)
    try:
        with opened(file, sys.maxsize) as stream:
            start = stream.read(_HEAD_BYTES)
        if start.split() in ([b"[]"], [b"[", b"]"]):
            return Problem("empty", file, NO_TESTS)
        reason = why_blank(start)
    except Unreadable as error:
        reason = str(error)
    return Problem("unreadable", file, reason) if reason else None


def _foreign_files_in(folder: str) -> list[Problem]:
    paths = [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if format_of(name) and not is_read(name)]
    return [Problem("foreign", path, name) for path in paths if (name := foreign_format(path))]


def tests_in(file: str) -> Problem | None:
    """What is lost if a file that was named by itself is passed over."""
    name = os.path.basename(file)
    if is_read(name):
        return Problem("unreadable", file, "it is read only with its folder; pass the folder")
    if is_generated(name) or not os.path.isfile(file):
        return None
    if not os.access(file, os.R_OK):
        return Problem("unreadable", file, "permission denied")
    if is_a_compressed_report(file):
        return Problem("unreadable", file, NOT_UNPACKED)
    if found := foreign_format(file):
        return Problem("foreign", file, found)
    if format_by_content(file):
        return Problem("foreign", file, "a report that is named as an attachment, or lacks its .xml or .json")
    if not is_attachment(file) and lists_a_result(file):
        return Problem("unreadable", file, "it is an archive of results whose name lacks its .zip or .tar")
    return None
