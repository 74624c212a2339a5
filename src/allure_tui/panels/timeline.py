"""The selected rule across the arrivals, and the verdict in each standard order."""

from allure_tui.explorer.session import Session
from allure_tui.panels.gate import GatePanel
from allure_tui.panels.panel import Panel
from allure_tui.text import Line
from allure_tui.ui.lines.chart import LEGEND, Chart


class TimelinePanel(Panel):
    hints = "space right b n=flip o B + ] t=switch"

    def __init__(self, session: Session, gate: GatePanel) -> None:
        self._session, self._gate = session, gate
        self._chart: Chart | None = None

    def title(self) -> Line:
        return [("Timeline", "strong"), (f" {self._gate.target.name}", "text")]

    def note(self) -> Line:
        cramped = self._chart and self._chart.size[0] < 72
        return [entry for entry in LEGEND if not (cramped and "limit" in entry[0])]

    def draw(self, width: int, height: int) -> list[Line]:
        view = self._session.view
        if not view.size or not (track := view.tracks.get(self._gate.target)):
            self._chart = None
            return [[("This rule is not evaluated." if view.size else "No result has been read yet.", "dim")]]
        if not self._chart or (self._chart.track, self._chart.size) != (track, (width, height - 1)):
            self._chart = Chart(track, width, height - 1)
        return [*self._chart.lines(self._session.position), self._orders(width)]

    def _orders(self, width: int) -> Line:
        if not (analysis := self._session.analysis.result):
            return [("order  …", "dim")]
        line, gap = [("order", "dim")], "  " if width >= 76 else " "
        for order, red in analysis.red_by_order.items():
            glyph, word, role = ("✗", "red", "failed") if red else ("✓", "green", "passed")
            name = (f"{gap}[{order}]", "strong") if order == self._session.order else (f"{gap}{order}", "text")
            line += [name, (f" {glyph} {word} " if width > 120 else gap[1:] + glyph, role)]
        return line

    def move(self, by: int) -> None:
        self._gate.move(by)

    def click(self, x: int, y: int) -> None:
        if self._chart:
            self._session.go_to(self._chart.position_at(x))
