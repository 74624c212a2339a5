"""Keys that move between panes and pages, and what Enter opens."""

import asyncio
import io
from typing import ClassVar

from textual import on
from textual.binding import Binding, BindingType

from allure_tui.errors import Unreadable
from allure_tui.explorer.attempt_detail import AttemptDetail
from allure_tui.explorer.cycle import after
from allure_tui.explorer.evidence import images_of, telling_attempt
from allure_tui.explorer.query import Query
from allure_tui.explorer.test_list import Heading
from allure_tui.formats.attachments import AttachedFile
from allure_tui.gate.rules import Rule
from allure_tui.history.trends import Trend
from allure_tui.model.attempt import Attempt
from allure_tui.model.fields import Link
from allure_tui.text import sanitise
from allure_tui.ui.lines.detail import LongText
from allure_tui.ui.screens.panes import PanesScreen
from allure_tui.ui.widgets.detail import DetailPage
from allure_tui.ui.widgets.gate import BehindPage
from allure_tui.ui.widgets.image_page import ImagePage
from allure_tui.ui.widgets.pane import Pane
from allure_tui.ui.widgets.tabs import Tab, TestsTab
from allure_tui.ui.widgets.text_page import TextPage


class NavigatingKeys(PanesScreen):
    SECTION = "Panes"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "back", tooltip="Go back; clear the filter"),
        Binding("tab", "next_pane(1)", tooltip="Next pane"),
        Binding("shift+tab", "next_pane(-1)", tooltip="Previous pane"),
        Binding("1", "show_tab('tests')", tooltip="Show the tests"),
        Binding("2", "show_tab('flips')", tooltip="Show the flips"),
        Binding("3", "show_tab('findings')", tooltip="Show the findings"),
        Binding("t", "next_in_turn", "timeline", tooltip="Show or hide the timeline; or the next pane that is hidden"),
        Binding("I", "screenshot", "image", tooltip="Open the test's screenshot, and then each one before it"),
        Binding("z", "zoom", "maximise", tooltip="Maximise the pane, or restore it"),
    ]

    def action_back(self) -> None:
        if self.selections:
            self.clear_selection()
        elif self.stack.pages:
            self.close_page()
        elif self.zoomed:
            self.action_zoom()
        elif not isinstance(self.pane, TestsTab):
            self.action_show_tab("tests")
        elif self.session.tests.query.text:
            self.session.tests.filter_by(Query())

    def action_next_pane(self, by: int) -> None:
        if self.prompt.is_open:
            return
        self.go_to_pane(self.pane)
        if self.maximized:  # the others have no place on the screen, by which Textual could order them
            panes = [pane for pane in (self.tab, self.gate, self.preview, *self.extras) if pane.display]
            self.go_to_pane(after(self.pane, panes, by))
        elif by > 0:
            self.focus_next(Pane)
        else:
            self.focus_previous(Pane)

    def action_show_tab(self, tab: str) -> None:
        self.go_to_pane(self.tabs.get_child_by_id(tab, Tab))
        self.redraw()

    def action_next_in_turn(self) -> None:
        """Show the next pane that is hidden. If none is, close the timeline; if only one fits, go to the next."""
        sharing = [self.preview, *self.extras]
        if self.maximized:
            self.go_to_pane(after(self.pane, sharing) if self.pane in sharing else self.timeline)
            return
        self.go_to_pane(self.pane)
        candidates = (after(self.in_turn, sharing, by) for by in range(1, len(sharing) + 1))
        self.in_turn = next((pane for pane in candidates if not pane.display), self.preview)
        if self.in_turn in (self.timeline, self.preview):
            self.session.show_timeline(self.in_turn is self.timeline)
        self.show_what_fits()

    def action_zoom(self) -> None:
        self.zoomed = not self.zoomed and not self.stack.pages
        self.show_what_fits()

    async def action_move_pane(self, action: str) -> None:
        """For the keys that reach past an open prompt."""
        await self.front.run_action(action)

    async def action_other_attempt(self, by: int) -> None:
        page = self.front
        if not isinstance(page, DetailPage):
            return
        if len(page.detail.siblings) == 1:
            self.tell("This test has no other attempt.")
        else:
            await self._open_detail(after(page.detail.attempt, page.detail.siblings, by), replacing=True)

    @on(Pane.Opened)
    async def _open(self, event: Pane.Opened) -> None:
        match target := event.target:
            case Trend(attempt=Attempt() as attempt):
                await self._open_detail(attempt)
            case Attempt():
                await self._open_detail(target)
            case Heading():
                self.session.tests.toggle_fold()
            case Rule():
                await self.open_page(BehindPage(self.session))
            case LongText():
                await self.open_page(TextPage(self.session, target.title, io.BytesIO(target.text.encode())))
            case Link() if target.url:
                self.app.copy_to_clipboard(sanitise(target.url))
                self.tell(f"Copied the address: {target.url}")
            case AttachedFile():
                await self._open_attachment(target)
        self.redraw()

    async def _open_detail(self, attempt: Attempt, replacing: bool = False) -> None:
        try:
            detail = AttemptDetail(self.session, attempt)
        except Unreadable as error:
            self.tell(f"{attempt.file} cannot be read now: {error}.", "warning")
            return
        with self.app.batch_update():
            if replacing:
                self.stack.pop()
            await self.open_page(DetailPage(self.session, detail))

    async def _open_attachment(self, file: AttachedFile) -> None:
        try:
            if file.problem:
                raise Unreadable(file.problem)
            if file.is_image:
                await self._open_image(file)
            elif file.is_text:
                await self.open_page(TextPage(self.session, file.name, file.open_text(), file))
            else:
                self.app.copy_to_clipboard(sanitise(file.shown))
                self.tell(f"It is neither text nor an image. Copied its path: {file.shown}")
        except Unreadable as error:
            self.tell(f"{file.shown} cannot be shown: {error}.", "warning")

    async def _open_image(self, file: AttachedFile) -> None:
        from allure_tui.explorer.picture import Picture, load_image  # Pillow would slow down the start

        picture = Picture(await asyncio.to_thread(load_image, file))
        if isinstance(self.front, ImagePage):
            self.stack.pop()
        await self.open_page(ImagePage(self.session, file, picture))

    async def action_screenshot(self) -> None:
        """Open the last image of the attempt in view, and from there each one before it."""
        front = self.front
        is_in_a_detail = any(isinstance(page, DetailPage) for page in self.stack.pages)
        attempt = None if is_in_a_detail else telling_attempt(self.session, self.tab.subject)
        attempt = attempt or self.attempt
        if attempt is None:
            self.tell("Select a test first.")
            return
        try:
            images = await asyncio.to_thread(images_of, self.session, attempt)
        except Unreadable as error:
            self.tell(f"{attempt.file} cannot be read now: {error}.", "warning")
            return
        shown = front.file if isinstance(front, ImagePage) else None
        if not images or images == [shown]:
            self.tell("This attempt has no other image." if shown else "This attempt has no image.")
        else:
            await self._open_attachment(after(shown, images, -1) if shown in images and shown else images[-1])
