"""How each generation of Allure groups attempts into tests, and how it sorts names.

Exact for ASCII. Accented letters sort with their base letter, and other scripts by code point.
"""

import math
import unicodedata
from abc import ABC, abstractmethod
from functools import lru_cache
from hashlib import md5

from allure_tui.model.attempt import (
    ALREADY_HASHED,
    GENERATED,
    LISTED_AS_A_RETRY,
    NO_START,
    RERUN,
    Attempt,
    Identity,
    key_in_leg,
    key_of_case,
    key_of_instance,
)
from allure_tui.model.fields import UNKNOWN_VALUE, allure_id, parameters_of

_ASCII_ORDER = "\t\n\v\f\r _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$0123456789abcdefghijklmnopqrstuvwxyz"
_RANK = {character: rank for rank, character in enumerate(_ASCII_ORDER)}
_SORT_BY_CODE_POINT = b"-.0123456789abcdefghijklmnopqrstuvwxyz"
_CODE_POINTS = 0x110000

CollationKey = tuple[list[float], list[str], list[bool]]

_BEFORE_ANY_START = -(2**50)
_BEFORE_ITS_RERUN = -(2**52)


def collation_key(text: str) -> CollationKey:
    """Return a key to sort by. Letters decide first, then accents, then case, with lower case first."""
    letters: list[float] = []
    accents: list[str] = []
    capitals: list[bool] = []
    for character in unicodedata.normalize("NFKD", text):
        category = unicodedata.category(character)
        is_accent = category == "Mn"
        is_ignored = category in ("Cc", "Cf") and character not in _RANK
        if is_accent and accents:
            accents[-1] += character
        elif not is_ignored:
            for letter in character.casefold():
                letters.append(_rank(letter, category))
                accents.append("")
                capitals.append(character.isupper())
    return letters, accents, capitals


def _rank(letter: str, category: str) -> float:
    if letter in _RANK:
        return _RANK[letter]
    if category[0] in "PSZ":  # other punctuation, symbols and spaces come just after the tilde
        return _RANK["~"] + ord(letter) / _CODE_POINTS
    return ord(letter)


def sort_names(names: list[str]) -> None:
    """Sort in place, as Allure 3 does."""
    names.sort()
    characters = "".join(names).encode("ascii", "replace")
    if characters.translate(None, delete=_SORT_BY_CODE_POINT):  # UUIDs have no others, and are spared the cost
        names.sort(key=collation_key)


def hex_md5(text: str) -> str:
    return md5(text.encode(), usedforsecurity=False).hexdigest()


def case_hash(case: str) -> str:
    """Return the id of a test case."""
    return case.removeprefix(ALREADY_HASHED) if case.startswith(ALREADY_HASHED) else hex_md5(case)


class Dialect(ABC):
    """A key is made from the test case and the parameters. Attempts with one key are ranked by their start."""

    name: str
    release: str
    needs: str
    """The fields that can give a result its key. A result needs one of them."""
    splits_environments = False
    hashes_parameters = True

    @abstractmethod
    def case(self, identity: Identity, raw_labels: bytes) -> tuple[str, str]:
        """Return the field that names the test case, and the text that is hashed for it. Empty if there is none."""

    @abstractmethod
    def parameters(self, raw_parameters: bytes) -> str:
        """Return the text that is hashed for the parameters."""

    @abstractmethod
    def hash_of(self, attempt: Attempt) -> str | None:
        """Work out the key as Allure itself spells it."""

    def retry_hash(self, attempt: Attempt) -> str | None:
        """Return Allure's key. A generated report lacks what that is made from, but Allure 3's has the key itself."""
        generated = attempt.generated
        if generated is None:
            return self.hash_of(attempt)
        return generated.retry_hash or None

    def rank(self, attempt: Attempt) -> float:
        """Return how new the attempt is. The highest rank counts, and in a tie the attempt that is read last."""
        if attempt.marks & (RERUN | LISTED_AS_A_RETRY):
            return _BEFORE_ITS_RERUN + (attempt.start or 0)
        if attempt.start is None or attempt.marks & NO_START:
            return self.rank_without_a_start(attempt)
        return attempt.start

    def rank_without_a_start(self, attempt: Attempt) -> float:
        return _BEFORE_ANY_START

    def key(self, identity: Identity, raw_labels: bytes, raw_parameters: bytes) -> bytes | None:
        """Return a key that groups attempts as `retry_hash` does within one environment, at a third of the cost."""
        _, case = self.case(identity, raw_labels)
        if not case:
            return None
        key = key_of_case(case, self.parameters(raw_parameters))
        if identity.instance:
            key = key_of_instance(key, identity.instance)
        return key_in_leg(key, identity.leg.number) if identity.leg else key

    def key_of(self, attempt: Attempt) -> bytes | None:
        if attempt.marks & GENERATED:
            return attempt.key
        return self.key(attempt.identity, attempt.raw_labels, attempt.raw_parameters)

    def case_of(self, attempt: Attempt) -> tuple[str, str]:
        return self.case(attempt.identity, attempt.raw_labels)


