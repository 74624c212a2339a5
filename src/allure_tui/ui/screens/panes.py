"""The panes and pages of the main screen: which are shown, and which has the focus. The keys are in `actions/`."""

from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical
from textual.reactive import Reactive
from textual.screen import Screen
from textual.widget import Widget
from textual.widgets import ContentSwitcher

from allure_tui.explorer.evidence import telling_attempt
from allure_tui.explorer.session import Session
from allure_tui.model.attempt import Attempt
from allure_tui.retries.store import Test
from allure_tui.text import Span
from allure_tui.ui.lines.keys import hints_for
from allure_tui.ui.widgets.bars import Footer, Header, VerdictBar
from allure_tui.ui.widgets.detail import DetailPage
from allure_tui.ui.widgets.gate import GatePane
from allure_tui.ui.widgets.line_view import LineView
from allure_tui.ui.widgets.output import OutputPane
from allure_tui.ui.widgets.pages import PageStack
from allure_tui.ui.widgets.pane import Pane
from allure_tui.ui.widgets.preview import Preview
from allure_tui.ui.widgets.prompt import Prompt, Request
from allure_tui.ui.widgets.tabs import FindingsTab, FlipsTab, Tab, TestsTab
from allure_tui.ui.widgets.timeline import Timeline

WIDE = 110
"""Columns from which panes lie side by side."""


