"""Keys for the explorer as a whole: help, the palette, themes, the test command and leaving."""

from functools import partial
from typing import TYPE_CHECKING, ClassVar, cast

from textual.binding import Binding, BindingType

from allure_tui.errors import InputError
from allure_tui.explorer.settings import remember_theme
from allure_tui.explorer.themes import load_theme, theme_files
from allure_tui.ui.lines.keys import help_lines, spelled
from allure_tui.ui.screens.palette import Choice, Palette
from allure_tui.ui.screens.panes import PanesScreen
from allure_tui.ui.screens.question import Question
from allure_tui.ui.widgets.document import Page
from allure_tui.ui.widgets.image_page import ImagePage
from allure_tui.ui.widgets.pane import Pane
from allure_tui.ui.widgets.prompt import Prompt

if TYPE_CHECKING:
    from allure_tui.ui.app import Explorer


class GeneralKeys(PanesScreen):
    SECTION = "General"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("T", "choose_theme", tooltip="Choose a theme"),
        Binding("colon,ctrl+p", "palette", tooltip="Open the command palette"),
        Binding("question_mark,f1", "help", "help", tooltip="Help"),
        Binding("S", "stop_tests", "stop tests", tooltip="Stop the test command, and keep the explorer open"),
        Binding("ctrl+z", "suspend", tooltip="Suspend, together with the test command"),
        Binding("q", "leave", "quit", tooltip="Quit; asks first while the test command runs"),
        Binding("ctrl+c", "app.quit", priority=True, tooltip="Quit at once"),
    ]

    @classmethod
    def key_groups(cls) -> dict[str, list[Binding]]:
        """Every key that is worth listing, under its heading."""
        groups = {"Move": Pane.BINDINGS}
        groups |= {base.SECTION: base.BINDINGS for base in cls.__bases__ if issubclass(base, PanesScreen)}
        groups["In an image"] = ImagePage.BINDINGS
        groups["In a prompt"] = Prompt.BINDINGS
        return {
            heading: [binding for binding in bindings if isinstance(binding, Binding) and binding.tooltip]
            for heading, bindings in groups.items()
        }

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        if action == "stop_tests":
            return self._tests_are_running
        return True

    async def action_help(self) -> None:
        if isinstance(self.front, Page) and self.front.heading == "Help":
            self.close_page()
        elif not self.prompt.is_open:
            await self.open_page(Page(self.session, "Help", lambda width: help_lines(self.key_groups(), width)))

    async def action_palette(self) -> None:
        self.prompt.close()
        groups = self.key_groups()
        del groups["Move"], groups["In an image"], groups["In a prompt"]
        commands = [
            Choice(binding.tooltip, spelled(binding)[0], partial(self._run_command, binding.action))
            for bindings in groups.values()
            for binding in bindings
        ]
        await self.app.push_screen(Palette("Commands", commands + self._themes(prefix="Theme: ")))

    async def _run_command(self, action: str) -> None:
        await self.run_action(action)
        self.post_message(Pane.Changed())

    async def action_choose_theme(self) -> None:
        await self.app.push_screen(Palette("Theme", self._themes(prefix="")))

    def _themes(self, prefix: str) -> list[Choice]:
        in_use = self.footer.role_styles.theme.name
        return [
            Choice(prefix + name, "in use" if name == in_use else "", partial(self._use_theme, name))
            for name in theme_files()
        ]

    def _use_theme(self, name: str) -> None:
        try:
            cast("Explorer", self.app).use_theme(load_theme(name))
        except InputError as error:
            self.tell(str(error), "warning")
        else:
            saved = remember_theme(name)
            self.tell(f"Theme {name}." if saved else f"Theme {name}, for now: the settings cannot be saved.")
        self.redraw()

    @property
    def _tests_are_running(self) -> bool:
        return self.session.command is not None and self.session.command.is_running

    async def action_stop_tests(self) -> None:
        def stop_if(agreed: bool | None) -> None:
            if agreed and self.session.command and self._tests_are_running:
                self.session.command.stop_on_request()
                self.tell("Stopping the tests. Their results so far stay here.")
                self.redraw()

        await self.app.push_screen(Question("Stop the tests, and keep the explorer open?"), stop_if)

    async def action_leave(self) -> None:
        def leave_if(agreed: bool | None) -> None:
            if agreed:
                self.app.exit()

        if self._tests_are_running:
            question = Question("The tests are still running. Stop them and quit? To stop them and stay, use S.")
            await self.app.push_screen(question, leave_if)
        else:
            self.app.exit()

    def action_suspend(self) -> None:
        """Returns once the shell has resumed us."""
        command = self.session.command
        if command:
            command.suspend()
        self.app.action_suspend_process()
        if command:
            command.resume()
