"""The rules on the environments in which tests ran."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from allure_tui.model.attempt import Attempt
from allure_tui.model.errors import InputError
from allure_tui.model.text import some
from allure_tui.verdict.rules.base import Ceiling, Counter, Floor, JudgedRun, Rule, Safety, Scale, Totals, peers_of
from allure_tui.verdict.rules.limits import (
    TYPED,
    Example,
    FalseRedCause,
    LimitKind,
    fast_group,
    is_name,
    muted_failure,
    result,
)


class _EnvironmentName(LimitKind):
    first = "default"

    def read(self, value: object, where: str) -> Any:
        if not is_name(value):
            raise InputError(f"{where} needs the name of one environment.")
        return value


@cache
def _outside_environment(name: str) -> Counter:
    return Counter(lambda attempt: attempt.environment.name != name, harmful=True, by_environment=True)


class AllTestsContainEnv(Ceiling, frozen=True):
    key = "allTestsContainEnv"
    limit_kind = _EnvironmentName()
    scale = Scale("tests elsewhere")
    risk = "an attempt still counts after its retry is muted or filtered out"
    offence = ("ran in another environment", "ran in another environment")

    @property
    def counters(self) -> tuple[Counter, ...]:
        return (_outside_environment(self.limit),)

    def counters_fed_by(self, peer: Rule) -> tuple[Counter, ...]:
        """Return the peer's own counters, since each group counts the tests outside the environment that it names."""
        return peer.counters

    @property
    def tolerance(self) -> float:
        return 0

    def safety(self, run: JudgedRun) -> Safety:
        if not run.store.dialect.splits_environments:
            return Safety(False, "this dialect merges attempts across environments")
        if self.filtered or run.can_mute or any(attempt.flag for attempt in run.store.attempts):
            return Safety(False, self.risk)
        if any(peer.limit != self.limit for peer in peers_of(self, run.rules)):
            return Safety(False, "it shares its total with another group")
        return Safety(True, "a retry has the same environment, and nothing here is muted or filtered")

    def show(self, actual: Any) -> str:
        return f"{actual:,} other"

    def show_limit(self) -> str:
        return str(self.limit)

    def false_red(self, cause: FalseRedCause) -> Example:
        groups = [fast_group(self.key, "wanted")]
        return Example(groups, first=[result(0, "failed")], last=[muted_failure(0, attempt=2)])


class _EnvironmentNames(LimitKind):
    first = ("default",)

    def read(self, value: object, where: str) -> tuple[str, ...]:
        if not isinstance(value, list) or not all(map(is_name, value)):
            raise InputError(f'{where} needs a list of environment names, such as ["chrome"].')
        return tuple(value)

    def from_text(self, text: str) -> tuple[str, ...]:
        names = [name.strip() for name in text.split(",") if name.strip()]
        return self.read(names, TYPED)

    def to_text(self, limit: Any) -> str:
        return ", ".join(limit)


@cache
def _in_environment(name: str) -> Counter:
    return Counter(lambda attempt: attempt.environment.name == name, harmful=False, by_environment=True)


class EnvironmentsTested(Floor, frozen=True):
    key = "environmentsTested"
    limit_kind = _EnvironmentNames()
    scale = Scale("environments missing")
    risk = "the first batch is judged before every environment is read"

    @property
    def counters(self) -> tuple[Counter, ...]:
        return tuple(map(_in_environment, self.limit))

    def holds(self, totals: Totals) -> Any:
        return self.level(totals) == 0

    @property
    def fewest_results(self) -> int:
        """Each environment needs a result of its own."""
        return len(set(self.limit))

    def level(self, totals: Totals) -> Any:
        return sum(total == 0 for total in totals)

    @property
    def limit_level(self) -> float:
        return 0

    def actual(self, totals: Totals) -> list[str]:
        """Return the names of the environments that have no test."""
        return [name for name, total in zip(self.limit, totals, strict=True) if total == 0]

    def show(self, actual: Any) -> str:
        return f"{len(actual)} missing" if actual else "all"

    def expected(self, limit: Any) -> list[str]:
        return list(limit)

    def show_limit(self) -> str:
        return some(self.limit, 2) or "none"

    def note(self, totals: Totals, unseen: Sequence[Attempt], run: JudgedRun) -> str:
        missing = self.actual(totals)
        return f"no test in {some(missing)}" if missing else ""

    def why_too_early(self, read: str, actual: Any, has_offender: bool) -> str:
        return f"no test in {some(actual)} is among the first {read}"

    def false_red(self, cause: FalseRedCause) -> Example:
        """Return an example whose first result is muted, since a JSON config puts all results in one environment."""
        groups = [fast_group(self.key, ["wanted"])]
        return Example(groups, first=[muted_failure(0)], last=[result(1, "passed")], environment="wanted")
