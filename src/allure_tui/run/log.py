"""The attempts and metrics of a run, in the order in which they arrived."""

from collections.abc import Iterable, Sequence
from itertools import groupby

from msgspec import Struct, field

from allure_tui.background import paced
from allure_tui.model.attempt import Attempt, File
from allure_tui.model.metrics import MetricsFile
from allure_tui.retries.copies import Copies
from allure_tui.retries.legs import sort_out_reports
from allure_tui.retries.store import RetryStore

Entry = Attempt | MetricsFile


class Log(Struct, eq=False):
    """A log only grows. To take something out or to change the order is to make another."""

    store: RetryStore
    copies: Copies = field(default_factory=Copies)
    metrics: dict[MetricsFile, int] = {}
    """Each with the position at which it was read."""

    def add_attempts(self, attempts: Sequence[Attempt], has_reports: bool = True) -> None:
        """Store the attempts, but for those that are copies of earlier ones."""
        store = self.store
        if has_reports:
            attempts = self.copies.without_copied_reports(attempts)
        if has_reports or self.copies.knows_of_dumps:
            attempts = self.copies.without_those_in_dumps(attempts, store.attempts)
        for attempt in store.add_firsts(attempts):  # a copy has its original's key
            if not self.copies.is_copy(attempt, store.first_like(attempt)):
                store.add(attempt)

    def add_metrics(self, file: MetricsFile) -> None:
        self.metrics[file] = len(self.store)

    def entries(self) -> list[Entry]:
        """The attempts, with the metrics in their places between them."""
        entries: list[Entry] = list(self.store.attempts)
        for file, position in reversed(self.metrics.items()):
            entries.insert(position, file)
        return entries

    def snapshot(self) -> "Log":
        """A view for another thread, which later arrivals leave as it is."""
        return Log(self.store.snapshot(), self.copies.snapshot(), self.metrics.copy())

    def without(self, files: set[str]) -> "Log":
        """A log of all that came from other files. A copy whose original goes takes its place, at the end."""
        left_out = [copy for copy, _ in self.copies.copies]
        left_out += [attempt for report, _ in self.copies.of_reports for attempt in report]
        log = Log(RetryStore(self.store.dialect))
        for file, entries in groupby((*self.entries(), *left_out), key=lambda entry: entry.file):
            kept = [] if file in files else list(entries)
            log.add_attempts([entry for entry in kept if isinstance(entry, Attempt)])
            for metrics in (entry for entry in kept if isinstance(entry, MetricsFile)):
                log.add_metrics(metrics)
        return log

    def with_reports_sorted_out(self, again: bool) -> "Log":
        """Return this log, or another in which the legs of a matrix are apart and reruns are newest."""
        corrections = sort_out_reports(self.store, self.stand_ins(), again)
        if not corrections:
            return self
        entries = (corrections.get(entry, entry) if isinstance(entry, Attempt) else entry for entry in self.entries())
        return self.arranged(entries, RetryStore(self.store.dialect))

    def stand_ins(self) -> dict[File, File]:
        return self.copies.stand_ins(self.store.attempts)

    def arranged(self, entries: Iterable[Entry], store: RetryStore) -> "Log":
        """A log of this one's entries in another order. It fills the given store, which is empty."""
        log = Log(store, self.copies)
        for entry in paced(entries):
            if isinstance(entry, Attempt):
                store.add(entry)
            else:
                log.add_metrics(entry)
        return log

    def extend(self, arranged: "Log") -> "Log":
        """This log in the order of an earlier arrangement, whose store takes the later arrivals at its end."""
        store = arranged.store
        for attempt in self.store.attempts[len(store) :]:
            store.add(attempt)
        metrics = arranged.metrics.copy()
        for file, position in self.metrics.items():
            metrics.setdefault(file, position)
        return Log(store, self.copies, metrics)
