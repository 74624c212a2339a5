"""Markdown in which text from results stays text.

A backslash does not stop a mention, an issue's number or a bare address from becoming a link. A code span does.
"""

import re
from collections.abc import Iterable

from allure_tui.model.text import sanitise, shorten_in_the_middle

_LONGEST = 400
_HARMLESS = re.compile(r"\(?(?:[^\W\d_]+(?:['-][^\W\d_]+)*|\d{1,3}(?:[,.]\d{1,3})*%?|[≤≥·×—±]+)\)?")
_PLAIN_ADDRESS = re.compile(r"https?://[\w.:-]+(?:/[\w./%~+=&?#:,-]{0,400})?", re.ASCII)
_CLOSING_PUNCTUATION = ".,:;?"
_LONG_RUN_OF_BACKTICKS = re.compile("`{10,}")
"""A fence must be longer than any run inside it, and GitHub takes none of over 80 for a fence."""


def code(text: str) -> str:
    """Any text as a code span on one line."""
    text = _quotable(text.strip(), _LONGEST).strip() or " "
    fence = _fence_for(text, least=1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def address(url: str) -> str:
    """A plain web address as a link whose text is that address. Anything else becomes code."""
    return f"<{url}>" if _PLAIN_ADDRESS.fullmatch(url) else code(url)


def prose(text: str) -> str:
    """A sentence that may quote results. Each word that is not plainly a word or a number becomes code."""
    words = shorten_in_the_middle(sanitise(text), 2 * _LONGEST).split()
    return " ".join(map(_word_of_prose, words))


def _word_of_prose(word: str) -> str:
    bare = word.rstrip(_CLOSING_PUNCTUATION)
    if _HARMLESS.fullmatch(bare):
        return word
    quoted = bare or word  # punctuation stays outside the code, unless there is nothing else
    return code(quoted) + word.removeprefix(quoted)


def table_row(cells: Iterable[str]) -> str:
    """The cells are Markdown. A table ends a cell at a bar even inside code, so bars become look-alikes."""
    return "| " + " | ".join(cell.replace("|", "¦") for cell in cells) + " |"


def block(lines: Iterable[str]) -> list[str]:
    """Any lines as a block of code."""
    texts = [_quotable(line, 2 * _LONGEST) for line in lines]
    fence = _fence_for("\n".join(texts), least=3)
    return [f"{fence}text", *texts, fence]


def _quotable(text: str, most: int) -> str:
    short = shorten_in_the_middle(sanitise(text), most)
    return _LONG_RUN_OF_BACKTICKS.sub("````…````", short)


def _fence_for(text: str, least: int) -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(least, longest_run + 1)
