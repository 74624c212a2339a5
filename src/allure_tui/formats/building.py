"""What the formats of reports share: making attempts, and sorting out those that have one key."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from allure_tui.errors import Unreadable
from allure_tui.formats.format import KeyOf
from allure_tui.model.attempt import MESSAGE_KEPT, Attempt, Identity, Status, Variant, pack_identity
from allure_tui.model.cause import cause_of
from allure_tui.model.detail import Step
from allure_tui.model.losses import Loss, misread, status_in_allure

MAX_RESULTS = 1_000_000
_MOST_MESSAGE_CHARACTERS = 2**28


@lru_cache(4096)
def raw_pairs(pairs: tuple[tuple[str, str], ...]) -> bytes:
    """Labels or parameters as an attempt keeps them."""
    return json.dumps([{"name": name, "value": value} for name, value in pairs]).encode() if pairs else b""


def describe_error(attempt: Attempt, identity: Identity, message: str, trace: str, steps: Iterable[str] = ()) -> None:
    """Give an attempt that did not pass its message and, unless it is a skip, its cause."""
    attempt.message = message[:MESSAGE_KEPT]
    if attempt.status != "skipped":
        attempt.cause = cause_of(message, trace, identity, lambda: list(steps))


class Budget:
    """Keeps one report from using up the memory."""

    def __init__(self) -> None:
        self._results = 0
        self._characters = 0

    def spend(self, attempt: Attempt) -> None:
        """Raises Unreadable past a limit."""
        self._results += 1
        self._characters += len(attempt.message) + len(attempt.packed_identity) + len(attempt.raw_parameters)
        if self._results > MAX_RESULTS or self._characters > _MOST_MESSAGE_CHARACTERS:
            raise Unreadable(
                f"it has more than the limit of {MAX_RESULTS:,} results, or of 256 MiB of names and messages"
            )


def set_apart(attempt: Attempt, instance: str, variant: Variant, key_of: KeyOf) -> None:
    """Make it a test of its own among those to which Allure gives its key."""
    identity = attempt.identity
    identity.instance = instance
    identity.variant = variant
    attempt.packed_identity = pack_identity(identity)
    attempt.key = key_of(identity, attempt.raw_labels, attempt.raw_parameters)


def variants_named(names: list[str]) -> list[Variant]:
    """Return a variant for each name. A name that comes again gets a number."""
    times: Counter[str] = Counter()
    variants = []
    for number, name in enumerate(names):
        times[name] += 1
        unique = name if times[name] == 1 else f"{name} #{times[name]}"
        variants.append(Variant(unique, number, len(names)))
    return variants


def hide_all_but_the_last(tests: Iterable[Attempt], loss: Loss) -> None:
    """Of different tests that Allure takes for attempts at one, it counts only the last."""
    seen = [attempt for attempt in tests if status_in_allure(attempt)]
    for attempt in seen[:-1]:
        misread(attempt, None, loss)


def step(name: str, status: Status, duration: float | None, message: str = "", trace: str = "") -> Step:
    """One with nothing in it yet."""
    return Step(name, status, duration, message, trace, "", "", parameters=[], steps=[], attachments=[])
