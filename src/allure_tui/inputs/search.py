"""Search a tree for results. A folder and an unpacked archive are searched alike, and so they are judged alike."""

import os
import re
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from glob import glob
from pathlib import PurePath
from typing import Literal

from msgspec import Struct, structs

from allure_tui.formats.archives import can_open, is_packed
from allure_tui.formats.generated_files import PAGE, may_be_a_page
from allure_tui.formats.probe import CANNOT_OPEN, Kind, is_a_report_of_no_tests, probe
from allure_tui.formats.registry import holds_results
from allure_tui.inputs.globs import FolderContents, Globber, Matches, enter
from allure_tui.inputs.listing import Stamp, stamp_of
from allure_tui.inputs.report_folders import is_a_report_folder, is_superseded, own_subfolders, published_runs
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Problem
from allure_tui.model.dialects import collation_key
from allure_tui.model.pacing import checkpoint

MAX_FOLDERS = 100_000
"""How many folders one search enters. Then it gives up, and says so."""

_OF_TOOLS = re.compile(
    r"""
    \.git | \.hg | \.svn | \.idea | \.gradle | \.mvn | \.m2 | \.npm | \.yarn | \.pnpm-store | \.nuget
    | \.(mypy|pytest|ruff)_cache | __pycache__ | __MACOSX | lost\+found
    """,
    re.VERBOSE,
)
_OF_OTHER_TESTS = re.compile(
    r"""
    (^|/) (
        node_modules | bower_components | site-packages | dist-packages | vendor/bundle
        | src/\w*[tT]est/resources | target/test-classes | build/resources
        | (tests?|spec|__tests__|cypress)/fixtures | __fixtures__ | testdata
    )$
    """,
    re.VERBOSE,
)
"""Matches the path of a folder of dependencies or test fixtures, from the top of the search."""
_MARKS_OF_AN_ENVIRONMENT = ("pyvenv.cfg", "conda-meta")
_MARKS_OF_VENDORED_CODE = ("autoload.php", "modules.txt")
_WORTH_READING = (Kind.RESULT, Kind.REPORT, Kind.FOREIGN)

Holds = Literal["results", "report", "nothing"]
"""What lies directly in a folder. A report is a generated one, with no results beside it."""


class Found(Struct):
    """What a folder, an archive or a pipe turned out to hold. Except in `paths`, every path is as it is shown."""

    folders: list[Folder] = []
    """The folders that hold results, metrics, or tests in a format that we do not read."""
    reports: list[Folder] = []
    """The folders that hold only a generated report."""
    problems: list[Problem] = []
    """All that may hold results, and cannot be read."""
    paths: list[str] = []
    """The user's own folders and archives that hold all of the above."""
    places: list[str] = []
    """Every folder and archive that was looked into."""
    hollow: list[str] = []
    """The folders with no file in or below them, which have nothing beside them but results."""
    skipped: list[str] = []
    """The folders that were left out as dependencies, test fixtures or earlier runs."""

    @property
    def all_folders(self) -> list[Folder]:
        return self.folders + self.reports

    @property
    def is_empty(self) -> bool:
        return not (self.folders or self.reports or self.problems)

    def add_folder(self, folder: Folder, holds: Holds) -> None:
        (self.reports if holds == "report" else self.folders).append(folder)

    def add(self, inner: "Found") -> None:
        """Add what an archive holds."""
        self.folders += inner.folders
        self.reports += inner.reports
        self.problems += inner.problems
        self.places += inner.places
        self.hollow += inner.hollow
        self.skipped += inner.skipped


OpenArchive = Callable[[str, str], Found]
"""Takes an archive's path and the path to show, and returns what it holds, or why it cannot be unpacked."""


def unreadable(shown: str, reason: str) -> Found:
    return Found(problems=[Problem("unreadable", shown, reason)])


