"""From the arguments to the folders that they name."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import islice

from allure_tui.errors import InputError
from allure_tui.results.archive import is_archive, unpack
from allure_tui.results.attempt import Folder
from allure_tui.results.chunk import Problem
from allure_tui.results.globs import Globber, is_pattern
from allure_tui.results.listing import RESULT_SUFFIX

DEFAULT_PATTERN = "./**/allure-results"
_MOST_SUGGESTED = 8
_REPORT_SIGNS = ("data", "widgets", "summary.json", "app.js")


class Source:
    """Directories, patterns and archives. Closing it removes what was unpacked."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.arguments = list(arguments) or [DEFAULT_PATTERN]
        self.problems: list[Problem] = []
        self.unmatched: list[str] = []
        """Patterns that named nothing when the folders were last looked for."""
        self._globber = Globber()
        self._matched: set[str] = set()
        self._unpacked: dict[str, list[Folder]] = {}
        self._cleanup = ExitStack()

    def __str__(self) -> str:
        return " ".join(self.arguments)

    def close(self) -> None:
        self._cleanup.close()

    def check(self, may_appear: bool = False) -> None:
        """Refuse an argument that can never give results. Quick, whatever the folders hold."""
        for argument in self.arguments:
            if os.path.isdir(argument):
                _refuse_report(argument, argument)
                if not os.access(argument, os.R_OK | os.X_OK):
                    raise InputError(f"{argument} cannot be opened: permission denied.")
            elif os.path.exists(argument):
                if not is_archive(argument):
                    raise InputError(f"{argument} is a file. Pass the directory that holds it, a .zip or a .tar.gz.")
            elif not (may_appear or is_pattern(argument)):
                raise InputError(f"{argument} does not exist.")

    def folders(self) -> list[Folder]:
        """The folders that exist now, in order. One that is named twice comes once."""
        found: dict[str, Folder] = {}
        unmatched = []
        for argument in self.arguments:
            literal = os.path.exists(argument) or not is_pattern(argument)
            if not (paths := [argument] if literal else list(self._globber.glob(argument, self._matched))):
                unmatched.append(argument)
            for path in paths:
                self._matched.add(path)
                for folder in self._archive(path) if is_archive(path) else [Folder(path, path)]:
                    if os.path.isdir(folder.path):
                        found.setdefault(os.path.realpath(folder.path), folder)
        self.unmatched = unmatched
        return list(found.values())

    def nothing_found(self) -> InputError:
        """Say that there are no results, and where they may be instead."""
        folders = self.folders()
        for folder in folders:
            _refuse_report(folder.path, folder.shown)
        if not folders and not self._unpacked:
            return InputError(f"Nothing matches {self}. Pass the directory that holds the *{RESULT_SUFFIX} files.")
        below = (
            directory
            for folder in folders
            for directory, _, names in os.walk(folder.shown)
            if directory != folder.shown and any(name.endswith(RESULT_SUFFIX) for name in names)
        )
        if found := sorted(islice(below, _MOST_SUGGESTED + 1)):
            meant = " ".join(found[:_MOST_SUGGESTED]) + " and more" * (len(found) > _MOST_SUGGESTED)
            return InputError(f"{self} has no results directly in it. Did you mean {meant}?")
        return InputError(f"No results in {self}: there is no *{RESULT_SUFFIX} file that can be read.")

    def _archive(self, path: str) -> list[Folder]:
        from tempfile import TemporaryDirectory

        if (real := os.path.realpath(path)) not in self._unpacked:
            target = self._cleanup.enter_context(TemporaryDirectory(prefix="allure-tui-", ignore_cleanup_errors=True))
            self._unpacked[real], problems = unpack(path, target)
            self.problems += problems
            if not self._unpacked[real]:
                for directory, _, names in os.walk(target):
                    _refuse_report(directory, path)
                    if inner := next((name for name in names if is_archive(os.path.join(directory, name))), None):
                        raise InputError(
                            f"{path} holds no results, but the archive {inner}. Take that out and pass it."
                        )
        return self._unpacked[real]


def _refuse_report(path: str, shown: str) -> None:
    def has(name: str) -> bool:
        return os.path.exists(os.path.join(path, name))

    if (
        has("index.html")
        and any(map(has, _REPORT_SIGNS))
        and not any(n.endswith(RESULT_SUFFIX) for n in os.listdir(path))
    ):
        raise InputError(
            f"{shown} is a generated Allure report, not results. Pass the directory that it was made from: "
            f"it holds *{RESULT_SUFFIX} files, and is usually called allure-results."
        )
