"""What a format of results provides."""

from collections.abc import Callable, Sequence

from msgspec import Struct

from allure_tui.model.attempt import Attempt, Identity
from allure_tui.model.chunk import Problem
from allure_tui.model.detail import Detail

KeyOf = Callable[[Identity, bytes, bytes], bytes | None]
"""Derives the retry key from an identity, raw labels and raw parameters."""


class Contents(Struct, gc=False):
    """What one file holds."""

    attempts: list[Attempt]
    """Any number, in the order in which they arrive. Each has a `place` of its own."""
    problem: Problem | None = None
    """What the file shows beyond those attempts, and that makes a pass incomplete. Its reader names the file."""
    secrets: Sequence[str] = ()
    """Its masked values."""


class Format(Struct, frozen=True, kw_only=True):
    """A format's module has one of these, called `FORMAT`."""

    claims: Callable[[str], bool]
    """Whether a file with this name is its to read. It is asked of every name, so it must be quick."""
    read: Callable[[str, KeyOf], Contents | None]
    """The attempts in a file, or None if it is in another format. It may run in another process. Raises Unreadable."""
    read_detail: Callable[[str, int], Detail]
    """The detail of the attempt at a path and a place. Raises Unreadable, also if the attempt is no longer there."""
    holds_tests: Callable[[str], bool] = lambda path: True
    """For a format that also claims unrelated files: false if `read` would give neither attempts nor an error."""
    is_written_once: bool = False
    """Whether a file is one result, which a runner leaves alone. Any other is a *report*.

    A report may be named by itself, is checked for changes more often, and is never split between batches.
    """
    allure3_claims: Callable[[str], bool] = lambda name: True
    """Whether Allure 3 reads a file with this name in this format too."""
    has_containers: bool = False
    """Whether its fixtures lie in `*-container.json` files."""
