"""One attempt in full, and which of its steps are unfolded."""

from collections.abc import Iterable
from functools import partial

from allure_tui.explorer.job import Job
from allure_tui.explorer.session import Session
from allure_tui.formats.details import read_detail
from allure_tui.model.attempt import FAILING, Attempt
from allure_tui.model.detail import Fixtures, Step


class AttemptDetail:
    def __init__(self, session: Session, attempt: Attempt) -> None:
        """Reads the attempt's file. Raises Unreadable."""
        self.attempt = attempt
        self.content = read_detail(attempt)
        self.opened = path_to_failure(self.content.body.steps)
        arrival = session.arrival_of(attempt)
        self.siblings = [attempt] if arrival is None else session.view.run.store.test(arrival).attempts
        self._containers = session.containers
        self._fixtures: Job[Fixtures] = Job(session.background, takes_turns=False)

    @property
    def failed_step(self) -> Step | None:
        """The innermost one on the first path to a failure."""
        found = None
        steps = self.content.body.steps
        while step := next((each for each in steps if each in self.opened), None):
            if step.status in FAILING:
                found = step
            steps = step.steps
        return found

    def fixtures(self) -> Fixtures | None:
        """None until the directory's containers have been read, which the first call starts in a thread."""
        read = partial(self._containers.fixtures_of, self.attempt)
        just_read = self._fixtures.want("fixtures", True, prepare=lambda: read)
        fixtures = self._fixtures.result
        if just_read and fixtures:
            self.opened |= path_to_failure(fixtures.befores + fixtures.afters)
        return fixtures

    def toggle(self, step: Step) -> None:
        self.opened ^= {step}

    def close(self) -> None:
        self._fixtures.drop()


def path_to_failure(steps: Iterable[Step]) -> set[Step]:
    """The steps to unfold, so that every failure is in view."""
    opened: set[Step] = set()
    for step in steps:
        inner = path_to_failure(step.steps)
        if inner or step.status in FAILING:
            opened |= inner | {step}
    return opened
