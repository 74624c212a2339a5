"""What a check reports: one finding for each kind of surprise, however many times it happened."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from allure_tui.model.attempt import Attempt


class Case(Struct):
    text: str
    attempts: Sequence[Attempt] = ()
    file: str = ""
    """For a case that has no attempt to point at."""
    hides_failure: bool = False


class Finding(Struct):
    code: str
    happened: str
    effect: str
    fix: str
    cases: list[Case]
    notes: Sequence[str] = ()
    """Figures that belong with the finding as a whole."""

    def __post_init__(self) -> None:
        self.cases.sort(key=lambda case: not case.hides_failure)

    @property
    def hides_failure(self) -> bool:
        return any(case.hides_failure for case in self.cases[:1])

    @property
    def files(self) -> list[str]:
        files = (file for case in self.cases for file in (case.file, *(attempt.file for attempt in case.attempts)))
        return list(dict.fromkeys(filter(None, files)))

    @property
    def message(self) -> str:
        examples = [*(" ".join(note.split()) for note in self.notes), *(case.text for case in self.cases[:3])]
        more = f"; and {len(self.cases) - 3:,} more" if len(self.cases) > 3 else ""
        listed = f" ({'; '.join(examples)}{more})" if examples else ""
        return f"{self.happened}{listed}. {self.effect}. {self.fix}."


def covers_a_failure(survivor: Attempt, others: Iterable[Attempt]) -> bool:
    return not survivor.failing and any(other.failing for other in others)
