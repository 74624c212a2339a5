"""Find the folders that the arguments name."""

import os
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import takewhile
from pathlib import PurePath
from typing import NamedTuple

from allure_tui.formats.archives import Refused, is_archive
from allure_tui.formats.generated_files import may_be_a_page
from allure_tui.formats.probe import Kind, probe
from allure_tui.formats.registry import is_a_report
from allure_tui.inputs import pipes
from allure_tui.inputs.archive import unpack
from allure_tui.inputs.empty_inputs import LOCKED, Holding, Input, Omissions, empty_shards, problem_of, why_absent
from allure_tui.inputs.globs import Globber, Matches, alternatives, has_magic, is_pattern
from allure_tui.inputs.listing import Stamp, stamp_of
from allure_tui.inputs.report_folders import is_part_of_a_report, is_superseded
from allure_tui.inputs.search import Found, Searcher, unreadable
from allure_tui.model.attempt import Folder, Named
from allure_tui.model.chunk import Problem
from allure_tui.model.errors import InputError
from allure_tui.model.text import some

DEFAULT_PATTERN = "./**/allure-results"
_NO_RESULTS = "there is no *-result.json and no report that can be read."


class _Unpacked(NamedTuple):
    found: Found
    target: str
    stamp: Stamp | None
    """The archive's stamp when it was unpacked."""


