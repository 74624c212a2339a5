"""Notice a result or a report that was collected twice, so that it counts once."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter, eq

from allure_tui.model.attempt import FROM_A_DUMP, Attempt, File, key_in_leg
from allure_tui.model.dialects import hex_md5
from allure_tui.model.executions import Name

_Report = tuple[list[Attempt], File]


class Copies:
    def __init__(self, copies: Iterable[tuple[Attempt, Attempt]] = (), of_reports: Iterable[_Report] = ()) -> None:
        self.of_reports = list(of_reports)
        """The attempts of each report that was left out, with its original's file."""
        self.repeats: list[Attempt] = []
        """The attempts of reports that were left out, since results or a generated report tell of them too."""
        self._reports: dict[object, list[list[Attempt]]] = {}
        self.copies = list(copies)
        """Each copy that was left out, with its original."""
        self._originals: dict[object, Attempt] = {}
        """The first attempt at a test is entered only when a second one comes."""
        self._by_id: dict[object, Attempt] | None = None
        """Every attempt, by the id that it has or would have in a dump. This is made when the first dump is read."""

    @property
    def knows_of_dumps(self) -> bool:
        return self._by_id is not None

    def without_those_in_dumps(self, attempts: Sequence[Attempt], earlier: Sequence[Attempt]) -> Sequence[Attempt]:
        """Return the attempts without those that were read before, where either copy is from a dump.

        The copies are noted. They are found by their ids, since their keys may differ.
        """
        if self._by_id is None:
            if not any(attempt.marks & FROM_A_DUMP for attempt in attempts):
                return attempts
            self._by_id = {_id_in_a_dump(attempt): attempt for attempt in earlier if attempt.uuid()}
        kept = []
        for attempt in attempts:
            original = self._by_id.setdefault(_id_in_a_dump(attempt), attempt) if attempt.uuid() else attempt
            if original is not attempt and (original.marks | attempt.marks) & FROM_A_DUMP:
                self.copies.append((attempt, original))
            else:
                kept.append(attempt)
        return kept

    def without_copied_reports(self, attempts: Sequence[Attempt]) -> list[Attempt]:
        """Return the attempts without those of any report that repeats an earlier one. The copies are noted."""
        kept = []
        for _, in_a_file in groupby(attempts, key=attrgetter("folder", "file_name")):
            report = list(in_a_file)
            original = self._original_report(report) if report[0].shares_its_file else report
            if original is report:
                kept += report
            else:
                self.of_reports.append((report, _file_of(original[0])))
        return kept

    def _original_report(self, report: list[Attempt]) -> list[Attempt]:
        alike = self._reports.setdefault((len(report), report[0].identity.origin, _content_of(report[0])), [])
        for earlier in alike:
            if all(map(eq, map(_content_of, earlier), map(_content_of, report))):
                return earlier
        alike.append(report)
        return report

    def stand_ins(self, attempts: Iterable[Attempt]) -> dict[File, File]:
        """For each file that has copies, return the copy to go by, so that the order of reading does not matter.

        A name with the number of an attempt is best. Next comes a report that has a folder to itself, or a result in
        the fullest folder, since a stray copy of a result has no neighbours to show how it ran.
        """
        pairs = [(_file_of(copy), _file_of(original), 1) for copy, original in self.copies]
        pairs += [(_file_of(report[0]), original, -1) for report, original in self.of_reports]
        if not pairs:
            return {}
        sizes = Counter(file.folder for file in {*map(_file_of, attempts), *(copy for copy, _, _ in pairs)})
        best: dict[File, File] = {}
        for copy, original, sign in pairs:
            ranks = {
                file: (Name.of(file.shown).number == 0, -sign * sizes[file.folder], file.shown)
                for file in (copy, best.get(original, original))
            }
            best[original] = min(ranks, key=ranks.__getitem__)
        return best

    def is_copy(self, attempt: Attempt, first: Attempt | None) -> bool:
        """Whether the attempt repeats an earlier one, which is then noted.

        `first` is the first attempt at the same test, if there was one.
        """
        if not attempt.uuid():
            return False
        if first is not None:
            self._original_of(first)
        original = self._original_of(attempt)
        if original is attempt:
            return False
        self.copies.append((attempt, original))
        return True

    def snapshot(self) -> "Copies":
        """Return the copies so far, for another thread to read."""
        snapshot = Copies(self.copies, self.of_reports)
        snapshot.repeats = self.repeats.copy()
        return snapshot

    def _original_of(self, attempt: Attempt) -> Attempt:
        """Return the first equal attempt that was asked about, which may be this one."""
        signature = (attempt.packed_identity, attempt.start, attempt.status, attempt.key, attempt.environment)
        return self._originals.setdefault(signature, attempt)


def _file_of(attempt: Attempt) -> File:
    return File(attempt.folder, attempt.file_name)


def _content_of(attempt: Attempt) -> object:
    key = key_in_leg(attempt.key, None) if attempt.key else attempt.packed_identity
    return key, attempt.status, attempt.start, attempt.duration, attempt.message, attempt.place, attempt.environment


def _id_in_a_dump(attempt: Attempt) -> object:
    uuid = attempt.uuid()
    return uuid if attempt.marks & FROM_A_DUMP else hex_md5(uuid), attempt.status, attempt.start
