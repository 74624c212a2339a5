"""The kinds of pane: a framed view, one with text to select, a tab, and a list of any length."""

from itertools import chain
from typing import ClassVar

from rich.cells import cell_len
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.selection import Selection
from textual.strip import Strip
from textual.style import Style

from allure_tui.formats.attachments import AttachedFile
from allure_tui.model.attempt import Attempt
from allure_tui.model.store import Test
from allure_tui.model.text import Line
from allure_tui.model.text.wrap import fit, unwrapped, wrap
from allure_tui.ui.base.line_view import LineView
from allure_tui.ui.messages import Changed, Open

FAR = 2**40
"""A move that reaches either end."""


class Pane(LineView, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down,j", "move(1)", "move", key_display="↑↓", tooltip="Move; also j and k"),
        Binding("up,k", "move(-1)"),
        Binding("pagedown,ctrl+d", "turn_page(1)", "page", key_display="PgUp PgDn", tooltip="Move by a page"),
        Binding("pageup,ctrl+u", "turn_page(-1)"),
        Binding("home,g", f"move({-FAR})", key_display="Home End", tooltip="Go to the top or the end"),
        Binding("end,G", f"move({FAR})"),
        Binding("enter", "open", "open", tooltip="Open, or unfold"),
    ]
    HINTS: ClassVar[tuple[str, ...]] = ("escape",)
    """The keys that the footer offers while this pane has the focus."""

    _titled_for: object = None
    _cursor_before_click: int | None = None

    def hints(self) -> tuple[str, ...]:
        return self.HINTS

    def title(self) -> Line:
        raise NotImplementedError

    @property
    def cursor_row(self) -> int | None:
        return None

    @property
    def target(self) -> object:
        """What Enter opens."""
        return None

    @property
    def attempt(self) -> Attempt | None:
        """The attempt that the user is looking at here."""
        return self.target if isinstance(self.target, Attempt) else None

    @property
    def file(self) -> AttachedFile | None:
        """The attachment that the user is looking at here."""
        return self.target if isinstance(self.target, AttachedFile) else None

    def on_focus(self) -> None:
        self.redraw()

    on_blur = on_focus

    def action_move(self, by: int) -> None:
        self.scroll_to_row(self.scroll_offset.y + by)

    def action_turn_page(self, by: int) -> None:
        self.action_move(by * max(2, self.size.height - 1))

    def action_open(self) -> None:
        if self.target is not None:
            self.post_message(Open(self.target))

    def point_at(self, row: int) -> None:
        """Put the cursor on a row that was clicked, if it can be there."""

    def redraw(self) -> None:
        super().redraw()
        title = self.title()
        if (title, self.role_styles) != self._titled_for:  # a new title repaints the whole pane
            self._titled_for = (title, self.role_styles)
            self.border_title = self.title_content(title)

    def title_content(self, title: Line) -> Content:
        return self.role_styles.content([(text[:200], role) for text, role in title])

    @property
    def row_width(self) -> int:
        return max(1, super().row_width - 1)  # the cursor has a column of its own

    def decorated(self, index: int, line: Line) -> Line:
        line = fit(line, self.row_width)
        if index != self.cursor_row:
            return [(" ", "text"), *line]
        if self.screen.focused is not self:
            return [("▸", "dim"), *line]
        return [(text, f"{role} selected") for text, role in [("▸", "accent"), *line]]

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._cursor_before_click = self.cursor_row if self.has_focus else None

    def on_click(self, event: events.Click) -> None:
        """A click on the row that is already selected opens it."""
        offset = event.get_content_offset(self)
        if offset is None or event.widget is not self:
            return
        row = self.scroll_offset.y + offset.y
        self.point_at(row)
        if row == self._cursor_before_click:
            self.action_open()
        self.post_message(Changed())


