"""The three tabs: tests, flips and findings."""

from collections.abc import Iterable
from typing import ClassVar

from textual.content import Content
from textual.style import Style

from allure_tui.model.attempt import Attempt
from allure_tui.retries.store import Flip, Test
from allure_tui.text import Line
from allure_tui.ui.lines import lists
from allure_tui.ui.widgets.document import Document
from allure_tui.ui.widgets.pane import Pane
from allure_tui.ui.widgets.row_list import RowList


class Tab(Pane):
    """Its border names all the tabs, and a click on a name shows that one."""

    DEFAULT_CLASSES = "stacked"

    @property
    def subject(self) -> object:
        """What the preview shows."""
        raise NotImplementedError

    def note(self) -> Line:
        return []

    def title(self) -> Line:
        return [span for name in self._names().values() for span in name] + self.note()

    def title_content(self, title: Line) -> Content:
        painted = self.role_styles.content
        parts = [
            painted(name).stylize(Style.from_meta({"@click": f"screen.show_tab('{tab}')"}))
            for tab, name in self._names().items()
        ]
        if note := self.note():
            parts.append(painted(note))
        return painted([(" ─ ", "border")]).join(parts)

    def _names(self) -> dict[str, Line]:
        return lists.tab_names(self.session, self.id or "")


class TestsTab(Tab, RowList):
    __test__ = False  # for pytest

    def hints(self) -> tuple[str, ...]:
        if self.session.shows_the_replay:
            return ("enter", "slash", "t", "x", "space", "right", "b", "n", "e")
        trends = ("W",) if self.session.analyses.past else ()
        return ("enter", "slash", "v", *trends, "I", "y", "M", "P", "t", "x")

    def note(self) -> Line:
        return lists.tests_note(self.session.tests)

    def count(self) -> int:
        return len(self.session.tests.rows)

    def entry(self, index: int) -> Line:
        return lists.test_row(self.session, index, self.row_width)

    def when_empty(self) -> list[Line]:
        return lists.why_no_tests(self.session)

    @property
    def cursor(self) -> int:
        return self.session.tests.cursor

    def put_cursor(self, index: int) -> None:
        self.session.tests.move_to(index)

    @property
    def subject(self) -> object:
        return self.session.tests.selected

    @property
    def target(self) -> object:
        selected = self.session.tests.selected
        return selected.survivor if isinstance(selected, Test) else selected


class FlipsTab(Tab, RowList):
    """Newest first. The cursor stays on its flip, or on the newest if it was there."""

    HINTS: ClassVar[tuple[str, ...]] = ("enter", "a", "n", "c", "space", "right")
    _chosen: int | None = None

    def count(self) -> int:
        return self.session.view.run.store.flips_before(self.session.position)

    def entry(self, index: int) -> Line:
        return lists.flip_row(self.session.view, self._flip(index), self.row_width)

    def when_empty(self) -> list[Line]:
        return [[("No arrival has changed a test's status, up to here and in this order. Press o for another.", "dim")]]

    @property
    def cursor(self) -> int:
        return 0 if self._chosen is None else max(0, self.count() - 1 - self._chosen)

    def put_cursor(self, index: int) -> None:
        self._chosen = self.count() - 1 - index if index else None

    @property
    def subject(self) -> Test | None:
        if not self.count():
            return None
        return self.session.view.run.store.test(self._flip(self.cursor).arrival, self.session.position)

    @property
    def target(self) -> Attempt | None:
        if not self.count():
            return None
        return self.session.view.run.store.attempts[self._flip(self.cursor).retracted]

    def _flip(self, index: int) -> Flip:
        return self.session.view.run.store.flips[self.count() - 1 - index]


class FindingsTab(Tab, Document):
    HINTS: ClassVar[tuple[str, ...]] = ("down", "enter", "w", "c", "z")

    def edition(self) -> object:
        return id(self.session.analyses.findings), self.session.intake.edition

    def lines(self, width: int) -> Iterable[Line]:
        return lists.findings_lines(self.session)

    @property
    def subject(self) -> Test | None:
        return self.session.test_of(self.target) if isinstance(self.target, Attempt) else None
