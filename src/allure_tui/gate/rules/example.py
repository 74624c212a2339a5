"""The parts from which a rule builds a small run that Allure's gate fails, though it passes.

An example has the user's kind of rule and the same cause, and nothing else of theirs.
"""

from typing import Any, NamedTuple

from msgspec import Struct

from allure_tui.model.attempt import Attempt

JsonObject = dict[str, Any]
MOST_TESTS = 50
"""A larger limit is scaled down to this, so that the first results fit into the first batch."""
BEGAN = 1_700_000_000_000
_MS_BETWEEN_ATTEMPTS = 10**8


class Cause(NamedTuple):
    """Why a rule tripped on the user's run."""

    survivor: Attempt | None
    """The attempt that took the place of one that tripped the rule, if a retry is to blame."""
    shares_its_total: bool


class Example(Struct):
    groups: list[JsonObject]
    """The gate, as a config has it."""
    first: list[JsonObject]
    """The results that trip the gate, and are read in the first batch."""
    last: list[JsonObject]
    """The results that repair it, and are read too late."""
    metrics: list[JsonObject] = []
    """Samples, which are read last too."""
    environment: str = ""


def fast_group(key: str, limit: object) -> JsonObject:
    return {key: limit, "fastFail": True}


def result(test: int, status: str, attempt: int = 1, took: float = 10) -> JsonObject:
    start = BEGAN + attempt * _MS_BETWEEN_ATTEMPTS
    name = f"test_{test + 1}"
    return {"name": name, "fullName": f"example#{name}", "status": status, "start": start, "stop": start + took}


def muted_failure(test: int, attempt: int = 1) -> JsonObject:
    return result(test, "failed", attempt) | {"statusDetails": {"muted": True}}


def retry(test: int, cause: Cause) -> JsonObject:
    """Return a retry that passes or, if that is how the user's run passes, one that is muted."""
    if cause.survivor and cause.survivor.failing:
        return muted_failure(test, attempt=2)
    return result(test, "passed", attempt=2)
