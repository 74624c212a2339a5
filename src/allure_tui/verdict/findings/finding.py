"""What a check reports: one finding for each kind of surprise, however many times it happened."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from allure_tui.model.attempt import Attempt
from allure_tui.model.chunk import Problem
from allure_tui.verdict.findings.codes import OF_UNREAD_FILES
from allure_tui.verdict.run import Run

_CASES_IN_MESSAGE = 3


class Case(Struct):
    """One occurrence of a finding."""

    text: str
    attempts: Sequence[Attempt] = ()
    """The attempts that the case is about. Choosing the case on the screen leads to the last of them."""
    file: str = ""
    """The file that the case is about, if that is not simply the file of its attempts."""
    hides_failure: bool = False

    @classmethod
    def of_problem(cls, problem: Problem, hides_failure: bool = False) -> "Case":
        """Return a case that names a file or an input, and says what is wrong with it."""
        return cls(f"{problem.file}: {problem.reason}", file=problem.file, hides_failure=hides_failure)


class Finding(Struct):
    """What `happened`, its `effect` on the counts and the `fix`. Each is written without its last full stop."""

    code: str
    happened: str
    effect: str
    fix: str
    cases: list[Case]
    """The cases that hide a failure are moved to the front."""
    notes: Sequence[str] = ()
    """Figures that belong with the finding as a whole."""
    each_case_matters: bool = False
    """Whether every case must be listed, because a few examples would not say enough."""

    def __post_init__(self) -> None:
        self.cases.sort(key=lambda case: not case.hides_failure)

    @property
    def hides_failure(self) -> bool:
        """Whether any of the cases hides a failure."""
        return bool(self.cases) and self.cases[0].hides_failure

    def is_about(self, attempts: Iterable[Attempt]) -> bool:
        wanted = set(attempts)
        return any(not wanted.isdisjoint(case.attempts) for case in self.cases)

    @property
    def files(self) -> list[str]:
        """Every file that a case is about, once."""
        files = []
        for case in self.cases:
            if case.file:
                files.append(case.file)
            files += [attempt.file for attempt in case.attempts]
        return list(dict.fromkeys(files))

    @property
    def message(self) -> str:
        """The whole finding as one paragraph, with its notes and its first few cases."""
        examples = [" ".join(note.split()) for note in self.notes]
        examples += [case.text for case in self.cases[:_CASES_IN_MESSAGE]]
        left_out = len(self.cases) - _CASES_IN_MESSAGE
        if left_out > 0:
            examples.append(f"and {left_out:,} more")
        listed = f" ({'; '.join(examples)})" if examples else ""
        return f"{self.happened}{listed}. {self.effect}. {self.fix}."


def flagged_by(findings: Iterable[Finding]) -> set[Attempt]:
    cases = (case for finding in findings for case in finding.cases)
    return {attempt for case in cases for attempt in case.attempts}


def consequence(run: Run, code: str) -> str:
    """Return the clause that ends a finding's effect: that the gate cannot pass, or that the user allowed this."""
    return ", which you have allowed" if run.allows(code) else ", so the gate cannot pass"


def way_out(run: Run, code: str) -> str:
    """Return the sentence that ends a finding's fix with the flag that accepts it, unless that flag was given."""
    if run.allows(code):
        return ""
    if code in OF_UNREAD_FILES:
        return ". To judge only the rest, pass --allow-unreadable"
    flag = "--allow-empty" if code == "empty-input" else f"--allow {code}"
    return f". To ignore this, pass {flag}"