class Source:
    """The folders, patterns, archives, reports and pipes that the user named. Closing it removes temporary files."""

    def __init__(self, arguments: Sequence[str], allow_missing: bool = False, past: Sequence[str] = ()) -> None:
        """What the patterns in `past` match inside a folder that is searched belongs to earlier runs."""
        self.arguments = list(arguments) or [DEFAULT_PATTERN]
        self.pipes = list(filter(pipes.is_a_pipe, self.arguments))
        self.inputs: list[Input] = []
        """What the arguments other than pipes named, when the folders were last looked for."""
        self.unmatched: list[str] = []
        """Patterns that matched nothing, as of the last review."""
        self.plain_files: list[str] = []
        """Files that were named and hold no tests, as of the last review."""
        self.searched: set[str] = set()
        """The folders whose results were found below them. Each is still searched if results turn up in it."""
        self._allow_missing = allow_missing
        self._past = past
        self._globber = Globber()
        self._searcher = Searcher(self._globber)
        self._named = Named()
        self._found: dict[str, Found] = {}
        """What each path and pipe held when the folders were last looked for."""
        self._received: dict[str, Found] = {}
        self._unpacked: dict[str, _Unpacked] = {}
        self._reports: set[str] = set()
        """The files that were found to be reports. Each still counts as one while it is being written again."""
        self._cleanup = ExitStack()

    def __str__(self) -> str:
        return " ".join(map(pipes.shown_name, self.arguments))

    def close(self) -> None:
        self._cleanup.close()

    @property
    def problems(self) -> list[Problem]:
        """What cannot be read in the archives and the folders that were searched."""
        return list(dict.fromkeys(problem for found in self._found.values() for problem in found.problems))

    @property
    def skipped(self) -> list[str]:
        """The folders of dependencies, test fixtures and earlier runs that a search left out."""
        skipped = dict.fromkeys(path for found in self._found.values() for path in found.skipped)
        return [path for path in skipped if path not in self._found]

    def check(self, may_appear: bool = False) -> None:
        """Raise InputError if a path is missing, or if no argument can ever give results. No results are read."""
        if may_appear and self.pipes:
            raise InputError(
                f"{pipes.shown_name(self.pipes[0])} brings a finished run, and the command after -- starts a new one. "
                "Name the folder that the command writes to, or leave the command out."
            )
        refusals = ["" if each in self.pipes else _refusal(each, may_appear) for each in self.arguments]
        if all(refusals):
            raise InputError(refusals[0])
        missing = self._missing()
        if missing and not (may_appear or self._allow_missing):
            raise InputError(f"{missing[0]} does not exist.{self._way_out(missing)}")

    def receive(self, on_bytes: Callable[[str, int], None] = lambda name, size: None) -> None:
        """Read each pipe to its end, unless that has been done. Raises InputError."""
        for pipe in self.pipes:
            if pipe not in self._received:
                self._received[pipe] = self._receive(pipe, on_bytes)

    def folders(self, afresh: bool = False) -> list[Folder]:
        """Return the folders that can be opened now, in order, and each only once.

        Generated reports come last, so that the results which they repeat are read first. Asking again is cheap, but
        can miss what is new in a folder of results, unless `afresh`.
        """
        if afresh:
            self._globber.forget()
            self._searcher.forget()
        self._look()
        results = [folder for found in self._found.values() for folder in found.folders]
        reports = [folder for found in self._found.values() for folder in found.reports]
        unique: dict[str, Folder] = {}
        for folder in results + reports:
            unique.setdefault(_real_path_of(folder), folder)
        return [each for each in unique.values() if not (each.only and os.path.realpath(each.path) in unique)]

    def matches(self) -> list[str]:
        """Return the paths that the arguments name now."""
        self.inputs = [each for argument in self.arguments for each in self._inputs_of(argument)]
        return [path for each in self.inputs for path in each.matches.paths]

    def has_any_file(self) -> bool:
        """Whether the arguments match a folder that is not empty, or anything else."""
        return not all(map(_is_an_empty_folder, self.matches()))

    def paths(self) -> list[str]:
        """Return the paths that the arguments named when they were last looked at, and those found below them."""
        named = [path for each in self.inputs for path in each.matches.paths]
        return list(dict.fromkeys([*named, *(path for found in self._found.values() for path in found.paths)]))

    def searched_folders(self) -> set[Folder]:
        """Return the folders that a search led to. Unlike the others, they have nothing unread below them."""
        return {folder for found in self._found.values() if found.places for folder in found.all_folders}

    def review(self, holdings: Mapping[Folder, Holding]) -> list[Problem]:
        """Return a problem for each input that gave no results. If none gave any, `nothing_found` says so instead."""
        by_path = self._by_real_path(holdings)
        omissions = Omissions(self.inputs, by_path)
        self.unmatched = omissions.unmatched
        self.plain_files = omissions.plain_files
        if all(holding == "nothing" for holding in holdings.values()):
            return []
        shards = [shard for found in self._found.values() if found.places for shard in _empty_in(found, by_path)]
        shards += [pipes.shown_name(pipe) for pipe in self.pipes if not _gave(self._received[pipe], by_path)]
        empty = {shard: Problem("empty", shard, "it holds no results") for shard in shards}
        return list((empty | omissions.problems).values())

    def nothing_found(self, empty_reports: Sequence[Problem] = ()) -> InputError:
        """Say that there are no results, and why that may be. `empty_reports` were read, and held no tests."""
        if empty_reports:
            return InputError(_refusal_of(empty_reports[0]))
        folders = self.folders()
        omissions = Omissions(self.inputs, self._by_real_path(dict.fromkeys(folders, "nothing")))
        for problem in (*omissions.problems.values(), *self.problems):
            if problem.kind == "foreign":
                return InputError(_refusal_of(problem))
            if problem.kind != "empty" or problem.reason == LOCKED:
                return InputError(f"No results in {self}. {problem.file}: {problem.reason}.")
        if missing := self._missing():
            return InputError(f"{missing[0]} does not exist.")
        if not (folders or self._unpacked or self.pipes):
            return InputError(f"Nothing matches {self}. Pass the directory that holds the results, or a report.")
        skipped = f" To search {some(self.skipped)}, name that too." if self.skipped else ""
        return InputError(f"No results in {self}: {_NO_RESULTS}{skipped}")

    def _missing(self) -> list[str]:
        return [each for each in self.arguments if each not in self.pipes and _is_missing(each)]

    def _way_out(self, lacking: list[str]) -> str:
        return " To judge the rest, pass --allow-empty." if len(lacking) < len(self.arguments) else ""

    def _inputs_of(self, argument: str) -> list[Input]:
        if argument in self.pipes:
            return []
        names = alternatives(argument) if is_pattern(argument) else [argument]
        return [self._input(name, argument) for name in names]

    def _input(self, name: str, argument: str) -> Input:
        if is_pattern(name):
            return Input(name, argument, self._globber.glob(name), is_pattern=True)
        return Input(name, argument, Matches(paths=[name]))

    def _look(self) -> None:
        """Find out what each argument holds now."""
        self.receive()
        self.matches()
        by_argument = {argument: dict[str, Found]() for argument in self.arguments}
        for pipe, found in self._received.items():
            by_argument[pipe][pipe] = found
        for each in self.inputs:
            self._named.real_paths.update(_named_by(each))
            by_argument[each.argument] |= {path: self._found_at(path, each.sweeps) for path in each.matches.paths}
        self._found = {path: found for paths in by_argument.values() for path, found in paths.items()}

    def _found_at(self, path: str, is_swept: bool) -> Found:
        """Return what lies at a path. A folder that a pattern sweeps needs no search, as all below it matches too."""
        if is_archive(path):
            return self._named_archive(path)
        found = Found()
        if os.path.isdir(path):
            if not os.access(path, os.R_OK | os.X_OK):
                return found
            folder = Folder(path, path, named=self._named)
            holds = self._searcher.held_directly(path)
            if not is_swept and (holds != "results" or path in self.searched):
                return self._search(folder)
            found.add_folder(folder, holds)
        elif path in self._reports or is_a_report(path):
            self._reports.add(path)
            directory, name = os.path.split(path)
            if os.path.lexists(path):
                found = self._one_report(directory or ".", directory or ".", name)
        return found

    def _one_report(self, directory: str, shown: str, name: str) -> Found:
        found = Found()
        found.add_folder(Folder(directory, shown, name, self._named), "report" if may_be_a_page(name) else "results")
        return found

    def _search(self, folder: Folder) -> Found:
        if is_part_of_a_report(folder.path):
            return Found(folders=[folder])
        found = self._searcher.search(folder, self._found_archive, self._earlier_runs_in(folder.path))
        if found.problems or any(each != folder for each in found.all_folders):
            self.searched.add(folder.path)
        if folder not in found.all_folders and not is_superseded(folder.path):  # results may yet be written there
            found.folders.insert(0, folder)
        return found

    def _earlier_runs_in(self, folder: str) -> set[str]:
        """Return the real paths of the earlier runs. A pattern that starts outside may match this run too."""
        top = os.path.realpath(folder)
        inside = [each for each in self._past if PurePath(os.path.realpath(_start_of(each))).is_relative_to(top)]
        inputs = (each for pattern in inside for each in self._inputs_of(pattern))
        return {os.path.realpath(path) for each in inputs for path in each.matches.paths}

    def _named_archive(self, path: str) -> Found:
        """Return what the archive holds, and unpack it on the first call. Raises InputError."""
        real = os.path.realpath(path)
        if real not in self._unpacked:
            target = self._temporary_folder()
            self._unpacked[real] = _Unpacked(self._unpack(path, path, target), target, stamp_of(path))
        return self._unpacked[real].found

    def _found_archive(self, path: str, shown: str) -> Found:
        """Return what an archive in a folder holds. It may still be downloading, so it is unpacked after any change."""
        real = os.path.realpath(path)
        stamp = stamp_of(path)
        if known := self._unpacked.get(real):
            if known.stamp == stamp:
                return known.found
            shutil.rmtree(known.target, ignore_errors=True)
        target = self._temporary_folder()
        try:
            found = self._unpack(path, shown, target)
        except Refused as refusal:
            found = unreadable(shown, refusal.reason)
        if not found.all_folders:  # a build's own archives may be large
            shutil.rmtree(target, ignore_errors=True)
        self._unpacked[real] = _Unpacked(found, target, stamp)
        return found

    def _unpack(self, path: str, shown: str, target: str) -> Found:
        return unpack(path, Folder(target, shown, named=self._named))

    def _receive(self, pipe: str, on_bytes: Callable[[str, int], None]) -> Found:
        shown = pipes.shown_name(pipe)
        target = self._temporary_folder()
        file = pipes.receive(pipe, target, lambda size: on_bytes(shown, size))
        if file is None:
            if self._allow_missing and len(self.arguments) > 1:
                return Found()
            raise InputError(f"{shown} is empty. Did the command that writes to it fail?{self._way_out([pipe])}")
        if not is_archive(file):
            return self._one_report(target, shown, os.path.basename(file))
        found = self._unpack(file, shown, target)
        os.remove(file)
        if found.is_empty and len(self.arguments) == 1:  # the explorer would wait for results that cannot come
            raise InputError(f"No results in {shown}: {_NO_RESULTS}")
        return found

    def _temporary_folder(self) -> str:
        from tempfile import TemporaryDirectory

        path = self._cleanup.enter_context(TemporaryDirectory(prefix="allure-tui-", ignore_cleanup_errors=True))
        self._named.real_paths.add(os.path.realpath(path))
        return path

    def _by_real_path(self, holdings: Mapping[Folder, Holding]) -> dict[str, Holding]:
        """Return what each folder gave. An archive, or a folder that was searched, gave what lies in it."""
        by_path: dict[str, Holding] = {}
        for folder, holding in holdings.items():
            real = _real_path_of(folder)
            if by_path.get(real, "nothing") == "nothing":  # it may once have been reached by another name
                by_path[real] = holding
        trees = {os.path.realpath(path): self._found[path] for path in self.searched if path in self._found}
        trees |= {real: unpacked.found for real, unpacked in self._unpacked.items()}
        return by_path | {real: "results" for real, found in trees.items() if _gave(found, by_path)}


