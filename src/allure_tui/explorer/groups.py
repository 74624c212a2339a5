"""Ways to gather tests under headings."""

import re
from collections.abc import Callable

from allure_tui.model.attempt import Attempt
from allure_tui.model.fields import suite_of
from allure_tui.text import first_line

_STATUS_CODE = r"(?:expected|got|status|code|http|received|but was)\W{1,3}[1-5]\d\d\b"
_PARTICULARS = re.compile(rf"(?P<kept>{_STATUS_CODE})|\b(?:0x)?(?=[-a-f]*\d)[-0-9a-f]{{8,}}\b|\d+(?:\.\d+)?", re.I)


def cause_of(attempt: Attempt) -> str:
    """The message without the ids and figures that differ from test to test. An HTTP status is part of the cause."""
    if not attempt.failing:
        return "(no failure)"
    return _PARTICULARS.sub(lambda match: match["kept"] or "#", first_line(attempt.message)) or "(no message)"


GROUPINGS: dict[str, Callable[[Attempt], str] | None] = {
    "none": None,
    "suite": lambda attempt: suite_of(attempt.raw_labels) or "(no suite)",
    "environment": lambda attempt: attempt.environment.name,
    "message": cause_of,
}


class Groups:
    """Numbers the headings from 1 as they are met. 0 is for an attempt that has not been looked at yet."""

    def __init__(self, heading_of: Callable[[Attempt], str], folded: bool) -> None:
        self.headings = ["…"]
        self._heading_of, self._folded = heading_of, folded
        self._numbers: dict[str, int] = {}
        self.toggled: set[int] = set()

    def __call__(self, attempt: Attempt) -> int:
        heading = self._heading_of(attempt)
        if (number := self._numbers.setdefault(heading, len(self.headings))) == len(self.headings):
            self.headings.append(heading)
        return number

    def is_folded(self, number: int) -> bool:
        return self._folded != (number in self.toggled)
