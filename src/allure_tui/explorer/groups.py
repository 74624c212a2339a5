"""Ways to gather tests under headings."""

from collections.abc import Callable
from functools import partial

import numpy as np

from allure_tui.model.attempt import Attempt
from allure_tui.replay.columns import Flags, Numbers
from allure_tui.run.hindsight import Hindsight
from allure_tui.text.names import natural_key

FLAKY = "Flaky: passed on a retry"
_WITHOUT_A_FAILURE = {"unknown": "No status", "flaky": FLAKY, "skipped": "Skipped", "passed": "Passed"}
"""The headings that follow the causes, in this order."""
_PLACE_OF = {heading: place for place, heading in enumerate(_WITHOUT_A_FAILURE.values(), 1)}


def _cause_or_status(attempt: Attempt) -> str:
    return attempt.cause if attempt.failing else _WITHOUT_A_FAILURE[attempt.status]


def _category(hindsight: Hindsight | None, attempt: Attempt) -> str:
    return (hindsight.categories.of(attempt) or "(no category)") if hindsight else "…"


GROUPINGS = ("none", "suite", "environment", "cause", "category")
_HEADINGS: dict[str, Callable[[Attempt], str]] = {
    "suite": lambda attempt: attempt.suite or "(no suite)",
    "environment": lambda attempt: attempt.environment.name,
    "cause": _cause_or_status,
}


def groups_for(grouping: str, hindsight: Hindsight | None) -> "Groups | None":
    if grouping == "category":
        return Groups(partial(_category, hindsight))
    return Groups(_HEADINGS[grouping]) if grouping in _HEADINGS else None


class Groups:
    """Numbers the headings from 1 as they are met. 0 is for an attempt that has not been looked at yet."""

    def __init__(self, heading_of: Callable[[Attempt], str]) -> None:
        self.headings = ["…"]
        self._toggled: set[int] = set()
        """The groups that are not as they started."""
        self._heading_of = heading_of
        self._numbers: dict[str, int] = {}
        self._keys = [_sort_key("…")]
        self._places: Numbers = np.zeros(0, int)

    def __call__(self, attempt: Attempt) -> int:
        """The number of the attempt's group."""
        return self.number_of(self._heading_of(attempt))

    def number_of(self, heading: str) -> int:
        if heading not in self._numbers:
            self._numbers[heading] = len(self.headings)
            self.headings.append(heading)
            self._keys.append(_sort_key(heading))
        return self._numbers[heading]

    def places_by_name(self) -> Numbers:
        """For each group, its place among them all."""
        if len(self._places) != len(self.headings):
            self._places = np.argsort(sorted(range(len(self._keys)), key=self._keys.__getitem__))
        return self._places

    def toggle(self, number: int) -> None:
        """Fold the group if it is open, and open it if it is folded."""
        self._toggled ^= {number}

    def forget_toggles(self) -> None:
        self._toggled = set()

    def folded(self, at_first: bool) -> Flags:
        """For each group, whether only its heading is shown."""
        folded = np.full(len(self.headings), at_first)
        folded[list(self._toggled)] = not at_first
        return folded


def _sort_key(heading: str) -> str:
    return f"{_PLACE_OF.get(heading, 0)}{natural_key(heading)}"