def _real_path_of(folder: Folder) -> str:
    return os.path.realpath(folder.locate(folder.only))


def _giving(found: Found, holdings: Mapping[str, Holding]) -> list[str]:
    """Return the folders that gave results, and the files that are already named for not doing so."""
    folders = [each for each in found.all_folders if holdings.get(_real_path_of(each), "nothing") != "nothing"]
    return [*map(str, folders), *(problem.file for problem in found.problems)]


def _gave(found: Found, holdings: Mapping[str, Holding]) -> bool:
    return bool(_giving(found, holdings))


def _empty_in(found: Found, holdings: Mapping[str, Holding]) -> list[str]:
    return empty_shards(found.places, _giving(found, holdings), found.hollow)


def _named_by(given: Input) -> list[str]:
    """Return the real paths of the matches. A link that a pattern happens to match does not name what lies outside."""
    start = os.path.realpath(_start_of(given.name) if given.is_pattern else given.name)
    return [path for path in map(os.path.realpath, given.matches.paths) if PurePath(path).is_relative_to(start)]


def _start_of(pattern: str) -> str:
    """Return the folders at the start of a pattern, before any wildcard."""
    return str(PurePath(*takewhile(lambda part: not has_magic(part), PurePath(pattern).parts)))


def _is_an_empty_folder(path: str) -> bool:
    with suppress(OSError), os.scandir(path) as entries:
        return next(entries, None) is None
    return False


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
        return "" if os.access(argument, os.R_OK | os.X_OK) else f"{argument} cannot be opened: permission denied."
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
