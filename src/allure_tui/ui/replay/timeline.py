"""The selected rule across the arrivals, and the verdict in each standard order."""

from typing import ClassVar

from textual import events

from allure_tui.explorer.session import Session
from allure_tui.text import GLYPHS, Line
from allure_tui.ui.base.pane import FAR, Pane
from allure_tui.ui.messages import Changed
from allure_tui.ui.replay.chart import LEGEND, Chart

_WIDTH_FOR_WHOLE_LEGEND = 76


class Timeline(Pane):
    HINTS: ClassVar[tuple[str, ...]] = ("space", "right", "b", "n", "o", "B", "plus", "t")

    def __init__(self, session: Session, id: str) -> None:
        super().__init__(session, id)
        self._chart: Chart | None = None
        self._rows: list[Line] = []

    def title(self) -> Line:
        cramped = self.size.width < _WIDTH_FOR_WHOLE_LEGEND
        legend = [entry for entry in LEGEND if not (cramped and "limit" in entry[0])]
        return [("Timeline", "strong"), (f" {self.session.rule.name}", "text"), (" ─ ", "border"), *legend]

    def prepare(self) -> int:
        view = self.session.view
        track = view.tracks.get(self.session.rule)
        size = (self.row_width, self.size.height - 1)
        if not view.size or not track:
            self._chart = None
            self._rows = [[("This rule is not evaluated." if view.size else "No result has been read yet.", "dim")]]
            return 1
        if not self._chart or self._chart.track is not track or self._chart.size != size:
            self._chart = Chart(track, *size)
        self._rows = [*self._chart.lines(self.session.position), _orders_line(self.session, self.row_width)]
        return min(len(self._rows), self.size.height)

    def row(self, index: int) -> Line:
        return self._rows[index]

    def action_move(self, by: int) -> None:
        """Home and End go along the timeline, and the other keys through the rules."""
        if abs(by) == FAR:
            self.session.go_to(by)
        else:
            self.session.select_rule(self.session.rule_index + by)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        self._scrub(event)

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if event.button == 1:
            self._scrub(event)

    def on_mouse_scroll_down(self) -> None:
        self._go_to(self.session.position + 1)

    def on_mouse_scroll_up(self) -> None:
        self._go_to(self.session.position - 1)

    def _scrub(self, event: events.MouseEvent) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and self._chart:
            self._go_to(self._chart.position_at(offset.x - 1))

    def _go_to(self, position: int) -> None:
        self.session.go_to(position)
        self.post_message(Changed())


def _orders_line(session: Session, width: int) -> Line:
    """The replay's verdict in each standard order."""
    analysis = session.analyses.gate
    if not analysis or session.tests_are_running:
        return [("order  …", "dim")]
    gap = "  " if width >= 76 else " "
    line = [("order", "dim")]
    for order, red in analysis.red_by_order.items():
        is_chosen = order == session.options.order
        line.append((f"{gap}[{order}]", "strong") if is_chosen else (f"{gap}{order}", "text"))
        role = "failed" if red else "passed"
        if width > 120:
            line.append((f" {GLYPHS[role]} {'red' if red else 'green'} ", role))
        else:
            line.append((gap[1:] + GLYPHS[role], role))
    return line
