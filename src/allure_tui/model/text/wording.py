"""Numbers, times and error messages in a few words."""

import re
import time
from collections.abc import Iterable, Sequence

from allure_tui.model.text.safety import COLOUR_CODE

SECOND = 1000
"""Allure's times are in milliseconds."""
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
_SHOWN_AT_A_PARTING = 8

_LONGEST_LINE = 400
_READ_AT_EACH_END = 50_000
_FRAME = re.compile(
    r"at (?:new |async )?\S+(?: \[as \S+\])?(?: ?\(|:\d+)|File \".*\", line \d|\.\.\. \d+ more|Traceback \(most"
)
_NAMES_THE_CAUSE = re.compile(r"Caused by\b|-+> |(?:[\w.$]+(?:Error|Exception)): ")


def shorten(text: str, most: int) -> str:
    """Cut the text to `most` characters, and end it with an ellipsis if any were cut."""
    return text if len(text) <= most else text[: most - 1] + "…"


def shorten_in_the_middle(text: str, most: int) -> str:
    """Cut the text to `most` characters by leaving out its middle."""
    if len(text) <= most:
        return text
    head = most // 2
    tail = max(0, most - head - 1)
    return f"{text[:head]}…{text[len(text) - tail :]}"


def shared_length(first: str, second: str) -> int:
    """Return the length of the start that the two texts share."""
    differences = (place for place, (one, other) in enumerate(zip(first, second, strict=False)) if one != other)
    return next(differences, min(len(first), len(second)))


def differing_parts(first: str, second: str, most: int = 40) -> tuple[str, str]:
    """Cut both texts to about `most` characters, starting a little before they first differ."""
    if max(len(first), len(second)) <= most:
        return first, second
    start = shared_length(first, second) - most // 3
    if start <= 1:
        return shorten(first, most), shorten(second, most)
    return "…" + shorten(first[start:], most), "…" + shorten(second[start:], most)


def shorten_apart(text: str, others: Iterable[str], most: int) -> str:
    """Shorten the text so that it still shows where it parts from each of the others."""
    partings = sorted({shared_length(text, other) for other in others})
    hidden = [place for place in partings if place > most - _SHOWN_AT_A_PARTING]
    if len(text) <= most or not hidden:
        return shorten(text, most)
    head = most // 3
    places = [place for place in partings if place >= head][-max(1, (most - head) // _SHOWN_AT_A_PARTING) :]
    room = (most - head) // len(places)
    pieces = [text[:head]]
    end = head
    for place in places:
        start = max(end, min(place - room // 3, len(text) - room + 1))
        pieces.append(("…" if start > end else "") + text[start : start + room - 1])
        end = start + room - 1
    return shorten("".join(pieces) + text[end:], most)


def first_line(text: str, most: int = 200) -> str:
    """Return the first line that has any text, shortened and without colour codes."""
    start = text[: 10 * most]  # with room for colour codes and blank lines
    lines = COLOUR_CODE.sub("", start).strip().splitlines()
    return shorten(lines[0], most) if lines else ""


def plural(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1 test" and "1,200 tests"."""
    ending = "" if count == 1 else "s"
    return f"{count:,} {noun}{ending}"


def some(items: Sequence[str], most: int = 3) -> str:
    """Join a few items, and count the rest."""
    shown = ", ".join(items[:most])
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def duration(ms: float) -> str:
    """Write a length of time in the unit that suits it."""
    if ms < SECOND:
        return f"{ms:.0f} ms"
    if ms < MINUTE:
        return f"{ms / SECOND:.1f} s"
    if ms < 2 * HOUR:
        return f"{ms / MINUTE:.1f} min"
    if ms < 1000 * HOUR:
        return f"{ms / HOUR:.1f} h"
    return f"{ms / DAY:.3g} d"


def clock(ms: float, seconds: bool = True) -> str:
    """Write a moment in local time, or as a bare number if no calendar has it."""
    try:
        return time.strftime("%Y-%m-%d %H:%M:%S" if seconds else "%Y-%m-%d %H:%M", time.localtime(ms / SECOND))
    except (OverflowError, OSError, ValueError):
        return f"{ms:.4g} ms"


def age(ms: float) -> str:
    """Say roughly how long ago a moment was."""
    passed = time.time() * SECOND - ms
    if passed < -HOUR:
        return "in the future"
    if passed < MINUTE:
        return "just now"
    if passed < HOUR:
        return f"{passed // MINUTE:.0f} min ago"
    if passed < 2 * DAY:
        return f"{passed // HOUR:.0f} h ago"
    return f"{passed // DAY:,.0f} days ago"


def file_size(size: float) -> str:
    """Write a number of bytes in the unit that suits it."""
    for unit in ("B", "KiB", "MiB"):
        if size < 1024:
            return f"{round(size, 1):g} {unit}"
        size /= 1024
    return f"{round(size, 1):g} GiB"


def message_rows(message: str) -> list[str]:
    """Return the lines that have any text, without colour codes and stack frames."""
    if len(message) > 2 * _READ_AT_EACH_END:
        message = f"{message[:_READ_AT_EACH_END]}…{message[-_READ_AT_EACH_END:]}"
    rows = (line.rstrip().expandtabs(4) for line in COLOUR_CODE.sub("", message).splitlines())
    return [row for row in rows if row and not _FRAME.match(row.lstrip())]


def message_lines(message: str) -> list[str]:
    """Return the message's lines that have text, without colour codes, stack frames and indents."""
    return [row.lstrip() for row in message_rows(message)]


def gist(message: str, most_lines: int = 3) -> list[str]:
    """Return the first lines of a message, and the last later line that names a cause, if there is one."""
    lines = message_lines(message)
    causes = [line for line in lines[most_lines:] if _NAMES_THE_CAUSE.match(line)]
    return [shorten_in_the_middle(line, _LONGEST_LINE) for line in lines[:most_lines] + causes[-1:]]


def brief(message: str) -> str:
    """Return the message in one line. If its first line only leads up to the second, both are used."""
    first, *others = gist(message, most_lines=2) or [""]
    leads_on = first.endswith((":", "Error", "Exception"))
    return " ".join([first, *others]) if leads_on else first