def held_directly(path: str) -> Holds:
    """Say what the folder itself holds. This stops at the first result, so a large folder is not listed."""
    pages = []
    with suppress(OSError), os.scandir(path) as entries:
        for entry in entries:
            if may_be_a_page(entry.name):
                pages.append(entry.path)
            elif not entry.is_dir() and holds_results(entry.path):
                return "results"
    return "report" if any(map(holds_results, pages)) else "nothing"


def is_a_copy_by_testng(folder: str) -> bool:
    """Under Surefire, TestNG writes its own reports of the tests that were read, into a folder beside them."""
    parent, name = os.path.split(folder)
    return name == "junitreports" and bool(glob("TEST-*.xml", root_dir=parent or "."))


class Searcher:
    """Remembers what each file is until it changes, so that searching again while tests run costs little."""

    def __init__(self, globber: Globber) -> None:
        self._globber = globber
        self._probed: dict[str, tuple[Stamp | None, bool]] = {}
        self._with_results: set[str] = set()

    def forget(self) -> None:
        self._probed = {}
        self._with_results = set()

    def held_directly(self, path: str) -> Holds:
        """Say what the folder itself holds. One that once held results is not looked into again."""
        holds = "results" if path in self._with_results else held_directly(path)
        if holds == "results":
            self._with_results.add(path)
        return holds

    def search(self, top: Folder, open_archive: OpenArchive, earlier_runs: Collection[str] = ()) -> Found:
        """Return all that lies in and below the folder, except at the real paths in `earlier_runs`."""
        found = Found()
        tree = dict(self._walk(top, earlier_runs, found))
        for folder, contents in tree.items():
            found.places.append(folder.shown)
            self._take_files(folder, contents, earlier_runs, found)
            for name in sorted((*contents.archives, *filter(is_packed, contents.links))):
                if os.path.realpath(folder.locate(name)) in earlier_runs:
                    found.skipped.append(folder.show(name))
                else:
                    _take_archive(folder, name, open_archive, found)
        found.hollow += _hollow_folders(tree, found)
        found.folders.sort(key=lambda folder: collation_key(folder.shown))
        found.reports.sort(key=lambda folder: collation_key(folder.shown))
        return found

    def _walk(
        self, top: Folder, earlier_runs: Collection[str], found: Found
    ) -> Iterator[tuple[Folder, FolderContents]]:
        """Yield each folder to look into, once. Links come last, so that a folder keeps its own name."""
        seen: set[tuple[int, int]] = set()
        folders = deque([top])
        links: deque[Folder] = deque()
        while folders or links:
            checkpoint()
            if len(seen) >= MAX_FOLDERS:
                reason = f"the search for results gave up, after {MAX_FOLDERS:,} folders"
                found.problems.append(Problem("unread", top.shown, reason))
                return
            folder = (folders or links).popleft()
            listed = Matches()
            if info := enter(folder.path, seen, listed):
                contents = self._globber.contents(folder.path, info, listed)
                if not listed.locked:
                    yield folder, contents
                for child in _subfolders(top, folder, contents, earlier_runs, found):
                    (links if os.path.islink(child.path) else folders).append(child)
            for reason in listed.locked.values():
                found.problems.append(Problem("empty", folder.shown, f"it cannot be opened: {reason}"))

    def _take_files(self, folder: Folder, contents: FolderContents, earlier: Collection[str], found: Found) -> None:
        """Take the folder if its own files are worth reading, and name those that should be and cannot."""
        names = contents.reports
        if earlier and names and all(os.path.realpath(folder.locate(name)) in earlier for name in names):
            names = []
        pages = [folder.locate(name) for name in names if may_be_a_page(name)]
        others = (folder.locate(name) for name in names if not may_be_a_page(name))
        if pages and is_superseded(folder.path):
            found.skipped += [folder.show(PAGE)]
            pages = []
        has_a_report = any(map(self._is_worth_reading, pages))
        if has_a_report or contents.has_results or any(map(self._is_worth_reading, others)):
            found.add_folder(folder, self.held_directly(folder.path) if has_a_report else "results")
            found.paths.append(folder.path)
        elif "widgets" in contents.folders and is_a_report_folder(folder.path) and not is_superseded(folder.path):
            found.add(unreadable(folder.shown, f"it is a generated report whose {PAGE} is missing or damaged"))
        for name in contents.compressed:
            kind, reason = probe(folder.locate(name))
            if kind is Kind.COMPRESSED:
                found.add(unreadable(folder.show(name), reason))

    def _is_worth_reading(self, path: str) -> bool:
        stamp = stamp_of(path)
        if path not in self._probed or self._probed[path][0] != stamp:
            checkpoint()
            self._probed[path] = stamp, probe(path).kind in _WORTH_READING or is_a_report_of_no_tests(path)
        return self._probed[path][1]


