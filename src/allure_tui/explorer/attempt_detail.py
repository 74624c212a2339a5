"""One attempt in full, and which of its steps are unfolded."""

from collections.abc import Iterable

from allure_tui.formats.attachments import AttachedFile, inspect
from allure_tui.formats.containers import Containers
from allure_tui.formats.details import read_detail
from allure_tui.model.attempt import FAILING, Attempt
from allure_tui.model.detail import Attachment, Fixtures, Step

_MOST_LOOKED_AT = 1000


class AttemptDetail:
    def __init__(self, attempt: Attempt) -> None:
        """Reads the attempt's file, which may take long. Raises Unreadable."""
        self.attempt = attempt
        self.content = read_detail(attempt)
        self.fixtures = self.content.fixtures
        """None until they are added, if they lie in containers."""
        self.opened = path_to_failure(self.content.body.steps)

    def add_fixtures(self, fixtures: Fixtures) -> None:
        self.fixtures = fixtures
        self.opened |= path_to_failure(fixtures.befores + fixtures.afters)

    def attachments(self) -> list[Attachment]:
        """Return those of the test and its steps, and then those of its tear-down and set-up."""
        steps = [self.content.body, *(self.fixtures.afters + self.fixtures.befores if self.fixtures else ())]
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

    def toggle(self, step: Step) -> None:
        self.opened ^= {step}


def images_of(attempt: Attempt, containers: Containers) -> list[AttachedFile]:
    """Return all its images, those of its fixtures too. Raises Unreadable."""
    detail = AttemptDetail(attempt)
    detail.add_fixtures(detail.fixtures or containers.fixtures_of(attempt))
    files = (inspect(attempt.folder, each, attempt.file) for each in detail.attachments()[:_MOST_LOOKED_AT])
    return [file for file in files if file.is_image]


def path_to_failure(steps: Iterable[Step]) -> set[Step]:
    """The steps to unfold, so that every failure is in view."""
    opened: set[Step] = set()
    for step in steps:
        inner = path_to_failure(step.steps)
        if inner or step.status in FAILING:
            opened |= inner | {step}
    return opened
