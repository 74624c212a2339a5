"""Find test results where the runners usually leave them, for a user who has named none.

Build tools have folders of their own, which are known wherever they lie. Other runners write to a file that the user
names. Such a file counts only at the top of a project, or in one of its folders with a name such as `reports`.
"""

import filecmp
import os
import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from allure_tui.formats.files import head_of
from allure_tui.formats.format import name_suggests_tests
from allure_tui.formats.registry import format_of, is_a_report, is_a_result, read_file
from allure_tui.inputs.project_tree import MOST_ENTRIES, Listing, ProjectTree
from allure_tui.model.attempt import MERGED_SUITE
from allure_tui.model.dialects import DIALECTS
from allure_tui.model.errors import Unreadable
from allure_tui.model.text.wording import some

MOST_DEPTH = 8
"""How many folders below the working directory a module may lie."""
MOST_OPENED = 5000
"""The search gives up when it has looked into this many files."""
_MOST_COMPARED_BYTES = 2**23
"""Larger reports are not read merely to see whether they are of one run."""

_OF_MAVEN = ("surefire-reports", "failsafe-reports")
_OF_DOTNET = "TestResults"
_OF_BUILDS = ("target", "build", "out", "coverage")
_FOR_REPORTS = re.compile(r"(?:(?:test|junit)[-_]?)?(?:reports?|results|output)|junit|ctrf", re.IGNORECASE)
_OF_ONE_RUNNER = re.compile(r"junit|pytest|jest|vitest|playwright|unit|integration|e2e|tests?|xml", re.IGNORECASE)
_MARKS_A_PROJECT = re.compile(
    r"package\.json|pyproject\.toml|setup\.(?:py|cfg)|(?:pytest|tox)\.ini|requirements\.txt"
    r"|(?:playwright|jest|vitest)\.config\.\w+|pom\.xml|build\.gradle(?:\.kts)?|.+\.(?:sln|[cf]sproj)"
)
_OF_FIXTURES = re.compile(
    r"_*(?:.*fixtures?|(?:test|sample)[-_]?(?:data|files|assets)|samples?|resources|snapshots|mocks|golden)_*",
    re.IGNORECASE,
)
_OF_TESTS = ("test", "tests", "__tests__", "spec")
_SOURCES = ("main", "test", "it")
_GENERATED = (
    "allure-report",
    "allure-report.html",
    "reports/allure-report",
    "reports/allure",
    "target/allure-report",
    "target/site/allure-maven-plugin",
    "build/allure-report",
    "build/reports/allure-report",
)
_NO_MODULES_INSIDE = ("target", "build", _OF_DOTNET, "allure-report", "allure-results", "playwright-report")
_RICHEST_FIRST = (".trx", ".xml")


class UsualResults(NamedTuple):
    paths: list[str]
    """Folders and files, as arguments for a `Source`."""
    is_generated: bool = False
    """Whether they are generated Allure reports, for want of any results."""
    unsearched: str = ""
    """If the search left out a part that matters, a sentence that says so."""

    def what_was_taken(self) -> str:
        """Say what is read in place of arguments. If nothing was found, this is `unsearched` alone."""
        if not self.paths:
            return self.unsearched
        what = "the generated Allure report in " if self.is_generated else ""
        return f"No results were named, so allure-tui took {what}{some(self.paths)}. {self.unsearched}".strip()

    def what_the_gate_could_judge(self, options: Sequence[str] = ()) -> str:
        """Give the command that judges what was found, with these options. With no paths, this is `unsearched`."""
        if not self.paths:
            return self.unsearched
        what = "a generated Allure report" if self.is_generated else "test results in the usual places"
        found = f"The gate does not guess what to judge, but it found {what}. {self.unsearched}".strip()
        return f"{found} To judge what it found, run: {shlex.join(['allure-tui', 'gate', *self.paths, *options])}"


class _Place(NamedTuple):
    folder: str
    reports: list[str]
    """The paths of its reports. In a build tool's folder, they are only the files that may be reports."""
    project: str
    is_whole: bool
    """Whether the folder is meant for reports, so that it can be named in place of them."""


