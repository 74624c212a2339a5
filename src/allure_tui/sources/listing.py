"""Sort the entries of a results directory by what they are."""

import os
from collections.abc import Callable, Iterable
from itertools import islice

from msgspec import Struct

from allure_tui.formats.foreign import foreign_format, may_be_foreign
from allure_tui.formats.metrics import is_metrics_file
from allure_tui.model.attempt import Folder
from allure_tui.model.chunk import Problem
from allure_tui.model.collation import sort_names

RESULT_SUFFIX = "-result.json"
CLOCK_SLACK_NS = 20_000_000
"""File times come from a clock that ticks only every few milliseconds."""
_ENTRIES_AT_A_TIME = 1000


class Listing(Struct):
    folder: Folder
    results: list[str]
    """In the order in which Allure 3 reads them."""
    others: list[str]
    """Metrics, and files that may hold tests in another format."""
    links: set[str]

    @property
    def metrics(self) -> list[str]:
        return list(filter(is_metrics_file, self.others))

    def foreign(self) -> list[Problem]:
        paths = {name: self.folder.locate(name) for name in self.others if not is_metrics_file(name)}
        formats = {name: foreign_format(path) for name, path in paths.items() if os.path.isfile(path)}
        return [Problem("foreign", self.folder.show(name), found) for name, found in formats.items() if found]


def matters(name: str) -> bool:
    """Whether the file can change a count or a verdict."""
    # macOS puts a `._` twin, which holds only metadata, beside each file that it archives or copies.
    return (name.endswith(RESULT_SUFFIX) or may_be_foreign(name)) and not name.startswith("._")


def is_result(name: str) -> bool:
    return name.endswith(RESULT_SUFFIX) and matters(name)


def is_read(name: str) -> bool:
    """Whether the file is a result or holds metrics."""
    return is_result(name) or (is_metrics_file(name) and matters(name))


def listing_of(folder: Folder, names: Iterable[str], links: set[str]) -> Listing:
    listing = Listing(folder, [], [], links)
    for name in names:
        (listing.results if name.endswith(RESULT_SUFFIX) else listing.others).append(name)
    sort_names(listing.results)
    sort_names(listing.others)
    return listing


def scan(folder: Folder, on_progress: Callable[[int], None]) -> Listing:
    """Raises OSError."""
    names: list[str] = []
    links: set[str] = set()
    with os.scandir(folder.path) as entries:
        while some := list(islice(entries, _ENTRIES_AT_A_TIME)):
            names += filter(matters, [entry.name for entry in some])
            links.update(entry.name for entry in filter(os.DirEntry.is_symlink, some))
            on_progress(len(names))
    return listing_of(folder, names, links)
