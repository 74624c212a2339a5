"""The pages that open over the panes, one on top of another."""

from textual.widgets import ContentSwitcher

from allure_tui.ui.widgets.pane import Pane


class PageStack(ContentSwitcher):
    """Its first child is what shows when no page is open. A page is quicker to open than a screen."""

    def __init__(self, bottom: str) -> None:
        super().__init__(initial=bottom)
        self.pages: list[Pane] = []
        self._bottom = bottom
        self._opened = 0

    async def push(self, page: Pane) -> None:
        self._opened += 1
        self.pages.append(page)
        await self.add_content(page, id=f"page-{self._opened}", set_current=True)

    def pop(self) -> None:
        page = self.pages.pop()
        self.current = self.pages[-1].id if self.pages else self._bottom
        page.remove()
