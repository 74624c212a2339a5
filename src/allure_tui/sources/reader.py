"""Read directories in Allure 3's order: one after another, each by file name."""

from bisect import bisect
from collections.abc import Iterator

from allure_tui.errors import Unreadable
from allure_tui.formats.allure_json import KeyOf
from allure_tui.formats.metrics import read_metrics
from allure_tui.model.chunk import Chunk, Problem
from allure_tui.model.collation import collation_key
from allure_tui.sources.listing import Listing
from allure_tui.sources.pool import Helpers
from allure_tui.sources.worker import Batch

BATCH_FILES = 500

_Job = tuple[Listing, list[str], list[str]]
"""A listing, the metrics files to read, and then the result files."""


class Reader:
    def __init__(self, key_of: KeyOf) -> None:
        self._key_of = key_of
        self._shared: dict[bytes, bytes] = {}

    def read(self, listings: list[Listing], helpers: Helpers) -> Iterator[Chunk]:
        files = sum(len(listing.results) for listing in listings)
        yield Chunk(problems=[problem for listing in listings for problem in listing.foreign()], announced=files)
        jobs = [job for listing in listings for job in _jobs(listing)]
        batches = helpers.read([(listing.folder.path, names) for listing, _, names in jobs], self._key_of)
        for job, batch in zip(jobs, batches, strict=True):
            yield self._chunk(*job, batch)

    def _chunk(self, listing: Listing, metrics: list[str], names: list[str], batch: Batch) -> Chunk:
        folder, share = listing.folder, self._shared.setdefault
        chunk = Chunk(files_read=len(names))
        for name in metrics:
            try:
                chunk.metrics.append(read_metrics(folder, name))
            except Unreadable as error:
                chunk.problems.append(Problem("unreadable", folder.show(name), str(error)))
        for name, attempt in zip(names, batch.attempts, strict=True):
            if attempt is not None:
                attempt.file_name, attempt.folder = name, folder
                attempt.raw_labels = share(attempt.raw_labels, attempt.raw_labels)
                attempt.raw_parameters = share(attempt.raw_parameters, attempt.raw_parameters)
                chunk.attempts.append(attempt)
                if name in listing.links:
                    chunk.problems.append(Problem("allure3-skips", attempt.file, "it is a symbolic link"))
        for index, reason in batch.reasons.items():
            readable = batch.attempts[index] is not None
            chunk.problems.append(
                Problem("allure3-skips" if readable else "unreadable", folder.show(names[index]), reason)
            )
        return chunk


def _jobs(listing: Listing) -> Iterator[_Job]:
    names = listing.results
    metrics_at: dict[int, list[str]] = {}
    for name in listing.metrics:
        metrics_at.setdefault(bisect(names, collation_key(name), key=collation_key), []).append(name)
    cuts = sorted({*range(0, len(names), BATCH_FILES), *metrics_at})
    for start, stop in zip(cuts, [*cuts[1:], len(names)], strict=False):
        yield listing, metrics_at.get(start, []), names[start:stop]
