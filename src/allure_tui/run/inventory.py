"""How far the reading has come, what could not be read, and what went wrong outside tests."""

from os.path import basename

from msgspec import Struct, structs

from allure_tui.formats.names import is_generated
from allure_tui.formats.sidecar_files import is_sidecar
from allure_tui.model.attempt import Attempt, File
from allure_tui.model.chunk import Chunk, Problem
from allure_tui.model.outside_error import OutsideTestError


class Inventory(Struct):
    problems: dict[str, Problem] = {}
    """By file."""
    omissions: list[Problem] = []
    """What the arguments name in vain."""
    outside_errors: dict[File, list[OutsideTestError]] = {}
    announced: int = 0
    files_read: int = 0
    has_reports: bool = False
    has_losses: bool = False
    overwritten: list[Attempt] = []
    """The last attempt at each test in the files that the test command wrote, and then wrote again or removed."""
    command_passed: bool = False

    def add(self, chunk: Chunk) -> None:
        for file in chunk.removed:
            self.problems.pop(file, None)
        if chunk.removed:
            self.outside_errors = {
                file: found for file, found in self.outside_errors.items() if file.shown not in chunk.removed
            }
        self.outside_errors.update(chunk.outside_errors)
        for problem in chunk.problems:
            self.problems[problem.file] = problem
        if chunk.omissions is not None:
            self.omissions = chunk.omissions
        self.announced += chunk.announced
        self.files_read += chunk.files_read
        self.has_reports |= chunk.has_reports
        self.has_losses |= chunk.has_losses

    def gave_nothing(self, file: str) -> bool:
        """Whether the file is known to have given neither attempts nor metrics."""
        name = basename(file)
        if is_sidecar(name) and is_generated(name):
            return True
        return file in self.problems and self.problems[file].kind != "header"

    def problems_of(self, *kinds: str) -> list[Problem]:
        problems = (*self.problems.values(), *self.omissions)
        return list(dict.fromkeys(problem for problem in problems if problem.kind in kinds))

    def snapshot(self) -> "Inventory":
        """A view for another thread, which later chunks leave as it is."""
        return structs.replace(self, problems=self.problems.copy(), outside_errors=self.outside_errors.copy())
