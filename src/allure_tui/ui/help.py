"""The help and the palette's entries, both made from the widgets' bindings."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.screen import Screen
from textual.widget import Widget

from allure_tui.analysis.query import TERMS
from allure_tui.explorer.session import Session
from allure_tui.model.text import Line
from allure_tui.model.text.wrap import fit, wrap
from allure_tui.ui.base.document import Document
from allure_tui.ui.base.palette import Entry
from allure_tui.ui.base.pane import Pane
from allure_tui.ui.export import Exporter
from allure_tui.ui.footer import spelled
from allure_tui.ui.messages import Changed
from allure_tui.ui.pages import Pages
from allure_tui.ui.replay import ReplayKeys
from allure_tui.ui.rerun import RerunKeys
from allure_tui.ui.test_list import TestsTab

Sections = Mapping[str, Mapping[str, str]]
"""What each key or sign means, under its heading."""
SIGNS = {
    "✓ ✗ ! ○ ?": "passed, failed, broken, skipped, unknown",
    "✗✗✓": "a test's attempts, oldest first; the report shows the last",
    "≈": "flaky: failed and then passed, in this run",
    "earlier ✓≈·✗": "earlier runs, oldest first; · is a run without the test",
    "⚑": "a finding points at the test",
    "⇄": "a retry changed the test's status; is:flipped finds these",
    "(+1) (−1)": "how the last step or jump changed a count",
    "Allure": "Allure's count so far, which keeps a failure after its retry",
    "recount": "the results so far, with only the last attempt of each test",
    "at end": "the whole run, with only the last attempt of each test",
}
_WIDTH_OF_A_COLUMN = 38


def meanings_of(bindings: Sequence[BindingType]) -> dict[str, str]:
    return {spelled(each): each.tooltip for each in bindings if isinstance(each, Binding) and each.tooltip}


def triage_keys(general: Sequence[BindingType]) -> list[Sections]:
    """Return two columns, which fit one page at 80x24."""
    left = {"Move": Pane.BINDINGS, "In the list of tests": TestsTab.BINDINGS, "Inspect": Pages.BINDINGS}
    right = {"Act": [*RerunKeys.BINDINGS, *Exporter.BINDINGS], "General": general}
    return [{heading: meanings_of(bindings) for heading, bindings in column.items()} for column in (left, right)]


class HelpPage(Document):
    HINTS: ClassVar[tuple[str, ...]] = ("escape",)

    def __init__(self, session: Session, general: Sequence[BindingType]) -> None:
        super().__init__(session)
        self._pages: list[tuple[str, list[Sections]]] = [
            ("keys", triage_keys(general)),
            ("filter terms", [{"": TERMS}]),
            ("signs", [{"": SIGNS}]),
        ]
        if session.is_replay:
            self._pages.insert(0, ("replay keys", [{"": meanings_of(ReplayKeys.BINDINGS)}]))

    def turn(self) -> None:
        self._pages.append(self._pages.pop(0))
        self.renew()
        self.scroll_to_row(0)

    def title(self) -> Line:
        (name, _), (following, _), *_ = self._pages
        return [(f"Help: {name}", "strong"), (" ─ ", "border"), (f"? for the {following}", "dim")]

    def lines(self, width: int) -> Iterable[Line]:
        _, columns = self._pages[0]
        if len(columns) == 1 or width < len(columns) * _WIDTH_OF_A_COLUMN:
            return _rows_of({heading: entries for column in columns for heading, entries in column.items()}, width)
        left, right = (_rows_of(column, _WIDTH_OF_A_COLUMN) for column in columns)
        return (fit(one or [], _WIDTH_OF_A_COLUMN) + (other or []) for one, other in zip_longest(left, right))


def _rows_of(sections: Sections, width: int) -> Iterator[Line]:
    keys = [key for entries in sections.values() for key in entries]
    key_width = max(map(len, keys)) + 2
    for number, (heading, entries) in enumerate(sections.items()):
        if number:
            yield []
        if heading:
            yield [(heading, "strong")]
        for key, meaning in entries.items():
            first, *others = wrap([(meaning, "text")], max(10, width - key_width))
            yield [(key.ljust(key_width), "accent"), *first]
            yield from ([(" " * key_width, "text"), *row] for row in others)


def palette_entries(screen: Screen[Any]) -> list[Entry]:
    """Return every action that applies now: the keys and the `PALETTE` of each widget that has one."""
    entries: dict[str, Entry] = {}
    for node in (*screen.query(Widget), screen):
        rare = getattr(node, "PALETTE", None)
        if rare is None:
            continue
        bindings = [each for each in vars(type(node)).get("BINDINGS", ()) if each.tooltip]
        actions = [(each.action, each.tooltip, spelled(each)) for each in bindings]
        for action, title, key in actions + [(action, title, "") for action, title in rare.items()]:
            if node.check_action(action.partition("(")[0], ()):
                entries.setdefault(title, Entry(title, key, partial(_run, node, action)))
    return list(entries.values())


async def _run(node: Widget, action: str) -> None:
    await node.run_action(action)
    node.post_message(Changed())
