"""How far the reading has come, what could not be read, and what went wrong outside tests."""

from os.path import basename

from msgspec import Struct, structs

from allure_tui.formats.asides import is_aside
from allure_tui.model.attempt import File
from allure_tui.model.chunk import Chunk, Problem
from allure_tui.model.mishap import Mishap


class Inventory(Struct):
    problems: dict[str, Problem] = {}
    """By file."""
    omissions: list[Problem] = []
    """What the arguments name in vain."""
    mishaps: dict[File, list[Mishap]] = {}
    announced: int = 0
    files_read: int = 0
    has_reports: bool = False

    def add(self, chunk: Chunk) -> None:
        for file in chunk.removed:
            self.problems.pop(file, None)
        if chunk.removed:
            self.mishaps = {file: found for file, found in self.mishaps.items() if file.shown not in chunk.removed}
        self.mishaps.update(chunk.mishaps)
        for problem in chunk.problems:
            self.problems[problem.file] = problem
        if chunk.omissions is not None:
            self.omissions = chunk.omissions
        self.announced += chunk.announced
        self.files_read += chunk.files_read
        self.has_reports |= chunk.has_reports

    def gave_nothing(self, file: str) -> bool:
        """Whether the file is known to have given neither attempts nor metrics."""
        if is_aside(basename(file)):
            return True
        problem = self.problems.get(file)
        return problem is not None and problem.kind != "allure3-skips"

    def problems_of(self, *kinds: str) -> list[Problem]:
        problems = (*self.problems.values(), *self.omissions)
        return [problem for problem in problems if problem.kind in kinds]

    def snapshot(self) -> "Inventory":
        """A view for another thread, which later chunks leave as it is."""
        return structs.replace(self, problems=self.problems.copy(), mishaps=self.mishaps.copy())
