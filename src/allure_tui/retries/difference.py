"""How the parameters of two results differ, told without giving a secret away."""

from typing import NamedTuple

from allure_tui.model.attempt import Attempt
from allure_tui.model.fields import Parameter
from allure_tui.text import differing_parts


class Difference(NamedTuple):
    """The parameters with one name, on each side."""

    name: str
    left: list[Parameter]
    right: list[Parameter]

    @property
    def secret(self) -> bool:
        """Whether either side is secret. The other's value is then as good as the same secret."""
        return any(parameter.secret for parameter in self.left + self.right)

    @property
    def subject(self) -> str:
        """What a sentence calls the parameter. Even the name of a hidden one is kept back."""
        hidden = any(parameter.mode == "hidden" for parameter in self.left + self.right)
        return "a hidden parameter" if hidden else f"parameter {self.name}"

    def __str__(self) -> str:
        if self.secret:
            return f"{self.subject} differs"
        before, after = differing_parts(_shown(self.left), _shown(self.right))
        return f"{self.subject} is {before}, then {after}"


def parameter_differences(left: Attempt, right: Attempt, excluded: bool = False) -> list[Difference]:
    """The differences among the parameters that count for the key, or among those that are `excluded` from it."""
    if left.raw_parameters == right.raw_parameters:
        return []
    on_the_left = _by_name(left, excluded)
    on_the_right = _by_name(right, excluded)
    differences = []
    for name in on_the_left | on_the_right:
        difference = Difference(name, on_the_left.get(name, []), on_the_right.get(name, []))
        if _values(difference.left) != _values(difference.right):
            differences.append(difference)
    return differences


def _by_name(attempt: Attempt, excluded: bool) -> dict[str, list[Parameter]]:
    by_name: dict[str, list[Parameter]] = {}
    for parameter in attempt.parameters:
        if parameter.excluded == excluded:
            by_name.setdefault(parameter.name, []).append(parameter)
    return by_name


def _values(parameters: list[Parameter]) -> set[str | None]:
    return {parameter.value for parameter in parameters}


def _shown(parameters: list[Parameter]) -> str:
    values = ", ".join(parameter.shown or '""' for parameter in parameters)
    return values or "missing"
