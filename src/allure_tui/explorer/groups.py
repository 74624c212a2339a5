"""Ways to gather tests under headings."""

import re
from collections.abc import Callable

from allure_tui.model.attempt import Attempt
from allure_tui.text import first_line

_PARTICULARS = re.compile(
    r"""
      (?P<http_status> (?:expected|got|status|code|http|received|but[ ]was) \W{1,3} [1-5]\d\d \b )
    | \b (?:0x)? (?=[-a-f]*\d) [-0-9a-f]{8,} \b  # an id or an address
    | \d+ (?:\.\d+)?                             # a number
    """,
    re.VERBOSE | re.IGNORECASE,
)


def cause_of(attempt: Attempt) -> str:
    """The message without the ids and figures that differ from test to test. An HTTP status is part of the cause."""
    if not attempt.failing:
        return "(no failure)"
    message = first_line(attempt.message)
    if not message:
        return "(no message)"
    return _PARTICULARS.sub(lambda match: match["http_status"] or "#", message)


GROUPINGS: dict[str, Callable[[Attempt], str] | None] = {
    "none": None,
    "suite": lambda attempt: attempt.suite or "(no suite)",
    "environment": lambda attempt: attempt.environment.name,
    "message": cause_of,
}
"""By name, what gives an attempt its heading."""


class Groups:
    """Numbers the headings from 1 as they are met. 0 is for an attempt that has not been looked at yet."""

    def __init__(self, heading_of: Callable[[Attempt], str], folded: bool) -> None:
        """`folded` is how every group starts."""
        self.headings = ["…"]
        self.toggled: set[int] = set()
        """The groups that are not as they started."""
        self._heading_of = heading_of
        self._start_folded = folded
        self._numbers: dict[str, int] = {}

    def __call__(self, attempt: Attempt) -> int:
        """The number of the attempt's group."""
        heading = self._heading_of(attempt)
        if heading not in self._numbers:
            self._numbers[heading] = len(self.headings)
            self.headings.append(heading)
        return self._numbers[heading]

    def toggle(self, number: int) -> None:
        """Fold the group if it is open, and open it if it is folded."""
        self.toggled ^= {number}

    def is_folded(self, number: int) -> bool:
        """Whether only the group's heading is shown."""
        if number in self.toggled:
            return not self._start_folded
        return self._start_folded
