"""Notice a result that was collected twice, which makes Allure 3 lose its test."""

from collections.abc import Iterable

from allure_tui.model.attempt import Attempt


class Copies:
    def __init__(self, copies: Iterable[tuple[Attempt, Attempt]] = ()) -> None:
        self.copies = list(copies)
        """Each copy that was left out, with its original."""
        self._originals: dict[object, Attempt] = {}
        """The first attempt at a test is entered only when a second one comes."""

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
