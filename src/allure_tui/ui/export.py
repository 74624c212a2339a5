"""Keys that copy what is in view, or write it out for a colleague or a rerun."""

import os
import shlex
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.containers import Vertical

from allure_tui.analysis.causes import causes_of
from allure_tui.analysis.clusters import with_clusters
from allure_tui.analysis.testplan import mute_rule, mute_rule_for, pasteable, write_plan
from allure_tui.execute.commands import command_to_paste, suggested_command
from allure_tui.explorer.session import Session
from allure_tui.explorer.test_list import Heading
from allure_tui.formats.attachments import AttachedFile
from allure_tui.formats.registry import read_detail
from allure_tui.history.past import Name
from allure_tui.history.record import PastRun
from allure_tui.history.trends import Trend
from allure_tui.inputs.source import Source
from allure_tui.model.attempt import Attempt
from allure_tui.model.dialects import ALLURE3
from allure_tui.model.errors import InputError, Unreadable
from allure_tui.model.fields import Link
from allure_tui.model.secrets import masked
from allure_tui.model.text import first_line, plural, sanitise
from allure_tui.report.markdown import chat_message
from allure_tui.run.destination import TEST_PLAN, check_destination
from allure_tui.ui.base.page_stack import PageStack
from allure_tui.ui.base.workers import in_thread
from allure_tui.ui.messages import Ask, Copy, Notice
from allure_tui.ui.rerun import BisectPage
from allure_tui.ui.text_page import TextPage
from allure_tui.verdict.judge import judge
from allure_tui.verdict.run import Run

_MOST_COPIED = 70_000
"""Terminals drop a longer OSC 52 sequence without a word."""
_MOST_TESTS_COPIED = 200


