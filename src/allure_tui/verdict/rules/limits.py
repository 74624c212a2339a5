"""How a rule's limit is read, and the parts from which a rule builds an example of a false red.

An example is a small run that Allure's gate wrongly fails. It has the same kind of rule and the same cause as the
user's run, and nothing else from it.
"""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar, NamedTuple

from msgspec import Struct

from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import InputError

Fields = dict[str, Any]
"""Arguments for a rule's constructor."""
TYPED = "The limit"
"""What an error calls a limit that was typed in the explorer."""

_NUMBER = re.compile(r"\s*(?P<digits>[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(?P<unit>%|ms|s|min|m)?\s*")
_INFINITY = re.compile(r"\s*[-+]?Infinity\s*")
_BEYOND_ANY_RESULT = 1e300

JsonObject = dict[str, Any]
MOST_TESTS = 50
"""An example scales a larger limit down to this, so that its first results fit into the first batch."""
BEGAN = 1_700_000_000_000
_MS_BETWEEN_ATTEMPTS = 10**8


class LimitKind:
    """The values that a rule accepts as its limit. Every method that reads a value may raise InputError."""

    first: ClassVar[object] = 0
    """The limit that a rule has when it is added in the explorer."""

    def read(self, value: object, where: str) -> Any:
        """Return the limit that a value stands for. `where` names the flag or the config key, for errors."""
        raise NotImplementedError

    def fields(self, value: object, where: str) -> Fields:
        """Return the arguments for a rule's constructor that a flag's or a config's value gives."""
        return {"limit": self.read(value, where)}

    def from_text(self, text: str) -> Any:
        """Read a limit that the user typed in the explorer."""
        return self.read(text.strip(), TYPED)

    def to_text(self, limit: Any) -> str:
        """Return the limit as the user would type it."""
        return str(limit)

    def offers(self, metrics: Iterable[str]) -> list[Fields]:
        """Return the arguments for each rule that the explorer offers to add to a run with these metrics."""
        return [{"limit": self.first}]


class Number(LimitKind):
    units: ClassVar[Mapping[str, float]] = {}
    """The factor for each unit. Only the explorer's prompt takes a unit, since Allure does not."""

    def read(self, value: object, where: str) -> float:
        if isinstance(value, str):  # as from process.env; JavaScript compares it as a number
            value = self._number_in(value, where)
        if value is None:
            raise InputError(f"{where} has no value. Give it a number, or leave it out.")
        if isinstance(value, bool) or not isinstance(value, int | float):
            raise InputError(f"{where} needs a number.")
        if abs(value) >= _BEYOND_ANY_RESULT:
            return math.inf if value > 0 else -math.inf
        if math.isnan(value):
            raise InputError(f"{where} needs a number.")
        return whole_if_exact(value)

    def from_text(self, text: str) -> float:
        if text.strip() in ("inf", "-inf"):  # as `to_text` spells an infinite limit
            return self.read(float(text), TYPED)
        scaled = self._with_unit_applied(text)
        if scaled is None:
            return self.read(text.strip(), TYPED)
        return self.read(round(scaled, 9), TYPED)  # so that 7% is 0.07, and not a hair more

    def _number_in(self, text: str, where: str) -> float:
        if _INFINITY.fullmatch(text):
            return float(text)
        scaled = self._with_unit_applied(text)
        if scaled is not None:
            raise InputError(f"{where} takes no unit. Did you mean {scaled:.10g}?")
        if "," in text:
            raise InputError(f"{where} needs a number with no comma, such as 0.95 or 5000.")
        match = _NUMBER.fullmatch(text)
        if not match or match["unit"]:
            raise InputError(f"{where} needs a number.")
        return float(match["digits"])

    def _with_unit_applied(self, text: str) -> float | None:
        """Return the number times its unit's factor, or None unless the text is a number with one of the `units`."""
        match = _NUMBER.fullmatch(text)
        if not match or match["unit"] not in self.units:
            return None
        return float(match["digits"]) * self.units[match["unit"]]


class Amount(Number):
    """A number that is not negative."""

    def read(self, value: object, where: str) -> float:
        limit = super().read(value, where)
        if limit < 0:
            raise InputError(f"{where} cannot be negative. Did you mean {-limit:g}? To turn a rule off, leave it out.")
        return limit


def whole_if_exact(number: float) -> float:
    """Turn a whole number into an int, so that it is shown as 5 and not as 5.0."""
    if abs(number) < 2**53 and number == math.floor(number):
        return int(number)
    return float(number)


def is_name(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


class FalseRedCause(NamedTuple):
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
    """The results that make the rule hold again, and are read too late."""
    metrics: list[JsonObject] = []
    """Samples of metrics, which are also read last."""
    environment: str = ""


def fast_group(key: str, limit: object) -> JsonObject:
    return {key: limit, "fastFail": True}


def result(test: int, status: str, attempt: int = 1, took: float = 10) -> JsonObject:
    start = BEGAN + attempt * _MS_BETWEEN_ATTEMPTS
    name = f"test_{test + 1}"
    return {"name": name, "fullName": f"example#{name}", "status": status, "start": start, "stop": start + took}


def muted_failure(test: int, attempt: int = 1) -> JsonObject:
    return result(test, "failed", attempt) | {"statusDetails": {"muted": True}}


def retry(test: int, cause: FalseRedCause) -> JsonObject:
    """Return a retry that passes or, if that is how the user's run passes, one that is muted."""
    if cause.survivor and cause.survivor.failing:
        return muted_failure(test, attempt=2)
    return result(test, "passed", attempt=2)
