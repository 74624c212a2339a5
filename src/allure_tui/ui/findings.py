"""The tab of findings."""

from collections.abc import Iterator
from typing import ClassVar

from allure_tui.model.attempt import Attempt
from allure_tui.model.store import Test
from allure_tui.model.text import Line
from allure_tui.report.parts import MOST_LISTED, finding_lines
from allure_tui.ui.base.document import Document
from allure_tui.ui.base.pane import Tab
from allure_tui.ui.base.state import Followed, State

_MOST_CASES = 200


class FindingsTab(Tab, Document):
    NAME = "Findings"
    HINTS: ClassVar[tuple[str, ...]] = ("down", "enter", "c", "z", "escape")
    FOLLOWS: ClassVar[Followed] = (State.findings, State.view, State.position, State.is_replay, State.tests_are_running)

    def badge(self) -> Line:
        findings = self.session.analyses.findings
        if not findings or not findings.all:
            return []
        return [(f" ⚑ {len(findings.all)}", "failed" if findings.all[0].hides_failure else "warning")]

    @property
    def attempt(self) -> Attempt | None:
        return self.target if isinstance(self.target, Attempt) else None

    @property
    def subject(self) -> Test | None:
        return self.session.test_of(self.attempt) if self.attempt else None

    def lines(self, width: int) -> Iterator[Line]:
        findings = self.session.analyses.findings
        if not findings:
            yield [("Looking…", "dim")]
            return
        pending = self.session.view.run.problems_of("pending")
        for problem in pending[:MOST_LISTED]:
            yield [(f"{problem.file} is pending: {problem.reason}.", "warning")]
        for number, finding in enumerate(findings.all):
            if number or pending:
                yield []
            yield from finding_lines(finding, _MOST_CASES, indent="")
        if not findings.all and not pending:
            yield [("Nothing surprising: every file was read, and no two tests were taken for one.", "dim")]
