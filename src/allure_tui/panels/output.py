"""What the test command prints."""

from allure_tui.panels.panel import Panel, wrapped
from allure_tui.runner.command import Command
from allure_tui.runner.output import Output
from allure_tui.text import Line
from allure_tui.ui.lines.detail import LongText


class OutputPanel(Panel):
    hints = "down enter z t=switch"

    def __init__(self, command: Command, output: Output) -> None:
        self._command, self._output = command, output
        self._held: list[str] = []
        """The lines as they were when the user scrolled back, which new ones must not move."""
        self._back = 0

    def title(self) -> Line:
        return [("Output", "strong")]

    def note(self) -> Line:
        code = self._command.process.returncode
        role = "accent" if code is None else "failed" if code else "passed"
        return [("G to follow · " * bool(self._back), "warning"), (f"the command {self._command.outcome}", role)]

    def _lines(self) -> list[str]:
        lines = self._held if self._back else list(self._output.lines)
        return lines if lines[-1] else lines[:-1]

    def draw(self, width: int, height: int) -> list[Line]:
        lines = self._lines()
        start = max(0, len(lines) - self._back - height)
        self.extent = start, height, len(lines)
        rows = wrapped([[(line.expandtabs(4), "text")] for line in lines[start : start + height]], width)
        return rows[:height] if self._back and not start else rows[-height:]

    def move(self, by: int) -> None:
        if not self._back:
            self._held = list(self._output.lines)
        self._back = max(0, min(self._back - by, len(self._lines()) - self.height))

    @property
    def target(self) -> LongText:
        return LongText("Output", "\n".join(list(self._output.lines)))
