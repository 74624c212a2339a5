"""What becomes of a failure, on what evidence, and what else can make a pass incomplete."""

from typing import Literal, NamedTuple

from msgspec import Struct

from allure_tui.model.attempt import Attempt

Kind = Literal["counted", "retried", "of an earlier run", "excused", "in doubt"]


class Fate(Struct, eq=False):
    """A line of the ledger."""

    failure: Attempt
    """The attempt that failed. A failure outside tests, such as a fixture's, gets a made-up attempt."""
    kind: Kind
    evidence: str
    code: str = ""
    """The code of the finding that reports a doubt. It stays even if --allow or the test command settles the doubt."""
    survivor: Attempt | None = None
    """The attempt that Allure shows for its test. None for a failure outside tests."""
    retry: Attempt | None = None
    """The later attempt that the evidence is about."""
    label: str = ""
    """For a doubt about another setting, the label that names it."""
    other_codes: tuple[str, ...] = ()
    """The codes of other findings about the same doubt. --allow accepts these for it too."""
    replaces_it: bool = False
    """Whether it would count in place of the survivor, and not as one more test."""
    count: int = 1
    """How many failures it stands for, as in a report's header."""


class Gap(NamedTuple):
    """Something that went unjudged."""

    text: str
    """Says what went unjudged, in words that can follow "but" in the verdict."""
    code: str = ""
    """The finding that tells more, and that --allow may name."""
