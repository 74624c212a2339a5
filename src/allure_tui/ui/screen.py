"""The main screen: which panes are shown, which has the focus, and the keys that work everywhere."""

import subprocess
from functools import partial
from typing import ClassVar, cast

from textual import events, on
from textual.app import App, ComposeResult, SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import ContentSwitcher

from allure_tui.analysis.query import Query
from allure_tui.execute.command import Command
from allure_tui.execute.trials import Trials
from allure_tui.explorer.playhead import after
from allure_tui.explorer.session import Session
from allure_tui.explorer.settings import remember_theme, remember_trust, remembered_trust
from allure_tui.explorer.themes import load_theme, theme_files
from allure_tui.formats.files import reason_of
from allure_tui.model.errors import InputError
from allure_tui.model.text import Span
from allure_tui.ui.base.app import BaseApp
from allure_tui.ui.base.palette import Entry, Palette
from allure_tui.ui.base.pane import Pane, Tab
from allure_tui.ui.base.prompt import Prompt, Question
from allure_tui.ui.base.state import State
from allure_tui.ui.demo import DemoLine
from allure_tui.ui.export import Exporter
from allure_tui.ui.findings import FindingsTab
from allure_tui.ui.footer import Footer
from allure_tui.ui.gate import GatePane, VerdictBar
from allure_tui.ui.header import Header
from allure_tui.ui.help import HelpPage, palette_entries
from allure_tui.ui.messages import Ask, Changed, Notice, RunProgram, ShowPane
from allure_tui.ui.output import OutputPane
from allure_tui.ui.pages import Pages
from allure_tui.ui.preview import Preview
from allure_tui.ui.replay import FlipsTab, ReplayKeys
from allure_tui.ui.rerun import RerunKeys
from allure_tui.ui.targets import has_a_target
from allure_tui.ui.tasks import Tasks
from allure_tui.ui.test_list import TestsTab
from allure_tui.ui.timeline import Timeline
from allure_tui.verdict.config.file import trust_question

WIDE = 110
"""From this many columns, the panes lie side by side."""
_FRAME_COLUMNS = 4
_NEED_NO_ROW = {"q", "ctrl+z", "escape", "question_mark", "f1", "slash", "1", "2", "3", "z", "tab"}


def lend_the_terminal(app: App[None], program: RunProgram) -> str:
    """Pause the explorer while the program runs. Return what went wrong, or an empty string."""
    try:
        with app.suspend():
            return _run(program)
    except SuspendNotSupported:
        return f"{program.what} cannot open, because the explorer cannot pause in this terminal."


def _run(program: RunProgram) -> str:
    """Run the program and return what went wrong. Textual would not resume after an exception."""
    try:
        code = subprocess.run(program.command, check=False).returncode
    except OSError as error:
        return f"{program.what} {program.command[0]} cannot start: {reason_of(error)}."
    return f"{program.what} ended with exit code {code}." if code else ""


