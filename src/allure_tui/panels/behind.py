"""The attempts that a rule counts at the cursor, retracted ones included."""

from collections.abc import Callable

import numpy as np

from allure_tui.explorer.session import Session
from allure_tui.gate.rules import MetricRule, Rule
from allure_tui.model.attempt import Attempt
from allure_tui.panels.panel import ListPanel
from allure_tui.replay.columns import Numbers
from allure_tui.report.parts import title_spans
from allure_tui.report.wrap import spread
from allure_tui.text import GLYPHS, Line, duration


class BehindPanel(ListPanel):
    hints = "enter a w escape"

    def __init__(self, session: Session, rule: Callable[[], Rule]) -> None:
        self._session, self._rule = session, rule
        self._made_for: object = None
        self._found: Numbers = np.zeros(0, int)

    @property
    def _arrivals(self) -> Numbers:
        view, position, rule = self._session.view, self._session.position, self._rule()
        if (view, position, rule) != self._made_for:
            self._made_for, self._found = (view, position, rule), view.behind(rule, position)
        return self._found

    def title(self) -> Line:
        return [(f"Behind {self._rule().name}", "strong")]

    def count(self) -> int:
        return len(self._arrivals)

    @property
    def target(self) -> Attempt | None:
        return self._session.view.run.store.attempts[self._arrivals[self.cursor]] if self.count() else None

    def row(self, index: int, width: int) -> Line:
        view, arrival = self._session.view, int(self._arrivals[index])
        attempt, retry = view.run.store.attempts[arrival], int(view.superseded_at[arrival])
        fate = (f", retracted at {retry + 1:,}", "flip")
        if retry >= self._session.position:
            fate = (f", {duration(attempt.duration)}", "dim")
        left = [(f"{GLYPHS[attempt.status]} ", attempt.status), *title_spans(attempt)]
        return spread(left, [(f" at {arrival + 1:,}", "dim"), fate], width)

    def when_empty(self) -> list[Line]:
        if isinstance(rule := self._rule(), MetricRule):
            files = [file.file for file in self._session.run.metrics if rule.metric in file.values]
            return [[(text, "text")] for text in files[:100] or [f"No file has a sample of {rule.metric}."]]
        return [[("No test counts against this rule, up to here.", "dim")]]
