"""How each generation of Allure decides that two results are attempts at one test, and which is newer."""

import math
from abc import ABC, abstractmethod
from functools import lru_cache
from hashlib import blake2b, md5

from allure_tui.model.attempt import Attempt, Identity
from allure_tui.model.collation import collation_key
from allure_tui.model.fields import UNKNOWN_VALUE, allure_id, parameters_of

_KEY_BYTES = 15
"""One more would make each key take a third more memory."""


def hex_md5(text: str) -> str:
    return md5(text.encode(), usedforsecurity=False).hexdigest()


class Dialect(ABC):
    name: str
    release: str
    needs: str
    """The fields of which a result needs one to have a key."""
    splits_environments = False
    hashes_parameters = True

    @abstractmethod
    def case(self, identity: Identity, raw_labels: bytes) -> tuple[str, str]:
        """The field that names the test case, and the text that is hashed for it. Empty if there is none."""

    @abstractmethod
    def parameters(self, raw_parameters: bytes) -> str:
        """The text that is hashed for the parameters."""

    @abstractmethod
    def retry_hash(self, attempt: Attempt) -> str | None:
        """The key as Allure itself spells it."""

    def rank(self, attempt: Attempt) -> float:
        """The highest survives; of equals, the one that is read last."""
        return attempt.start if attempt.has_start and attempt.start is not None else -math.inf

    def key(self, identity: Identity, raw_labels: bytes, raw_parameters: bytes) -> bytes | None:
        """Groups as `retry_hash` does within one environment, at a third of the cost."""
        if not (case := self.case(identity, raw_labels)[1]):
            return None
        return blake2b(f"{len(case)}:{case}{self.parameters(raw_parameters)}".encode()).digest()[:_KEY_BYTES]

    def key_of(self, attempt: Attempt) -> bytes | None:
        return self.key(attempt.identity, attempt.raw_labels, attempt.raw_parameters)

    def case_of(self, attempt: Attempt) -> tuple[str, str]:
        return self.case(attempt.identity, attempt.raw_labels)


class Allure2(Dialect):
    name = "allure2"
    release = "Allure 2.45 and later"
    needs = "testCaseId or fullName"

    def case(self, identity: Identity, raw_labels: bytes) -> tuple[str, str]:
        return ("testCaseId", identity.test_case_id) if identity.test_case_id else ("fullName", identity.full_name)

    def parameters(self, raw_parameters: bytes) -> str:
        return _allure2_parameters(raw_parameters)

    def retry_hash(self, attempt: Attempt) -> str | None:
        case = self.case_of(attempt)[1]
        return f"{hex_md5(case)}.{hex_md5(self.parameters(attempt.raw_parameters))}" if case else None


class Allure3(Allure2):
    name = "allure3"
    release = "Allure 3"
    needs = "ALLURE_ID label, testCaseId or fullName"
    splits_environments = True

    def case(self, identity: Identity, raw_labels: bytes) -> tuple[str, str]:
        if found := allure_id(raw_labels):
            return "Allure id", f"ALLURE_ID={found}"
        return super().case(identity, raw_labels)

    def parameters(self, raw_parameters: bytes) -> str:
        return _allure3_parameters(raw_parameters)

    def retry_hash(self, attempt: Attempt) -> str | None:
        if not (case := self.case_of(attempt)[1]):
            return None
        return hex_md5(f"{hex_md5(case)}:{hex_md5(self.parameters(attempt.raw_parameters))}:{attempt.environment.id}")

    def rank(self, attempt: Attempt) -> float:
        return math.inf if attempt.start is None else attempt.start


class Allure2Legacy(Dialect):
    name = "allure2-legacy"
    release = "Allure 2.44 and earlier"
    needs = "historyId"
    hashes_parameters = False

    def case(self, identity: Identity, raw_labels: bytes) -> tuple[str, str]:
        return "historyId", identity.history_id

    def parameters(self, raw_parameters: bytes) -> str:
        return ""

    def retry_hash(self, attempt: Attempt) -> str | None:
        return attempt.identity.history_id or None


@lru_cache(4096)
def _allure3_parameters(raw: bytes) -> str:
    pairs = [(p.name, (p.value or "") if p.is_text else UNKNOWN_VALUE) for p in parameters_of(raw) if not p.excluded]
    if len(pairs) > 1:
        repeats = len(dict(pairs)) < len(pairs)
        pairs.sort(key=lambda pair: (_collated_name(pair[0]), repeats and collation_key(pair[1])))
    return ",".join(map(":".join, pairs))


_collated_name = lru_cache(4096)(collation_key)


@lru_cache(4096)
def _allure2_parameters(raw: bytes) -> str:
    pairs = {(p.name, UNKNOWN_VALUE if p.value is None else p.value) for p in parameters_of(raw) if not p.excluded}
    return ",".join(map(":".join, sorted(pairs)))


ALLURE3 = Allure3()
DIALECTS: dict[str, Dialect] = {dialect.name: dialect for dialect in (ALLURE3, Allure2(), Allure2Legacy())}
