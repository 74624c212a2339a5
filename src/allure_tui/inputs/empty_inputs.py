"""Find the inputs that gave no results, and the named files whose tests went unread."""

import os
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from allure_tui.formats.archives import is_archive
from allure_tui.formats.probe import Kind, Probe, lists_a_result, probe
from allure_tui.formats.registry import format_of
from allure_tui.inputs.archive import is_a_generated_report, likely_shards
from allure_tui.inputs.globs import Globber, Matches
from allure_tui.model.chunk import Problem, ProblemKind
from allure_tui.model.text import some

Holding = Literal["results", "metrics", "report", "nothing"]
"""What a folder or an archive gave."""
_GIVING = ("results", "metrics")
LOCKED = "it cannot be opened: permission denied"

_PROBLEM_KINDS: dict[Kind, ProblemKind] = {
    Kind.REPORT: "empty",
    Kind.NO_TESTS: "empty",
    Kind.FOREIGN: "foreign",
    Kind.MISNAMED_REPORT: "foreign",
}
"""How a file that was named and not read is reported. Any other kind of file counts as unreadable."""
_BLANK = (Kind.NO_TESTS, Kind.DAMAGED)
_NOT_READ_WITH_ITS_FOLDER = (*_BLANK, Kind.LOCKED, Kind.FOREIGN)


class Input(Struct):
    """An argument, or one alternative of its braces."""

    name: str
    matches: Matches
    is_pattern: bool = False

    @property
    def sweeps(self) -> bool:
        """Whether the pattern matches a whole tree, and so does not say which folders should hold results."""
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
        """The named files that hold no tests, so that nothing is lost by not reading them."""
        self.unmatched: list[str] = []
        """Patterns that match nothing at all."""
        self.further_down: list[str] = []
        """Folders and archives with results that lie under an input and were not read."""
        self._examined: set[str] = set()
        for given in inputs:
            self._examine_input(given)

    def _examine_input(self, given: Input) -> None:
        """Report each match that gave no results, or the pattern itself if it led nowhere."""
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
        """Return the matched files that need a look, and whether others were matched in a folder that was read."""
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
        if holding == "report" or is_a_generated_report(path):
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
        """Report a file whose tests went unread. Return False if it is a plain file that lies in no folder we read."""
        if not os.path.exists(path):
            if not given.sweeps:
                self._empty(path, why_absent(path))
            return not given.sweeps
        if self._gave(os.path.dirname(path) or "."):
            self._examine_file_in_a_read_folder(path, given)
            return True
        found = probe(path, thorough=True)
        if os.path.realpath(path) in self._holdings and found.kind not in _BLANK:
            if not self._gave(path):
                self._empty(path, "it was written before the command started")
            return True
        is_plain = found.kind in (Kind.OTHER, Kind.ARCHIVE) or (found.kind in _BLANK and given.sweeps)
        if not is_plain:
            self.problems[path] = problem_of(path, found)
        elif not given.sweeps and path not in self._examined:
            self._examined.add(path)
            self.plain_files.append(path)
        return not is_plain

    def _examine_file_in_a_read_folder(self, path: str, given: Input) -> None:
        """Report the file if reading its folder did not cover it."""
        found = probe(path, thorough=not given.sweeps)
        if found.kind is Kind.SEALED_ARCHIVE or (found.kind in _NOT_READ_WITH_ITS_FOLDER and not given.sweeps):
            self.problems[path] = problem_of(path, found)

    def _gave(self, path: str) -> bool:
        return self._holdings.get(os.path.realpath(path)) in _GIVING

    def _report_locked(self, matches: Matches) -> None:
        for folder, reason in matches.locked.items():
            self._empty(folder, f"it cannot be opened: {reason}")

    def _empty(self, name: str, reason: str) -> None:
        self.problems.setdefault(name, Problem("empty", name, reason))


def _is_place(path: str) -> bool:
    """Whether the path is a folder or an archive."""
    return os.path.isdir(path) or is_archive(path)


def why_absent(path: str) -> str:
    """Say why a path does not seem to exist."""
    try:
        os.stat(path)
    except PermissionError:
        return LOCKED
    except (OSError, ValueError):
        pass
    return "it is a link to nothing" if os.path.islink(path) else "it does not exist"


def problem_of(path: str, found: Probe) -> Problem:
    """Return the problem to report for a file that was named and not read."""
    return Problem(_PROBLEM_KINDS.get(found.kind, "unreadable"), path, found.reason)


def _foreign_files_in(folder: str) -> list[Problem]:
    paths = [os.path.join(folder, name) for name in sorted(os.listdir(folder)) if format_of(name)]
    return [problem_of(path, found) for path in paths if (found := probe(path)).kind is Kind.FOREIGN]
