"""Find the file of a pytest test from its recorded name, though pytest's root folder may have been another.

A name such as `ci.tests.test_pay.TestCard` starts at the root folder of its run, perhaps after a `--junit-prefix`.
Neither is recorded. So each way to read it is tried, and the one that finds most of the run's files is believed.

This file is also copied beside a trial's plan, and runs in the user's Python.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

_MOST_PARTS = 30
_MOST_FOLDERS = 5000
_NOT_SEARCHED = re.compile(r"\..*|__pycache__|node_modules|build|dist|venv|site-packages")


class Name(NamedTuple):
    place: str
    """The folders, the file and the classes, joined by dots."""
    function: str
    """For a doctest it is a file's name or a dotted name."""


class Found(NamedTuple):
    file: Path
    inside: str
    """The classes and the function, joined by dots."""


class _Reading(NamedTuple):
    root: Path
    prefix: str


class Finder:
    """Finds the files of one run's tests, under the working directory or pytest's present root folder."""

    def __init__(self, root: Path, run: Sequence[Name]) -> None:
        """`run` has one name for each place in the run. The more it has, the surer a namesake is told apart."""
        self._root = root
        self._here = Path.cwd()
        self._run = run
        self._entries: dict[Path, tuple[list[str], set[str]]] = {}
        self._scores: dict[_Reading, int] = {}

    def find(self, name: Name) -> Found | None:
        """Return None if the file has gone, or if several could be meant."""
        if name.place.count(".") > _MOST_PARTS:
            return None
        usual = [_Reading(self._root, ""), _Reading(self._here, "")]
        for reading in usual:
            found = self._read(name, reading)
            if found and self._here in found.file.parents and self._score(reading) == len(self._run):
                return found

        below = [_Reading(folder, "") for folder in self._holders.get(name.place.partition(".")[0], ())]
        options = {each: found for each in [*usual, *self._above(name), *below] if (found := self._read(name, each))}
        if not options:
            return None
        best = max(options, key=lambda each: (self._score(each), self._here in options[each].file.parents))
        if best in usual:
            return options[best]
        rivals = {found for each, found in options.items() if self._score(each) == self._score(best)}
        has_gone = self._score(best) <= max(map(self._score, usual))
        return None if has_gone or (best in below and len(rivals) > 1) else options[best]

    def _above(self, name: Name) -> Iterator[_Reading]:
        """Yield the readings in which the name has more before it than it would have now, the shortest prefix first."""
        roots = dict.fromkeys([self._root, self._here, *self._here.parents])
        for prefix in ["", *(name.place[: dot.end()] for dot in re.finditer(r"\.", name.place))]:
            for root in roots:
                reading = _Reading(root, prefix)
                found = self._read(name, reading)
                if not found or {self._here, self._root}.isdisjoint(found.file.parents):
                    continue
                # If the prefix leads to a real folder, the file may simply have gone from there.
                old_folder = root.joinpath(*prefix.split("."), found.file.parent.relative_to(root))
                if not (prefix and old_folder.is_dir()) or self._score(reading) > 1:
                    yield reading

    @cached_property
    def _holders(self) -> dict[str, list[Path]]:
        """The folders below the working directory, by how the names in them start."""
        holders: dict[str, list[Path]] = {}
        for folder in self._folders_below():
            folders, files = self._list(folder)
            for start in {name.partition(".")[0] for name in (*folders, *files)}:
                holders.setdefault(start, []).append(folder)
        return holders

    def _folders_below(self) -> list[Path]:
        folders = [self._here]
        for folder in folders:
            if len(folders) > _MOST_FOLDERS:
                break
            inner = [folder / name for name in self._list(folder)[0] if not _NOT_SEARCHED.fullmatch(name)]
            folders += [each for each in inner if not each.is_symlink() and "pyvenv.cfg" not in self._list(each)[1]]
        return folders[1:]

    def _score(self, reading: _Reading) -> int:
        if reading not in self._scores:
            self._scores[reading] = sum(self._read(name, reading) is not None for name in self._run)
        return self._scores[reading]

    def _read(self, name: Name, reading: _Reading) -> Found | None:
        if not name.place.startswith(reading.prefix):
            return None
        return self._look_in(reading.root, name.place[len(reading.prefix) :].split("."), name.function)

    def _look_in(self, folder: Path, parts: list[str], function: str) -> Found | None:
        folders, files = self._list(folder)
        for count in range(1, len(parts) + 1):  # the name of a folder or a file may have dots of its own
            first, rest = ".".join(parts[:count]), parts[count:]
            if rest and first in folders and (found := self._look_in(folder / first, rest, function)):
                return found
            inside = ".".join([*rest, function])
            if not rest and function in files and os.path.splitext(function)[0] == first:
                return Found(folder / function, inside)
            if f"{first}.py" in files and (not rest or _may_hold(folder / f"{first}.py", rest[0])):
                return Found(folder / f"{first}.py", inside)
            if not rest and count > 1 and first in files:  # a report keeps any ending but .py
                return Found(folder / first, inside)
        return None

    def _list(self, folder: Path) -> tuple[list[str], set[str]]:
        """Return the names of the folders and of the files in a folder."""
        if folder not in self._entries:
            _, folders, files = next(os.walk(folder), ("", [], []))
            self._entries[folder] = sorted(folders), set(files)
        return self._entries[folder]


def _may_hold(module: Path, name: str) -> bool:
    """Tell a class of the module from the next part of a path, as in `shop.test_pay` beside a `shop.py`."""
    if not name.islower():
        return True
    with suppress(OSError):
        return bool(re.search(rf"(class|def) +{re.escape(name)}\b", module.read_text(errors="replace")))
    return False
