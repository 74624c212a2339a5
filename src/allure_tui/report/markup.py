"""The renderer that draws any section as Markdown, in which text from the results stays text.

A backslash does not stop a mention, an issue's number or a bare address from becoming a link. A code span does.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from allure_tui.model.text import Line, Span, plain, plural, sanitise, shorten_in_the_middle
from allure_tui.model.text.safety import inert_text
from allure_tui.report.section import Item, Listing, Quoted, Row, Section, Table, Verbatim, as_item

MOST_BYTES = 59_000
"""A comment on GitHub takes 65,536 characters."""
_MOST_ITEMS = 100
_LONGEST = 400
_HARMLESS = re.compile(r"\(?(?:[^\W\d_]+(?:['-][^\W\d_]+)*|\d{1,3}(?:[,.]\d{1,3})*%?|[≤≥·×—±→✓✗!○?≈…⚑■□]+)\)?")
_PLAIN_ADDRESS = re.compile(r"https?://[\w.:-]+(?:/[\w./%~+=&?#:,-]{0,400})?", re.ASCII)
_CLOSING_PUNCTUATION = ".,:;?"
_PUNCTUATION_FIRST = re.compile(r"[.,:;](?= |$)")
_GAP = re.compile(" {2,}")
_LONG_RUN_OF_BACKTICKS = re.compile("`{10,}")
"""A fence must be longer than any run inside it, and GitHub takes none of over 80 for a fence."""


def document(title: str, sections: Iterable[Section | None], most_bytes: int = MOST_BYTES) -> str:
    """Draw sections under a title of our own. Until the whole fits, the longest section's lists are halved."""
    shown = list(filter(None, sections))
    limits = [_MOST_ITEMS] * len(shown)
    texts = [_section_text(section, _MOST_ITEMS) for section in shown]
    sizes = [len(text.encode()) for text in texts]
    while sum(sizes) > most_bytes and any(limits):
        longest = max((index for index, limit in enumerate(limits) if limit), key=sizes.__getitem__)
        limits[longest] //= 2
        texts[longest] = _section_text(shown[longest], limits[longest])
        sizes[longest] = len(texts[longest].encode())
    return f"## {title}\n\n{''.join(texts)}"


def _section_text(section: Section, most: int) -> str:
    blocks = [[f"### {prose(section.title)}"]] if section.title else []
    if section.note:
        blocks.append([prose(section.note)])
    blocks += [_block_of(row, most) for row in section.rows]
    paragraphs = ("\n".join(map(inert_text, lines)) for lines in blocks if any(lines))
    return "".join(f"{paragraph}\n\n" for paragraph in paragraphs)


def _block_of(row: Row, most: int) -> list[str]:
    """Draw a row that stands directly in a section, with at most `most` items."""
    match row:
        case Item():
            return list(_bullets([row], most, ""))
        case Listing():
            shown = row.items[:most]
            return [*_bullets(shown, most, ""), *_left_out(row.total - len(shown), row.noun, "")]
        case Table():
            cells = [[inline([cell]) for cell in each] for each in row.cells[:most]]
            rule = ["---:" if side == ">" else "---" for side in row.align]
            lines = map(_table_row, [list(map(prose, row.header)), rule, *cells])
            return [*lines, *_left_out(row.total - len(cells), row.noun, "")]
        case Verbatim():
            return [*_code_block(map(plain, row.lines[:most])), *_left_out(len(row.lines) - most, "line", "")]
    return [inline(row)]


def _bullets(rows: Sequence[Row], most: int, indent: str) -> Iterator[str]:
    """Draw rows as a list. A list inside it gets a fifth of `most`."""
    for row in rows:
        match row:
            case Listing():
                shown = row.items[: max(1, most // 5)]
                yield from _bullets(shown, most, indent)
                yield from _left_out(row.total - len(shown), row.noun, indent)
            case Table() | Verbatim():
                yield from (indent + line for line in ("", *_block_of(row, most), ""))
            case _:
                item = as_item(row)
                yield f"{indent}- {inline(item.line)}"
                yield from _bullets(item.rows, most, indent + "  ")


def _left_out(count: int, noun: str, indent: str) -> list[str]:
    if count <= 0:
        return []
    things = plural(count, f"more {noun or 'item'}")
    words = f"*{things} left out.*"
    return [f"{indent}- {words}"] if indent else ["", words]


def inline(line: Line) -> str:
    """Draw a line of spans. A space always parts two pieces, so that they cannot combine into markup."""
    drawn = ""
    for draw, spans in groupby((span for span in line if span[0]), _how_to_draw):
        text = plain(list(spans))
        if draw is prose:
            text = _GAP.sub(" · ", text)
            if drawn and _PUNCTUATION_FIRST.match(text):
                drawn, text = drawn + text[0], text[1:]
        drawn = f"{drawn} {draw(text)}".strip()
    return drawn.removeprefix("· ").removesuffix(" ·")


def _how_to_draw(span: Span) -> Callable[[str], str]:
    text, role = span
    if " link=" in role:
        return address
    return code if isinstance(text, Quoted) else prose


def code(text: str) -> str:
    """Return any text as a code span on one line."""
    text = _quotable(text.strip(), _LONGEST).strip() or " "
    fence = _fence_for(text, least=1)
    return f"{fence} {text} {fence}" if "`" in text else f"{fence}{text}{fence}"


def address(url: str) -> str:
    """Return a plain web address as a link whose text is that address, and anything else as code."""
    return f"<{url}>" if _PLAIN_ADDRESS.fullmatch(url) else code(url)


def prose(text: str) -> str:
    """Return a sentence that may quote the results. Whatever is not plainly a word or a number becomes code."""
    words = shorten_in_the_middle(sanitise(text), 2 * _LONGEST).split()
    return " ".join(map(_word_of_prose, words))


def _word_of_prose(word: str) -> str:
    bare = word.rstrip(_CLOSING_PUNCTUATION)
    if _HARMLESS.fullmatch(bare):
        return word
    quoted = bare or word  # punctuation stays outside the code, unless there is nothing else
    return code(quoted) + word.removeprefix(quoted)


def _table_row(cells: Iterable[str]) -> str:
    """Join cells that are already Markdown. A bar ends a cell even inside code, so it becomes a look-alike."""
    return "| " + " | ".join(cell.replace("|", "¦") for cell in cells) + " |"


def _code_block(lines: Iterable[str]) -> list[str]:
    texts = [_quotable(line, 2 * _LONGEST) for line in lines]
    fence = _fence_for("\n".join(texts), least=3)
    return [f"{fence}text", *texts, fence]


def _quotable(text: str, most: int) -> str:
    short = shorten_in_the_middle(sanitise(text), most)
    return _LONG_RUN_OF_BACKTICKS.sub("````…````", short)


def _fence_for(text: str, least: int) -> str:
    longest_run = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(least, longest_run + 1)