class Exporter(Vertical):
    """Holds the panes and the pages, so that its keys work in all of them."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "copy", "copy", tooltip="Copy what is selected"),
        Binding("p", "copy_path", "path", tooltip="Copy the path of its file"),
        Binding("M", "copy_markdown", "Markdown", tooltip="Copy a report in Markdown"),
        Binding("P", "write_plan", "plan", tooltip="Write a test plan to rerun"),
    ]
    PALETTE: ClassVar[dict[str, str]] = {
        "copy_command": "Copy the command that runs the test",
        "copy_trace": "Copy the message and the trace",
        "copy_mute_rule": "Copy a rule that mutes the test, for the allurerc",
    }

    def __init__(self, session: Session, pages: PageStack) -> None:
        super().__init__()
        self.session = session
        self._pages = pages
        self._name_copied_of: Attempt | None = None

    def on_copy(self, message: Copy) -> None:
        self.copy(message.what, message.text)

    def copy(self, what: str, text: str, hint: str = "") -> None:
        self._name_copied_of = None
        if not text:
            self.post_message(Notice(f"There is no {what} to copy."))
            return
        if len(text) > _MOST_COPIED:
            what = f"start of the {what}"
        lines = text[:_MOST_COPIED].splitlines()
        self.app.copy_to_clipboard("\n".join(sanitise(line.expandtabs(4)) for line in lines))
        self.post_message(Notice(f"Copied the {what}: {first_line(text, 50)}  {hint}".rstrip()))

    @in_thread("open")
    def _copy_after(self, what: str, read: Callable[[], str]) -> None:
        try:
            self.post_message(Copy(what, read()))
        except Unreadable as error:
            self.post_message(Notice(f"The {what} cannot be read now: {error}.", "warning"))
        except InputError as error:
            self.post_message(Notice(str(error), "warning"))

    def action_copy(self) -> None:
        front = self._pages.front
        target = front.target
        file = front.file
        attempt = self._pages.attempt
        if isinstance(front, BisectPage):
            self.copy("command", shlex.join(front.bisection.command or ()))
        elif isinstance(front, TextPage):
            self.copy("text", front.text(_MOST_COPIED + 1))
        elif file and file.is_text and not file.is_image:
            self._copy_after("text", partial(_start_of, file))
        elif file:
            self.copy("path", file.shown)
        elif isinstance(target, Link):
            self.copy("address", target.url)
        elif isinstance(target, Heading):
            self.copy("group with its tests", self._listed(target))
        elif isinstance(target, PastRun):
            self.copy("run's link", target.build.url)
        elif isinstance(target, Trend):
            self.action_copy_mute_rule()
        elif attempt and attempt is self._name_copied_of:
            self.action_copy_command()
        else:
            self.copy("name", attempt.name if attempt else "", "y again copies its command.")
            self._name_copied_of = attempt

    def action_copy_command(self) -> None:
        attempt = self._pages.attempt
        if attempt is None:
            self.post_message(Notice("Select a test first."))
            return
        words = self.session.reruns.words or shlex.split(suggested_command(attempt))
        self._name_copied_of = None
        self._copy_after("command", lambda: shlex.join(command_to_paste(words, [attempt])))

    def _listed(self, heading: Heading) -> str:
        members = self.session.tests.members(heading, _MOST_TESTS_COPIED)
        lines = [f"{heading.text} ({plural(heading.tests, 'test')})"]
        lines += [f"- {member.full_title}" for member in members]
        if heading.tests > len(members):
            lines.append(f"- and {heading.tests - len(members):,} more")
        return "\n".join(lines)

    def action_copy_mute_rule(self) -> None:
        target = self._pages.front.target
        attempt = self._pages.attempt
        if isinstance(target, Trend):
            rule = mute_rule_for(target)
        else:
            rule = (
                mute_rule(Name(attempt.full_title, ALLURE3.retry_hash(attempt) or ""), "muted for now")
                if attempt
                else None
            )
        if rule:
            self.copy("rule, for resolutions.rules", pasteable(rule))
        else:
            self.post_message(Notice("Select a test first. It needs an id, by which the rule can name it."))

    def action_copy_path(self) -> None:
        file = self._pages.front.file
        attempt = self._pages.attempt
        if file:
            self.copy("path", file.shown)
        else:
            self.copy("path", attempt.file if attempt else "")

    def action_copy_trace(self) -> None:
        attempt = self._pages.telling_attempt
        self._copy_after("trace", lambda: _error_of(attempt) if attempt else "")

    def action_copy_markdown(self) -> None:
        view = self.session.view
        if view.live.provisional or not view.size:
            self.post_message(Notice("There is no report until every result has been read."))
        else:
            self._copy_after("report", partial(_markdown_of, view.run, self.session.pipeline.feed.source))

    def action_write_plan(self) -> None:
        session = self.session
        if session.view.live.loading:
            self.post_message(Notice("There is no plan until every result has been read."))
            return
        is_filtered = bool(session.tests.query.terms)
        listed = session.tests.members()
        tests = listed if is_filtered else [test for test in listed if session.reruns.current(test).failing]
        what = "listed test" if is_filtered else "failing test"
        label = f"Test plan of {plural(len(tests), what)}, to"
        write = partial(self._write_plan, tests, what)
        self.post_message(Ask(label, "testplan.json", replace_on_typing=True, on_submit=write))

    @in_thread("plan")
    def _write_plan(self, tests: list[Attempt], what: str, typed: str) -> None:
        file = Path(os.path.expanduser(typed.strip()))
        try:
            check_destination(file, TEST_PLAN, self.session.pipeline)
            outcome = write_plan(file, tests, what)
        except InputError as error:
            self.post_message(Notice(str(error), "warning"))
            return
        how = f" Run them with ALLURE_TESTPLAN_PATH={file}" if TEST_PLAN.is_kind_of(file) else ""
        self.post_message(Notice(outcome + how))


def _start_of(file: AttachedFile) -> str:
    with file.open_text() as text:
        return masked(text.read(4 * _MOST_COPIED + 1).decode("utf-8-sig", "replace"), file.secrets)


def _error_of(attempt: Attempt) -> str:
    body = read_detail(attempt).body
    return "\n\n".join(dict.fromkeys(filter(None, (body.error_message, body.error_trace))))


def _markdown_of(run: Run, source: Source) -> str:
    results = ["RESULTS"] if source.pipes else source.arguments
    command = shlex.join(["allure-tui", "summary", *results, "--all-failures"])
    verdict = None if run.rules_assumed else judge(run)
    return chat_message(run, verdict, with_clusters(causes_of(run), run), command)