class Allure2(Dialect):
    name = "allure2"
    release = "Allure 2.45 and later"
    needs = "testCaseId or fullName"

    def case(self, identity: Identity, raw_labels: bytes) -> tuple[str, str]:
        return _case_by_names(identity)

    def parameters(self, raw_parameters: bytes) -> str:
        return _allure2_parameters(raw_parameters)

    def hash_of(self, attempt: Attempt) -> str | None:
        _, case = self.case_of(attempt)
        if not case:
            return None
        parameters = self.parameters(attempt.raw_parameters)
        return f"{case_hash(case)}.{hex_md5(parameters)}"


class Allure3(Allure2):
    name = "allure3"
    release = "Allure 3"
    needs = "ALLURE_ID label, testCaseId or fullName"
    splits_environments = True

    def case(self, identity: Identity, raw_labels: bytes) -> tuple[str, str]:
        if found := allure_id(raw_labels):
            return "Allure id", f"ALLURE_ID={found}"
        return _case_by_names(identity)

    def parameters(self, raw_parameters: bytes) -> str:
        return _allure3_parameters(raw_parameters)

    def hash_of(self, attempt: Attempt) -> str | None:
        _, case = self.case_of(attempt)
        if not case:
            return None
        parameters = self.parameters(attempt.raw_parameters)
        return hex_md5(f"{case_hash(case)}:{hex_md5(parameters)}:{attempt.environment.id}")

    def rank_without_a_start(self, attempt: Attempt) -> float:
        """Rank the attempt by its stop, or as the newest if it has none."""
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

    def hash_of(self, attempt: Attempt) -> str | None:
        return attempt.identity.history_id or None


def _case_by_names(identity: Identity) -> tuple[str, str]:
    if identity.test_case_id:
        return "testCaseId", identity.test_case_id
    return "fullName", identity.full_name


_collated_name = lru_cache(4096)(collation_key)


@lru_cache(4096)
def _allure3_parameters(raw: bytes) -> str:
    """Allure 3 knows only values that are text, and sorts by name and then value, in JavaScript's order."""
    pairs = []
    for parameter in parameters_of(raw):
        if not parameter.excluded:
            value = parameter.value if parameter.is_text else UNKNOWN_VALUE
            pairs.append((parameter.name, value or ""))
    if len(pairs) > 1:
        repeats_a_name = len(dict(pairs)) < len(pairs)
        if repeats_a_name:  # collating is slow, and values seldom recur
            pairs.sort(key=lambda pair: collation_key(pair[1]))
        pairs.sort(key=lambda pair: _collated_name(pair[0]))
    return _joined(pairs)


@lru_cache(4096)
def _allure2_parameters(raw: bytes) -> str:
    """Allure 2 takes any value as it was written, drops repeats, and sorts by code point."""
    pairs = set()
    for parameter in parameters_of(raw):
        if not parameter.excluded:
            value = UNKNOWN_VALUE if parameter.value is None else parameter.value
            pairs.add((parameter.name, value))
    return _joined(sorted(pairs))


def _joined(pairs: list[tuple[str, str]]) -> str:
    return ",".join(map(":".join, pairs))


ALLURE3 = Allure3()
DIALECTS: dict[str, Dialect] = {dialect.name: dialect for dialect in (ALLURE3, Allure2(), Allure2Legacy())}
