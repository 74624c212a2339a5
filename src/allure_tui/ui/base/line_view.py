"""The base of all that draws our styled lines. It makes only the rows in view, and repaints only those that change."""

from collections.abc import Sequence
from itertools import dropwhile, takewhile
from typing import ClassVar, cast

from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from allure_tui.explorer.session import Session
from allure_tui.model.text import Line, Span
from allure_tui.model.text.wrap import fit, width_of
from allure_tui.ui.base.app import BaseApp
from allure_tui.ui.base.state import THE_RUN, Followed, State
from allure_tui.ui.base.theme import RoleStyles
from allure_tui.ui.messages import Notice


class LineView(ScrollView, can_focus=False, inherit_bindings=False):
    ALLOW_SELECT = False
    FOLLOWS: ClassVar[Followed] = THE_RUN
    """The reactives on which its rows depend."""

    def __init__(self, session: Session, id: str | None = None, classes: str | None = None) -> None:
        super().__init__(id=id, classes=classes)
        self.session = session
        self.auto_links = False
        self._is_out_of_date = False
        self._in_view: list[Line] = []
        self._first_in_view = 0
        self._full_width = 0
        self._width = 0
        """The width at the last redraw. Asking Textual for it is slow."""

    @property
    def explorer(self) -> BaseApp:
        return cast(BaseApp, self.app)

    @property
    def role_styles(self) -> RoleStyles:
        return self.explorer.role_styles

    def on_mount(self) -> None:
        state = self.explorer.state
        for followed in (State.role_styles, *self.FOLLOWS):
            self.watch(state, followed.name, self.mark_out_of_date, init=False)
        self.watch(state, State.revision.name, self.catch_up, init=False)

    def mark_out_of_date(self) -> None:
        self._is_out_of_date = True

    def catch_up(self) -> None:
        """Redraw if a followed reactive has changed, or if a key may have moved this widget's own cursor."""
        if self._is_out_of_date or self.has_focus:
            self.redraw()

    def tell(self, text: str, role: str = "accent") -> None:
        self.post_message(Notice(text, role))

    @property
    def row_width(self) -> int:
        return self._width

    def prepare(self) -> int:
        """Catch up with the session, and return the number of rows."""
        raise NotImplementedError

    def row(self, index: int) -> Line:
        raise NotImplementedError

    def prepare_rows(self, indices: range) -> None:
        """Work out what the rows in view have in common, before each of them is made."""

    def redraw(self) -> None:
        self._is_out_of_date = False
        if not self.size.area:
            return
        self._width = self.scrollable_content_region.width
        rows = self.prepare()
        self.virtual_size = Size(0, self.rows_to_scroll_through(rows))
        self.follow_cursor(rows)
        self._update_view(rows)

    def rows_to_scroll_through(self, rows: int) -> int:
        """Return the virtual height. It is never less than the real height, since each change costs a new layout."""
        return max(rows, self.size.height)

    def follow_cursor(self, rows: int) -> None:
        """Scroll so that the cursor is in view."""

    def scroll_to_row(self, top: int) -> None:
        self.scroll_to(y=top, animate=False, force=True)

    def decorated(self, index: int, line: Line) -> Line:
        """Return the row as it is drawn, at the full width."""
        return fit(line, self.row_width)

    def _update_view(self, rows: int) -> None:
        first = self.scroll_offset.y
        indices = range(first, min(first + self.size.height, rows))
        self.prepare_rows(indices)
        lines = [self.decorated(index, self.row(index)) for index in indices]
        lines += [[]] * (self.size.height - len(lines))
        if first != self._first_in_view or len(lines) != len(self._in_view):
            self.refresh()
        else:
            for y, (old, new) in enumerate(zip(self._in_view, lines, strict=True)):
                if old != new:
                    start, end = _changed_cells(old, new, self.size.width)
                    self.refresh(Region(start, y, end - start, 1))
        self._in_view = lines
        self._first_in_view = first

    def render_lines(self, crop: Region) -> list[Strip]:
        self._full_width = self.size.width  # once for all rows, since asking Textual is slow
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        line = self._in_view[y] if y < len(self._in_view) else []
        return self.role_styles.strip(tuple(line), self._full_width)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if self.size.area:
            self._update_view(self.prepare())

    def on_resize(self) -> None:
        self.redraw()

    def on_show(self) -> None:
        self.redraw()


class Bar(LineView):
    """A view with no frame, which is as high as its rows need."""

    _rows: Sequence[Line] = ()

    def rows(self) -> list[Line]:
        raise NotImplementedError

    def prepare(self) -> int:
        self._rows = self.rows()
        if len(self._rows) != self.size.height:
            self.styles.height = len(self._rows)
        return len(self._rows)

    def row(self, index: int) -> Line:
        return self._rows[index]


def _changed_cells(old: Line, new: Line, width: int) -> tuple[int, int]:
    """Return the cells to repaint: from the first span that differs to the last cell that either line uses."""
    in_common = list(takewhile(lambda pair: pair[0] == pair[1], zip(old, new, strict=False)))
    start = width_of([span for span, _ in in_common])
    end = max(_used_width(old), _used_width(new))
    return (start, end) if start < end else (0, width)


def _used_width(line: Line) -> int:
    """Return the width of a line without the plain blanks at its end."""
    used = dropwhile(_is_plain_blank, reversed(line))
    return width_of(list(used))


def _is_plain_blank(span: Span) -> bool:
    text, role = span
    return role == "text" and not text.strip(" ")
