"""A regular expression from a config, before it is compiled."""

from typing import NamedTuple


class Pattern(NamedTuple):
    source: str
    flags: str
    where: str
    """Its place in the config, for messages."""
