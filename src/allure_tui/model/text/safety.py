"""Keep text from giving a secret away, and from steering the terminal or the CI system that shows it."""

import re

from allure_tui.model.text.lines import Line, plain
from allure_tui.model.text.masking import SECRETS

COLOUR_CODE = re.compile(r"\x1b\[[0-9;:]*m")
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_UNSEEN = r"\u00ad\u034f\u180e\u200b-\u200f\u2060-\u2064\ufe00-\ufe0f\ufeff"
"""Characters of no width, which a runner's comparison of text may pass over."""
_CI_COMMAND = re.compile(
    rf"""
      (?P<before_line>
          ^[\s{_UNSEEN}]* (?= :[{_UNSEEN}]*: )                # GitHub, Gitea, Forgejo
        | ^ (?= (?:---|\+\+\+|~~~|\^\^\^)\s )                 # Buildkite
      )
    | \#[{_UNSEEN}]*\# (?= [\w{_UNSEEN}]*\[ | vso | teamcity )  # Azure, TeamCity, Octopus, and GitHub's older form
    | travis_(?:fold|time) (?= : )
    """,
    re.VERBOSE | re.IGNORECASE,
)
"""Matches a command to a CI system, up to the place where one inserted character breaks it."""


def sanitise(text: str) -> str:
    """Return one line that is safe to show: secrets become stars, colour codes go, other controls are spelled out."""
    return SECRETS(_printable(text))


def sanitise_line(line: Line) -> Line:
    """Sanitise each span of a line. A secret is found even if it crosses spans."""
    return SECRETS.over([(_printable(text), role) for text, role in line])


def _printable(text: str) -> str:
    if text.isprintable():
        return text
    return _UNSAFE.sub(_spell_out, COLOUR_CODE.sub("", text))


def _spell_out(match: re.Match[str]) -> str:
    control = match[0]
    if control in "\t\n\r":
        return " "
    return control.encode("unicode_escape").decode()


def inert(line: Line) -> Line:
    """Break each command to a CI system with a backslash or a space, even a command that crosses spans.

    This must be the last change before a line is printed, since wrapping or transliterating can form a command.
    """
    matches = _CI_COMMAND.finditer(plain(line))
    breaks = {match.end(): "\\" if match.lastgroup == "before_line" else " " for match in matches}
    if not breaks:
        return line
    spans = []
    start = 0
    for text, role in line:
        letters = (breaks.get(position, "") + letter for position, letter in enumerate(text, start))
        spans.append(("".join(letters), role))
        start += len(text)
    return spans


def inert_text(text: str) -> str:
    """Return the text with each of its lines made inert."""
    return "\n".join(plain(inert([(line, "text")])) for line in text.split("\n"))


def inert_json(text: str) -> str:
    """Escape JSON so that no CI system finds a command in it. `text` is ASCII, and holds whole strings."""
    return text.replace("##", r"#\u0023").replace("travis_", r"travis\u005f")
