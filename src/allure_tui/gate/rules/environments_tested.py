"""`environmentsTested`: each of the named environments has a test."""

from collections.abc import Sequence
from functools import cache
from typing import Any

from allure_tui.errors import InputError
from allure_tui.gate.rules.base import Counter, JudgedRun, Scale, Totals
from allure_tui.gate.rules.counting import Floor
from allure_tui.gate.rules.example import Cause, Example, fast_group, muted_failure, result
from allure_tui.gate.rules.limits import TYPED, LimitKind, is_name
from allure_tui.model.attempt import Attempt
from allure_tui.text import some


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
        """A result is in one environment only."""
        return len(set(self.limit))

    def level(self, totals: Totals) -> Any:
        return sum(total == 0 for total in totals)

    @property
    def limit_level(self) -> float:
        return 0

    def actual(self, totals: Totals) -> list[str]:
        """The names that are missing."""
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

    def false_red(self, cause: Cause) -> Example:
        """A JSON config has one environment for all results, so the first batch holds only a muted one."""
        groups = [fast_group(self.key, ["wanted"])]
        return Example(groups, first=[muted_failure(0)], last=[result(1, "passed")], environment="wanted")
