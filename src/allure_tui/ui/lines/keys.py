"""The footer's hints and the help, made from the bindings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from allure_tui.explorer.query import TERMS
from allure_tui.text import Line
from allure_tui.text.wrap import width_of, wrap

if TYPE_CHECKING:
    from textual.binding import Binding

SYMBOLS = {
    "✓ ✗ ! ○ ?": "passed, failed, broken, skipped, unknown",
    "✗✗✓": "a test's attempts, oldest first; the report shows the last",
    "≈": "flaky: failed and then passed, in this run",
    "earlier ✓≈·✗": "earlier runs, oldest first: ≈ passed on a retry, · lacks the test",
    "⇄": "an arrival flipped the test's status",
    "⚑": "a finding points at the test",
    "(+1) (−1)": "how the last step or jump changed a count",
    "running": "Allure's total while it reads, which never retracts",
    "now": "a recount of what has arrived",
    "final": "the finished run",
}
_SPELLINGS = {
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "escape": "Esc",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "slash": "/",
    "colon": ":",
    "question_mark": "?",
    "plus": "+",
    "minus": "-",
    "equals_sign": "=",
    "left_square_bracket": "[",
    "right_square_bracket": "]",
}
_ALWAYS_OFFERED = ("question_mark", "q")
_KEY_COLUMN = 14
_LEAST_FOR_A_MEANING = 30


class Hint(NamedTuple):
    key: str
    word: str
    essential: bool


def spelled(binding: "Binding") -> list[str]:
    """Its keys, as a keyboard has them."""
    return [_spelled_key(key) for key in binding.key.split(",")]


def _spelled_key(key: str) -> str:
    if len(key) == 1:
        return key
    return "+".join(_SPELLINGS.get(part, part.title()) for part in key.split("+"))


def hints_for(keys: Sequence[str], active: Mapping[str, "Binding"]) -> list[Hint]:
    """Those of the keys that do something now, and then the ones for help and for leaving."""
    hints = []
    for key in (*keys, *_ALWAYS_OFFERED):
        if binding := active.get(key):
            essential = key == "escape" or key in _ALWAYS_OFFERED
            hints.append(Hint(binding.key_display or _spelled_key(key), binding.description, essential))
    return hints


def hints_line(hints: Sequence[Hint], width: int) -> Line:
    """As many as fit. The last ones go first, except those that are essential."""
    kept = list(hints)
    optional = [hint for hint in hints if not hint.essential]
    while True:
        line = [span for hint in kept for span in ((hint.key, "accent"), (f" {hint.word}  ", "dim"))]
        if width_of(line) - 2 <= width or not optional:
            return [*line[:-1], (line[-1][0].rstrip(), "dim")] if line else []
        kept.remove(optional.pop())


def help_lines(groups: Mapping[str, Sequence["Binding"]], width: int) -> Iterator[Line]:
    sections = {"On the screen": SYMBOLS}
    for heading, bindings in groups.items():
        sections[heading] = {" ".join(spelled(binding)): binding.tooltip for binding in bindings}
    sections["Filter terms"] = TERMS
    for number, (heading, entries) in enumerate(sections.items()):
        if number:
            yield []
        yield [(heading, "strong")]
        column = max(_KEY_COLUMN, *map(len, entries))
        for key, meaning in entries.items():
            rows = wrap([(meaning, "text")], max(_LEAST_FOR_A_MEANING, width - column - 4))
            yield [(f"  {key:<{column}}  ", "accent"), *rows[0]]
            yield from ([(" " * (column + 4), "text"), *row] for row in rows[1:])
