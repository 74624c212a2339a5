"""A framed view that can have the focus: a pane of the main screen, or a page over it."""

from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content

from allure_tui.formats.attachments import AttachedFile
from allure_tui.model.attempt import Attempt
from allure_tui.text import Line
from allure_tui.text.wrap import fit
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
        """The one that the user is looking at here."""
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
