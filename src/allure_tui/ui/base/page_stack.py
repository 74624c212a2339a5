"""The pages that open over the panes, one on top of another."""

from textual.widgets import ContentSwitcher

from allure_tui.model.attempt import Attempt
from allure_tui.ui.base.pane import Pane, Tab
from allure_tui.ui.messages import Changed


class PageStack(ContentSwitcher):
    """The child `#panes` shows when no page is open. A page is quicker to open than a screen."""

    def __init__(self, first_tab: Tab) -> None:
        super().__init__(initial="panes")
        self.pages: list[Pane] = []
        self.tab = first_tab
        self.pane: Pane = first_tab
        """The pane that has the focus, or will have it again once the pages and the prompt are closed."""
        self._opened = 0

    @property
    def front(self) -> Pane:
        return self.pages[-1] if self.pages else self.pane

    @property
    def attempt(self) -> Attempt | None:
        """The attempt that the user is looking at."""
        return next(filter(None, (each.attempt for each in (*reversed(self.pages), self.pane, self.tab))), None)

    @property
    def telling_attempt(self) -> Attempt | None:
        """The attempt in view or, for a test in a list, its last failure."""
        chosen = next(filter(None, (each.attempt for each in reversed(self.pages))), None)
        return chosen or self.tab.session.telling_attempt(self.tab.subject) or self.attempt

    async def push(self, page: Pane) -> None:
        """Open the page. It replaces the page in front if both are of one kind."""
        with self.app.batch_update():
            if type(page) is type(self.front):
                self.pop()
            self._opened += 1
            self.pages.append(page)
            await self.add_content(page, id=f"page-{self._opened}", set_current=True)
        self.post_message(Changed())

    def pop(self) -> None:
        page = self.pages.pop()
        self.current = self.pages[-1].id if self.pages else "panes"
        page.remove()