def _take_archive(folder: Folder, name: str, open_archive: OpenArchive, found: Found) -> None:
    path = folder.locate(name)
    shown = folder.show(name)
    if os.path.isdir(path):
        return
    inner = open_archive(path, shown) if can_open(name) else unreadable(shown, CANNOT_OPEN)
    found.places.append(shown)
    found.add(inner)
    if not inner.is_empty:
        found.paths.append(path)


def _subfolders(
    top: Folder, folder: Folder, contents: FolderContents, earlier_runs: Collection[str], found: Found
) -> Iterator[Folder]:
    """Yield the subfolders that may hold results of this run."""
    names = contents.folders + [name for name in contents.links if _leads_further(folder.locate(name), top.path)]
    runs = published_runs(folder.path, names)
    left_out = {*own_subfolders(folder.path, names), *runs[:-1]}
    if any(os.path.realpath(folder.locate(name)) not in earlier_runs for name in runs[:-1]):
        reason = (
            f"it is a site with the reports of {len(runs):,} runs, and only {runs[-1]} was read; "
            "name one run, and give the others to --past"
        )
        found.problems.append(Problem("unread", folder.shown, reason))
    for name in names:
        child = structs.replace(folder, path=folder.locate(name), shown=folder.show(name), was_searched_for=True)
        if name in left_out or _OF_TOOLS.fullmatch(name) or is_a_copy_by_testng(child.path):
            continue
        is_earlier = bool(earlier_runs) and name not in runs and os.path.realpath(child.path) in earlier_runs
        if is_earlier or _is_of_other_tests(child.path, top.path):
            found.skipped.append(child.shown)
        else:
            yield child


def _leads_further(link: str, top: str) -> bool:
    """Whether the link leads to a folder, other than one around the top. That would bring in all its neighbours."""
    return os.path.isdir(link) and not PurePath(os.path.realpath(top)).is_relative_to(os.path.realpath(link))


def _is_of_other_tests(path: str, top: str) -> bool:
    """Whether the folder holds dependencies or test fixtures. Any reports there are samples, or somebody else's."""
    if _OF_OTHER_TESTS.search(path.removeprefix(top)):
        return True
    marks = _MARKS_OF_VENDORED_CODE if os.path.basename(path) == "vendor" else _MARKS_OF_AN_ENVIRONMENT
    return any(os.path.exists(os.path.join(path, name)) for name in marks)


def _hollow_folders(tree: dict[Folder, FolderContents], found: Found) -> Iterator[str]:
    """Yield the folders that hold no file at all, where everything beside them leads to results."""
    leading = with_parents([*map(str, found.all_folders), *(problem.file for problem in found.problems)])
    with_files = with_parents([*found.skipped, *(folder.shown for folder in tree if tree[folder].has_files)])
    entered = {folder.shown for folder in tree}
    giving = set(found.all_folders)
    for folder, contents in tree.items():
        if folder in giving or PurePath(folder.shown) not in leading:
            continue
        idle = [path for path in map(folder.show, contents.folders) if PurePath(path) not in leading]
        if entered.issuperset(idle) and with_files.isdisjoint(map(PurePath, idle)):
            yield from idle


def with_parents(paths: list[str]) -> set[PurePath]:
    return {each for path in map(PurePath, paths) for each in (path, *path.parents)}
