"""The page of one attempt, read from disk when it is opened."""

from collections.abc import Iterable

from allure_tui.explorer.job import Job, Work
from allure_tui.explorer.session import Session
from allure_tui.formats.details import read_detail
from allure_tui.model.attempt import FAILING, Attempt
from allure_tui.model.detail import Fixtures, Step
from allure_tui.panels.page import Page
from allure_tui.text import Line
from allure_tui.ui.lines.detail import detail_lines, path_to_failure


class DetailPage(Page):
    hints = "down enter right=attempts c w y p Y escape"

    def __init__(self, session: Session, attempt: Attempt) -> None:
        """Raises Unreadable."""
        super().__init__("Detail", self._listed)
        self._session, self.attempt, self._detail = session, attempt, read_detail(attempt)
        self._fixtures: Job[Fixtures] = Job(session.background, takes_turns=False)
        self._opened: set[Step] = set()
        self._open_failure(self._detail.body.steps)
        arrival = session.arrival_of(attempt)
        self.siblings = [attempt] if arrival is None else session.view.run.store.test(arrival).attempts

    def note(self) -> Line:
        return [(f"attempt {self.siblings.index(self.attempt) + 1:,} of {len(self.siblings):,}", "dim")]

    def toggle(self, step: Step) -> None:
        self._opened ^= {step}
        self.renew(at=step)

    def work(self) -> bool:
        if changed := self._fixtures.want("fixtures", True, self._read_fixtures):
            found = self._fixtures.result or Fixtures()
            self._opened |= path_to_failure(found.befores + found.afters)
            self.renew(at=self._wanted)
        return changed

    def close(self) -> None:
        self._fixtures.drop()

    def _read_fixtures(self) -> Work[Fixtures]:
        return lambda: self._session.containers.fixtures_of(self.attempt)

    def _open_failure(self, steps: list[Step]) -> None:
        self._opened |= path_to_failure(steps)
        while step := next((each for each in steps if each in self._opened), None):
            if step.status in FAILING:
                self.renew(at=step)
            steps = step.steps

    def _listed(self, width: int) -> Iterable[Line]:
        return detail_lines(self.attempt, self._detail, self._fixtures.result, self._opened)
