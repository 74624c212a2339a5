"""Keys that copy what is in view, or write it out for a colleague or a rerun."""

import asyncio
import os
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType

from allure_tui.errors import Unreadable
from allure_tui.explorer.evidence import telling_attempt
from allure_tui.explorer.test_list import Heading
from allure_tui.findings.checks import find
from allure_tui.formats.attachments import AttachedFile
from allure_tui.formats.details import read_detail
from allure_tui.gate.verdict import judge
from allure_tui.history.past import Name
from allure_tui.history.trends import Trend
from allure_tui.model.fields import Link
from allure_tui.report.markdown import run_markdown
from allure_tui.report.trends import mute_rule_for
from allure_tui.retries.dialects import ALLURE3
from allure_tui.run.run import Run
from allure_tui.text import first_line, plural, sanitise
from allure_tui.triage.destination import TEST_PLAN, check_destination
from allure_tui.triage.muting import mute_rule, pasteable
from allure_tui.triage.testplan import write_plan
from allure_tui.ui.screens.panes import PanesScreen
from allure_tui.ui.widgets.image_page import ImagePage
from allure_tui.ui.widgets.prompt import Request
from allure_tui.ui.widgets.text_page import TextPage

_MOST_COPIED = 70_000
"""Terminals drop a longer OSC 52 sequence without a word."""
_MOST_TESTS_COPIED = 200


class HandingOnKeys(PanesScreen):
    SECTION = "Hand it on"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "copy", "copy", tooltip="Copy what is in view: a name, a cause with its tests, or a text"),
        Binding("p", "copy_path", "path", tooltip="Copy the path of the attachment, or of the result file"),
        Binding("Y", "copy_trace", "trace", tooltip="Copy the message and trace"),
        Binding("M", "copy_markdown", "Markdown", tooltip="Copy a report of the run, in Markdown"),
        Binding("u", "copy_mute_rule", "mute rule", tooltip="Copy a rule that mutes the test, for the allurerc"),
        Binding("P", "write_plan", "rerun", tooltip="Write a test plan of the filtered list, or of the failures"),
    ]

    @property
    def _file_in_view(self) -> AttachedFile | None:
        front = self.front
        if isinstance(front, TextPage | ImagePage):
            return front.file
        return front.target if isinstance(front.target, AttachedFile) else None

    def action_copy(self) -> None:
        front = self.front
        target = front.target
        file = self._file_in_view
        if isinstance(front, TextPage):
            self._copy("text", front.text(_MOST_COPIED + 1))
        elif file:
            self._copy_attachment(file)
        elif isinstance(target, Link):
            self._copy("address", target.url)
        elif isinstance(target, Heading):
            self._copy_group(target)
        elif self.attempt:
            self._copy("name", self.attempt.name)
        else:
            self.tell("Select a test first.")

    def _copy_attachment(self, file: AttachedFile) -> None:
        if file.is_image or not file.is_text:
            self._copy("path", file.shown)
            return
        try:
            with file.open_text() as text:
                self._copy("text", text.read(4 * _MOST_COPIED + 1).decode("utf-8-sig", "replace"))
        except Unreadable as error:
            self.tell(f"{file.shown} cannot be read: {error}.", "warning")

    def _copy_group(self, heading: Heading) -> None:
        members = self.session.tests.members(heading, _MOST_TESTS_COPIED)
        lines = [f"{heading.text} ({plural(heading.tests, 'test')})"]
        lines += [f"- {member.full_title}" for member in members]
        if heading.tests > len(members):
            lines.append(f"- and {heading.tests - len(members):,} more")
        self._copy("group with its tests", "\n".join(lines))

    def action_copy_mute_rule(self) -> None:
        target = self.front.target
        if isinstance(target, Trend):
            rule = mute_rule_for(target)
        elif attempt := self.attempt:
            rule = mute_rule(Name(attempt.full_title, ALLURE3.retry_hash(attempt) or ""), "muted for now")
        else:
            self.tell("Select a test first.")
            return
        if rule:
            self._copy("rule, for resolutions.rules", pasteable(rule))
        else:
            self.tell("It has no id that a rule could name.")

    def action_copy_path(self) -> None:
        if file := self._file_in_view:
            self._copy("path", file.shown)
        elif self.attempt:
            self._copy("path", self.attempt.file)
        else:
            self.tell("Select a test first.")

    def action_copy_trace(self) -> None:
        is_in_the_list = self.front is self.tab
        attempt = telling_attempt(self.session, self.tab.subject) if is_in_the_list else self.attempt
        if attempt is None:
            self.tell("Select a test first.")
            return
        try:
            body = read_detail(attempt).body
        except Unreadable as error:
            self.tell(f"{attempt.file} cannot be read now: {error}.", "warning")
        else:
            self._copy("trace", "\n\n".join(dict.fromkeys(filter(None, (body.error_message, body.error_trace)))))

    async def action_copy_markdown(self) -> None:
        session = self.session
        if session.intake.provisional or not session.view.size:
            self.tell("There is no report until every result has been read.")
            return
        report = await asyncio.to_thread(_markdown_of, session.view.run.snapshot())
        self._copy("report", report)

    def action_write_plan(self) -> None:
        session = self.session
        is_filtered = bool(session.tests.query.terms)
        if session.intake.loading:
            self.tell("There is no plan until every result has been read.")
            return
        listed = session.tests.members()
        tests = listed if is_filtered else [test for test in listed if test.failing]
        what = "listed test" if is_filtered else "failing test"

        def write(typed: str) -> str:
            file = Path(os.path.expanduser(typed.strip()))
            check_destination(file, TEST_PLAN, session.pipeline)
            outcome = write_plan(file, tests, what)
            return f"{outcome} Run them with ALLURE_TESTPLAN_PATH={file}" if TEST_PLAN.is_kind_of(file) else outcome

        label = f"Test plan of {plural(len(tests), what)}, to"
        self.ask_for(Request(label, "testplan.json", replace_on_typing=True, on_submit=write))

    def on_text_selected(self) -> None:
        """Copied at once, as in tmux, since Ctrl+C quits."""
        if text := self.get_selected_text():
            self._copy("selection", text)
            self.redraw()

    def _copy(self, what: str, text: str) -> None:
        if not text:
            self.tell(f"There is no {what} to copy.")
            return
        if len(text) > _MOST_COPIED:
            what = f"start of the {what}"
        lines = text[:_MOST_COPIED].splitlines()
        self.app.copy_to_clipboard("\n".join(sanitise(line.expandtabs(4)) for line in lines))
        self.tell(f"Copied the {what}: {first_line(text, 50)}")


def _markdown_of(run: Run) -> str:
    return run_markdown(run, None if run.rules_assumed else judge(run), find(run))
