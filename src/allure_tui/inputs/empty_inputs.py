"""Find the inputs that gave no results, and the named files whose tests went unread."""

import os
import re
from collections.abc import Collection, Mapping
from pathlib import PurePath
from typing import Literal

from msgspec import Struct

from allure_tui.formats.archives import is_archive
from allure_tui.formats.generated_files import PAGE
from allure_tui.formats.probe import Kind, Probe, probe
from allure_tui.formats.registry import format_of
from allure_tui.inputs.globs import Matches
from allure_tui.inputs.report_folders import is_part_of_a_report
from allure_tui.inputs.search import held_directly, with_parents
from allure_tui.model.chunk import Problem, ProblemKind

Holding = Literal["results", "metrics", "nothing"]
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
    argument: str
    matches: Matches
    is_pattern: bool = False

    @property
    def sweeps(self) -> bool:
        """Whether the pattern matches a whole tree, and so does not say which folders should hold results."""
        parts = self.name.rstrip("/").split("/")
        return self.is_pattern and "**" in parts and parts[-1] in ("*", "**")


class Omissions:
    """Examines the inputs when it is made, and keeps what it found."""

    def __init__(self, inputs: list[Input], holdings: Mapping[str, Holding]) -> None:
        """`holdings` has each folder and archive that was read, by its real path."""
        self._holdings = holdings
        self.problems: dict[str, Problem] = {}
        self.plain_files: list[str] = []
        """The named files that hold no tests, so that nothing is lost by not reading them."""
        self.unmatched: list[str] = []
        """Patterns that match nothing at all."""
        self._examined: set[str] = set()
        for given in inputs:
            self._examine_input(given)

    def _examine_input(self, given: Input) -> None:
        """Report each match that gave no results, or the pattern itself if it led nowhere."""
        matches = given.matches
        self._report_locked(matches)
        places = list(filter(_is_place, matches.paths))
        expected = empty_shards(places, list(filter(self._gave, places))) if given.sweeps else places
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
        if self._holdings.get(real) in _GIVING or real in self._examined:
            return
        self._examined.add(real)
        if not os.path.isdir(path):
            self._empty(path, "it holds no results")
        elif not os.access(path, os.R_OK | os.X_OK):
            self._empty(path, LOCKED)
        elif is_part_of_a_report(path) and self._gave(os.path.join(real, os.pardir, PAGE)):
            return
        elif foreign := _foreign_files_in(path):
            self.problems |= {problem.file: problem for problem in foreign}
        elif held_directly(path) != "nothing":
            self._empty(path, "it holds only results from before the command started")
        else:
            self._empty(path, "it holds no results")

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


def empty_shards(places: list[str], giving: list[str], hollow: Collection[str] = ()) -> list[str]:
    """Return the folders and archives that look like shards and gave no results.

    A path looks like a shard if it is `hollow`, or if, numbers aside, it is named like one of those in `giving`. Of
    nested paths, only the topmost is returned.
    """
    leading_to_results = with_parents(giving)
    shapes = set(map(_shape, leading_to_results))
    # Gradle names a folder of results after its task, and has a folder called "test" in many other places.
    names = {_name_at_depth(path) for path in map(PurePath, giving) if path.parent.name != "test-results"}
    hollow = set(hollow)
    likely = {}
    for place in places:
        path = PurePath(place)
        looks_alike = _name_at_depth(path) in names or _shape(path) in shapes
        if (looks_alike or place in hollow) and path not in leading_to_results:
            likely[path] = place
    return [place for path, place in likely.items() if likely.keys().isdisjoint(path.parents)]


def _name_at_depth(path: PurePath) -> tuple[str, int]:
    """A name such as "reports" is common in a project, so it is alike only at the same depth."""
    return path.name, 0 if path.name == "allure-results" else len(path.parts)


def _shape(path: PurePath) -> str:
    return re.sub(r"\d+", "0", str(path))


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
