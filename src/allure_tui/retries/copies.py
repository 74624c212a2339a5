"""Notice a result that was collected twice, which makes Allure 3 lose its test."""

from allure_tui.model.attempt import Attempt


class Copies:
    def __init__(self) -> None:
        self.copies: list[tuple[Attempt, Attempt]] = []
        """Each copy that was left out, with its original."""
        self._originals: dict[object, Attempt] = {}
        """A copy has its original's key, so a test with one attempt need not be in here."""

    def is_copy(self, attempt: Attempt, first: Attempt | None) -> bool:
        """`first` is the first attempt at the same test, if there was one."""
        if (first is None and attempt.key is not None) or not attempt.uuid():
            return False
        if first is not None:
            self._original(first)
        if (original := self._original(attempt)) is not attempt:
            self.copies.append((attempt, original))
        return original is not attempt

    def _original(self, attempt: Attempt) -> Attempt:
        signature = (attempt.packed_identity, attempt.start, attempt.status, attempt.key, attempt.environment)
        return self._originals.setdefault(signature, attempt)

    def snapshot(self) -> "Copies":
        twin = Copies()
        twin.copies = self.copies.copy()
        return twin
