"""Step through a ring of choices."""

from collections.abc import Sequence
from typing import TypeVar

_T = TypeVar("_T")


def after(current: _T, choices: Sequence[_T], by: int = 1) -> _T:
    return choices[(choices.index(current) + by) % len(choices)]
