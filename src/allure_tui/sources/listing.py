"""Sort the entries of a results directory by what they are."""

import os
from collections.abc import Callable, Iterable
from itertools import islice

from msgspec import Struct

from allure_tui.formats.metrics import is_metrics_file
from allure_tui.formats.names import METADATA_PREFIX, is_generated
from allure_tui.formats.registry import FORMATS, format_of, holds_results
from allure_tui.formats.sidecar_files import is_sidecar
from allure_tui.model.attempt import Folder
from allure_tui.model.collation import sort_names

_ENTRIES_AT_A_TIME = 1000


class Listing(Struct):
    """The names in a folder that can change a count, a verdict or a finding."""

    folder: Folder
    results: list[str] = []
    """The files that a format claims, in the order in which they are to be read."""
    metrics: list[str] = []
    sidecars: list[str] = []
    """Containers and globals, in no order."""
    rest: list[str] = []
    """Subfolders, archives and all else that is not read, but for what an adapter has named."""
    links: set[str] = set()
    """The names that are symbolic links."""

    @property
    def names(self) -> list[str]:
        if not self.metrics and not self.sidecars:  # the usual case, and a copy of a million names is 8 MB
            return self.results
        return self.results + self.metrics + self.sidecars

    def add(self, names: Iterable[str]) -> None:
        is_a_result = FORMATS[0].claims  # nearly all are, and are spared the other questions
        for name in names:
            if is_a_result(name) and name[0] != ".":
                self.results.append(name)
            elif not name.startswith(METADATA_PREFIX):
                self._add_another(name)

    def _add_another(self, name: str) -> None:
        if is_sidecar(name) and not self._is_a_report(name):
            self.sidecars.append(name)
        elif is_metrics_file(name) and not self._is_a_report(name):
            self.metrics.append(name)
        elif is_generated(name):
            return
        elif format_of(name):
            self.results.append(name)
        else:
            self.rest.append(name)

    def _is_a_report(self, name: str) -> bool:
        """A person may call one docker-container.json."""
        return not is_generated(name) and holds_results(self.folder.locate(name))

    def sort(self) -> None:
        """Put the names in the order in which Allure 3 reads them."""
        sort_names(self.results)
        sort_names(self.metrics)


def _is_metrics(name: str) -> bool:
    return is_metrics_file(name) and not name.startswith(METADATA_PREFIX)


def matters(name: str) -> bool:
    """Whether a file with this name can change a count, a verdict or a finding."""
    return format_of(name) is not None or is_sidecar(name) or _is_metrics(name)


def is_read(name: str) -> bool:
    """Whether a file with this name is surely read, for attempts or for metrics. A report may be something else."""
    first = format_of(name)
    return (first is not None and first.is_written_once) or _is_metrics(name)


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
            on_progress(len(listing.results) + len(listing.sidecars))
    listing.sort()
    return listing
