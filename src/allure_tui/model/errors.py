"""The errors that are the user's to fix."""

from collections.abc import Iterable


class InputError(Exception):
    """Wrong usage, a bad config or no results. The message is shown as it is, and the exit code is 2."""


class Unreadable(Exception):
    """The message finishes the sentence "This file cannot be read: …"."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the nearest choice, or lists them all."""
    from difflib import get_close_matches

    by_folded = {choice.casefold(): choice for choice in choices}
    nearest = get_close_matches(word.casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]}?"
    return f"Choose from: {', '.join(by_folded.values())}."


class NeedsField(Exception):
    """A config's function has asked for a field of a result that was left out. Its argument is the field."""
