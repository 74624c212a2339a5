"""How far the reading has come, and what could not be read."""

from msgspec import Struct, structs

from allure_tui.model.chunk import Chunk, Problem


class Inventory(Struct):
    problems: dict[str, Problem] = {}
    """By file."""
    omissions: list[Problem] = []
    """What the arguments name in vain."""
    announced: int = 0
    files_read: int = 0

    def add(self, chunk: Chunk) -> None:
        for file in chunk.removed:
            self.problems.pop(file, None)
        for problem in chunk.problems:
            self.problems[problem.file] = problem
        if chunk.omissions is not None:
            self.omissions = chunk.omissions
        self.announced += chunk.announced
        self.files_read += chunk.files_read

    def gave_nothing(self, file: str) -> bool:
        """Whether the file is known not to have been read."""
        problem = self.problems.get(file)
        return problem is not None and problem.kind != "allure3-skips"

    def problems_of(self, *kinds: str) -> list[Problem]:
        problems = (*self.problems.values(), *self.omissions)
        return [problem for problem in problems if problem.kind in kinds]

    def snapshot(self) -> "Inventory":
        """A view for another thread, which later chunks leave as it is."""
        return structs.replace(self, problems=self.problems.copy())
