"""A pane whose text can be selected with the mouse."""

from rich.cells import cell_len
from textual.selection import Selection
from textual.strip import Strip

from allure_tui.text import Line
from allure_tui.text.wrap import unwrapped
from allure_tui.ui.base.pane import Pane


class SelectablePane(Pane):
    ALLOW_SELECT = True

    def selectable_rows(self) -> list[Line]:
        """The rows that a selection's offsets count, from the first."""
        raise NotImplementedError

    def selectable_index(self, y: int) -> int:
        """The place among those of the row that is drawn at `y`."""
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
