"""Notice a result that was collected twice, which makes Allure 3 lose its test."""

from collections.abc import Iterable, Sequence

from allure_tui.model.attempt import FROM_A_DUMP, Attempt
from allure_tui.retries.dialects import hex_md5


class Copies:
    def __init__(self, copies: Iterable[tuple[Attempt, Attempt]] = ()) -> None:
        self.copies = list(copies)
        """Each copy that was left out, with its original."""
        self._originals: dict[object, Attempt] = {}
        """The first attempt at a test is entered only when a second one comes."""
        self._by_id: dict[object, Attempt] | None = None
        """Every attempt by the id that it has, or would have, in a dump. It is made when the first dump comes."""

    @property
    def knows_of_dumps(self) -> bool:
        return self._by_id is not None

    def without_those_in_dumps(self, attempts: Sequence[Attempt], earlier: Sequence[Attempt]) -> Sequence[Attempt]:
        """Leave out, and note, each result that has come before, in a dump or outside one. Its key may differ."""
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
        """The copies so far, for another thread to read."""
        return Copies(self.copies)

    def _original_of(self, attempt: Attempt) -> Attempt:
        """The first attempt like this one that was asked about, which may be this one."""
        signature = (attempt.packed_identity, attempt.start, attempt.status, attempt.key, attempt.environment)
        return self._originals.setdefault(signature, attempt)


def _id_in_a_dump(attempt: Attempt) -> object:
    uuid = attempt.uuid()
    return uuid if attempt.marks & FROM_A_DUMP else hex_md5(uuid), attempt.status, attempt.start
