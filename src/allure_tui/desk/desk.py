"""Which panes and pages are open, and which of them the keys go to."""

from collections.abc import Callable

from allure_tui.desk.layout import LEAST_HEIGHT, Box, arrange
from allure_tui.desk.prompt import Prompt
from allure_tui.explorer.session import Session
from allure_tui.explorer.themes import Theme
from allure_tui.model.attempt import Attempt
from allure_tui.panels.attempts import AttemptsPanel
from allure_tui.panels.behind import BehindPanel
from allure_tui.panels.chooser import Choice, Chooser
from allure_tui.panels.detail import DetailPage
from allure_tui.panels.gate import GatePanel
from allure_tui.panels.lists import FindingsTab, FlipsTab, TestsTab
from allure_tui.panels.output import OutputPanel
from allure_tui.panels.panel import Panel
from allure_tui.panels.timeline import TimelinePanel
from allure_tui.text import Span

HEADER_ROWS = 2


class Desk:
    def __init__(self, session: Session, theme: Theme) -> None:
        self.session, self.theme = session, theme
        self.width, self.height = 80, 24
        self.tabs = (TestsTab(session), FlipsTab(session), FindingsTab(session))
        self.tab: TestsTab | FlipsTab | FindingsTab = self.tabs[0]
        self.gate = GatePanel(session)
        self.attempts = AttemptsPanel(session, lambda: self.tab.arrival)
        self._behind = BehindPanel(session, lambda: self.gate.target)
        self.sharers: dict[str, Panel] = {"attempts": self.attempts, "timeline": TimelinePanel(session, self.gate)}
        """The panes that take turns in the `slot` when there is no room for all."""
        if session.command and session.output:
            self.sharers["output"] = OutputPanel(session.command, session.output)
        self.active, self.slot = "list", "output" if session.command else "attempts"
        self.zoomed = False
        self.pages: list[Panel] = []
        self.prompt: Prompt | None = None
        self.notice: Span | None = None
        """Shown until the next key."""
        self.copy: Callable[[str], None] = lambda text: None
        self.closed = False

    def panel(self, name: str) -> Panel:
        if name == "attempts" and self.active == "gate":
            return self._behind
        others: dict[str, Panel] = {"list": self.tab, "gate": self.gate}
        return self.pages[-1] if name == "page" else (self.sharers | others)[name]

    @property
    def current(self) -> Panel:
        return self.panel("page" if self.pages else self.active)

    @property
    def attempt(self) -> Attempt | None:
        """The one that the user is looking at."""
        if isinstance(page := self.current, DetailPage):
            return page.attempt
        if self.current not in self.tabs[:2] and isinstance(target := self.current.target, Attempt):
            return target
        below = [page.attempt for page in self.pages if isinstance(page, DetailPage)]
        return below[-1] if below else self.attempts.target

    def boxes(self) -> dict[str, Box]:
        body = Box(0, HEADER_ROWS, self.width, self.height - HEADER_ROWS - 1)
        if self.pages or self.zoomed or body.height < LEAST_HEIGHT:
            name = "page" if self.pages else self.active
            # The verdict takes a row of its own whenever the gate's pane is hidden.
            return {name: body if name == "gate" else body._replace(y=body.y + 1, height=body.height - 1)}
        wordy_list = isinstance(self.current, FindingsTab)
        return arrange(body, self.gate.count(), self.slot, "output" in self.sharers, wordy_list)

    def activate(self, name: str) -> None:
        self.close_pages()
        self.active = name
        if name in self.sharers:
            self.slot = name

    def open(self, page: Panel) -> None:
        self.pages.append(page)
        self.session.wake()

    def close_pages(self, count: int | None = None) -> None:
        for _ in range(len(self.pages) if count is None else count):
            self.pages.pop().close()

    def choose(self, title: str, choices: list[Choice]) -> None:
        def take(typed: str) -> None:
            self.close_pages(1)
            if chooser.target:
                chooser.target.take()

        self.open(chooser := Chooser(title, choices))
        hint = "type to narrow, ↑↓ to move, Enter to choose"
        self.prompt = Prompt("›", "", chooser.narrow, take, lambda: self.close_pages(1), hint)

    def tell(self, text: str, role: str = "accent") -> None:
        self.notice = text, role

    def work(self) -> float | None:
        """As `Session.work`, with whatever the open page has to do."""
        wait = self.session.work()
        if self.pages and self.pages[-1].work():
            self.session.version += 1
            return 0
        return wait
