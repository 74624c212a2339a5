"""The lines above and below the panes."""

from allure_tui.explorer.session import Session
from allure_tui.text import Line, Span
from allure_tui.text.wrap import wrap
from allure_tui.ui.lines.gate import verdict_line
from allure_tui.ui.lines.header import counts_line, scope_line
from allure_tui.ui.lines.keys import Hint, hints_line
from allure_tui.ui.widgets.line_view import LineView


class Header(LineView):
    """What is shown, where the playhead is, and the counts there."""

    def prepare(self) -> int:
        return 2

    def row(self, index: int) -> Line:
        return (scope_line, counts_line)[index](self.session, self.row_width)


class VerdictBar(LineView):
    """Stands in for the gate's pane while that is hidden."""

    def prepare(self) -> int:
        return 1

    def row(self, index: int) -> Line:
        return verdict_line(self.session)


class Footer(LineView):
    """A notice, or else the keys that matter now. Textual's own is rebuilt, slowly, at each change of focus."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._hints: list[Hint] = []
        self._notice: Span | None = None
        self._rows: list[Line] = []

    def offer(self, hints: list[Hint]) -> None:
        self._hints = hints

    def tell(self, notice: Span | None) -> None:
        self._notice = notice

    def prepare(self) -> int:
        if self._notice:
            most_rows = max(1, self.screen.size.height // 2)
            self._rows = wrap([self._notice], self.row_width)[:most_rows]
        else:
            self._rows = [hints_line(self._hints, self.row_width)]
        if len(self._rows) != self.size.height:
            self.styles.height = len(self._rows)
        return len(self._rows)

    def row(self, index: int) -> Line:
        return self._rows[index]