def find_usual_results(directory: str = os.curdir) -> UsualResults:
    """Return the results that lie in the usual places under the directory, or else its generated Allure reports."""
    search = _Search(directory)
    results = search.results()
    paths = results or search.generated_reports()
    arguments = [os.path.join(os.curdir, path) if path.startswith("-") else path for path in paths]
    return UsualResults(arguments, bool(paths and not results), search.unsearched(bool(paths)))


class _Search:
    def __init__(self, root: str) -> None:
        self._root = root
        self._tree = ProjectTree(root, MOST_DEPTH)
        self._opened = 0
        self._of_build_tools: list[_Place] = []
        self._others: dict[str, _Place] = {}
        self._may_have_generated: list[str] = []
        for listing in self._tree.walk(_may_hold_a_module):
            self._look_in(listing)

    def results(self) -> list[str]:
        copies = _copies_among(list(self._others.values()), self._of_build_tools)
        paths = [place.folder for place in self._of_build_tools]
        for place in self._others.values():
            kept = [report for report in place.reports if report not in copies]
            paths += [place.folder] if place.is_whole and kept == place.reports else kept
        return sorted(set(paths))

    def generated_reports(self) -> list[str]:
        """Return one report for each project, since a second one is most likely a copy."""
        reports = (next(self._generated_in(project), "") for project in self._may_have_generated)
        return sorted(set(filter(None, reports)))

    def unsearched(self, found_some: bool) -> str:
        """Many a project has deep folders of sources, so the depth is worth a word only if nothing was found."""
        if self._tree.is_too_large:
            return f"The search gave up after {MOST_ENTRIES:,} files and folders, so it may have missed results."
        if self._opened > MOST_OPENED:
            return f"The search gave up after opening {MOST_OPENED:,} files, so it may have missed results."
        if self._tree.is_too_deep and not found_some:
            return f"The search went only {MOST_DEPTH} folders deep."
        return ""

    def _look_in(self, module: Listing) -> None:
        project = module.path
        for target in self._inside(module, "target"):
            self._add_of_a_build_tool(self._inside(target, *_OF_MAVEN))
        for build in self._inside(module, "build"):
            for results in self._inside(build, "test-results"):
                self._add_of_a_build_tool([results, *self._inside(results, *results.folders)])
        for results in self._inside(module, _OF_DOTNET):
            self._add(results, project, is_whole=True)
        if not project or any(map(_MARKS_A_PROJECT.fullmatch, module.files)):
            self._look_in_project(module)
        names = {*module.folders, *module.files}
        if any(place.partition("/")[0] in names for place in _GENERATED):
            self._may_have_generated.append(project)

    def _look_in_project(self, top: Listing) -> None:
        for parent in [top, *self._inside(top, *_OF_BUILDS)]:
            self._add(parent, top.path, is_whole=False)
            for reports in self._inside(parent, *filter(_FOR_REPORTS.fullmatch, parent.folders)):
                if reports.path == os.path.join(top.path, "build", "test-results"):  # Gradle's, and taken already
                    continue
                for listing in [reports, *self._inside(reports, *filter(_OF_ONE_RUNNER.fullmatch, reports.folders))]:
                    self._add(listing, top.path, is_whole=True)

    def _add_of_a_build_tool(self, listings: list[Listing]) -> None:
        """Such a folder has a file for each class, so it is taken as soon as one of them holds tests."""
        for listing in listings:
            files = [self._path(listing.path, name) for name in listing.files if _may_be_a_report(name)]
            if any(map(self._is_a_report, files)):
                self._of_build_tools.append(_Place(self._path(listing.path), files, "", is_whole=True))

    def _add(self, listing: Listing, project: str, is_whole: bool) -> None:
        names = (name for name in listing.files if _may_be_a_report(name) and (is_whole or name_suggests_tests(name)))
        reports = list(filter(self._is_a_report, (self._path(listing.path, name) for name in names)))
        if reports:
            self._others.setdefault(listing.path, _Place(self._path(listing.path), reports, project, is_whole))

    def _generated_in(self, project: str) -> Iterator[str]:
        """Gradle, and Allure 3 with several plugins, put the report one folder further down."""
        for place in _GENERATED:
            path = os.path.join(project, place)
            if place.endswith(".html") and is_a_report(self._path(path)):
                yield self._path(path)
            for folder in ("", *self._tree.listing_of(path).folders):
                if is_a_report(self._path(path, folder, "index.html")):
                    yield self._path(path, folder)

    def _is_a_report(self, path: str) -> bool:
        self._opened += 1
        return self._opened <= MOST_OPENED and is_a_report(path)

    def _inside(self, parent: Listing, *names: str) -> list[Listing]:
        return [self._tree.listing_of(os.path.join(parent.path, name)) for name in names if name in parent.folders]

    def _path(self, *parts: str) -> str:
        return os.path.normpath(os.path.join(self._root, *parts))


