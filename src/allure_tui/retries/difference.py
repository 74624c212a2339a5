"""How the parameters of two results differ, told without giving a secret away."""

from typing import NamedTuple

from allure_tui.model.attempt import Attempt
from allure_tui.model.fields import Parameter
from allure_tui.text import shorten


class Difference(NamedTuple):
    name: str
    left: list[Parameter]
    right: list[Parameter]

    @property
    def secret(self) -> bool:
        """One side is enough: the other's value is as good as the same secret."""
        return any(parameter.secret for parameter in self.left + self.right)

    @property
    def subject(self) -> str:
        hidden = any(parameter.mode == "hidden" for parameter in self.left + self.right)
        return "a hidden parameter" if hidden else f"parameter {self.name}"

    def __str__(self) -> str:
        if self.secret:
            return f"{self.subject} differs"
        left, right = (
            shorten(", ".join(each.shown or '""' for each in side), 40) or "missing" for side in (self.left, self.right)
        )
        return f"{self.subject} is {left}, then {right}"


def parameter_differences(left: Attempt, right: Attempt, excluded: bool = False) -> list[Difference]:
    """Among the parameters that count for the key, or among those that are `excluded` from it."""
    if left.raw_parameters == right.raw_parameters:
        return []
    by_name: dict[str, Difference] = {}
    for side, attempt in enumerate((left, right)):
        for parameter in attempt.parameters:
            if parameter.excluded == excluded:
                entry = by_name.setdefault(parameter.name, Difference(parameter.name, [], []))
                (entry.right if side else entry.left).append(parameter)
    return [each for each in by_name.values() if {p.value for p in each.left} != {p.value for p in each.right}]
