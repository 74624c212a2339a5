"""Find the folders that the arguments name."""

import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack

from allure_tui.formats.archives import is_archive
from allure_tui.formats.probe import Kind, probe
from allure_tui.formats.registry import is_a_report
from allure_tui.inputs.archive import Unpacked, is_a_generated_report, report_refusal, unpack
from allure_tui.inputs.empty_inputs import LOCKED, Holding, Input, Omissions, problem_of, why_absent
from allure_tui.inputs.globs import Globber, Matches, alternatives, is_pattern
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Problem
from allure_tui.model.errors import InputError

DEFAULT_PATTERN = "./**/allure-results"
_MOST_SUGGESTED = 8


class Source:
    """The directories, patterns, archives and reports that the user named. Closing it removes what was unpacked."""

    def __init__(self, arguments: Sequence[str], allow_missing: bool = False) -> None:
        self.arguments = list(arguments) or [DEFAULT_PATTERN]
        self.inputs: list[Input] = []
        """What the arguments named when the folders were last looked for."""
        self.unmatched: list[str] = []
        """Patterns that matched nothing, as of the last review."""
        self.plain_files: list[str] = []
        """Files that were named and hold no tests, as of the last review."""
        self._allow_missing = allow_missing
        self._globber = Globber()
        self._unpacked: dict[str, Unpacked] = {}
        self._reports: set[str] = set()
        """The files that were found to be reports. Each still counts as one while it is being written again."""
        self._cleanup = ExitStack()

    def __str__(self) -> str:
        return " ".join(self.arguments)

    def close(self) -> None:
        self._cleanup.close()

    @property
    def problems(self) -> list[Problem]:
        """The members of archives that could not be unpacked."""
        return [problem for unpacked in self._unpacked.values() for problem in unpacked.problems]

    def check(self, may_appear: bool = False) -> None:
        """Raise InputError if a path is missing, or if no argument can ever give results. No results are read."""
        refusals = [_refusal(argument, may_appear) for argument in self.arguments]
        if all(refusals):
            raise InputError(refusals[0])
        missing = self._missing()
        if missing and not (may_appear or self._allow_missing):
            has_others = len(missing) < len(self.arguments)
            way_out = " To judge the rest, pass --allow-empty." if has_others else ""
            raise InputError(f"{missing[0]} does not exist.{way_out}")

    def folders(self, afresh: bool = False) -> list[Folder]:
        """Return the folders that can be opened now, in order, and each only once.

        Asking again is cheap, but can miss what is new in a folder of results, unless `afresh`.
        """
        if afresh:
            self._globber.forget()
        found: dict[str, Folder] = {}
        for path in self.matches():
            for folder in self._folders_at(path):
                found.setdefault(_real_path_of(folder), folder)
        is_read_anyway = (folder.only and os.path.realpath(folder.path) in found for folder in found.values())
        return [folder for folder, anyway in zip(found.values(), is_read_anyway, strict=True) if not anyway]

    def matches(self) -> list[str]:
        """Return the paths that the arguments name now."""
        self.inputs = [each for argument in self.arguments for each in self._inputs_of(argument)]
        return self.paths()

    def review(self, holdings: Mapping[Folder, Holding]) -> list[Problem]:
        """Return a problem for each input that gave no results. If none gave any, `nothing_found` says so instead."""
        omissions = self._omissions(holdings)
        self.unmatched = omissions.unmatched
        self.plain_files = omissions.plain_files
        if all(holding == "nothing" for holding in holdings.values()):
            return []
        return list(omissions.problems.values())

    def nothing_found(self) -> InputError:
        """Say that there are no results, and where they may be instead."""
        folders = self.folders()
        omissions = self._omissions(dict.fromkeys(folders, "nothing"))
        if omissions.further_down:
            meant = " ".join(omissions.further_down[:_MOST_SUGGESTED])
            more = " and more" if len(omissions.further_down) > _MOST_SUGGESTED else ""
            return InputError(f"{self} has no results directly in it. Did you mean {meant}{more}?")
        for path in self.paths():
            if is_a_generated_report(path) or (is_archive(path) and self._archive(path).has_report):
                return InputError(report_refusal(path))
        for problem in omissions.problems.values():
            if problem.kind == "foreign":
                return InputError(_refusal_of(problem))
            if problem.kind == "unreadable" or problem.reason == LOCKED:
                return InputError(f"No results in {self}. {problem.file}: {problem.reason}.")
        if missing := self._missing():
            return InputError(f"{missing[0]} does not exist.")
        if not folders and not self._unpacked:
            return InputError(f"Nothing matches {self}. Pass the directory that holds the results, or a report.")
        return InputError(f"No results in {self}: there is no *-result.json and no report that can be read.")

    def _missing(self) -> list[str]:
        return list(filter(_is_missing, self.arguments))

    def _inputs_of(self, argument: str) -> list[Input]:
        names = alternatives(argument) if is_pattern(argument) else [argument]
        return list(map(self._input, names))

    def _input(self, name: str) -> Input:
        if is_pattern(name):
            return Input(name, self._globber.glob(name), is_pattern=True)
        return Input(name, Matches(paths=[name]))

    def paths(self) -> list[str]:
        """Return the paths that the arguments named when they were last looked at."""
        return [path for each in self.inputs for path in each.matches.paths]

    def _folders_at(self, path: str) -> list[Folder]:
        if is_archive(path):
            return self._archive(path).folders
        if os.path.isdir(path):
            return [Folder(path, path)] if os.access(path, os.R_OK | os.X_OK) else []
        if path in self._reports or is_a_report(path):
            self._reports.add(path)
            directory, name = os.path.split(path)
            return [Folder(directory or ".", directory or ".", only=name)] if os.path.lexists(path) else []
        return []

    def _archive(self, path: str) -> Unpacked:
        """Return what the archive holds, and unpack it on the first call."""
        from tempfile import TemporaryDirectory

        real = os.path.realpath(path)
        if real not in self._unpacked:
            temporary = TemporaryDirectory(prefix="allure-tui-", ignore_cleanup_errors=True)
            target = self._cleanup.enter_context(temporary)
            self._unpacked[real] = unpack(path, target)
        return self._unpacked[real]

    def _omissions(self, holdings: Mapping[Folder, Holding]) -> Omissions:
        by_path: dict[str, Holding] = {}
        for folder, holding in holdings.items():
            real = _real_path_of(folder)
            if by_path.get(real, "nothing") == "nothing":  # it may once have been reached by another name
                by_path[real] = holding
        for real, unpacked in self._unpacked.items():
            by_path[real] = _holding_of_archive(unpacked, holdings)
        return Omissions(self.inputs, by_path, self._globber)


