"""What can make a pass incomplete."""

from typing import NamedTuple

from msgspec import Struct

from allure_tui.model.attempt import Attempt


class Gap(NamedTuple):
    """Something that went unjudged."""

    text: str
    """Finishes the sentence "No rule is breached, but …"."""
    code: str = ""
    """The finding that tells more, and that --allow may name."""


class HiddenFailure(Struct):
    """A failure that no rule saw."""

    code: str
    """That of the finding."""
    reason: str
    failure: Attempt
    """As it would have counted: failed or broken, and with the config applied."""
    survivor: Attempt | None = None
    """The attempt that Allure shows for its test. None for an error outside tests."""
    replaces_it: bool = False
    """Whether it would count in place of the survivor, and not as one more test."""
