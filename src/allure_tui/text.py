"""Styled lines that both the screen and the plain output draw, and the one sanitiser they pass through."""

import re
import time
from collections.abc import Iterable, Sequence

Span = tuple[str, str]
"""Text, and the role that colours it: a status, or one of text, strong, dim, accent, warning and flip."""
Line = list[Span]


class Linked(list[Span]):
    """A line that leads somewhere when it is chosen on the screen."""

    def __init__(self, spans: Iterable[Span], target: object) -> None:
        super().__init__(spans)
        self.target = target


GLYPHS = {"passed": "✓", "failed": "✗", "broken": "!", "skipped": "○", "unknown": "?"}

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
"""A match ends where one more character breaks the command."""
_ASCII_FOR = {
    "+": "✓╭╮╰╯├┤",
    "x": "✗×",
    "o": "○",
    "@": "↻",
    "~": "⇄…±",
    ">": "▸›→≥▶",
    "<": "←≤",
    "v": "▾↓",
    "^": "↑▲",
    "-": "·−–─",
    "=": "━‖",
    ".": "╌┄",
    "|": "│┊",
    "#": "┃█■",
    "_": "□",
    "*": "◆●⚑",
}
_TO_ASCII = {ord(symbol): plain for plain, symbols in _ASCII_FOR.items() for symbol in symbols}


def _visible(match: re.Match[str]) -> str:
    return " " if match[0] in "\t\n\r" else match[0].encode("unicode_escape").decode()


def sanitise(text: str) -> str:
    """One line that a terminal can only print: colour codes go, other controls are spelled out."""
    return text if text.isprintable() else _UNSAFE.sub(_visible, COLOUR_CODE.sub("", text))


def inert(line: Line) -> Line:
    """The line with each command to a CI system broken by a backslash or a space, even one that crosses spans.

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


def inert_json(text: str) -> str:
    """The same values, spelled so that no CI system finds a command. `text` is ASCII, and holds whole strings."""
    return text.replace("##", r"#\u0023").replace("travis_", r"travis\u005f")


def to_ascii(text: str) -> str:
    """Replace the symbols that we draw, keeping the width. Letters of other scripts are left to the caller."""
    return text.replace("≤ ", "<=").replace("≥ ", ">=").translate(_TO_ASCII)


def plain(line: Line) -> str:
    return "".join(text for text, _ in line)


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def first_line(text: str, most: int = 200) -> str:
    lines = COLOUR_CODE.sub("", text[: 10 * most]).strip().splitlines()
    return shorten(lines[0], most) if lines else ""


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: Sequence[str], most: int = 3) -> str:
    """Join a few items, and count the rest."""
    shown = ", ".join(items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def duration(ms: float) -> str:
    for unit, size, until in (("ms", 1, 1000), ("s", 1000, 60), ("min", 60_000, 120), ("h", 3_600_000, 1000)):
        if ms / size < until:
            return f"{ms / size:.{0 if unit == 'ms' else 1}f} {unit}"
    return f"{ms / 86_400_000:.3g} d"


def clock(ms: float) -> str:
    try:
        return time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(ms / 1000))
    except (OverflowError, OSError, ValueError):
        return f"{ms:.4g} ms"


def file_size(size: float) -> str:
    for unit in ("B", "KiB", "MiB"):
        if size < 1024:
            return f"{round(size, 1):g} {unit}"
        size /= 1024
    return f"{round(size, 1):g} GiB"


def status_span(status: str) -> Span:
    return f"{GLYPHS[status]} {status}", status


def strip(statuses: Iterable[str]) -> Line:
    return [(GLYPHS[status], status) for status in statuses]


def table(rows: Sequence[Sequence[Span]], align: str, indent: str = "", gap: int = 2) -> list[Line]:
    """Pad cells into columns; `align` has a `<` or `>` for each."""
    widths = [max(len(row[column][0]) for row in rows) for column in range(len(align))] if rows else []
    return [
        [
            (f"{' ' * gap if column else indent}{text:{align[column]}{widths[column]}}", role)
            for column, (text, role) in enumerate(row)
        ]
        for row in rows
    ]
