"""Sort the entries of a results directory by what they are."""

import os
from collections.abc import Callable, Iterable
from itertools import islice

from msgspec import Struct

from allure_tui.formats.asides import is_aside
from allure_tui.formats.foreign import foreign_format, may_be_foreign
from allure_tui.formats.metrics import is_metrics_file
from allure_tui.formats.registry import FORMATS, METADATA_PREFIX, format_of
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Problem
from allure_tui.model.collation import sort_names

_ENTRIES_AT_A_TIME = 1000


class Listing(Struct):
    """The names in a folder that can change a count, a verdict or a finding."""

    folder: Folder
    results: list[str] = []
    """The files that a format claims, in the order in which they are to be read."""
    others: list[str] = []
    """Metrics, and files that may hold tests in a format that we do not read."""
    asides: list[str] = []
    """Containers and globals, in no order."""
    links: set[str] = set()
    """The names that are symbolic links."""

    @property
    def names(self) -> list[str]:
        if not self.others and not self.asides:  # the usual case, and a copy of a million names is 8 MB
            return self.results
        return self.results + self.others + self.asides

    @property
    def metrics(self) -> list[str]:
        return list(filter(is_metrics_file, self.others))

    def add(self, names: Iterable[str]) -> None:
        """Take in those of the names that matter."""
        is_a_result = FORMATS[0].claims  # nearly all are, and are spared the other questions
        for name in names:
            if is_a_result(name) and name[0] != ".":
                self.results.append(name)
            elif is_aside(name):
                self.asides.append(name)
            elif format_of(name):
                self.results.append(name)
            elif _is_other(name):
                self.others.append(name)

    def sort(self) -> None:
        """Put the names in the order in which Allure 3 reads them."""
        sort_names(self.results)
        sort_names(self.others)

    def has_foreign_tests(self) -> bool:
        """Also among the files that a format has claimed by name."""
        reports = (name for name in self.results if name.endswith(".xml"))
        return bool(self.foreign()) or any(foreign_format(self.folder.locate(name)) for name in reports)

    def foreign(self) -> list[Problem]:
        """A problem for each file that holds tests in a format that we do not read."""
        problems = []
        for name in self.others:
            path = self.folder.locate(name)
            if is_metrics_file(name) or not os.path.isfile(path):
                continue
            if found := foreign_format(path):
                problems.append(Problem("foreign", self.folder.show(name), found))
        return problems


def _is_other(name: str) -> bool:
    return (may_be_foreign(name) or is_metrics_file(name)) and not name.startswith(METADATA_PREFIX)


def matters(name: str) -> bool:
    """Whether a file with this name can change a count, a verdict or a finding."""
    return format_of(name) is not None or is_aside(name) or _is_other(name)


def is_read(name: str) -> bool:
    """Whether a file with this name is surely read, for attempts or for metrics. A report may be something else."""
    first = format_of(name)
    return (first is not None and first.is_written_once) or (is_metrics_file(name) and _is_other(name))


def listing_of(folder: Folder, names: Iterable[str]) -> Listing:
    """A listing of some of the files in a folder. It knows of no links."""
    listing = Listing(folder)
    listing.add(names)
    listing.sort()
    return listing


def scan(folder: Folder, on_progress: Callable[[int], None]) -> Listing:
    """List a whole folder, telling now and then how many files to read it has so far. Raises OSError."""
    if folder.only:
        return listing_of(folder, [folder.only])
    listing = Listing(folder)
    with os.scandir(folder.path) as entries:
        while some := list(islice(entries, _ENTRIES_AT_A_TIME)):
            listing.add([entry.name for entry in some])
            listing.links.update(entry.name for entry in filter(os.DirEntry.is_symlink, some))
            on_progress(len(listing.results) + len(listing.asides))
    listing.sort()
    return listing
