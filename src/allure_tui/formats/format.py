"""What a format of results provides."""

from collections.abc import Callable

from msgspec import Struct

from allure_tui.model.attempt import Attempt, Identity
from allure_tui.model.detail import Detail

_OTHER_JSON = (
    *("-container.json", "-globals.json", "-check.json", "-perf.json", "-testsuite.json", "performance.json"),
    *("executor.json", "categories.json", "package.json", "package-lock.json"),
)
KeyOf = Callable[[Identity, bytes, bytes], bytes | None]
"""Derives the retry key from an identity, raw labels and raw parameters."""


class Contents(Struct, gc=False):
    """What one file holds."""

    attempts: list[Attempt]
    """Any number, in the order in which they arrive. Each has a `place` of its own."""
    why_allure3_skips: str = ""
    """Empty if Allure 3 reads the file too."""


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
    has_containers: bool = False
    """Whether its fixtures lie in `*-container.json` files."""


def is_attachment_name(name: str) -> bool:
    return "-attachment." in name


def may_be_a_json_report(name: str) -> bool:
    """Whether the name is that of a JSON file, and none of those that are known to hold something else."""
    return name.endswith(".json") and not name.endswith(_OTHER_JSON) and not is_attachment_name(name)
