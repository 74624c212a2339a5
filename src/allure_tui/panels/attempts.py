"""The attempts at the selected test, and the message of the one under the cursor."""

from collections.abc import Callable

from allure_tui.explorer.session import Session
from allure_tui.model.attempt import Attempt
from allure_tui.panels.panel import ListPanel, clipped
from allure_tui.report.wrap import spread
from allure_tui.retries.store import Test
from allure_tui.text import Line, duration, plural, status_span


class AttemptsPanel(ListPanel):
    hints = "enter c w a y p Y"

    def __init__(self, session: Session, selected: Callable[[], int | None]) -> None:
        """`selected` gives the arrival of any attempt at the test."""
        self._session, self._selected = session, selected
        self._made_for: object = None
        self._test: Test | None = None
        self._chosen: Attempt | None = None

    @property
    def test(self) -> Test | None:
        view, position, arrival = self._session.view, self._session.position, self._selected()
        if (view, position, arrival) != self._made_for:
            self._made_for, store = (view, position, arrival), view.run.store
            self._test = (
                None if arrival is None or store.test_of[arrival] >= position else store.test(arrival, position)
            )
        return self._test

    def title(self) -> Line:
        return [(self.test.survivor.name if self.test else "Attempts", "strong")]

    def note(self) -> Line:
        return [(plural(self.count(), "attempt"), "dim")] if self.count() > 1 else []

    def count(self) -> int:
        return len(self.test.arrivals) if self.test else 0

    @property
    def cursor(self) -> int:
        attempts = self.test.attempts if self.test else []
        return attempts.index(self._chosen) if self._chosen in attempts else max(0, len(attempts) - 1)

    def put_cursor(self, index: int) -> None:
        self._chosen = self.test.attempts[index] if self.test else None

    @property
    def target(self) -> Attempt | None:
        return self.test.attempts[self.cursor] if self.test else None

    def row(self, index: int, width: int) -> Line:
        assert self.test
        attempt, arrival = self.test.attempts[index], self.test.oldest_first[index]
        status, role = status_span(attempt.status)
        line = [
            (f"{index + 1:>{len(str(self.count()))}}  ", "dim"),
            (f"{status:<11}", role),
            (f"arrival {arrival + 1:<{len(f'{self._session.view.size:,}')},}  ", "text"),
            ("shown in report", "accent") if attempt is self.test.survivor else ("superseded", "dim"),
            (f" · {attempt.resolution}" if attempt.resolution else "", "warning"),
            (" · marked" * (attempt is self._session.marked), "flip"),
        ]
        return spread(line, [(f" {duration(attempt.duration)}", "dim")], width)

    def draw(self, width: int, height: int) -> list[Line]:
        rows = self.rows(width, max(1, height - height // 3 if (message := self._message(height)) else height))
        message = clipped(message, width, height - len(rows))
        if not rows:
            return [[("No test is selected.", "dim")]]
        return [*rows, *[[]] * (0 < len(message) < height - len(rows)), *message]

    def _message(self, height: int) -> list[Line]:
        """For a pass, that of the failure before it."""
        earlier = self.test.attempts[: self.cursor + 1] if self.test else []
        if (index := next((n for n in reversed(range(len(earlier))) if earlier[n].message.strip()), None)) is None:
            return []
        attempt, own = earlier[index], index == len(earlier) - 1
        role: str = attempt.status if own and attempt.failing else "text"
        lines = [[(row.expandtabs(4), role)] for row in attempt.message.splitlines() if row.strip()][: height + 1]
        return lines if own else [[(f"Attempt {index + 1}: ", "dim"), *lines[0]], *lines[1:]]