class MainScreen(Screen[None], inherit_bindings=False):
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-tiny"), (8, "-short"), (21, "-medium"), (30, "-tall")]  # noqa: RUF012
    ALLOW_IN_MAXIMIZED_VIEW = "Header, #bottom"
    ESCAPE_TO_MINIMIZE = False
    AUTO_FOCUS = "#tests"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "back", tooltip="Go back; clear the filter"),
        Binding("tab", "next_pane(1)", "pane", tooltip="Go to the next pane"),
        Binding("shift+tab", "next_pane(-1)"),
        Binding("1", "show_tab(1)", key_display="1 2 3", tooltip="Show another tab"),
        *(Binding(str(number), f"show_tab({number})") for number in range(2, 10)),
        Binding("z", "zoom", "maximise", tooltip="Maximise the pane"),
        Binding("t", "toggle_replay", "replay", tooltip="Open or close the replay"),
        Binding("S", "stop_tests", "stop tests", tooltip="Stop the test command"),
        Binding("colon,ctrl+p", "palette", "more", tooltip="Find any other action"),
        Binding("question_mark,f1", "help", "help", tooltip="Show the help, or its next page"),
        Binding("d", "open_red_run"),
        Binding("ctrl+z", "suspend"),
        Binding("q", "leave", "quit", tooltip="Quit; Ctrl+C never asks"),
    ]
    PALETTE: ClassVar[dict[str, str]] = {
        "run_tests": "Run the test command again",
        "run_config": "Run the JavaScript or TypeScript config that was found",
        "choose_theme": "Choose a theme",
    }
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)
    """Textual's own `focused` repaints the whole screen at each change."""

    def __init__(self, session: Session, notice: str = "") -> None:
        super().__init__()
        self.session = session
        self.tasks = Tasks(session)
        self.tabs: list[Tab] = [
            TestsTab(session, "tests"),
            FindingsTab(session, "findings"),
            FlipsTab(session, "flips"),
        ]
        self.pages = Pages(session, self.tabs[0])
        self.gate = GatePane(session, "gate")
        self.preview = Preview(session, self._subject)
        self.timeline = Timeline(session, "timeline")
        self.output = OutputPane(session, "output")
        self.in_turn: Pane = self.preview
        """On a small screen the preview, the timeline and the output take turns."""
        self.verdict_bar = VerdictBar(session)
        self.prompt = Prompt()
        self.footer = Footer(session, self._has_a_target)
        self.footer.notice = (notice, "warning") if notice else None
        self.zoomed = False

    def compose(self) -> ComposeResult:
        yield Header(self.session)
        rerun_keys = RerunKeys(self.session, self.pages, lambda: output_width(self.size.width))
        with (
            Exporter(self.session, self.pages),
            rerun_keys,
            self.pages,
            ReplayKeys(self.session, self.pages, self.gate),
        ):
            with Container(id="upper"):
                yield ContentSwitcher(*self.tabs, id="tabs", initial="tests")
                yield self.gate
                yield self.preview
            yield Horizontal(self.timeline, self.output, id="lower")
        demo_line = [DemoLine(self.session)] if self.session.demo_red_run else []
        yield Vertical(self.verdict_bar, *demo_line, self.footer, self.prompt, id="bottom")
        yield self.tasks

    def on_mount(self) -> None:
        state = cast(BaseApp, self.app).state
        self.watch(state, State.is_replay.name, self._change_mode, init=False)
        self.watch(state, State.tests_are_running.name, self._change_mode, init=False)
        self.watch(state, State.view.name, self._show_or_hide_gate, init=False)
        path = self.session.pipeline.setup.untrusted_path
        if path and remembered_trust(path) is None:
            self.call_after_refresh(self.action_run_config)

    def _subject(self) -> object:
        return self.session.rule if self.pages.pane is self.gate else self.pages.tab.subject

    def _has_a_target(self, action: str) -> bool:
        return has_a_target(action, self.pages, self.preview)

    # The layout

    def _change_mode(self) -> None:
        if self.pages.pane is not self.in_turn:
            running = self.output if self.session.view.live.running else self.preview
            self.in_turn = self.timeline if self.session.is_replay else running
        self.lay_out()

    def _show_or_hide_gate(self) -> None:
        if self.gate.display != self._has_a_gate_pane:
            self.lay_out()

    @property
    def _has_a_gate_pane(self) -> bool:
        """With no rules of the user's, triage shows only the verdict."""
        return self.session.is_replay or not self.session.view.run.rules_assumed or self.pages.pane is self.gate

    def _lower_panes(self) -> list[Pane]:
        offered = {self.timeline: self.session.is_replay, self.output: self.session.last_command is not None}
        return [pane for pane, is_offered in offered.items() if is_offered]

    def _panes(self) -> list[Pane]:
        """Return the panes that Tab goes through, shown or not."""
        gate = [self.gate] if self._has_a_gate_pane else []
        return [self.pages.tab, self.preview, *gate, *self._lower_panes()]

    def lay_out(self) -> None:
        """Decide which panes are shown at this size. The stylesheet says where they go."""
        pages = self.pages
        if not pages.tab.is_offered:
            self._show_tab(self.tabs[0])
        if pages.pane not in self._panes():
            pages.pane = pages.tab
        lower = self._lower_panes()
        if self.in_turn not in lower:
            self.in_turn = self.preview
        shown = [self.in_turn]
        if self.has_class("-tall"):
            one = [self.in_turn] if self.in_turn in lower else lower[:1]
            shown = [self.preview, *(lower if self.has_class("-wide") else one)]
        for pane in (self.preview, self.timeline, self.output):
            pane.display = pane in shown
        has_lower_row = shown != [self.preview]
        self.query_one("#lower").display = has_lower_row
        self.gate.display = self._has_a_gate_pane
        self.gate.set_class(has_lower_row, "stacked")
        self.preview.set_class(has_lower_row or self.gate.display, "stacked")

        is_alone = self.zoomed or self.has_class("-tiny") or self.has_class("-short")
        self.maximized = pages.pane if is_alone and not pages.pages else None
        gate_is_shown = self.gate.display and not pages.pages and self.maximized in (None, self.gate)
        self.verdict_bar.display = not gate_is_shown or self.has_class("-tiny")
        if not self.prompt.is_open:
            self.set_focus(pages.front, scroll_visible=False)

    def go_to_pane(self, pane: Pane) -> None:
        while self.pages.pages:
            self.pages.pop()
        if isinstance(pane, Tab):
            self._show_tab(pane)
        if pane in (self.preview, self.timeline, self.output):
            self.in_turn = pane
        self.pages.pane = pane
        self.lay_out()

    def _show_tab(self, tab: Tab) -> None:
        self.pages.tab = tab
        self.query_one("#tabs", ContentSwitcher).current = tab.id

    def on_resize(self) -> None:
        self.call_next(self.lay_out)  # by then the screen has its classes for this size

    def on_screen_suspend(self) -> None:
        self.post_message(Changed())  # an image that the terminal draws must give way to the palette

    on_screen_resume = on_screen_suspend

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        """The focus may also have come by a click."""
        pane = event.widget
        if pane is self.focused and isinstance(pane, Pane) and (pane is not self.pages.front or self.prompt.is_open):
            self.prompt.close()
            if pane not in self.pages.pages:
                self.pages.pane = pane
            self.post_message(Changed())

    # What the widgets ask for

    def on_changed(self) -> None:
        self.lay_out()
        self.tasks.catch_up()

    def on_images_counted(self) -> None:
        self.footer.catch_up()

    def on_show_pane(self, message: ShowPane) -> None:
        self.go_to_pane(cast(Pane, message.pane))

    def on_notice(self, message: Notice) -> None:
        self._show_notice((message.text, message.role) if message.text else None)

    def on_run_program(self, message: RunProgram) -> None:
        self.post_message(Notice(lend_the_terminal(self.app, message), "warning"))

    def on_ask(self, message: Ask) -> None:
        self.prompt.open(message)
        self._show_notice(None)

    @on(Prompt.Checked)
    def _show_mistake(self, event: Prompt.Checked) -> None:
        self._show_notice((event.mistake, "warning") if event.mistake else None)

    @on(Prompt.Closed)
    def _leave_prompt(self) -> None:
        self.set_focus(self.pages.front, scroll_visible=False)
        self.prompt.display = False
        self.footer.display = True

    def on_text_selected(self) -> None:
        """Copy the selection at once, as tmux does, since Ctrl+C quits."""
        if text := self.get_selected_text():
            self.query_one(Exporter).copy("selection", text)

    def clear_notice(self) -> None:
        self._show_notice(None)

    def _show_notice(self, notice: Span | None) -> None:
        self.footer.notice = notice
        is_shown = notice is not None or not self.prompt.is_open
        if is_shown != self.footer.display:  # even the same value costs a layout, the first time
            self.footer.display = is_shown

    # The keys

    def is_too_early_for(self, key: str) -> bool:
        """Whether the key should wait, so that it acts on the page or the rows that the user expects."""
        if self.pages.is_opening:
            return key not in ("q", "escape")
        if key in _NEED_NO_ROW or (self.prompt.is_open and key not in ("down", "pagedown", "pageup")):
            return False
        return not self.pages.pages and self.session.list_is_settling

    @property
    def _running_command(self) -> Command | None:
        tests = self.session.latest.tests
        return tests.command if tests and tests.command.is_running else None

    @property
    def _running_trials(self) -> Trials | None:
        return self.session.reruns.trials if self.session.reruns.is_running else None

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        applies = {
            "stop_tests": self._running_command or self._running_trials,
            "run_tests": self.session.start_tests and not (self.session.latest.running or self._running_trials),
            "run_config": self.session.pipeline.setup.untrusted_path,
            "open_red_run": self.session.demo_red_run,
            "suspend": not self.session.is_nested,  # the outer explorer would keep the terminal from the shell
        }
        return bool(applies.get(action, True))

    def action_back(self) -> None:
        pages = self.pages
        if pages.stop_opening():
            return
        if self.selections:
            self.clear_selection()
        elif pages.pages:
            pages.pop()
        elif self.zoomed:
            self.zoomed = False
        elif pages.pane is not self.tabs[0]:
            self.go_to_pane(self.tabs[0])
        elif self.session.tests.query.text:
            self.session.tests.filter_by(Query())
        self.lay_out()

    def action_next_pane(self, by: int) -> None:
        if not self.prompt.is_open:
            self.go_to_pane(after(self.pages.pane, self._panes(), by))

    def action_show_tab(self, number: int) -> None:
        if number <= len(self.tabs) and self.tabs[number - 1].is_offered:
            self.go_to_pane(self.tabs[number - 1])
            self.post_message(Changed())  # it may have come by a click

    def action_zoom(self) -> None:
        self.zoomed = not self.zoomed and not self.pages.pages
        self.lay_out()

    def action_toggle_replay(self) -> None:
        self.session.set_replay(not self.session.is_replay)
        self.go_to_pane(self.pages.tab)

    async def action_move_pane(self, action: str) -> None:
        """Run an action of the pane in front, for a key that was pressed in the prompt."""
        await self.pages.front.run_action(action)

    async def action_help(self) -> None:
        front = self.pages.front
        if isinstance(front, HelpPage):
            front.turn()
        elif not self.prompt.is_open:
            await self.pages.push(HelpPage(self.session, self.BINDINGS))

    async def action_palette(self) -> None:
        self.prompt.close()
        await self.app.push_screen(Palette("Actions", palette_entries(self) + self._themes(prefix="Theme: ")))

    async def action_choose_theme(self) -> None:
        await self.app.push_screen(Palette("Theme", self._themes(prefix="")))

    def _themes(self, prefix: str) -> list[Entry]:
        in_use = self.footer.role_styles.theme.name
        return [
            Entry(prefix + name, "in use" if name == in_use else "", partial(self._use_theme, name))
            for name in theme_files()
        ]

    def _use_theme(self, name: str) -> None:
        try:
            cast(BaseApp, self.app).use_theme(load_theme(name))
        except InputError as error:
            self.post_message(Notice(str(error), "warning"))
            return
        unsaved = "" if remember_theme(name) else " is in use until you quit, because the settings cannot be saved"
        self.post_message(Notice(f"Theme {name}{unsaved}."))
        self.post_message(Changed())

    async def action_run_config(self) -> None:
        path = self.session.pipeline.setup.untrusted_path

        def run_if(agreed: bool | None) -> None:
            if agreed:
                self.post_message(Notice(f"Running {path}…"))
                self.tasks.run_config(path)
            elif agreed is False:
                remember_trust(path, may_run=False)

        await self.app.push_screen(Question(trust_question(path)), run_if)

    def action_open_red_run(self) -> None:
        self.post_message(RunProgram(self.session.demo_red_run, "The explorer of the red run"))

    def action_run_tests(self) -> None:
        self.tasks.read(self.session.start_tests)

    async def action_stop_tests(self) -> None:
        def stop_if(agreed: bool | None) -> None:
            if agreed and (command := self._running_command):
                command.stop_on_request()
                self.post_message(Notice("Stopping the tests. Their results so far stay here."))
            elif agreed and (trials := self._running_trials):
                trials.stop()

        await self.app.push_screen(Question("Stop the tests, and keep the explorer open?"), stop_if)

    async def action_leave(self) -> None:
        if self._running_command or self._running_trials:
            question = Question("The tests are still running. Stop them and quit? To stop them and stay, use S.")
            await self.app.push_screen(question, lambda agreed: self.app.exit() if agreed else None)
        else:
            self.app.exit()

    def action_suspend(self) -> None:
        """Suspend the explorer and the tests, until the shell resumes them."""
        tests = self.session.last_command
        if tests:
            tests.command.suspend()
        self.app.action_suspend_process()
        if tests:
            tests.command.resume()


def output_width(columns: int) -> int:
    """Return the least width that the output's pane can have on a screen of so many columns."""
    return (columns // 2 if columns >= WIDE else columns) - _FRAME_COLUMNS