class SelectablePane(Pane):
    ALLOW_SELECT = True

    def selectable_rows(self) -> list[Line]:
        """Return all the rows that a selection's offsets refer to."""
        raise NotImplementedError

    def selectable_index(self, y: int) -> int:
        """Return the index in `selectable_rows` of the row that is drawn at `y`."""
        return self.scroll_offset.y + y

    def get_selection(self, selection: Selection) -> tuple[str, str] | None:
        left, top = selection.start or (0, 0)
        right, bottom = selection.end or (None, None)
        rows = self.selectable_rows()
        if bottom is None or bottom >= len(rows):
            right = None
            bottom = len(rows)
        text = unwrapped(rows[top : bottom + 1], left, right)
        return (text, "\n") if text else None

    def render_line(self, y: int) -> Strip:
        whole = super().render_line(y)
        if not self.text_selection and y >= len(self.selectable_rows()):
            return whole
        cursor_column = whole.crop(0, 1)
        strip = whole.crop(1)
        index = self.selectable_index(y)
        if self.text_selection and (span := self.text_selection.get_span(index)):
            strip = self._with_selection(strip, *span)
        return Strip.join([cursor_column, strip.apply_offsets(0, index)])

    def _with_selection(self, strip: Strip, start: int, end: int) -> Strip:
        """`start` and `end` count characters, and an end of -1 is that of the text."""
        text = strip.text.rstrip()
        first_cell = cell_len(text[:start])
        last_cell = cell_len(text if end < 0 else text[:end])
        if first_cell >= last_cell:
            return strip
        selected = Strip(self.role_styles.segments([(strip.crop(first_cell, last_cell).text, "accent reverse")]))
        return Strip.join([strip.crop(0, first_cell), selected, strip.crop(last_cell)])


class Tab(Pane):
    DEFAULT_CLASSES = "stacked"
    NAME: ClassVar[str]

    @property
    def subject(self) -> object:
        """What the preview shows."""
        raise NotImplementedError

    @property
    def attempt(self) -> Attempt | None:
        subject = self.subject
        return subject.survivor if isinstance(subject, Test) else self.session.telling_attempt(subject)

    @property
    def is_offered(self) -> bool:
        return True

    def badge(self) -> Line:
        """Return what follows this tab's name, whichever tab is shown."""
        return []

    def note(self) -> Line:
        """Return what follows the names of all the tabs while this tab is shown."""
        return []

    def title(self) -> Line:
        return [*chain.from_iterable(self._names().values()), *self.note()]

    def title_content(self, title: Line) -> Content:
        painted = self.role_styles.content
        parts = [
            painted(name).stylize(Style.from_meta({"@click": f"screen.show_tab({number})"}))
            for number, name in self._names().items()
        ]
        if note := self.note():
            parts.append(painted(note))
        return painted([(" ─ ", "border")]).join(parts)

    def _names(self) -> dict[int, Line]:
        tabs = [tab for tab in (self.parent.children if self.parent else ()) if isinstance(tab, Tab)]
        return {
            number: [(f"{number}:{tab.NAME}", "strong underline" if tab is self else "dim"), *tab.badge()]
            for number, tab in enumerate(tabs, 1)
            if tab.is_offered
        }


class RowList(Pane):
    _cursor = 0
    _followed: object = None
    _placeholder: tuple[Line, ...] = ()

    def count(self) -> int:
        raise NotImplementedError

    def entry(self, index: int) -> Line:
        raise NotImplementedError

    def when_empty(self) -> list[Line]:
        return []

    @property
    def cursor(self) -> int:
        return max(0, min(self._cursor, self.count() - 1))

    def put_cursor(self, index: int) -> None:
        self._cursor = index

    @property
    def cursor_row(self) -> int | None:
        return self.cursor if self.count() else None

    def prepare(self) -> int:
        if count := self.count():
            self._placeholder = ()
            return count
        self._placeholder = tuple(row for line in self.when_empty() for row in wrap(line, self.row_width))
        return len(self._placeholder)

    def row(self, index: int) -> Line:
        return self._placeholder[index] if self._placeholder else self.entry(index)

    def action_move(self, by: int) -> None:
        self.put_cursor(max(0, min(self.cursor + by, self.count() - 1)))
        self._followed = None

    def point_at(self, row: int) -> None:
        if row < self.count():
            self.put_cursor(row)

    def follow_cursor(self, rows: int) -> None:
        """Scroll to the cursor, but only once it has moved, so that the scroll bar can take the view elsewhere."""
        height = self.size.height
        top = self.scroll_offset.y
        if (self.cursor, height) != self._followed and not top <= self.cursor < top + height:
            top = self.cursor - height // 2  # scrolling by one row would send every row down a slow line at each key
        self._followed = (self.cursor, height)
        top = max(0, min(top, rows - height))
        if top != self.scroll_offset.y:
            self.scroll_to_row(top)
