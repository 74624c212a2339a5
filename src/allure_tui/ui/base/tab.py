"""A pane that shares its place with others. Its border names them all, and a click on a name shows that one."""

from itertools import chain
from typing import ClassVar

from textual.content import Content
from textual.style import Style

from allure_tui.model.attempt import Attempt
from allure_tui.retries.store import Test
from allure_tui.text import Line
from allure_tui.ui.base.pane import Pane


class Tab(Pane):
    DEFAULT_CLASSES = "stacked"
    NAME: ClassVar[str]

    @property
    def subject(self) -> object:
        """What the preview shows."""
        raise NotImplementedError

    @property
    def attempt(self) -> Attempt | None:
        subject = self.subject
        return subject.survivor if isinstance(subject, Test) else self.session.telling_attempt(subject)

    @property
    def is_offered(self) -> bool:
        return True

    def badge(self) -> Line:
        """Return what follows its name, whichever tab is shown."""
        return []

    def note(self) -> Line:
        """Return what follows all the names, while it is shown."""
        return []

    def title(self) -> Line:
        return [*chain.from_iterable(self._names().values()), *self.note()]

    def title_content(self, title: Line) -> Content:
        painted = self.role_styles.content
        parts = [
            painted(name).stylize(Style.from_meta({"@click": f"screen.show_tab({number})"}))
            for number, name in self._names().items()
        ]
        if note := self.note():
            parts.append(painted(note))
        return painted([(" ─ ", "border")]).join(parts)

    def _names(self) -> dict[int, Line]:
        tabs = [tab for tab in (self.parent.children if self.parent else ()) if isinstance(tab, Tab)]
        return {
            number: [(f"{number}:{tab.NAME}", "strong underline" if tab is self else "dim"), *tab.badge()]
            for number, tab in enumerate(tabs, 1)
            if tab.is_offered
        }
