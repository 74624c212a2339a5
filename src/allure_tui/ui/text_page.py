"""A text of any size, with colours and search."""

import asyncio
import re
from collections.abc import Callable
from functools import cache
from itertools import groupby, islice
from typing import TYPE_CHECKING, BinaryIO, ClassVar

from textual import events
from textual.binding import Binding, BindingType

from allure_tui.explorer.pager import Pager
from allure_tui.explorer.session import Session
from allure_tui.formats.attachments import AttachedFile
from allure_tui.model.secrets import masked
from allure_tui.model.text import Line, file_size, plain
from allure_tui.model.text.wrap import Continued
from allure_tui.model.trace import frame_in
from allure_tui.report.trace import trace_line
from allure_tui.ui.base.pane import FAR, SelectablePane
from allure_tui.ui.messages import Ask, Changed

if TYPE_CHECKING:
    from pygments.lexer import Lexer

Highlighter = Callable[[str], Line]
_LEXERS = {"json": "json", "xml": "xml", "html": "html", "diff": "diff", "patch": "diff", "yaml": "yaml"}
"""The lexer for each word in a media type, or for each suffix of a file."""
_ROLES = {
    "Token.Name.Tag": "accent",
    "Token.Name.Attribute": "warning",
    "Token.Literal.String": "passed",
    "Token.Literal.Number": "warning",
    "Token.Keyword": "flip",
    "Token.Comment": "dim",
    "Token.Generic.Inserted": "passed",
    "Token.Generic.Deleted": "failed",
    "Token.Generic.Subheading": "accent",
    "Token.Generic.Heading": "strong",
}

_SCROLL_BAR_STEPS = 1000
"""The rows of a huge text are never counted, so the scroll bar stands for a share of its bytes."""
_WHEEL_ROWS = 3


def highlighter_for(media_type: str, file_name: str = "") -> Highlighter:
    """Return what colours a line of such a file. An unknown type is taken for a log, with traces in it."""
    suffix = file_name.rpartition(".")[2].lower()
    for word, lexer in _LEXERS.items():
        if word in media_type.lower() or word == suffix:
            return lambda text: _lexed(text, lexer)
    return lambda text: trace_line(text, frame_in(text))


@cache
def _lexer(name: str) -> "Lexer":
    from pygments.lexers import get_lexer_by_name

    return get_lexer_by_name(name)


def _lexed(text: str, lexer: str) -> Line:
    tokens = _lexer(lexer).get_tokens_unprocessed(text + "\n")
    return [(value.replace("\n", ""), _role_of(str(kind))) for _, kind, value in tokens]


@cache
def _role_of(kind: str) -> str:
    return next((role for start, role in _ROLES.items() if kind.startswith(start)), "text")


def cut_like(line: Line, rows: list[str]) -> list[Line]:
    """Cut a styled line into pieces that are as long as these rows."""
    letters = iter([(letter, role) for text, role in line for letter in text])
    return [_joined(list(islice(letters, len(row)))) for row in rows]


def with_matches(line: Line, needle: str) -> Line:
    """Return the line with each match in reverse video, ignoring case."""
    letters = [(letter, role) for text, role in line for letter in text]
    for match in re.finditer(re.escape(needle), plain(line), re.IGNORECASE):
        letters[match.start() : match.end()] = [(letter, "warning reverse") for letter in match[0]]
    return _joined(letters)


def _joined(letters: Line) -> Line:
    return [(plain(list(alike)), role) for role, alike in groupby(letters, key=lambda letter: letter[1])]


