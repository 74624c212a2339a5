"""Java's regular expressions, as Allure 2 uses them for categories."""

from functools import cache

import regex

from allure_tui.config.pattern import Pattern
from allure_tui.config.patterns import PATIENCE_SECONDS
from allure_tui.errors import InputError
from allure_tui.text import COLOUR_CODE

_QUOTED = regex.compile(r"\\Q(.*?)(?:\\E|$)|\\.", regex.DOTALL)


@cache
def compiled(pattern: Pattern) -> "regex.Pattern[str]":
    """Raises InputError."""
    source = _QUOTED.sub(_unquoted, pattern.source)
    try:
        return regex.compile(source, regex.DOTALL)
    except (regex.error, RecursionError):
        raise InputError(f"{pattern.where} is not a valid regular expression.") from None


def _unquoted(match: "regex.Match[str]") -> str:
    return match[0] if match[1] is None else regex.escape(match[1])


def matches_whole(pattern: Pattern, text: str) -> bool:
    """No text matches no pattern. Raises InputError."""
    try:
        return bool(text and compiled(pattern).fullmatch(COLOUR_CODE.sub("", text), timeout=PATIENCE_SECONDS))
    except TimeoutError:
        raise InputError(f"{pattern.where} ran for {PATIENCE_SECONDS} seconds on one text and was stopped.") from None
