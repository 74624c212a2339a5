"""One attempt in full, and which of its steps are unfolded."""

import os
import shlex
from collections.abc import Iterable

from allure_tui.analysis.evidence import evidence_of
from allure_tui.analysis.source_files import SourceLine, failing_line
from allure_tui.execute.pytest_command import is_of_pytest, node_id_of
from allure_tui.formats.attachments import AttachedFile, inspect
from allure_tui.formats.containers import Containers
from allure_tui.formats.registry import read_detail
from allure_tui.model.attempt import FAILING, Attempt
from allure_tui.model.detail import Attachment, Fixtures, Step
from allure_tui.model.errors import InputError

_MOST_LOOKED_AT = 1000

_TAKE_THE_LINE_AFTER_A_COLON = {"code": ["-g"], "codium": ["-g"], "cursor": ["-g"], "hx": [], "subl": [], "zed": []}


class AttemptDetail:
    def __init__(self, attempt: Attempt) -> None:
        """Reads the attempt's file, which may take long. Raises Unreadable."""
        self.attempt = attempt
        self.content = read_detail(attempt)
        self.evidence = evidence_of(attempt, self.content.body)
        self.fixtures = self.content.fixtures
        """Fixtures that lie in containers are None until `add_fixtures` is called."""
        self.opened = path_to_failure(self.content.body.steps)

    def add_fixtures(self, fixtures: Fixtures) -> None:
        self.fixtures = fixtures
        self.opened |= path_to_failure(fixtures.befores + fixtures.afters)

    def attachments(self) -> list[Attachment]:
        """Return the attachments of the test and its steps, and then those of its tear-down and set-up."""
        steps = [self.content.body, *(self.fixtures.afters + self.fixtures.befores if self.fixtures else ())]
        return [attachment for step in steps for attachment in step.all_attachments]

    def count_images(self) -> int:
        """Count the attachments that are images by their types or their names. No file is opened."""
        files = (AttachedFile(each.name, each.type, each.source) for each in self.attachments()[:_MOST_LOOKED_AT])
        return sum(file.is_image for file in files)

    @property
    def failed_step(self) -> Step | None:
        """The innermost step on the first path to a failure."""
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
    """Return the images of an attempt and of its fixtures. Raises Unreadable."""
    detail = AttemptDetail(attempt)
    detail.add_fixtures(detail.fixtures or containers.fixtures_of(attempt))
    files = (inspect(attempt.folder, each, attempt.file) for each in detail.attachments()[:_MOST_LOOKED_AT])
    return [file for file in files if file.is_image]


def path_to_failure(steps: Iterable[Step]) -> set[Step]:
    """Return the steps to unfold, so that every failure is in view."""
    opened: set[Step] = set()
    for step in steps:
        inner = path_to_failure(step.steps)
        if inner or step.status in FAILING:
            opened |= inner | {step}
    return opened


def editor_command(attempt: Attempt) -> list[str]:
    """Return the command that opens the user's editor at the line that failed. Raises InputError."""
    place = failing_line(attempt) or _file_of(attempt)
    if place is None:
        raise InputError("This test's trace names no file under the working directory.")
    try:
        editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "")
    except ValueError:
        editor = []
    if not editor:
        raise InputError(f"Set VISUAL or EDITOR to an editor, to open {place.file}:{place.line}.")

    path = os.path.abspath(place.file)  # so that no name can pass for an option
    options = _TAKE_THE_LINE_AFTER_A_COLON.get(os.path.basename(editor[0]))
    return [*editor, f"+{place.line}", path] if options is None else [*editor, *options, f"{path}:{place.line}"]


def _file_of(test: Attempt) -> SourceLine | None:
    node_id = node_id_of(test) if is_of_pytest(test) else None
    return SourceLine(node_id.partition("::")[0], 1) if node_id else None