class PanesScreen(Screen[None], inherit_bindings=False):
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-tiny"), (8, "-short"), (21, "-medium"), (30, "-tall")]  # noqa: RUF012
    ALLOW_IN_MAXIMIZED_VIEW = "#top, #bottom"
    ESCAPE_TO_MINIMIZE = False
    AUTO_FOCUS = "#tests"
    SECTION: ClassVar[str] = ""
    """For a group of keys: its heading in the help."""
    focused: Reactive[Widget | None] = Reactive(None, repaint=False)
    """Textual's own repaints the whole screen at each change."""

    def __init__(self, session: Session, notice: str = "") -> None:
        super().__init__()
        self.session = session
        self.tabs = ContentSwitcher(id="tabs", initial="tests")
        self.gate = GatePane(session, id="gate")
        self.preview = Preview(session, id="preview")
        self.timeline = Timeline(session, id="timeline")
        self.extras: list[Pane] = [self.timeline]
        """The panes of the lower row. On a small screen they take turns with the preview."""
        self.in_turn: Pane = self.preview
        if session.command and session.output:
            self.in_turn = OutputPane(session, session.command, session.output, id="output")
            self.extras.append(self.in_turn)
        self.stack = PageStack(bottom="panes")
        self.prompt = Prompt()
        self.footer = Footer(session)
        self.footer.tell((notice, "warning") if notice else None)

        self.zoomed = False
        self._pane: Pane | None = None
        self._hints_for: object = None
        self._key_is_acting = False

    def compose(self) -> ComposeResult:
        session = self.session
        yield Vertical(Header(session), VerdictBar(session), id="top")
        with self.stack, Vertical(id="panes"):
            with Container(id="upper"):
                with self.tabs:
                    yield TestsTab(session, id="tests")
                    yield FlipsTab(session, id="flips")
                    yield FindingsTab(session, id="findings")
                yield self.gate
                yield self.preview
            yield Horizontal(*self.extras, id="lower")
        with Vertical(id="bottom"):
            yield self.footer
            yield self.prompt

    @property
    def tab(self) -> Tab:
        return self.tabs.get_child_by_id(self.tabs.current or "tests", Tab)

    @property
    def pane(self) -> Pane:
        """The one that has the focus, or will have it again once the pages and the prompt are closed."""
        return self._pane or self.tab

    @property
    def front(self) -> Pane:
        return self.stack.pages[-1] if self.stack.pages else self.pane

    @property
    def attempt(self) -> Attempt | None:
        """The one that the user is looking at."""
        for view in (*reversed(self.stack.pages), self.pane):
            if isinstance(view, DetailPage):
                return view.detail.attempt
            if isinstance(view.target, Attempt) and not isinstance(view, FlipsTab):
                return view.target
        subject = self.tab.subject
        return subject.survivor if isinstance(subject, Test) else telling_attempt(self.session, subject)

    def redraw(self) -> None:
        """Bring every widget up to date with the session. Each repaints only what has changed."""
        if self._key_is_acting or not (self.is_mounted and self.app.is_running):
            return
        if self.session.open_the_timeline_if_due():
            self._bring_up_the_timeline()
        self.preview.show(self.session.rule if self.pane is self.gate else self.tab.subject)
        self._offer_hints()
        for view in self.query(LineView):
            view.redraw()

    def _bring_up_the_timeline(self) -> None:
        """It does not push aside a pane that the user is in, or the output of a command that runs."""
        if self.pane is not self.in_turn and (self.in_turn is self.preview or not self.session.intake.running):
            self.in_turn = self.timeline
        self.show_what_fits()

    def go_to_pane(self, pane: Pane) -> None:
        while self.stack.pages:
            self.stack.pop()
        if isinstance(pane, Tab):
            self.tabs.current = pane.id
        if pane is self.preview or pane in self.extras:
            self.in_turn = pane
        if pane is self.timeline:
            self.session.show_timeline(True)
        self._pane = pane
        self.show_what_fits()

    async def open_page(self, page: Pane) -> None:
        await self.stack.push(page)
        self.show_what_fits()

    def close_page(self) -> None:
        self.stack.pop()
        self.show_what_fits()

    def show_what_fits(self) -> None:
        """Decide which panes are shown at this size. The stylesheet says where they go."""
        shown = [self.in_turn]
        if self.has_class("-tall"):
            extras = [pane for pane in self.extras if pane is not self.timeline or self.session.timeline_is_open]
            one_extra = [self.in_turn] if self.in_turn in extras else extras[:1]
            shown = [self.preview, *(extras if self.has_class("-wide") else one_extra)]
        for pane in (self.preview, *self.extras):
            pane.display = pane in shown
        has_lower_row = any(pane in shown for pane in self.extras)
        self.query_one("#lower").display = has_lower_row
        self.gate.set_class(has_lower_row, "stacked")
        if not self.pane.display:
            self._pane = self.in_turn

        alone = self.zoomed or self.has_class("-tiny") or self.has_class("-short")
        self.maximized = self.pane if alone and not self.stack.pages else None
        gate_is_shown = not self.stack.pages and self.maximized in (None, self.gate)
        self.query_one(VerdictBar).display = not gate_is_shown
        if not self.prompt.is_open:
            self.set_focus(self.front, scroll_visible=False)

    def tell(self, text: str, role: str = "accent") -> None:
        """Show a notice until the next key."""
        self._show_notice((text, role))

    def before_key(self) -> None:
        """Clear the notice, and put off every redraw until `after_key`."""
        self._key_is_acting = True
        if not self.prompt.is_open:
            self._show_notice(None)

    def after_key(self) -> None:
        self._key_is_acting = False

    def ask_for(self, request: Request) -> None:
        self.prompt.open(request)
        self._show_notice(None)

    def _show_notice(self, notice: Span | None) -> None:
        self.footer.tell(notice)
        self.footer.display = notice is not None or not self.prompt.is_open

    def _offer_hints(self) -> None:
        focused = self.focused
        session = self.session
        hints_for_now = (focused, session.intake.running, session.shows_the_replay, session.analyses.past)
        if isinstance(focused, Pane) and hints_for_now != self._hints_for:
            self._hints_for = hints_for_now
            bindings = {key: active.binding for key, active in self.active_bindings.items()}
            self.footer.offer(hints_for(focused.hints(), bindings))

    def on_mount(self) -> None:
        self.query_one(VerdictBar).display = False

    def on_resize(self) -> None:
        self.call_next(self._after_resize)  # by then the screen has its classes for this size

    def _after_resize(self) -> None:
        self.show_what_fits()
        self.redraw()

    def on_screen_suspend(self) -> None:
        self.call_later(self.redraw)  # an image that the terminal draws must give way to the palette

    on_screen_resume = on_screen_suspend

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        """The focus may also have come by a click."""
        pane = event.widget
        if pane is not self.focused or not isinstance(pane, Pane) or (pane is self.front and not self.prompt.is_open):
            return
        self.prompt.close()
        if pane not in self.stack.pages:
            self._pane = pane
        self.redraw()

    @on(Pane.Changed)
    def _changed_by_the_mouse(self) -> None:
        self.redraw()
        self.session.background.wake()

    @on(Prompt.Checked)
    def _show_mistake(self, event: Prompt.Checked) -> None:
        self._show_notice((event.mistake, "warning") if event.mistake else None)

    @on(Prompt.Closed)
    def _leave_prompt(self, event: Prompt.Closed) -> None:
        self.set_focus(self.front, scroll_visible=False)
        self.prompt.display = False
        self._show_notice((event.notice, "accent") if event.notice else None)
