"""One attempt in full, and which of its steps are unfolded."""

from collections.abc import Iterable
from functools import cached_property, partial

from allure_tui.explorer.job import Job
from allure_tui.explorer.session import Session
from allure_tui.formats.details import read_detail
from allure_tui.model.attempt import FAILING, Attempt
from allure_tui.model.detail import Attachment, Fixtures, Step


class AttemptDetail:
    def __init__(self, session: Session, attempt: Attempt) -> None:
        """Reads the attempt's file. Raises Unreadable."""
        self.attempt = attempt
        self.content = read_detail(attempt)
        self.opened = path_to_failure(self.content.body.steps)
        self._session = session
        self._containers = session.containers
        self._fixtures: Job[Fixtures] = Job(session.background, takes_turns=False)

    @cached_property
    def siblings(self) -> list[Attempt]:
        """All attempts at its test, oldest first."""
        arrival = self._session.arrival_of(self.attempt)
        return [self.attempt] if arrival is None else self._session.view.run.store.test(arrival).attempts

    def attachments(self, fixtures: Fixtures | None) -> list[Attachment]:
        """Those of the test and its steps, and then those of its tear-down and set-up."""
        steps = [self.content.body, *(fixtures.afters + fixtures.befores if fixtures else ())]
        return [attachment for step in steps for attachment in step.all_attachments]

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
        if self.content.fixtures:
            return self.content.fixtures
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
