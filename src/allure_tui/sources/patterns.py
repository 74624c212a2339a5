"""The spelling of patterns, as Allure reads them: braces, and wildcards within one name."""

import os
import re
from collections.abc import Callable

from allure_tui.errors import InputError

MAX_ALTERNATIVES = 10_000
_MAGIC = re.compile(
    r"""
    [*?\[\\]            # a wildcard, a class or a backslash
    | [@+!]\(           # an extended glob
    | \{.*(,|\.\.).*\}  # braces around alternatives or a range
    """,
    re.VERBOSE,
)


def has_magic(text: str) -> bool:
    """Whether the text has characters that mean something in a pattern."""
    return bool(_MAGIC.search(text))


def is_pattern(text: str) -> bool:
    """Whether an argument is a pattern. A path that exists is never one."""
    return has_magic(text) and not os.path.exists(text)


def alternatives(pattern: str) -> list[str]:
    """The pattern with its braces expanded. As in Allure, a backslash is a slash and escapes nothing."""
    pattern = pattern.replace("\\", "/")
    if "{" not in pattern:
        return [pattern]
    import bracex

    try:
        expanded = bracex.expand(pattern, limit=MAX_ALTERNATIVES)
    except bracex.ExpansionLimitException:
        raise InputError(f"{pattern} has more than {MAX_ALTERNATIVES:,} alternatives. Use * for the braces.") from None
    return list(dict.fromkeys(expanded))


def matcher(part: str) -> Callable[[str], bool]:
    """A test of whether a name matches one part of a pattern."""
    if part == "*":
        return lambda name: True
    from wcmatch import fnmatch

    # To a shell, and so to wcmatch, `!(old)*` matches "old-1" too. To Allure it does not.
    start, negation, rest = part.partition("!(")
    excluded = None
    if negation and not has_magic(start):
        excluded = f"{start}@({rest}"
    compiled = fnmatch.compile(part, flags=fnmatch.EXTMATCH | fnmatch.DOTMATCH, exclude=excluded)
    return lambda name: name == part or compiled.match(name)
