"""The progress and the conclusion of a bisect."""

from collections.abc import Iterator
from typing import ClassVar

from allure_tui.explorer.session import Session
from allure_tui.report.bisect import conclusion_lines, observation_line, opening
from allure_tui.rerun.bisect import Bisection
from allure_tui.text import Line
from allure_tui.ui.base.document import Document

_RUNS_IN_VIEW = 10


class BisectPage(Document):
    HINTS: ClassVar[tuple[str, ...]] = ("S", "down", "enter", "y", "escape")
    FOLLOWS: ClassVar[tuple[str, ...]] = ("reruns",)

    def __init__(self, session: Session, bisection: Bisection, error: str = "") -> None:
        super().__init__(session)
        self.bisection = bisection
        self._error = error

    def title(self) -> Line:
        hint = [(" ─ ", "border"), ("y copies the command", "dim")] if self.bisection.command else []
        return [("Bisect", "strong"), *hint]

    def lines(self, width: int) -> Iterator[Line]:
        bisection = self.bisection
        runs = [observation_line(number, each) for number, each in enumerate(bisection.observations.copy(), 1)]
        if bisection.conclusion:
            yield from conclusion_lines(bisection)
            yield from runs
            return
        yield [(opening(bisection), "text")]
        yield []
        yield from runs[-_RUNS_IN_VIEW:]
        yield (
            [(self._error, "warning")]
            if self._error
            else [(f"run {len(runs) + 1:>2}  ", "dim"), ("running…", "accent")]
        )
