"""What becomes of a failure, on what evidence, and what else can make a pass incomplete."""

from typing import Literal, NamedTuple

from msgspec import Struct

from allure_tui.model.attempt import Attempt

Kind = Literal["counted", "retried", "of an earlier run", "excused", "in doubt"]


class Fate(Struct, eq=False):
    """A line of the ledger."""

    failure: Attempt
    """For a failure that is no attempt, such as a fixture's, the attempt that a rule would have counted."""
    kind: Kind
    evidence: str
    code: str = ""
    """For a doubt, its finding. That stays if --allow or the test command settles it."""
    survivor: Attempt | None = None
    """The attempt that Allure shows for its test. None for a failure outside tests."""
    retry: Attempt | None = None
    """The later attempt that the evidence is about."""
    label: str = ""
    """For a doubt about another setting, the label that names it."""
    other_codes: tuple[str, ...] = ()
    """Findings that tell of the same doubt from another side, and that --allow accepts for it too."""
    replaces_it: bool = False
    """Whether it would count in place of the survivor, and not as one more test."""
    count: int = 1
    """How many failures it stands for, as in a report's header."""


class Gap(NamedTuple):
    """Something that went unjudged."""

    text: str
    """Finishes the sentence "No rule is breached, but …"."""
    code: str = ""
    """The finding that tells more, and that --allow may name."""
