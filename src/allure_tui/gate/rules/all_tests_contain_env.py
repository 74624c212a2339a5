"""`allTestsContainEnv`: no test ran in an environment other than the named one."""

from functools import cache
from typing import Any

from allure_tui.errors import InputError
from allure_tui.gate.rules.base import Counter, JudgedRun, Rule, Safety, Scale, peers_of
from allure_tui.gate.rules.counting import Ceiling
from allure_tui.gate.rules.example import Cause, Example, fast_group, muted_failure, result
from allure_tui.gate.rules.limits import LimitKind, is_name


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
        """Each group adds the tests outside the environment that it names itself."""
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

    def false_red(self, cause: Cause) -> Example:
        groups = [fast_group(self.key, "wanted")]
        return Example(groups, first=[result(0, "failed")], last=[muted_failure(0, attempt=2)])
