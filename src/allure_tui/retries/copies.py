"""Notice results that share a uuid, which Allure 3 takes for one and the same."""

from allure_tui.results.attempt import Attempt


class Copies:
    def __init__(self) -> None:
        self.copies: list[tuple[Attempt, Attempt]] = []
        """Each copy that was left out, with its original."""
        self._first: dict[int, Attempt] = {}
        self._by_uuid: dict[str, dict[object, Attempt]] = {}
        """Only those whose checksum was met twice: holding every uuid would cost a tenth of our memory."""

    def is_copy(self, attempt: Attempt) -> bool:
        if attempt.uuid_checksum is None:
            return False
        first = self._first.setdefault(attempt.uuid_checksum, attempt)
        if first is attempt:
            return False
        self._original(first)
        if (original := self._original(attempt)) is not attempt:
            self.copies.append((attempt, original))
        return original is not attempt

    def _original(self, attempt: Attempt) -> Attempt:
        identity = attempt.identity
        signature = (attempt.start, attempt.status, identity.name, attempt.key)
        return self._by_uuid.setdefault(identity.uuid, {}).setdefault(signature, attempt)

    def snapshot(self) -> "Copies":
        twin = Copies()
        twin.copies, twin._by_uuid = self.copies.copy(), {uuid: group.copy() for uuid, group in self._by_uuid.items()}
        return twin

    def namesakes(self) -> list[list[Attempt]]:
        """Different results that share a uuid."""
        return [list(group.values()) for group in self._by_uuid.values() if len(group) > 1]