def _real_path_of(folder: Folder) -> str:
    return os.path.realpath(folder.locate(folder.only))


def _holding_of_archive(unpacked: Unpacked, holdings: Mapping[Folder, Holding]) -> Holding:
    gave_something = any(holdings.get(folder, "nothing") != "nothing" for folder in unpacked.folders)
    if gave_something or unpacked.problems:
        return "results"
    return "report" if unpacked.has_report else "nothing"


def _is_missing(argument: str) -> bool:
    """Whether the argument is a plain path with nothing at it. A path behind a locked folder may well exist."""
    if os.path.lexists(argument) or is_pattern(argument):
        return False
    return why_absent(argument) != LOCKED


def _refusal_of(problem: Problem) -> str:
    if problem.kind == "foreign":
        return f"{problem.file} is {problem.reason}, which allure-tui does not read."
    if problem.kind == "empty":
        return f"{problem.file} gives no results: {problem.reason}."
    return f"{problem.file} cannot be read: {problem.reason}."


def _refusal(argument: str, may_appear: bool) -> str:
    """Say why the argument can never give results, or return an empty string if it may."""
    if os.path.isdir(argument):
        if not os.access(argument, os.R_OK | os.X_OK):
            return f"{argument} cannot be opened: permission denied."
        return report_refusal(argument) if is_a_generated_report(argument) else ""
    if not os.path.exists(argument):
        return ""
    found = probe(argument, thorough=not may_appear)
    if found.kind in (Kind.REPORT, Kind.ARCHIVE) and os.path.isfile(argument):
        return ""
    if may_appear and found.kind is not Kind.SEALED_ARCHIVE:  # the command may yet write a report there
        return ""
    if found.kind in (Kind.REPORT, Kind.ARCHIVE, Kind.OTHER):
        return f"{argument} is not a test report. Pass the directory that holds the results."
    return _refusal_of(problem_of(argument, found))