class TextPage(SelectablePane):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("slash", "search", "search", tooltip="Search the text"),
        Binding("n", "search_again(False)", "next", tooltip="Go to the next match; N goes back"),
        Binding("N", "search_again(True)"),
        Binding("space", "turn_page(1)"),
    ]
    HINTS: ClassVar[tuple[str, ...]] = ("down", "pagedown", "slash", "n", "y", "p", "escape")

    def __init__(
        self, session: Session, title: str, text: BinaryIO, file: AttachedFile | None = None, start: int = 0
    ) -> None:
        """`file` is the attachment that the text comes from, if any. The page opens at the byte `start`."""
        super().__init__(session)
        self._file = file
        self._start = start
        self._highlight = highlighter_for(file.type, file.shown) if file else highlighter_for("")
        self._title = title
        self._pager = Pager(text, file.secrets if file else ())
        self._rows: list[Line] = []
        self._needle = ""
        self._search_state = ""
        self._bar_follows_pager = False

    @property
    def file(self) -> AttachedFile | None:
        return self._file

    def title(self) -> Line:
        size = self.file.size if self.file else self._pager.size  # JSON is paged with indents that it may lack
        place = f"{self._pager.percent}% of {file_size(size)}"
        return [(self._title, "strong"), (" ─ ", "border"), (place, "dim"), (self._search_state, "warning")]

    def prepare(self) -> int:
        self._pager.resize(self.row_width, self.size.height)
        if self._start:  # only now is it known where the last page begins
            self._pager.jump_to(self._start)
            self._start = 0
        self._rows = [row for piece in self._pager.pieces() for row in self._coloured(piece)]
        return self.scroll_offset.y + len(self._rows)

    def row(self, index: int) -> Line:
        return self._rows[index - self.scroll_offset.y]

    def selectable_rows(self) -> list[Line]:
        return self._rows

    def selectable_index(self, y: int) -> int:
        return y

    def _coloured(self, rows: list[str]) -> list[Line]:
        line = self._highlight("".join(rows))
        first, *others = cut_like(with_matches(line, self._needle) if self._needle else line, rows)
        return [first, *map(Continued, others)]

    def text(self, most: int) -> str:
        """Return the first `most` characters of the text."""
        self._pager.file.seek(0)
        text = self._pager.file.read(4 * most).decode("utf-8-sig", "replace")
        return masked(text, self._file.secrets if self._file else ())[:most]

    def rows_to_scroll_through(self, rows: int) -> int:
        fits = self._pager.top == (0, 0) and self._pager.percent == 100
        return self.size.height + (0 if fits else _SCROLL_BAR_STEPS)

    def redraw(self) -> None:
        self._bar_follows_pager = True
        super().redraw()
        share = 1 if self._pager.percent == 100 else self._pager.offset / self._pager.size
        self.scroll_to_row(round(share * _SCROLL_BAR_STEPS))
        self._bar_follows_pager = False

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        if not self._bar_follows_pager:  # it was dragged
            self._pager.jump_to(int(new_value / _SCROLL_BAR_STEPS * self._pager.size))
            self.post_message(Changed())
        super().watch_scroll_y(old_value, new_value)

    def action_move(self, by: int) -> None:
        self.workers.cancel_node(self)
        self._search_state = ""
        self.screen.clear_selection()
        if by == FAR:
            self._pager.to_end()
        elif by == -FAR:
            self._pager.to_start()
        else:
            self._pager.scroll(by)
        self.redraw()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        event.prevent_default()
        self.action_move(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        event.prevent_default()
        self.action_move(-_WHEEL_ROWS)

    def action_search(self) -> None:
        self.post_message(Ask("Search", placeholder="Enter finds it; then n and N", on_submit=self.search))

    def search(self, needle: str, backwards: bool = False) -> None:
        self._needle = needle
        if needle:
            self._search_state = " · searching…"
            self.run_worker(self._search(backwards), exclusive=True)

    def action_search_again(self, backwards: bool) -> None:
        self.search(self._needle, backwards)

    async def _search(self, backwards: bool) -> None:
        found = False
        for found in self._pager.search(self._needle, backwards):
            if not found:
                await asyncio.sleep(0)
        self._search_state = "" if found else " · no match"
        self.redraw()

    def on_unmount(self) -> None:
        self.workers.cancel_node(self)
        self._pager.file.close()
