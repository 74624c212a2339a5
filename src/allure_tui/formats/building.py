"""What the formats of reports share: making attempts, and sorting out those that have one key."""

import base64
import binascii
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from allure_tui.errors import Unreadable
from allure_tui.model.attempt import FAILED_AS_SKIP, MESSAGE_KEPT, Attempt, Identity, Status, Variant, pack_identity
from allure_tui.model.cause import cause_of
from allure_tui.model.chunk import Problem
from allure_tui.model.detail import Step
from allure_tui.model.key import key_of_instance
from allure_tui.model.secrets import masked
from allure_tui.text import plural

NO_ERROR_KEPT = "It was run again, and the report keeps no error of this attempt"
_COUNT = re.compile("[0-9]{1,9}")
MAX_RESULTS = 1_000_000
_MOST_MESSAGE_CHARACTERS = 2**28


@lru_cache(4096)
def raw_pairs(pairs: tuple[tuple[str, str], ...]) -> bytes:
    """Labels or parameters as an attempt keeps them."""
    return json.dumps([{"name": name, "value": value} for name, value in pairs]).encode() if pairs else b""


def describe_error(
    attempt: Attempt,
    identity: Identity,
    message: str,
    trace: str,
    steps: Iterable[str] = (),
    secrets: Sequence[str] = (),
) -> None:
    """Give an attempt that did not pass its message and, unless it is a skip, its cause."""
    secrets = secrets or attempt.secrets
    message = masked(message, secrets)
    attempt.message = message[:MESSAGE_KEPT]
    if attempt.status != "skipped" or attempt.marks & FAILED_AS_SKIP:
        trace = masked(trace, secrets)
        attempt.cause_lines = cause_of(message, trace, identity, lambda: [masked(name, secrets) for name in steps])


class Budget:
    """Keeps one report from using up the memory."""

    def __init__(self) -> None:
        self._results = 0
        self._characters = 0

    def spend(self, attempt: Attempt) -> None:
        """Raises Unreadable past a limit."""
        self.spend_on(1, len(attempt.message) + len(attempt.packed_identity) + len(attempt.raw_parameters))

    def spend_on(self, results: int, characters: int) -> None:
        self._results += results
        self._characters += characters
        if self._results > MAX_RESULTS or self._characters > _MOST_MESSAGE_CHARACTERS:
            raise Unreadable(
                f"it has more than the limit of {MAX_RESULTS:,} results, or of 256 MiB of names and messages"
            )


def set_apart(attempt: Attempt, instance: str, variant: Variant) -> None:
    """Make it a test of its own among those to which Allure gives its key."""
    identity = attempt.identity
    identity.instance = instance
    identity.variant = variant
    attempt.packed_identity = pack_identity(identity)
    attempt.key = attempt.key and key_of_instance(attempt.key, instance)


def distinct_names(*choices: Sequence[str], noun: str) -> Sequence[str]:
    """Return the first list of names that tells all the tests apart, or else number them."""
    for names in choices:
        if all(names) and len(set(names)) == len(names):
            return names
    return [f"{noun} {number}" for number in range(1, len(choices[0]) + 1)]


def variants_named(names: Sequence[str]) -> list[Variant]:
    """Return a variant for each name. A name that comes again gets a number."""
    times: Counter[str] = Counter()
    variants = []
    for number, name in enumerate(names):
        times[name] += 1
        unique = name if times[name] == 1 else f"{name} #{times[name]}"
        variants.append(Variant(unique, number, len(names)))
    return variants


def step(name: str, status: Status, duration: float | None, message: str = "", trace: str = "") -> Step:
    """Return a step with no parameters, steps or attachments yet."""
    return Step(name, status, duration, message, trace, "", "", parameters=[], steps=[], attachments=[])


def header_problem(counted: int, shown: int) -> Problem | None:
    """Return the problem of a report whose header counts more failures than its tests show."""
    if counted <= shown:
        return None
    unseen = counted - shown
    return Problem("header", "", f"its header counts {plural(unseen, 'failure')} that no test shows", count=unseen)


def total_of(attributes: Mapping[str, str], *names: str) -> int:
    """Add up the numbers in these attributes."""
    counts = (attributes.get(name, "").strip() for name in names)
    return sum(map(int, filter(_COUNT.fullmatch, counts)))


def from_base64(data: str) -> bytes:
    """Some runners write text as it is."""
    try:
        return base64.b64decode(data.replace("\n", ""), validate=True)
    except (binascii.Error, ValueError):
        return data.encode()