def _may_hold_a_module(parent: Listing, name: str) -> bool:
    """.NET keeps its projects in `src` and in `tests`, so only the fixtures and the JVM's sources are left out."""
    parent_name = os.path.basename(parent.path)
    if name in _NO_MODULES_INSIDE or _OF_FIXTURES.fullmatch(name):
        return False
    return not (parent_name == "src" and name in _SOURCES) and not (parent_name in _OF_TESTS and name == "data")


def _may_be_a_report(name: str) -> bool:
    """A page is a generated report, which is looked for only when there are no results."""
    return format_of(name) is not None and not is_a_result(name) and not name.lower().endswith(".html")


def _copies_among(places: list[_Place], of_build_tools: list[_Place]) -> set[str]:
    """Return the reports that tell of a run again: as a copy of a file, in another format, or as merged by us."""
    reports = [report for place in places for report in place.reports]
    merged = set(filter(_is_merged_by_us, reports))
    copies = merged if of_build_tools or len(merged) < len(reports) else set()
    if not reports:
        return copies

    by_size: dict[int, list[str]] = {}
    for original in (report for place in of_build_tools for report in place.reports):
        by_size.setdefault(_size_of(original), []).append(original)
    for report in reports:
        alike = by_size.setdefault(_size_of(report), [])
        if any(_has_the_same_bytes(report, other) for other in alike):
            copies.add(report)
        else:
            alike.append(report)

    by_project: dict[str, list[str]] = {}
    for place in places:
        by_project.setdefault(place.project, []).extend(report for report in place.reports if report not in copies)
    return copies.union(*map(_in_a_second_format, by_project.values()))


def _in_a_second_format(reports: list[str]) -> Iterator[str]:
    """Two reports in one format may be legs of a matrix, however alike they are, so both of those stay."""
    if len(set(map(_suffix_of, reports))) < 2:
        return
    first_suffix: dict[object, str] = {}
    for report in sorted(reports, key=lambda report: [_suffix_of(report) != each for each in _RICHEST_FIRST]):
        outcomes = _outcomes_in(report)
        if outcomes and first_suffix.setdefault(outcomes, _suffix_of(report)) != _suffix_of(report):
            yield report


def _outcomes_in(report: str) -> tuple[tuple[str, bool], ...]:
    """Return the last word of each test's name, on which formats agree, and whether the test failed in the end."""
    if _size_of(report) > _MOST_COMPARED_BYTES:
        return ()
    with suppress(Unreadable):
        if found := read_file(report, os.path.basename(report), DIALECTS["allure3"].key):
            lasts = {attempt.key or attempt: attempt for attempt in found[1].attempts}.values()
            outcomes = (("".join(re.findall(r"\w+", last.written_name)[-1:]), last.failing) for last in lasts)
            return () if found[1].problem else tuple(sorted(outcomes))
    return ()


def _is_merged_by_us(report: str) -> bool:
    with suppress(Unreadable):
        return f'<testsuite name="{MERGED_SUITE}" ' in head_of(report)
    return False


def _has_the_same_bytes(one: str, other: str) -> bool:
    with suppress(OSError):
        return filecmp.cmp(one, other, shallow=False)
    return False


def _size_of(path: str) -> int:
    with suppress(OSError):
        return os.path.getsize(path)
    return 0


def _suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()
