"""What can make a pass incomplete."""

from typing import NamedTuple


class Gap(NamedTuple):
    """Something that went unjudged."""

    text: str
    """Finishes the sentence "No rule is breached, but …"."""
    code: str = ""
    """The finding that tells more, and that --allow may name."""
